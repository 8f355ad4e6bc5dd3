"""Describes any set of a document's elements as a profile, so that yesterday's field and today's candidate compare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log1p
from typing import NamedTuple

from selheal_action.files.profile import Profile
from selheal_action.page.document import Document
from selheal_action.repair import surroundings
from selheal_action.repair.appearance import INNER, PLACE, Appearances
from selheal_action.repair.backdrop import place_digests
from selheal_action.repair.derived import derived
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.landmarks import Landmarks
from selheal_action.repair.placement import Placement
from selheal_action.repair.roles import is_former
from selheal_action.repair.shapes import mask, masks, most_prices, odd_ends, shape, spread

_SAMPLED = 4


class Candidate(NamedTuple):
    """A set of elements, and a way to read them."""

    members: Members
    way: str


class Survey:
    """One document, ready to describe candidates. It remembers what it has worked out."""

    def __init__(self, document: Document) -> None:
        self.index = PageIndex(document)
        self.landmarks = Landmarks(self.index)
        self._appearances = Appearances(self.index, self.landmarks)
        self._placement = Placement(self.index, self.landmarks)
        self._profiles: dict[Candidate, Profile] = {}

    def values(self, candidate: Candidate) -> list[str]:
        return [self.index.value(i, candidate.way) for i in candidate.members]

    def describe(self, candidate: Candidate) -> Profile:
        """With every value whole. Each member must have one."""
        if candidate not in self._profiles:
            self._profiles[candidate] = self._describe(candidate)
        return self._profiles[candidate]

    def _describe(self, candidate: Candidate) -> Profile:
        members, values = candidate.members, self.values(candidate)
        looks = [self._appearances.of(i, candidate.way) for i in spread(members, _SAMPLED)]
        middle = looks[len(looks) // 2]
        heading = self.landmarks.heading_above(members[0])
        place = middle.place
        if len(looks) > 1:
            place = tuple(sum(column) / len(looks) for column in zip(*(look.place for look in looks), strict=True))
        return Profile(
            counts=[len(members)],
            way=candidate.way,
            values=[values],
            label=_usual([look.label for look in looks]),
            column=_usual([look.column for look in looks]),
            heading="" if heading is None else self.index.value(heading)[: surroundings.LABEL_LENGTH],
            masks=[mask(values[0][:40])] if len(values) == 1 else [each for each, _ in masks(values).most_common(4)],
            places=place_digests(self.index, spread(members, _SAMPLED), candidate.way),
            tags=_shared([look.tags for look in looks]) or middle.tags,
            ancestry=middle.ancestry,
            names=_shared([look.names for look in looks]),
            words=_shared([look.words for look in looks]),
            near_words=_shared([look.near_words for look in looks]),
            far_words=_shared([look.far_words for look in looks]),
            inner_words=_shared([look.inner_words for look in looks]),
            traits={
                "count": log1p(len(members)),
                "total": log1p(sum(map(len, values))),
                **shape(values),
                **odd_ends(values),
                **dict(zip(PLACE, place, strict=True)),
                **self._placement.of(members, values),
                **self._prices(members, values),
            },
            facts=self.index.metadata.agreement(values),
        )

    def _prices(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        if not any(map(str.isdigit, values[0][:20])) or not (prices := most_prices(values)):
            return {"prices": 0, "struck": 0}
        index = self.index
        near = (j for i in members for j in (*index.shell(i), *range(i, min(index.lasts[i], i + INNER) + 1)))
        struck = (index.tags[j] in ("del", "s", "strike") or is_former(index.namings[j]) for j in near)
        return {"prices": prices, "struck": any(struck)}


def survey_of(document: Document) -> Survey:
    return derived(document, Survey, lambda: Survey(document))


def _shared(groups: Sequence[Iterable[str]]) -> list[str]:
    """What at least half of them have."""
    ordered = [group if isinstance(group, list) else sorted(group) for group in groups]
    if all(group == ordered[0] for group in ordered[1:]):
        return ordered[0]
    counts = Counter(thing for group in ordered for thing in dict.fromkeys(group))
    return [thing for thing, count in counts.items() if count * 2 > len(groups)]


def _usual(texts: Sequence[str]) -> str:
    return next((text for text in texts if texts.count(text) * 2 > len(texts)), "")
