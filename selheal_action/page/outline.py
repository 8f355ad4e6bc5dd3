"""A page's size in a few numbers, enough to tell it from a wall that stands in its place."""

from __future__ import annotations

from dataclasses import dataclass

from selheal_action.page.document import Document, page_elements
from selheal_action.page.text import flattened


@dataclass(frozen=True)
class Outline:
    elements: int
    links: int
    characters: int


def outline(document: Document) -> Outline:
    root = document.root
    return Outline(page_elements(root), sum(1 for _ in root.iter("a")), len(flattened(document).text.rstrip()))
