"""The steps in order, for one selector file and for many."""
