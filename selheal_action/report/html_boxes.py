"""A fetched page as inert markup, with the elements of each repair marked.

The site's own styles go too. Most are in files that can't be loaded, and the rest could hide a box or fake one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

import nh3
from lxml import etree

from selheal_action.errors import LimitError, SelectorError
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document, Element, is_xml, storable
from selheal_action.page.selector import Match, Selector
from selheal_action.page.text import BREAKS, INVISIBLE, is_unseen, tidy
from selheal_action.repair.reading import read
from selheal_action.scrub import scrub

BoxKind = Literal["adopted", "suggested", "runner-up"]

# Enough of an attribute's value to recognise it.
VALUE_LENGTH = 200
UNSEEN = INVISIBLE | {"title", "meta", "link", "base", "iframe", "noembed", "noframes", "svg", "select", "datalist"}
# Other tags become a `div` or a `span`, so that they can still be boxed. A browser would end a `p` at a block in it.
KEPT = (nh3.ALLOWED_TAGS | {"main", "section", "tfoot"}) - {"a", "area", "map", "img", "details", "summary", "p"}
# Outside a table, a browser drops these.
TABLE_PARTS = frozenset({"caption", "thead", "tbody", "tfoot", "tr", "th", "td"})
_SPANS = {"colspan", "rowspan"}
_CLEANER = nh3.Cleaner(
    tags=KEPT,
    attributes={"*": {"class", "title", "dir", "lang", "data-was", "data-boxes", "data-label", "data-value", *_SPANS}},
)


class Box(NamedTuple):
    field: str
    number: int
    """What the review page's script knows the field by, since a name may hold anything."""
    kind: BoxKind
    selector: Selector


def boxed(page: PageSpec, document: Document, boxes: Iterable[Box]) -> str:
    """The document's tree is used up."""
    marks: dict[Element, list[tuple[Box, str]]] = defaultdict(list)
    for box in boxes:
        for match in _matches(page, document, box):
            marks[match.element].append((box, match.value))
    needed = {ancestor for element in marks for ancestor in (element, *element.iterancestors())}
    xml = is_xml(document.root)
    for element in list(document.root.iter("*")):
        tag, alt = "div" if xml else str(element.tag), element.get("alt", "")
        if tag in UNSEEN and element not in needed and (tag != "template" or is_unseen(element)):
            element.clear(keep_tail=True)
            continue
        _neutralise(element, tag, alt)
        if element in marks:
            _mark(element, marks[element])
    etree.strip_elements(document.root, *UNSEEN, with_tail=False)
    return _CLEANER.clean(etree.tostring(document.root, method="html", encoding="unicode"))


def _matches(page: PageSpec, document: Document, box: Box) -> list[Match]:
    try:
        return read(page.with_selectors({box.field: box.selector}), document).matches[box.field]
    except (LimitError, SelectorError):  # the review page then says that nothing is boxed
        return []


def _neutralise(element: Element, tag: str, alt: str) -> None:
    """Only what we set is left, so that a page can't draw a box of its own."""
    kept = {name: storable(value) for name, value in element.items() if name in {"dir", "lang", *_SPANS}}
    element.attrib.clear()
    element.attrib.update(kept)
    if tag not in KEPT or (tag in TABLE_PARTS and next(element.iterancestors("table"), None) is None):
        element.tag = "div" if tag in BREAKS else "span"
        element.set("data-was", storable(tag))
    else:
        element.tag = tag
    if tag == "img":
        element.text = storable(tidy(alt))[:VALUE_LENGTH]


def _mark(element: Element, marks: list[tuple[Box, str]]) -> None:
    boxes = list(dict.fromkeys(box for box, _ in marks))
    element.set("class", " ".join(dict.fromkeys(box.kind for box in boxes)))
    element.set("data-boxes", " ".join(f"{box.number}:{box.kind}" for box in boxes))
    named = [box for box in boxes if box.kind != "runner-up"] or boxes  # a label has one colour
    element.set("data-label", storable(", ".join(box.field for box in named)))
    element.set("title", storable("; ".join(f"{box.field}: {box.kind}, {box.selector}" for box in boxes)))
    hidden = [
        f'{box.selector.attribute}="{scrub(tidy(value))[:VALUE_LENGTH]}"'
        for box, value in marks
        if box.selector.attribute
    ]
    if hidden:
        element.set("data-value", storable(" ".join(dict.fromkeys(hidden))))
