"""Selector files and baselines: models, loading and editing."""
