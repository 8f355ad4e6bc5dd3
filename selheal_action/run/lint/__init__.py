"""`lint`: what can be said with no network."""
