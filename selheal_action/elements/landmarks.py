"""The lie of a page: its headline, its main text, and what kind of region each element is in."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict

from rapidfuzz.distance import Indel

from selheal_action.elements.index import PageIndex
from selheal_action.elements.roles import is_aside
from selheal_action.elements.shapes import squash
from selheal_action.elements.visibility import is_hidden
from selheal_action.vocabulary.regions import ASIDE_TAGS, CONTROL_TAGS

HEADINGS = {f"h{level}": level for level in range(1, 7)}
REGIONS = (
    "head",
    "header",
    "nav",
    "footer",
    "aside",
    "article",
    "main",
    "figure",
    "form",
    "button",
    "a",
    "li",
    "table",
)
_BITS = {tag: 1 << place for place, tag in enumerate(REGIONS)}
HIDDEN = 1 << len(REGIONS)
_ASIDE_TAGS = ASIDE_TAGS | CONTROL_TAGS
# A run of text this long is a sentence, in any script.
_SENTENCE = 50


class Landmarks:
    def __init__(self, index: PageIndex) -> None:
        self.index = index
        self.aside = [t in _ASIDE_TAGS or is_aside(n.words) for t, n in zip(index.tags, index.namings, strict=True)]
        self._inherit()
        self._accumulate()
        self.headings = [i for i, tag in enumerate(index.tags) if tag in HEADINGS and index.lengths[i]]
        self.headline = self._find_headline()
        self.prose = self._find_prose()
        """The paragraphs of the main text."""
        self.prose_length = sum(index.lengths[i] for i in self.prose)

    def heading_above(self, i: int) -> int | None:
        place = bisect_left(self.headings, i)
        return self.headings[place - 1] if place else None

    def _inherit(self) -> None:
        """An aside that holds most of the page is only a wrapper called `has-sidebar`, and is not counted."""
        index = self.index
        self.regions = [0] * index.size
        self.asides = [0] * index.size
        for i in range(1, index.size):
            parent, element = index.parents[i], index.elements[i]
            self.aside[i] = self.aside[i] and index.lengths[i] < 0.5 * len(index.text)
            self.regions[i] = self.regions[parent] | _BITS.get(index.tags[i], 0) | (HIDDEN if is_hidden(element) else 0)
            self.asides[i] = self.asides[parent] + self.aside[i]

    def _accumulate(self) -> None:
        """How much of each element's text is its own, and how much lies in links, paragraphs and asides within it."""
        index = self.index
        self.own = list(index.lengths)
        self.linked, self.paragraphed, self.noise = [0] * index.size, [0] * index.size, [0] * index.size
        for i in range(index.size - 1, 0, -1):
            if length := index.lengths[i]:
                parent, tag = index.parents[i], index.tags[i]
                if tag == "a":
                    self.linked[i] = length
                elif tag == "p":
                    self.paragraphed[i] = length
                self.own[parent] -= length
                self.linked[parent] += self.linked[i]
                self.paragraphed[parent] += self.paragraphed[i]
                self.noise[parent] += length if self.aside[i] or tag == "figure" else self.noise[i]

    def _find_headline(self) -> int:
        index = self.index
        titles = [statement[0][:200] for statement in index.metadata.statements.get("title", [])]

        def likeness(i: int) -> float:
            text = squash(index.value(i)[:200])
            agreement = max((Indel.normalized_similarity(text, title) for title in titles), default=0.0)
            return agreement + 0.35 * (index.tags[i] == "h1") - 0.1 * bool(self.asides[i])

        return max(self.headings[:200], key=likeness, default=0)

    def _find_prose(self) -> list[int]:
        index = self.index
        groups: dict[int, list[int]] = defaultdict(list)
        for i, tag in enumerate(index.tags):
            if (tag == "p" and index.lengths[i]) or (self.own[i] >= _SENTENCE and index.tags[index.parents[i]] != "p"):
                groups[index.tag_paths[i]].append(i)

        def weight(group: list[int]) -> float:
            sizes = ((i, index.lengths[i] - self.linked[i] if index.tags[i] == "p" else self.own[i]) for i in group)
            return sum(size * (0.2 if self.asides[i] else 1) for i, size in sizes if size >= _SENTENCE)

        return max(filter(weight, groups.values()), key=weight, default=[])
