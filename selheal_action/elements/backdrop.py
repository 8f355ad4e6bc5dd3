"""What else a page showed when a field was recorded, as a Bloom filter.

A sidebar, a site's name or the next column was there all along and was not the field, so it is not the field now.
"""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from itertools import islice
from operator import or_

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.shapes import spread, squash
from selheal_action.files.digests import crc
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
        self._known: dict[int, int] = {}
        self._steps: dict[int, str] = {}

    def of(self, elements: Iterable[int]) -> list[int]:
        index, known, digests = self._index, self._known, []
        for i in elements:
            has_twins = index.siblings_alike[i] > 1
            if (key := index.paths[i] * 2 + has_twins) not in known:
                steps = map(self._step, (i, *islice(index.ancestors(i), _STEPS - 1)))
                known[key] = crc(f"[{has_twins}, {', '.join(steps)}]")
            digests.append(known[key])
        return digests

    def _step(self, i: int) -> str:
        index = self._index
        if (signature := index.signatures[i]) not in self._steps:
            self._steps[signature] = str((index.tags[i], index.namings[i].lasting))
        return self._steps[signature]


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
        return self._bits & (bits := _bits(digest)) == bits


def place_digests(index: PageIndex, members: Iterable[int], accessor: Accessor) -> list[int]:
    return _places_of(index).of(members if accessor.attribute else map(index.cores.__getitem__, members))


def backdrop(index: PageIndex, members: Members, accessor: Accessor) -> str:
    """The texts and places of the elements that are no part of this field."""
    accessor = accessor if accessor.attribute else TEXT
    texts, places = _shown(index, accessor)
    own = {j for i in members for j in range(i, index.lasts[i] + 1)} & texts.keys()
    other_texts, other_places = _others(texts, own), _others(places, own)
    # A long list crowds out the rest, which lies at the two ends of the page.
    ends = other_texts[: _TEXTS // 2] + other_texts[-_TEXTS // 2 :]
    stored = reduce(or_, map(_bits, (*ends, *spread(other_places, _PLACES))), 0)
    return b64encode(stored.to_bytes(_BITS // 8, "little")).decode()


@memoized
def _shown(index: PageIndex, accessor: Accessor) -> tuple[dict[int, int], dict[int, int]]:
    """The digests of each element's text, and of its place."""
    shown = [i for i in index.valued(accessor) if accessor.attribute or index.cores[i] == i]
    values = index.values(shown, accessor)
    digests = {value: _text_digest(value) for value in set(values)}
    texts, places = map(digests.__getitem__, values), place_digests(index, shown, accessor)
    return dict(zip(shown, texts, strict=True)), dict(zip(shown, places, strict=True))


def _others(digests: Mapping[int, int], own: Iterable[int]) -> list[int]:
    distinct = dict.fromkeys(digests.values())
    for i in own:
        distinct.pop(digests[i], None)
    return list(distinct)


def _text_digest(text: str) -> int:
    return crc(squash(text[:_OPENING] + text[-_OPENING:]) if len(text) > 2 * _OPENING else squash(text).rstrip(":："))


@lru_cache(maxsize=2048)  # a page's fields have most of their entries in common
def _bits(digest: int) -> int:
    step = digest // _BITS | 1
    first, second, third, fourth = range(digest, digest + 4 * step, step)
    return 1 << first % _BITS | 1 << second % _BITS | 1 << third % _BITS | 1 << fourth % _BITS
