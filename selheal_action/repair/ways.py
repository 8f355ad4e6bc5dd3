"""The ways to read a value from an element: its visible text, its own text nodes, or an attribute."""

from __future__ import annotations

import re

from selheal_action.page.document import Element
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy

TEXT = "text"
OWN = "own"
_ALL_TEXT_NODES = re.compile(r"(?<=\S)(?:\s+\*?::text|//text\(\))\s*$")


def way_of(selector: Selector) -> str:
    if selector.attribute:
        return "@" + selector.attribute
    return OWN if selector.reads_strings and not reads_all_text_nodes(selector) else TEXT


def reads_all_text_nodes(selector: Selector) -> bool:
    """As `div ::text` does. Its values are the visible text of each `div`, in pieces."""
    return _ALL_TEXT_NODES.search(selector.text) is not None


def of_whole_elements(selector: Selector) -> Selector:
    """`div` for `div ::text`. Any other selector is its own answer."""
    if not reads_all_text_nodes(selector):
        return selector
    text = re.sub(r"(?<=\S)(?:\s+\*?::text|//text\(\))(?=\s*(?:$|[,|]))", "", selector.text)
    return Selector(text.strip(), selector.is_xpath)


def string_value(element: Element, way: str) -> str:
    """An element's value, for any way but TEXT."""
    if way == OWN:
        return tidy(" ".join([element.text or "", *(child.tail or "" for child in element)]))
    return tidy(element.get(way[1:]) or "")
