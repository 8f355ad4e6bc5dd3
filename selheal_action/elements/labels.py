"""What stands around an element. These read only its neighbours, so a healthy check can afford them."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from selheal_action.elements.names import class_naming
from selheal_action.page.document import Element
from selheal_action.page.text import BREAKS, INVISIBLE, tidy, visible_text
from selheal_action.vocabulary.money import AMOUNT

# Longer text before a value is content, not a label.
LABEL_LENGTH = 40
_PATH_STEPS = 5
_LABEL_REACH = 3
# A longer `alt` describes a picture.
_ICON = 12
_HEADER = re.compile(r"\D{1,24}")
_LETTER = re.compile(r"[^\W\d_]")


def path(element: Element, *, classes: bool = True) -> str:
    steps = [element, *islice(element.iterancestors(), _PATH_STEPS - 1)]
    return " > ".join([_step(str(each.tag), each.get("class") if classes else None) for each in reversed(steps)])


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str | None) -> str:
    return ".".join((tag, *class_naming(classes or "").lasting))


def outermost(element: Element) -> Element:
    """The last of the wrappers around an element that add no text to it."""
    while (parent := element.getparent()) is not None and len(parent) < 4:
        around = [parent.text, *(child.tail for child in parent)]
        others = (visible_text(child) for child in parent.iterchildren("*") if child is not element)
        if any(text and text.strip() for text in around) or any(others):
            break
        element = parent
    return element


def label(element: Element) -> str:
    """The short text just before an element, within its nearest few ancestors."""
    for node in (element, *islice(element.iterancestors(), _LABEL_REACH - 1)):
        if text := _text_before(node):
            return text if len(text) <= LABEL_LENGTH else ""
    return ""


def _text_before(element: Element) -> str:
    for sibling in islice(element.itersiblings(preceding=True), 4):
        if text := tidy(sibling.tail or ""):
            return text
        if isinstance(sibling.tag, str) and sibling.tag not in INVISIBLE:
            if next(islice(sibling.iter(), 12, None), None) is not None:
                return " " * (LABEL_LENGTH + 1)
            if text := visible_text(sibling):
                return text
    parent = element.getparent()
    return "" if parent is None else tidy(parent.text or "")


def paired(element: Element) -> tuple[str, str]:
    """The texts before and after a value that belong with it: its term, its row's heading, or a partner in its box."""
    outer = outermost(element)
    parent = outer.getparent()
    if parent is None:
        return "", ""
    previous = next(outer.itersiblings("*", preceding=True), None)
    before, after = _text_before(outer), _text_after(outer)
    is_term = previous is not None and previous.tag in ("dt", "th", "label")
    if (icon := _icon_before(element)) and _is_figure(visible_text(element)):
        before, is_term = icon, True
    # What stands before a text may be content too, as a kicker before a headline is.
    is_pair = len(parent) <= 3 and (outer.tag == "td" or _is_figure(visible_text(element)))
    if previous is not None and previous.tag in ("h1", "h2", "h3", outer.tag if outer.tag in ("p", "li") else ""):
        is_pair = False
    if not (is_pair or is_term or before.endswith((":", "："))):
        before = ""
    before, after = (text if len(text) <= LABEL_LENGTH and _LETTER.search(text) else "" for text in (before, after))
    return before, after


def _icon_before(element: Element) -> str:
    image = element.getprevious()
    if image is None or image.tag != "img" or (image.tail or "").strip():
        return ""
    name = image.get("alt", "")
    return name if len(name) <= _ICON else ""


def _is_figure(text: str) -> bool:
    return len(text) < 24 and any(map(str.isdigit, text))


def _text_after(element: Element) -> str:
    """Only what is on the same line."""
    following = element.getnext()
    if following is None or not isinstance(following.tag, str):
        return tidy(element.tail or "")
    if text := tidy(element.tail or ""):
        # In `$20 plus postage $4`, the words are the second amount's, unless that has its own after it.
        is_next_one_s = AMOUNT.fullmatch(visible_text(following)) and not tidy(following.tail or "")
        return "" if is_next_one_s else text
    is_inline = following.tag not in BREAKS and following.tag not in ("a", "button", *INVISIBLE) and len(following) < 3
    return visible_text(following) if is_inline else ""


def column(element: Element) -> str:
    """The header of the table column that an element is in."""
    cell = element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)
    table = None if cell is None else next(cell.iterancestors("table"), None)
    if cell is None or table is None:
        return ""
    place = sum(map(_width, cell.itersiblings("td", "th", preceding=True)))
    width = place + _width(cell) + sum(map(_width, cell.itersiblings("td", "th")))
    rows = [list(row.iterchildren("td", "th")) for row in islice(table.iter("tr"), 4)]
    full = [cells for cells in rows if len(cells) > 1 and sum(map(_width, cells)) == width]
    headers = next((cells for cells in full if cells[-1].tag == "th"), full[0] if full else [])
    if headers and headers[-1].tag == "td" and _is_data(headers):
        return ""
    for header in headers:
        place -= _width(header)
        if place < 0:
            return header_text(header)
    return ""


def grid_column(element: Element) -> str:
    """The same where rows and cells are other elements, and the first row is marked as different."""
    cell = outermost(element)
    if (row := cell.getparent()) is None or len(row) < 3 or (rows := row.getparent()) is None:
        return ""
    above = rows.getprevious()
    for first in (row.getprevious(), rows[0], above, above[-1] if above is not None and len(above) == 1 else None):
        if first is not None and first is not row and len(first) == len(row) and _heads(first, row):
            return header_text(first[row.index(cell)])
    return ""


def _heads(first: Element, row: Element) -> bool:
    if not all(isinstance(each.tag, str) and len(each) < 3 for each in first):
        return False
    if first[0].get("role") == "columnheader":
        return True
    is_marked = (first.tag, first.get("class")) != (row.tag, row.get("class"))
    return is_marked and all(_HEADER.fullmatch(visible_text(each)) for each in first) and first.find(".//a") is None


def _is_data(cells: list[Element]) -> bool:
    """A table may have no header row. One that sorts its columns has links, but no long text."""
    return any(len(visible_text(cell)) > LABEL_LENGTH for cell in cells)


def header_text(header: Element) -> str:
    """An icon is known by its `alt` or `title`."""
    names = (each.get(key) for each in islice(header.iter("*"), 8) for key in ("alt", "aria-label", "title"))
    return (visible_text(header) or tidy(next(filter(None, names), "")))[:LABEL_LENGTH]


def _width(cell: Element) -> int:
    span = cell.get("colspan", "")
    return int(span) if span.isdecimal() and len(span) < 4 else 1
