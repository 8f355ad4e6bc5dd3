"""What `json`, `regex` and `type` make of the text that a selector yields."""
