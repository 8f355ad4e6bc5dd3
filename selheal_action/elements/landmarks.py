"""The lie of a page: its headline, its main text, and what kind of region each element is in."""

from __future__ import annotations

from bisect import bisect_left
from itertools import compress

from rapidfuzz.distance import Indel

from selheal_action.elements.index import PageIndex, grouped
from selheal_action.elements.roles import is_aside
from selheal_action.elements.shapes import squash
from selheal_action.elements.visibility import hidden_among
from selheal_action.page.accessor import TEXT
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
        self.aside = index.by_markup(lambda i: index.tags[i] in _ASIDE_TAGS or is_aside(index.namings[i].words))
        self._inherit()
        self._accumulate()
        self.headings = [i for i in index.tagged(*HEADINGS) if index.lengths[i]]
        self.headline = self._find_headline()
        self.prose = self._find_prose()
        """The paragraphs of the main text."""
        self.prose_length = sum(index.lengths[i] for i in self.prose)

    def heading_above(self, i: int) -> int | None:
        place = bisect_left(self.headings, i)
        return self.headings[place - 1] if place else None

    def _inherit(self) -> None:
        """An aside that holds most of the page is only a wrapper called `has-sidebar`, and is not counted."""
        index, aside = self.index, self.aside
        for i in compress(range(1, index.size), aside[1:]):
            aside[i] = index.lengths[i] < 0.5 * len(index.text)
        self.regions = regions = index.by_markup(lambda i: _BITS.get(index.tags[i], 0))
        for i in hidden_among(index.attributes):
            regions[i] |= HIDDEN
        self.asides = asides = [0] * index.size
        regions[0] = 0
        for i, parent in enumerate(index.parents[1:], 1):
            regions[i] |= regions[parent]
            asides[i] = asides[parent] + aside[i]

    def _accumulate(self) -> None:
        """How much of each element's text is its own, and how much lies in links, paragraphs and asides within it."""
        index = self.index
        lengths, parents, tags, aside = index.lengths, index.parents, index.tags, self.aside
        self.own = own = list(lengths)
        self.linked, self.paragraphed, self.noise = linked, paragraphed, noise = [[0] * index.size for _ in range(3)]
        for i in reversed(index.valued(TEXT)[1:]):
            length, parent, tag = lengths[i], parents[i], tags[i]
            if tag == "a":
                linked[i] = length
            elif tag == "p":
                paragraphed[i] = length
            own[parent] -= length
            linked[parent] += linked[i]
            paragraphed[parent] += paragraphed[i]
            noise[parent] += length if aside[i] or tag == "figure" else noise[i]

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
        loose = (i for i, own in enumerate(self.own) if own >= _SENTENCE and index.tags[index.parents[i]] != "p")
        groups = grouped(index.tag_paths, sorted({*loose, *(i for i in index.tagged("p") if index.lengths[i])}))

        def weight(group: list[int]) -> float:
            sizes = ((i, index.lengths[i] - self.linked[i] if index.tags[i] == "p" else self.own[i]) for i in group)
            return sum(size * (0.2 if self.asides[i] else 1) for i, size in sizes if size >= _SENTENCE)

        return max(filter(weight, groups.values()), key=weight, default=[])
