"""Copies of pages from before a break: in recordings on disk, and in a web archive."""
