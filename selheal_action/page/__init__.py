"""Parsed HTML, selectors, and the values that they yield."""
