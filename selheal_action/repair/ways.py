"""The ways to read a value from an element: its visible text, its own text nodes, or an attribute."""

from __future__ import annotations

import re
from functools import lru_cache

from selheal_action.page.document import Element
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy

TEXT = "text"
OWN = "own"
_ALL_TEXT_NODES = re.compile(r"(?<=\S)(?:\s+\*?::text|//text\(\))\s*$")


@lru_cache(maxsize=4096)
def way_of(selector: Selector) -> str:
    selector = inner(selector)
    if selector.attribute:
        return "@" + selector.attribute
    return OWN if selector.reads_strings and not reads_all_text_nodes(selector) else TEXT


def inner(selector: Selector) -> Selector:
    """The path in `string(path)` or `normalize-space(path)`. Any other selector is its own answer."""
    return call[1] if (call := selector.call) else selector


def called_like(old: Selector, new: Selector) -> Selector:
    """A repair changes the path, and keeps the function around it."""
    return Selector(f"{call[0]}({new.text})", is_xpath=True) if (call := old.call) else new


def is_computed(selector: Selector) -> bool:
    """As `count()` and `concat()` are. Their value is no element's, so there is nothing to look for."""
    return inner(selector).is_scalar


def reads_all_text_nodes(selector: Selector) -> bool:
    """As `div ::text` does. Its values are the visible text of each `div`, in pieces."""
    return _ALL_TEXT_NODES.search(selector.text) is not None


@lru_cache(maxsize=4096)
def of_whole_elements(selector: Selector) -> Selector:
    """`div` for `div ::text`, and the first match of `//h1` for `string(//h1)`."""
    if call := selector.call:
        return Selector(f"({call[1].text})[1]", is_xpath=True)
    if not reads_all_text_nodes(selector):
        return selector
    text = re.sub(r"(?<=\S)(?:\s+\*?::text|//text\(\))(?=\s*(?:$|[,|]))", "", selector.text)
    return Selector(text.strip(), selector.is_xpath)


def string_value(element: Element, way: str) -> str:
    """An element's value, for any way but TEXT."""
    if way == OWN:
        if len(element) == 0:
            return tidy(element.text or "")
        return tidy(" ".join([element.text or "", *(child.tail or "" for child in element)]))
    return tidy(element.get(way[1:]) or "")
