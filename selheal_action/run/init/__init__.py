"""`init` and `discover`: a first selector file."""
