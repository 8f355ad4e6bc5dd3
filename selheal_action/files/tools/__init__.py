"""Other tools' files, read as they are. `shapes.py` tells which is which."""
