"""One question put to many elements, with the loop in C. A healthy check asks these of every row of a list."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter

from selheal_action.page.document import Element

_TAG = attrgetter("tag")


def tags(elements: Iterable[Element]) -> list[str]:
    return list(map(_TAG, elements))


def attributes(elements: Iterable[Element], name: str) -> list[str | None]:
    return list(map(Element.get, elements, repeat(name.encode())))


def parents(elements: Sequence[Element]) -> list[Element]:
    """The root stands for its own parent."""
    found = map(Element.getparent, elements)
    return [element if parent is None else parent for element, parent in zip(elements, found, strict=True)]


def generations(elements: Sequence[Element], above: int) -> list[Sequence[Element]]:
    """The elements, then their parents, and so on."""
    found = [elements]
    for _ in range(above):
        found.append(parents(found[-1]))
    return found


def kinds(first: Sequence[object], *others: Sequence[object]) -> list[tuple[object, ...]]:
    """From some answers about each element, a key that is equal where all of them are."""
    return list(zip(first, *(each for each in others if each.count(each[0]) < len(each)), strict=True)) if first else []
