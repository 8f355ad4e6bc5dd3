"""Which of a document's elements a step reaches, worked out without running a selector."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from selheal_action.elements.arrays import Mask, arrays_of
from selheal_action.elements.index import PageIndex
from selheal_action.page.accessor import Accessor
from selheal_action.page.memo import memoized
from selheal_action.writer.steps import Condition, Step


class Reach:
    def __init__(self, index: PageIndex) -> None:
        self.index, self._arrays = index, arrays_of(index)
        self._numbers = np.arange(index.size)
        self._classed: dict[str, list[int]] = defaultdict(list)
        """The markups that have each class."""
        for markup, i in enumerate(index.models):
            for name in index.namings[i].classes:
                self._classed[name].append(markup)
        self._met: dict[Condition | str, Mask] = {}
        self._valued: dict[Accessor, Mask] = {}
        self._alone: dict[Step, int] = {}
        self._below: dict[tuple[Step, ...], int] = {(): -1}

    def bits(self, steps: tuple[Step, ...]) -> int:
        """One bit for each element that the last step matches."""
        above, last = steps[:-1], steps[-1]
        if (below := self._below.get(above)) is None:
            below = self._below[above] = as_bits(self._past(above))
        if (alone := self._alone.get(last)) is None:
            alone = self._alone[last] = as_bits(self._matching(last))
        return below & alone

    def _past(self, steps: tuple[Step, ...]) -> Mask:
        """Where a further step is looked for."""
        mask = self._matching(steps[-1])
        if len(steps) > 1:
            mask = mask & self._past(steps[:-1])
        return self.children(mask) if steps[-1].direct else self.under(mask)

    def mask(self, members: Iterable[int]) -> Mask:
        mask = np.zeros(self.index.size, dtype=np.bool_)
        mask[list(members)] = True
        return mask

    def valued(self, accessor: Accessor) -> Mask:
        if accessor not in self._valued:
            self._valued[accessor] = self.mask(self.index.valued(accessor))
        return self._valued[accessor]

    def children(self, mask: Mask) -> Mask:
        children = mask[self._arrays.parents]
        children[0] = False
        return children

    def under(self, mask: Mask) -> Mask:
        furthest, under = np.maximum.accumulate(mask * self._arrays.lasts), np.zeros(len(mask), dtype=np.bool_)
        np.greater(furthest[:-1], self._numbers[:-1], out=under[1:])
        return under

    def _with_class(self, *names: str) -> Mask:
        markups = np.zeros(len(self.index.models), dtype=np.bool_)
        markups[[markup for name in names for markup in self._classed.get(name, ())]] = True
        return markups[self._arrays.markups]

    def _matching(self, step: Step) -> Mask:
        mask = self._tag(step.tag)
        for condition in step.conditions:
            if condition not in self._met:
                self._met[condition] = self._meeting(condition)
            mask = mask & self._met[condition]
        return mask

    def _tag(self, tag: str | None) -> Mask:
        if (key := tag or "*") not in self._met:
            self._met[key] = self.mask(self.index.tagged(tag)) if tag else np.ones(self.index.size, dtype=np.bool_)
        return self._met[key]

    def _meeting(self, condition: Condition) -> Any:
        kind, name, value = condition
        index, arrays = self.index, self._arrays
        match kind:
            case "class" | "not class":
                return self._with_class(name) ^ (kind == "not class")
            case "stem":
                return self._with_class(*(token for token in self._classed if value in token))
            case "equals":
                return self.mask(i for i, text in index.attributes.get(name, {}).items() if text == value)
            case "starts":
                return self.mask(i for i, text in index.attributes.get(name, {}).items() if text.startswith(value))
            case "with" | "without":
                return self.mask(index.attributes.get(name, ())) ^ (kind == "without")
            case "place" | "not first":
                return np.logical_xor(arrays.places == int(name or 1), kind == "not first")
            case "last" | "not last":
                return np.logical_xor(arrays.places == arrays.of_type, kind == "not last")
            case "has" | "has no":
                seen = np.cumsum(self._tag(name))
                return np.logical_xor(seen[arrays.lasts] > seen, kind == "has no")
            case "outside":
                return ~self.under(self._tag(name))
            case "outside class":
                return ~self.under(self._with_class(name))
            case "contains":
                return self.mask(self._showing(value))
            case "lacks":
                return ~self._meeting(Condition("contains", value=value))
            case "after" | "after label":
                before = (i for i in index.tagged(name) if self._shows(i, value))
                return self.mask(j for i in before if (j := index.next_sibling(i)) is not None)

    def _showing(self, text: str) -> Iterator[int]:
        """Where an element does not show it, none inside it does."""
        i = 0
        while i < self.index.size:
            if shows := self._shows(i, text):
                yield i
            i = (i if shows else self.index.lasts[i]) + 1

    def _shows(self, i: int, text: str) -> bool:
        return self.index.text.find(text, self.index.starts[i], self.index.ends[i]) >= 0


reach_of = memoized(Reach)


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
