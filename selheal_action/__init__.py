"""Repairs a scraper's broken selectors."""
