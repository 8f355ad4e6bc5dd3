"""Selectors that stand in Python source: finding their strings, and changing those alone."""
