"""Where a document shows a value that a person typed or pasted."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator

from selheal_action.elements.index import PageIndex
from selheal_action.elements.shapes import squash
from selheal_action.page.accessor import OWN, TEXT, Accessor, attribute
from selheal_action.page.memo import memoized
from selheal_action.writer.steps import PLAIN_NAME

# Text this long is on a page by no coincidence, so it may stand for a longer value that holds it.
DISTINCTIVE = 20
_AS_TYPED = str.maketrans("‘’‚“”„‐‑–—−", "'''\"\"\"-----", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_NOT_VALUES = frozenset({"class", "style", "name", "property", "itemprop", "type", "rel", "role", "width", "height"})

Sighting = tuple[int, Accessor]
"""An element, and how it is read."""


def typed(value: str) -> str:
    """A value without what a keyboard or a style sheet changes: spacing, case, width, and kinds of quote and dash."""
    return squash(value if value.isascii() else unicodedata.normalize("NFKC", value).translate(_AS_TYPED))


def any_way(_accessor: Accessor) -> bool:
    return True


def sightings(
    index: PageIndex, example: str, allows: Callable[[Accessor], bool] = any_way
) -> tuple[set[Sighting], bool]:
    """Where the example is a whole value, and True; or else where it is part of one, and False."""
    return _sightings(index, example, allows)


@memoized
def _sightings(index: PageIndex, example: str, allows: Callable[[Accessor], bool]) -> tuple[set[Sighting], bool]:
    wanted = typed(example)
    part = wanted.rstrip(".") if wanted.endswith("...") else wanted
    if not part:
        return set(), False
    holders = list(_holders(index, part))
    values = {
        (i, accessor): typed(index.value(i, accessor)) for accessor in filter(allows, (TEXT, OWN)) for i in holders
    }
    values = {
        (i, accessor): value
        for (i, accessor), value in values.items()
        if accessor == TEXT or values.get((i, TEXT)) != value
    }
    attributes = _attributes(index, allows)
    whole = {sighting for found in (values, attributes) for sighting, value in found.items() if value == wanted}
    if "://" in wanted:
        whole |= {sighting for sighting, value in attributes.items() if _leads_to(value, wanted)}
    if whole:
        return whole, True
    apart = re.compile(rf"(?<!\d){re.escape(part)}(?!\d)" if len(part) < DISTINCTIVE else re.escape(part))
    if len(part) < DISTINCTIVE:
        outer = {index.parents[i] for i in holders}
        values = {sighting: value for sighting, value in values.items() if sighting[0] not in outer}
    shown = {sighting for sighting, value in values.items() if apart.search(value)}
    return shown or {sighting for sighting, value in attributes.items() if apart.search(value)}, False


def _holders(index: PageIndex, part: str) -> Iterator[int]:
    i, texts = 0, _typed_texts(index)
    while i < index.size:
        if index.lengths[i] * 2 >= len(part) and part in texts[i]:
            yield i
            i += 1
        else:
            i = index.lasts[i] + 1


class _TypedTexts(dict[int, str]):
    def __init__(self, index: PageIndex) -> None:
        self._index = index

    def __missing__(self, i: int) -> str:
        return self.setdefault(i, typed(self._index.value(i)))


_typed_texts = memoized(_TypedTexts)


@memoized
def _attributes(index: PageIndex, allows: Callable[[Accessor], bool]) -> dict[Sighting, str]:
    ways = {attribute(name): name for name in index.attributes if name not in _NOT_VALUES and PLAIN_NAME.match(name)}
    return {(i, way): typed(value) for way in filter(allows, ways) for i, value in index.attributes[ways[way]].items()}


def _leads_to(link: str, address: str) -> bool:
    """A browser copies the whole address of a relative link."""
    path = link.lstrip("./")
    return (
        bool(path)
        and ("/" in link or "." in link or "?" in link)
        and address.endswith(path if path[0] == "?" else "/" + path)
    )
