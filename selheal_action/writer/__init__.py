"""Writes the selector that a careful person would, for a given set of elements."""
