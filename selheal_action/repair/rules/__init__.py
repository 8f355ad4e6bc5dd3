"""What rules a set of elements out as a field, whatever its score and whoever chose it."""
