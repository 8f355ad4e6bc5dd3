"""One result, shown as terminal text, JSON, Markdown or HTML."""
