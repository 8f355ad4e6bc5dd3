"""How a value is read from an element, and what a selector says of that."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from selheal_action.page.document import Element
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy, visible_text

_ALL_TEXT_NODES = re.compile(r"(?<=\S)(?:\s+\*?::text|//text\(\))\s*$")


class Accessor(NamedTuple):
    """An attribute, an element's own text nodes, or its visible text."""

    kind: Literal["attribute", "own", "text"]
    attribute: str = ""

    @classmethod
    def parse(cls, stored: str) -> Accessor:
        return attribute(stored[1:]) if stored.startswith("@") else OWN if stored == "own" else TEXT

    def __str__(self) -> str:
        """As a baseline stores it."""
        return f"@{self.attribute}" if self.attribute else self.kind

    def read(self, element: Element) -> str:
        if self.attribute:
            return tidy(element.get(self.attribute) or "")
        if self.kind == "text" or len(element) == 0:
            return visible_text(element)
        return tidy(" ".join([element.text or "", *(child.tail or "" for child in element)]))


def attribute(name: str) -> Accessor:
    return Accessor("attribute", name)


TEXT, OWN = Accessor("text"), Accessor("own")
HREF, SRC, CONTENT, DATETIME = map(attribute, ("href", "src", "content", "datetime"))


@lru_cache(maxsize=4096)
def accessor_of(selector: Selector) -> Accessor:
    selector = inner(selector)
    if selector.attribute:
        return attribute(selector.attribute)
    return OWN if selector.reads_strings and not reads_all_text_nodes(selector) else TEXT


def inner(selector: Selector) -> Selector:
    """The path in `string(path)` or `normalize-space(path)`. Any other selector is its own answer."""
    return call[1] if (call := selector.call) else selector


def called_like(old: Selector, new: Selector) -> Selector:
    """A repair changes the path, and keeps the function around it."""
    return replace(old, text=f"{call[0]}({new.text})") if (call := old.call) else new


def unusable(old: Selector, new: Selector) -> str | None:
    """Mostly, the code around a selector says what is read from its matches, and a repair leaves that alone."""
    same = old.reads_strings == new.reads_strings if old.is_xpath else accessor_of(old) == accessor_of(new)
    if same or old.dialect.library in ("parsel", "PHP"):
        return None
    return "the value is now read in another way, which takes more than a new selector"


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
    return replace(selector, text=text.strip())
