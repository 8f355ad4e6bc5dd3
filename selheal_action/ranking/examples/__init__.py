"""Ranks candidates for a field that has example values in place of a baseline."""
