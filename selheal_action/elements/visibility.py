"""Whether markup hides an element, or strikes its text out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, islice, starmap

from selheal_action.elements.names import class_naming
from selheal_action.elements.roles import roles_in
from selheal_action.page import bulk
from selheal_action.page.document import Document, Element
from selheal_action.page.memo import memoized
from selheal_action.page.text import visible_text
from selheal_action.vocabulary.money import AMOUNT
from selheal_action.vocabulary.regions import HIDING_CLASS

STRIKING_TAGS = frozenset({"del", "s", "strike"})
_LINE_THROUGH = re.compile(r"line-?through", re.IGNORECASE)
# A price's parts, and the wrappers that a line through it may be drawn on.
_INSIDE, _ABOVE = 24, 3
_SHORT = 80
_FEW = 8
_NUMBER = re.compile(r"(?:\D{0,8}\d[\d.,'’ ]*){1,2}\D{0,8}")
_DIGIT = re.compile(r"\d")


def is_hidden(element: Element) -> bool:
    """By its own attributes. Style sheets are not read."""
    return any(hides(value) for name, hides in _HIDING.items() if (value := element.get(name)) is not None)


def hidden_among(attributes: Mapping[str, Mapping[int, str]]) -> Iterator[int]:
    """The same for all of a page's elements, given each attribute's values by element."""
    for name, hides in _HIDING.items():
        yield from compress(values := attributes.get(name, {}), map(hides, values.values()))


@lru_cache(maxsize=4096)
def _has_hiding_class(classes: str) -> bool:
    return any(map(HIDING_CLASS.match, classes.split()))


_HIDING: dict[str, Callable[[str], bool]] = {
    "hidden": lambda _: True,
    "class": _has_hiding_class,
    "style": lambda style: "display:none" in style.replace(" ", ""),
}


def takes_struck(document: Document, elements: Sequence[Element], values: Sequence[str]) -> bool:
    """Whether any value has an amount, in any currency or none, that is crossed out, or named as the former one."""
    numbered = [pair for pair in zip(elements, values, strict=True) if len(pair[1]) < _SHORT and _DIGIT.search(pair[1])]
    if len(numbered) > _FEW and not _any_is_marked([element for element, _ in numbered]):
        return False
    known = _struck_so_far(document)
    return any(
        _is_amount(value) and known.setdefault(element, element not in known and is_struck(element))
        for element, value in numbered
    )


def _any_is_marked(elements: Sequence[Element]) -> bool:
    """Of all that `is_struck` looks at. A list's rows have few kinds of markup between them, so each is read once."""
    near = set().union(*bulk.generations(elements, _ABOVE), *map(_inside, filter(len, elements)))
    markup = zip(bulk.tags(near), bulk.attributes(near, "class"), bulk.attributes(near, "style"), strict=True)
    return any(starmap(_marks, set(markup)))


@memoized
def _struck_so_far(_document: Document) -> dict[Element, bool]:
    return {}


@lru_cache(maxsize=8192)
def _is_amount(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value) or AMOUNT.search(value))


def is_struck(element: Element) -> bool:
    above = list(islice(element.iterancestors(), _ABOVE))
    marked = [each for each in chain(_inside(element), above) if _is_marked(each)]
    if not marked or any(_is_crossed(each) for each in marked if each in above):
        return bool(marked)
    # A box that is named `has-old-price` holds the new one too.
    texts = (visible_text(each) for each in marked if each not in above or visible_text(each) == visible_text(element))
    return any(map(_DIGIT.search, texts))


def _inside(element: Element) -> Iterator[Element]:
    return islice(element.iter("*"), _INSIDE)


def _is_marked(element: Element) -> bool:
    return _marks(str(element.tag), element.get("class"), element.get("style"))


def _is_crossed(element: Element) -> bool:
    return _crosses(element.tag, element.get("class"), element.get("style"))


@lru_cache(maxsize=4096)
def _marks(tag: str, classes: str | None, style: str | None) -> bool:
    return _crosses(tag, classes, style) or _names_former(classes or "")


def _crosses(tag: object, classes: str | None, style: str | None) -> bool:
    return tag in STRIKING_TAGS or _LINE_THROUGH.search((classes or "") + (style or "")) is not None


def _names_former(classes: str) -> bool:
    """Shops also call an unreduced price `regular`."""
    return "former" in roles_in(class_naming(classes).words - {"regular"})
