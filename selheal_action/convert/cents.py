"""A number whose digits stand in several elements: `24<sup>95</sup>` shows 24.95, and its text is 2495."""

from __future__ import annotations

import re
from collections.abc import Iterator

from selheal_action.convert.locales import Unreadable
from selheal_action.page.document import Element
from selheal_action.page.selector import Match
from selheal_action.page.text import flatten, tidy, visible_text
from selheal_action.vocabulary.money import CENTS_CLASS

_TWO_DIGITS = re.compile(r"(\W{0,3})(\d\d)[^\d%]{0,8}")
# The last digits of the whole amount, and what parts them from the cents: a space, a mark or a currency's sign.
_BEFORE_CENTS = re.compile(r"(\d{1,9})(\W{0,3})$")
_NEAR = 30


def as_shown(match: Match, *, is_price: bool) -> str:
    """Its text, with a decimal mark before a price's raised cents. Raises Unreadable for any other split."""
    text = tidy(match.value)
    for before, cents in _raised(match.element) if is_price else ():
        if whole := _BEFORE_CENTS.search(before):
            mark = "," if "," in whole[2] or re.search(r"\d\.\d{3}", before) else "."
            text, found = re.subn(rf"(?<!\d){whole[1]}\W{{0,3}}{cents}(?!\d)", f"{whole[1]}{mark}{cents}", text)
            if not found and int(cents) and _ends_in_whole_amount(text, whole[1]):
                raise Unreadable("its cents are in an element that the selector leaves out")
    before = ""
    for piece in match.element.itertext() if len(match.element) else ():
        left, right = re.search(r"\d{1,9}$", before[-9:]), re.match(r"\d+", piece)
        if left and right and left[0] + right[0] in text:
            raise Unreadable("its digits stand in separate elements, with no decimal mark")
        before = piece or before
    return text


def _ends_in_whole_amount(text: str, digits: str) -> bool:
    end = text[-_NEAR:]
    return bool(re.search(rf"(?<!\d){digits}\D*$", end)) and not re.search(r"\d[.,]\d\d?\D*$", end)


def _raised(element: Element) -> Iterator[tuple[str, str]]:
    """Each pair of digits that is marked as cents, in the element or just after it, with the text before it."""
    flat = flatten(element)
    shown = [
        (start, flat.text[start:end])
        for each, start, end in zip(flat.elements, flat.starts, flat.ends, strict=True)
        if each is not element and _is_for_cents(each)
    ]
    after = element.getnext()
    if after is not None and not (element.tail or "").strip(" \t\r\n.,") and _is_for_cents(after):
        shown.append((len(flat.text), visible_text(after)))
    for start, text in shown:
        if found := _TWO_DIGITS.fullmatch(text):
            yield tidy(flat.text[max(start - _NEAR, 0) : start] + found[1]), found[2]


def _is_for_cents(element: Element) -> bool:
    classes = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", element.get("class") or "").lower()
    return element.tag == "sup" or CENTS_CLASS.search(classes) is not None
