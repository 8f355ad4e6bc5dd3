"""Every word list, by subject. Nothing here reads a page."""
