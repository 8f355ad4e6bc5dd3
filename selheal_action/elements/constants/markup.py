"""Measures of what lies inside a field's elements, and just around them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from selheal_action.elements.labels import outermost, paired
from selheal_action.elements.shapes import DECIMALS, whole_number
from selheal_action.elements.visibility import is_hidden, is_struck
from selheal_action.page.document import Element
from selheal_action.page.text import BREAKS, is_unseen, tidy, visible_text
from selheal_action.vocabulary.money import AMOUNT

SHORT = 120
_INSIDE, _ABOVE = 24, 4
# In characters: a shorter text starts another by chance.
_ECHO = 12
# A price's box holds its label, a unit price or a button, and not the whole item.
_BOX_LEVELS, _BOX_ELEMENTS = 2, 30
# Less than this share of a price is more likely a saving, an instalment or the postage.
_DEEPEST_CUT = 0.55
# For each element whose end tag is optional: those that it ends, and those that start a new level of them.
_ENDED_BY_THE_NEXT = {
    "li": (("li",), ("ul", "ol", "menu")),
    **dict.fromkeys(("dt", "dd"), (("dt", "dd"), ("dl",))),
    **dict.fromkeys(("td", "th"), (("td", "th"), ("table",))),
    "option": (("option",), ("select",)),
    "p": (("p",), ("div", "blockquote", "table", "li")),
}
_FRACTION = re.compile(r"[.,]\d\d?(?!\d)|\d\d\W{0,2}$")


def element_measures(element: Element, value: str) -> dict[str, float]:
    """For one element whose text is the value."""
    is_short = len(value) <= SHORT
    parts = pieces(element) if is_short and len(element) else []
    inside = islice(element.iterdescendants("*"), _INSIDE) if parts else ()
    return {
        "hidden": any(map(is_hidden, (element, *islice(element.iterancestors(), _ABOVE)))),
        "hidden_inside": len(parts) > 1 and any(is_hidden(each) and visible_text(each) for each in inside),
        "echo": any(min(len(a), len(b)) >= _ECHO and (a.startswith(b) or b.startswith(a)) for a, b in pairwise(parts)),
        "cut_title": (title := tidy(element.get("title", ""))).startswith(value) and title[len(value) :][:1].isalpha(),
        "in_pieces": len(parts) > 1,
        "glued": any(
            a[-1].isdigit() and b[0].isdigit() and a + b in value.replace(" ", "") for a, b in pairwise(parts)
        ),
        "cut_number": is_short and _number_goes_on(element, value),
    }


def is_stand_in(image: Element, url: str) -> bool:
    """Whether a lazy image keeps another URL for a script to load."""
    return any(name.startswith("data-") and name.endswith("src") and other != url for name, other in image.items())


def holds_the_next(element: Element) -> bool:
    """Whether it takes in the row, cell or paragraph after its own, as it does where a parser implies no end tag."""
    for inner in islice(element.iterdescendants(*_ENDED_BY_THE_NEXT), _INSIDE):
        peers, holders = _ENDED_BY_THE_NEXT[str(inner.tag)]
        unclosed = next(inner.iterancestors(*peers, *holders), None)
        is_own = unclosed is not None and unclosed.tag in peers and unclosed in (element, *element.iterancestors())
        if is_own and (text := visible_text(inner)) and not visible_text(element).startswith(text):
            return True
    return False


def pieces(element: Element) -> list[str]:
    """Its texts, as tags divide them."""
    return [text for text in map(tidy, islice(_texts(element), _INSIDE)) if text]


def _texts(element: Element) -> Iterator[str]:
    """Frameworks put comments within a value, so those divide nothing."""
    text = element.text or ""
    for child in element:
        if isinstance(child.tag, str) and not is_unseen(child):
            yield text
            yield from _texts(child)
            text = ""
        text += child.tail or ""
    yield text


def _number_goes_on(element: Element, value: str) -> bool:
    if not value.rstrip(".,")[-1:].isdigit() or DECIMALS.search(value):
        return False
    outer = outermost(element)
    following = outer.getnext()
    if outer.tag in BREAKS and (following is None or following.tag in ("td", "li", "dd", "dt")):
        return False
    rest = tidy(outer.tail or "") or (visible_text(following) if following is not None and len(following) < 3 else "")
    if not _FRACTION.match(rest) or (parent := outer.getparent()) is None:
        return False
    # Two bare digits are cents only in an amount of money.
    return rest[0] in ".," or value[-1] in ".," or AMOUNT.search(visible_text(parent)[:SHORT]) is not None


def box_of(element: Element) -> Element:
    """The few elements around a value that a reader takes in with it."""
    box = outermost(element)
    for _ in range(_BOX_LEVELS):
        parent = box.getparent()
        if parent is None or next(islice(parent.iter(), _BOX_ELEMENTS, None), None) is not None:
            break
        box = outermost(parent)
    return box


def amounts_in(box: Element) -> int:
    """How many different prices are asked there. During a sale, that says nothing."""
    amounts = {found[0] for found in AMOUNT.finditer(visible_text(box)[:600])}
    if len(amounts) > 1 and any(is_struck(each) for each in islice(box.iter("*"), 2 * _BOX_ELEMENTS) if each.text):
        return 1
    return len(amounts)


def is_undercut(element: Element, value: str) -> bool:
    """Whether a somewhat lower price comes next, with nothing after it to say that it is a saving or a net price."""
    for other in islice(outermost(element).itersiblings("*"), 2):
        if AMOUNT.fullmatch(text := visible_text(other)):
            own, lower = whole_number(value) or 0, whole_number(text) or 0
            return own * _DEEPEST_CUT <= lower < own and not is_struck(other) and not paired(other)[1]
    return False


def is_dearer(box: Element, value: str) -> bool:
    """Whether a somewhat lower price stands in the same box."""
    own = whole_number(value) or 0
    others = (whole_number(found[0]) or 0 for found in AMOUNT.finditer(visible_text(box)[:600]))
    return any(own * _DEEPEST_CUT <= other < own for other in others)


def follows_link(element: Element) -> bool:
    """Whether a value lies in a link or comes just after one, as the price of another item does."""
    outer = outermost(element)
    before = [link for sibling in islice(outer.itersiblings("*", preceding=True), 2) for link in _links(sibling)]
    around = (each for each in islice(element.iterancestors(), _ABOVE) if each.tag == "a")
    return any("/" in link.get("href", "").partition("#")[0] for link in (*around, *before))


def _links(element: Element) -> list[Element]:
    """Those that make up all of its text."""
    links = list(islice(element.iter("a"), 2))
    return [link for link in links if " " in (text := visible_text(link)) and text == visible_text(element)]
