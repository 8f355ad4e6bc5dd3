"""First selectors, from example values or from a feed."""
