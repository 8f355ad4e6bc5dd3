"""Ranks a document's candidates for a field, and says why."""
