"""`extract`: a page's records."""
