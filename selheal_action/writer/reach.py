"""Which of a document's elements a step reaches, worked out without running a selector."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selheal_action.elements.index import PageIndex
from selheal_action.page.accessor import Accessor
from selheal_action.page.memo import memoized
from selheal_action.writer.steps import Condition, Step

Mask: TypeAlias = NDArray[np.bool_]


class Reach:
    def __init__(self, index: PageIndex) -> None:
        self.index = index
        self._parents = np.array(index.parents)
        self._lasts = np.array(index.lasts)
        self._places, self._of_type = np.array(index.places), np.array(index.of_type)
        self._tagged: dict[str, list[int]] = defaultdict(list)
        self._classed: dict[str, list[int]] = defaultdict(list)
        for i, (tag, named) in enumerate(zip(index.tags, index.namings, strict=True)):
            self._tagged[tag].append(i)
            for name in named.classes:
                self._classed[name].append(i)
        self._met: dict[Condition | str, Mask] = {}
        self._valued: dict[Accessor, Mask] = {}
        self._bits: dict[tuple[Step, ...], int] = {}

    def bits(self, steps: tuple[Step, ...]) -> int:
        """One bit for each element that the last step matches."""
        if steps not in self._bits:
            mask = self._matching(steps[0])
            for above, step in pairwise(steps):
                mask = (self.children(mask) if above.direct else self.under(mask)) & self._matching(step)
            self._bits[steps] = as_bits(mask)
        return self._bits[steps]

    def mask(self, members: Iterable[int]) -> Mask:
        mask = np.zeros(self.index.size, dtype=np.bool_)
        mask[list(members)] = True
        return mask

    def valued(self, accessor: Accessor) -> Mask:
        if accessor not in self._valued:
            self._valued[accessor] = self.mask(self.index.valued(accessor))
        return self._valued[accessor]

    def children(self, mask: Mask) -> Mask:
        return mask[self._parents] & (self._parents >= 0)  # type: ignore[no-any-return]

    def under(self, mask: Mask) -> Mask:
        furthest = np.maximum.accumulate(np.where(mask, self._lasts, -1))
        return np.concatenate(([False], furthest[:-1] >= np.arange(1, len(mask))))

    def _matching(self, step: Step) -> Mask:
        mask = self._tag(step.tag)
        for condition in step.conditions:
            if condition not in self._met:
                self._met[condition] = self._meeting(condition)
            mask = mask & self._met[condition]
        return mask

    def _tag(self, tag: str | None) -> Mask:
        if (key := tag or "*") not in self._met:
            self._met[key] = self.mask(self._tagged.get(tag, ())) if tag else np.ones(self.index.size, dtype=np.bool_)
        return self._met[key]

    def _meeting(self, condition: Condition) -> Any:
        kind, name, value = condition
        index = self.index
        match kind:
            case "class" | "not class":
                return self.mask(self._classed.get(name, ())) ^ (kind == "not class")
            case "stem":
                return self.mask(i for token, having in self._classed.items() if value in token for i in having)
            case "equals":
                return self.mask(i for i, text in index.attributes.get(name, ()) if text == value)
            case "starts":
                return self.mask(i for i, text in index.attributes.get(name, ()) if text.startswith(value))
            case "with" | "without":
                return self.mask(i for i, _ in index.attributes.get(name, ())) ^ (kind == "without")
            case "place" | "not first":
                return np.logical_xor(self._places == int(name or 1), kind == "not first")
            case "last" | "not last":
                return np.logical_xor(self._places == self._of_type, kind == "not last")
            case "has" | "has no":
                seen = np.cumsum(self._tag(name))
                return np.logical_xor(seen[self._lasts] > seen, kind == "has no")
            case "outside":
                return ~self.under(self._tag(name))
            case "outside class":
                return ~self.under(self.mask(self._classed.get(name, ())))
            case "contains":
                return self.mask(i for i in range(index.size) if self._shows(i, value))
            case "lacks":
                return ~self._meeting(Condition("contains", value=value))
            case "after" | "after label":
                before = (i for i in self._tagged.get(name, ()) if self._shows(i, value))
                return self.mask(j for i in before if (j := index.next_sibling(i)) is not None)

    def _shows(self, i: int, text: str) -> bool:
        return self.index.text.find(text, self.index.starts[i], self.index.ends[i]) >= 0


reach_of = memoized(Reach)


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
