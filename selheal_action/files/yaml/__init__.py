"""selheal's own format, the YAML selector file, as a `Source`."""
