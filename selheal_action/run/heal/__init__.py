"""`heal` for one page."""
