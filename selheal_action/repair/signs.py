"""Where on a page there are signs of a field: its tags, the words in its names, its labels and its earlier values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from selheal_action.repair.index import PageIndex
from selheal_action.repair.networks import Numbers
from selheal_action.repair.quarry import Quarry
from selheal_action.repair.roles import roles_in, vocabulary

_OCCURRENCES = 60
_INHERITED = 5
# In characters: how soon after its label a value follows, and how soon after its heading.
_AFTER_LABEL = 25
_AFTER_HEADING = 600


class Signs:
    """Each sign is an array with a number from 0 to 1 for every element."""

    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._parents = np.maximum(index.parents, 0)
        self._starts, self._ends = np.array(index.starts), np.array(index.ends)
        self._text = index.text.replace("İ", "I").lower()
        self._having: dict[str, list[int]] = defaultdict(list)
        for i, named in enumerate(index.namings):
            self._having["<" + index.tags[i]].append(i)
            if named.words:
                for word in named.words:
                    self._having[word].append(i)
                for role in roles_in(named.words):
                    self._having["=" + role].append(i)

    def of(self, quarry: Quarry) -> tuple[Numbers, Numbers]:
        """A column for each sign: those on the element itself, and those around or inside it."""
        old = quarry.profile
        named = [self._share(found) for found in (old.words, old.near_words, quarry.name_words, [f"={quarry.role}"])]
        own = [self._share(["<" + tag for tag in old.tags[:2]]), *named]
        labels = self._positions([old.label.rstrip(":： "), old.heading, *vocabulary(quarry.role), *quarry.name_words])
        first = quarry.samples[0][0] if quarry.samples else ""
        around = [
            *self._inherited(np.stack(named)),
            *self._following(labels),
            self._holding(labels),
            self._holding(self._positions(sorted(quarry.terms)[:6] if old.traits["length"] < 3.5 else [])),
            self._holding(self._positions([first[:30]]), len(first)),
        ]
        return np.stack(own, axis=1), np.stack(around, axis=1).astype(np.float32)

    def _share(self, wanted: Iterable[str]) -> Numbers:
        share = np.zeros(self._index.size, dtype=np.float32)
        wanted = list(wanted)
        for word in wanted:
            share[self._having.get(word, [])] += 1 / len(wanted)
        return np.sqrt(share)

    def _inherited(self, signs: Numbers) -> Numbers:
        """The same signs on an element's ancestors, fading with distance."""
        strongest = np.zeros_like(signs)
        for _ in range(_INHERITED):
            signs = signs[:, self._parents] * 0.8
            np.maximum(strongest, signs, out=strongest)
        return strongest

    def _positions(self, texts: Iterable[str]) -> Numbers:
        """Where any of them occurs in the page's text, after a place far before its start."""
        wanted = {text.lower() for text in texts if len(text) > 2 or not text.isascii()}
        found = [at for text in wanted for at in islice(self._occurrences(text), _OCCURRENCES)]
        return np.sort(np.array([-1e6, *found], dtype=np.float32))

    def _occurrences(self, text: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(text, at + 1)) >= 0:
            yield at

    def _following(self, positions: Numbers) -> list[Numbers]:
        gaps = self._starts - positions[np.searchsorted(positions, self._starts) - 1]
        return [1 / (1 + (gaps / reach) ** 2) for reach in (_AFTER_LABEL, _AFTER_HEADING)]

    def _holding(self, positions: Numbers, length: int = _AFTER_LABEL) -> Numbers:
        """Strongest for an element that holds one and little else."""
        held = np.searchsorted(positions, self._ends) > np.searchsorted(positions, self._starts)
        return (held * np.minimum(length / np.maximum(self._ends - self._starts, 1), 1)).astype(np.float32)  # type: ignore[no-any-return]
