"""Facts about one document's elements: their names, values, labels and places."""
