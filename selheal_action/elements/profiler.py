"""Describes any set of a document's elements as a profile, so that yesterday's field and today's candidate compare."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress
from math import log1p
from operator import eq, or_
from typing import NamedTuple

from selheal_action.elements.backdrop import place_digests
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.items import Items
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.landmarks import Landmarks
from selheal_action.elements.shapes import figures, mask, masks, most_prices, odd_ends, shape, spread
from selheal_action.elements.surroundings import common
from selheal_action.elements.traits import PLACE, Appearances, Placement
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import Accessor
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.scrub import scrub

_SAMPLED = 4


class Candidate(NamedTuple):
    """A set of elements, and how they are read."""

    members: Members
    accessor: Accessor


class _Values(NamedTuple):
    """The part of a profile that is the same wherever the values stand."""

    values: list[str]
    masks: list[str]
    traits: dict[str, float]
    facts: dict[str, float]


class Profiler:
    """One document, ready to describe candidates. It remembers what it has worked out."""

    def __init__(self, document: Document) -> None:
        self.index, self.memo = PageIndex(document), document.memo
        self.landmarks = Landmarks(self.index)
        self._appearances = Appearances(self.index, self.landmarks)
        self._placement = Placement(self.index, self.landmarks)
        self._items = Items(self.index, self.landmarks)
        self._profiles: dict[Candidate, Profile] = {}

    def values(self, candidate: Candidate) -> list[str]:
        return self.index.values(*candidate)

    def describe(self, candidate: Candidate) -> Profile:
        """With every value scrubbed, as in a baseline, but whole. Each member must have one."""
        if candidate not in self._profiles:
            self._profiles[candidate] = self._describe(candidate)
        return self._profiles[candidate]

    @cached_property
    def _holders(self) -> dict[str, int]:
        """How many elements that show something have each name, and each word of a name."""
        index, holders = self.index, defaultdict[str, int](int)
        shown = map(or_, index.lengths, map(eq, index.lasts, range(index.size)))
        for markup, count in Counter(compress(index.markups, shown)).items():
            named = index.namings[index.models[markup]]
            for name in (*named.spelled, *named.words):
                holders[name] += count
        return holders

    def _describe(self, candidate: Candidate) -> Profile:
        members, values = candidate.members, self.values(candidate)
        appearances = [self._appearances.of(i, candidate.accessor) for i in spread(members, _SAMPLED)]
        shown = _described(self.index, tuple(values))
        middle = appearances[len(appearances) // 2]
        heading = self.landmarks.heading_above(members[0])
        place = middle.place
        if len(appearances) > 1:
            place = tuple(
                [total / len(appearances) for total in map(sum, zip(*(e.place for e in appearances), strict=True))]
            )
        names, words = _shared([each.names for each in appearances]), _shared([each.words for each in appearances])
        return Profile(
            counts=[len(members)],
            way=str(candidate.accessor),
            values=[shown.values],
            label=scrub(_usual([each.label for each in appearances])),
            column=scrub(_usual([each.column for each in appearances])),
            beside=scrub(_usual([each.beside for each in appearances])),
            heading="" if heading is None else scrub(self.index.value(heading))[:LABEL_LENGTH],
            masks=shown.masks,
            places=place_digests(self.index, spread(members, _SAMPLED), candidate.accessor),
            tags=_shared([each.tags for each in appearances]) or middle.tags,
            ancestry=middle.ancestry,
            names=names,
            words=words,
            rarity={name: len(members) / max(self._holders[name], len(members)) for name in (*names, *words)},
            near_words=_shared([each.near_words for each in appearances]),
            far_words=_shared([each.far_words for each in appearances]),
            inner_words=_shared([each.inner_words for each in appearances]),
            traits={
                **shown.traits,
                **self._items.of(members, values),
                **dict(zip(PLACE, place, strict=True)),
                **self._placement.of(members, values),
            },
            facts=shown.facts,
            **common([each.around for each in appearances])._asdict(),
        )


@memoized
def profiler_of(document: Document) -> Profiler:
    return Profiler(document)


@memoized
def _described(index: PageIndex, values: tuple[str, ...]) -> _Values:
    return _Values(
        list(map(scrub, values)),
        [mask(values[0][:40])] if len(values) == 1 else [each for each, _ in masks(values).most_common(4)],
        {
            "count": log1p(len(values)),
            "total": log1p(sum(map(len, values))),
            **shape(values),
            **odd_ends(values),
            **figures(values),
            "prices": most_prices(values) if any(map(str.isdigit, values[0][:20])) else 0,
        },
        index.metadata.agreement(values),
    )


def _shared(groups: Sequence[Iterable[str]]) -> list[str]:
    """What at least half of them have."""
    if groups.count(first := groups[0]) == len(groups):
        return first if isinstance(first, list) else sorted(first)
    counts = Counter(chain.from_iterable(dict.fromkeys(g) if isinstance(g, list) else sorted(g) for g in groups))
    return [thing for thing, count in counts.items() if count * 2 > len(groups)]


def _usual(texts: Sequence[str]) -> str:
    return next((text for text in texts if texts.count(text) * 2 > len(texts)), "")
