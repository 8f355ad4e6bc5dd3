"""How one element appears: its tags and names, its label, and its place in the tree."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import log1p
from typing import NamedTuple

from selheal_action.repair import surroundings
from selheal_action.repair.index import PageIndex
from selheal_action.repair.landmarks import HEADINGS, HIDDEN, REGIONS, Landmarks
from selheal_action.repair.names import HOOKS, words
from selheal_action.repair.ways import OWN, TEXT

_NEAR = 2
INNER = 24
_LINK_FOLDER = re.compile(r"(?:https?://[^/]+)?/([A-Za-z]{3,12})/")
PLACE = (
    "depth descendants own_text link_share paragraph_share noise_share heading_level heading_within asides hidden "
    "fills_parent repeated wrapped_in_link width"
).split() + [f"in_{region}" for region in REGIONS]


class Appearance(NamedTuple):
    tags: list[str]
    ancestry: list[str]
    names: frozenset[str]
    words: frozenset[str]
    near_words: frozenset[str]
    far_words: frozenset[str]
    inner_words: frozenset[str]
    label: str
    column: str
    place: tuple[float, ...]


class Appearances:
    def __init__(self, index: PageIndex, landmarks: Landmarks) -> None:
        self.index, self.landmarks = index, landmarks
        self._known: dict[tuple[int, bool], Appearance] = {}

    def of(self, i: int, way: str) -> Appearance:
        by_text = way == TEXT or (way == OWN and self.index.cores[i] == i)
        if (i, by_text) not in self._known:
            self._known[i, by_text] = self._observe(self.index.shell(i) if by_text else [i])
        return self._known[i, by_text]

    def _observe(self, shell: list[int]) -> Appearance:
        index = self.index
        core, outer = shell[0], shell[-1]
        above = list(index.ancestors(outer))
        inside = range(core + 1, min(index.lasts[core], core + INNER) + 1)
        namings = [index.namings[i] for i in shell]
        links = (_LINK_FOLDER.match(index.elements[i].get("href", "")) for i in shell if index.tags[i] == "a")
        return Appearance(
            tags=[index.tags[i] for i in shell],
            ancestry=[index.tags[i] for i in above[:8]],
            names=frozenset(
                [f".{name}" for named in namings for name in named.classes]
                + [f"{key}={value}" for named in namings for key, value in named.hooks if key in HOOKS or key == "id"]
            ),
            words=self._words(shell).union(*(words(link[1]) for link in links if link)),
            near_words=self._words(above[:_NEAR]),
            far_words=self._words(i for i in above[_NEAR : _NEAR + 6] if index.tags[i] not in ("body", "html")),
            inner_words=self._words(inside),
            label=surroundings.label(index.elements[outer]),
            column=surroundings.column(index.elements[core]) if "table" in map(index.tags.__getitem__, above) else "",
            place=self._place(shell, above, inside),
        )

    def _words(self, elements: Iterable[int]) -> frozenset[str]:
        index = self.index
        found: set[str] = set()
        for i in elements:
            found |= index.namings[i].words
            if len(tag := index.tags[i]) > 7 or "-" in tag:
                found |= words(tag)
        return frozenset(found)

    def _place(self, shell: list[int], above: list[int], inside: range) -> tuple[float, ...]:
        """The measures named in PLACE."""
        index, marks = self.index, self.landmarks
        core, outer = shell[0], shell[-1]
        length = index.lengths[core] or 1
        levels = [HEADINGS[index.tags[i]] for i in shell if index.tags[i] in HEADINGS]
        width = index.elements[core].get("width", "")
        return (
            log1p(len(above)),
            log1p(index.lasts[core] - core),
            max(marks.own[core], 0) / length,
            marks.linked[outer] / length,
            marks.paragraphed[outer] / length,
            marks.noise[core] / length,
            7 - levels[0] if levels else 0,
            any(index.tags[i] in HEADINGS for i in above[:3]) - any(index.tags[i] in HEADINGS for i in inside),
            min(marks.asides[core], 3),
            bool(marks.regions[core] & HIDDEN),
            index.lengths[core] / (index.lengths[above[0]] or 1) if above else 1,
            log1p(max((marks.siblings_alike[index.parents[i], index.signatures[i]] for i in above[:4]), default=1) - 1),
            any(index.tags[i] == "a" for i in above[:4]),
            log1p(int(width)) if width.isdecimal() and len(width) < 6 else 0,
            *(marks.regions[core] >> bit & 1 for bit in range(len(REGIONS))),
        )
