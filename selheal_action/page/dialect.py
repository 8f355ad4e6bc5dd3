"""Whose rules a page's selectors are read under: one library's CSS, and the parser that builds its tree."""

from __future__ import annotations

from typing import Literal, NamedTuple

Library = Literal["parsel", "lxml", "Beautiful Soup", "Nokogiri", "PHP"]
Parser = Literal["libxml2", "html.parser", "html5"]


class Dialect(NamedTuple):
    """Only parsel has `::text` and `::attr()`. Elsewhere `::attr(name)` stands for the attribute that is read next."""

    library: Library = "parsel"
    parser: Parser = "libxml2"

    @property
    def is_parsel(self) -> bool:
        return self.library == "parsel"


PARSEL, LXML, NOKOGIRI = Dialect(), Dialect("lxml"), Dialect("Nokogiri")
SOUP = {
    "lxml": Dialect("Beautiful Soup"),
    "html.parser": Dialect("Beautiful Soup", "html.parser"),
    "html5lib": Dialect("Beautiful Soup", "html5"),
}
"""By Beautiful Soup's own name for the parser."""
DIALECTS = {"parsel": PARSEL, "lxml": LXML, "nokogiri": NOKOGIRI, **{f"soup-{name}": d for name, d in SOUP.items()}}
"""By the name that a selector file gives."""
