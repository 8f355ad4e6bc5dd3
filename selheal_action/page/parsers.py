"""The trees that other parsers build from a page, made of lxml's elements so that any selector runs on them."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from lxml import etree

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Those that Beautiful Soup closes at once.
_VOID = frozenset(
    "area base basefont bgsound br col command embed frame hr image img input isindex keygen link menuitem meta "
    "nextid param source spacer track wbr".split()
)
FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_FORMATTING_TAG = re.compile(rf"<(/?)({'|'.join(sorted(FORMATTING))})[\s/>]".encode(), re.IGNORECASE)


def most_left_open(markup: bytes) -> int:
    """An HTML5 parser opens each unclosed formatting element again in every later block."""
    opened, most = Counter[bytes](), 0
    for found in _FORMATTING_TAG.finditer(markup):
        tag = found[2].lower()
        opened[tag] = max(opened[tag] + (-1 if found[1] else 1), 0)
        most = max(most, opened.total())
    return most


def storable(text: str) -> str:
    """lxml parses control characters, but refuses to be given them."""
    return _CONTROLS.sub(" ", text)


def fill_as_html5(root: etree._Element, top: LexborNode | None) -> None:
    """As a browser and html5lib do: with `tbody` added, and misplaced tags moved."""
    waiting = [(top, root)] if top else []
    while waiting:
        node, element = waiting.pop()
        _set(element, list(node.attributes.items()))
        for child in node.iter(include_text=True):
            if child.is_element_node:
                waiting.append((child, _child(element, child.tag or "")))
            elif child.is_comment_node:
                element.append(etree.Comment())
            elif text := child.text_content:
                _write(element, text)


def fill_as_html_parser(root: etree._Element, markup: str) -> None:
    """As Beautiful Soup does with Python's own parser: no tag is implied, and none is closed by the next."""
    builder = _Literal(root)
    with suppress(AssertionError):  # for a marked section that it does not know
        builder.feed(markup)
        builder.close()


class _Literal(HTMLParser):
    def __init__(self, root: etree._Element) -> None:
        super().__init__()
        self._open, self._counts = [("html", root)], Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_root = tag == "html" and len(self._open) == 1
        element = self._open[0][1] if is_root else _child(self._open[-1][1], tag)
        _set(element, attrs)
        if tag not in _VOID:
            self._open.append((tag, element))
            self._counts[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        while self._counts[tag]:
            closed, _ = self._open.pop()
            self._counts[closed] -= 1
            if closed == tag:
                break

    def handle_data(self, data: str) -> None:
        _write(self._open[-1][1], data)

    def handle_comment(self, data: str) -> None:
        """Code that steps from sibling to sibling counts it."""
        self._open[-1][1].append(etree.Comment())


def _child(parent: etree._Element, tag: str) -> etree._Element:
    return etree.SubElement(parent, tag.lower() if tag.replace("-", "").isalnum() else "unknown")


def _set(element: etree._Element, attributes: list[tuple[str, str | None]]) -> None:
    for name, value in attributes:
        with suppress(ValueError):  # a name that lxml refuses, and that no selector holds
            element.set(name.lower(), storable(value or ""))


def _write(element: etree._Element, text: str) -> None:
    last = next(element.iterchildren(reversed=True), None)
    holder, side = (element, "text") if last is None else (last, "tail")
    setattr(holder, side, (getattr(holder, side) or "") + storable(text))
