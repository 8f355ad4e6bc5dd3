"""A page's size in a few numbers, enough to tell it from a wall that stands in its place."""

from __future__ import annotations

from dataclasses import dataclass

from selheal_action.page.document import Document
from selheal_action.page.text import visible_text


@dataclass(frozen=True)
class Outline:
    elements: int
    links: int
    characters: int


def outline(document: Document) -> Outline:
    root = document.root
    elements, links = (int(root.xpath(f"count(descendant-or-self::{tag})")) for tag in ("*", "a"))
    return Outline(elements, links, len(visible_text(root)))
