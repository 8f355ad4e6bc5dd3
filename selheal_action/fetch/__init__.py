"""From URLs to pages: HTTP, feeds, saved pages and the browser."""
