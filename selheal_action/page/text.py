"""The text that a reader sees in an element."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from lxml import etree

from selheal_action.page.document import Document, Element, is_xml
from selheal_action.page.memo import memoized

INVISIBLE = frozenset({"script", "style", "noscript", "template"})
# A browser starts a new line or cell at these, so the words on either side are apart.
BREAKS = frozenset(
    "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table td th title tr ul".split()
)


class Flattened(NamedTuple):
    """A tree's elements in document order. Element `i` shows `text[starts[i]:ends[i]]`."""

    text: str
    elements: list[Element]
    parents: list[int]
    starts: list[int]
    ends: list[int]


def is_unseen(element: Element) -> bool:
    """A `template` that declares a shadow root is shown in its parent's place, and in XML these tags mean nothing."""
    if element.tag not in INVISIBLE or is_xml(element):
        return False
    mode = element.get("shadowrootmode") or element.get("shadowroot") or ""
    return element.tag != "template" or mode.lower() not in ("open", "closed")


def flatten(root: Element, without: Collection[Element] = ()) -> Flattened:
    """Read a whole tree in one pass, with each run of white space as one space."""
    pieces: list[str] = []
    elements: list[Element] = []
    parents: list[int] = []
    starts: list[int] = []
    ends: list[int] = []
    size, current, spaced, silent = 0, -1, True, None
    for event, element in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
        tag = element.tag
        if event == "start":
            is_mute = tag in INVISIBLE and element is not root and is_unseen(element)
            if silent is None and (is_mute or element in without):
                silent = element
            parents.append(current)
            current = len(elements)
            elements.append(element)
            starts.append(size)
            ends.append(size)
            piece = element.text
        else:
            if event == "end":
                ends[current] = size
                current = parents[current]
                silent = None if element is silent else silent
            piece = None if element is root else element.tail
        if silent is not None:
            continue
        if not spaced and (tag in BREAKS or (piece and piece[0].isspace())):
            pieces.append(" ")
            size, spaced = size + 1, True
        if piece and (words := " ".join(piece.split())):
            spaced = piece[-1].isspace()
            pieces.append(words + " " if spaced else words)
            size += len(words) + spaced
    return Flattened("".join(pieces), elements, parents, starts, ends)


@memoized
def flattened(document: Document) -> Flattened:
    return flatten(document.root)


def visible_text(element: Element, without: Collection[Element] = ()) -> str:
    if len(element) == 0 and element not in without:
        return tidy(element.text or "")
    return flatten(element, without).text.rstrip()


def tidy(text: str) -> str:
    return " ".join(text.split())
