"""What else a page showed when a field was recorded, as a Bloom filter.

A sidebar, a site's name or the next column was there all along and was not the field, so it is not the field now.
"""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.shapes import spread, squash
from selheal_action.page.accessor import TEXT, Accessor
from selheal_action.page.memo import memoized

# With this many entries in this many bits, about one stranger in thirty is taken for an entry.
_BITS = 6144
_TEXTS = 500
_PLACES = 250
_OPENING = 40
_STEPS = 4


class _Places:
    """Digests of the tags and lasting classes of an element's last few steps, and of whether it has twins beside it.

    A second `span` where there was one is not the `span` that was there.
    """

    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._twins = Counter(zip(index.parents, index.signatures, strict=True))
        self._known: dict[tuple[int, bool], int] = {}

    def __getitem__(self, i: int) -> int:
        index = self._index
        key = (index.paths[i], self._twins[index.parents[i], index.signatures[i]] > 1)
        if key not in self._known:
            steps = (i, *islice(index.ancestors(i), _STEPS - 1))
            self._known[key] = _digest(str([key[1], *((index.tags[j], index.namings[j].lasting) for j in steps)]))
        return self._known[key]


_places_of = memoized(_Places)


class Backdrop:
    def __init__(self, stored: str) -> None:
        try:
            self._bits = int.from_bytes(b64decode(stored), "little")
        except ValueError:
            self._bits = 0

    def __bool__(self) -> bool:
        return bool(self._bits)

    def showed(self, text: str) -> bool:
        return bool(text) and self._has(_text_digest(text))

    def had_place(self, digest: int) -> bool:
        return self._has(digest)

    def _has(self, digest: int) -> bool:
        return all(self._bits >> bit & 1 for bit in _bits(digest))


def place_digests(index: PageIndex, members: Iterable[int], accessor: Accessor) -> list[int]:
    places = _places_of(index)
    return [places[i if accessor.attribute else index.cores[i]] for i in members]


def backdrop(index: PageIndex, members: Members, accessor: Accessor) -> str:
    """The texts and places of the elements that are no part of this field."""
    accessor = accessor if accessor.attribute else TEXT
    texts = _texts(index, accessor)
    own = {j for i in members for j in range(i, index.lasts[i] + 1)} & texts.keys()
    others = [i for i in texts if i not in own]
    other_texts = _without([texts[i] for i in others], (texts[i] for i in own))
    other_places = _without(place_digests(index, others, accessor), place_digests(index, own, accessor))
    stored = bytearray(_BITS // 8)
    # A long list crowds out the rest, which lies at the two ends of the page.
    ends = other_texts[: _TEXTS // 2] + other_texts[-_TEXTS // 2 :]
    for digest in (*ends, *spread(other_places, _PLACES)):
        for bit in _bits(digest):
            stored[bit >> 3] |= 1 << (bit & 7)
    return b64encode(stored).decode()


@memoized
def _texts(index: PageIndex, accessor: Accessor) -> dict[int, int]:
    shown = (i for i in index.valued(accessor) if accessor != TEXT or index.cores[i] == i)
    return {i: _text_digest(index.value(i, accessor)) for i in shown}


def _without(digests: list[int], own: Iterable[int]) -> list[int]:
    excluded = set(own)
    return [digest for digest in dict.fromkeys(digests) if digest not in excluded]


def _text_digest(text: str) -> int:
    return _digest(
        squash(text[:_OPENING] + text[-_OPENING:]) if len(text) > 2 * _OPENING else squash(text).rstrip(":：")
    )


def _digest(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


def _bits(digest: int) -> Iterator[int]:
    step = digest // _BITS | 1
    return ((digest + n * step) % _BITS for n in range(4))
