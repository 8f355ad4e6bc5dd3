"""Describes any set of a document's elements as a profile, so that yesterday's field and today's candidate compare."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import copysign, log1p
from typing import NamedTuple

from selheal_action.files.profile import Profile
from selheal_action.page.document import Document
from selheal_action.repair import surroundings
from selheal_action.repair.derived import derived
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.landmarks import HEADINGS, HIDDEN, REGIONS, Landmarks
from selheal_action.repair.names import HOOKS, words
from selheal_action.repair.roles import is_former
from selheal_action.repair.shapes import masks, most_prices, shape, spread
from selheal_action.repair.ways import OWN, TEXT

_SAMPLED = 4
_NEAR = 2
_INNER = 24
_LINK_FOLDER = re.compile(r"(?:https?://[^/]+)?/([A-Za-z]{3,12})/")
_PLACE = (
    "depth descendants own_text link_share paragraph_share noise_share heading_level heading_within asides hidden "
    "fills_parent repeated wrapped_in_link width"
).split() + [f"in_{region}" for region in REGIONS]


class Candidate(NamedTuple):
    """A set of elements, and a way to read them."""

    members: Members
    way: str


class _Look(NamedTuple):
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


class Survey:
    """One document, ready to describe candidates. It remembers what it has worked out."""

    def __init__(self, document: Document) -> None:
        self.index = PageIndex(document)
        self.landmarks = Landmarks(self.index)
        self._looks: dict[tuple[int, bool], _Look] = {}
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
        looks = [self._look(i, candidate.way) for i in spread(members, _SAMPLED)]
        middle = looks[len(looks) // 2]
        heading = self.landmarks.heading_above(members[0])
        place = [sum(column) / len(looks) for column in zip(*(look.place for look in looks), strict=True)]
        return Profile(
            counts=[len(members)],
            way=candidate.way,
            values=[values],
            label=looks[0].label if len(looks) == 1 else _usual([look.label for look in looks]),
            column=_usual([look.column for look in looks]),
            heading="" if heading is None else self.index.value(heading)[: surroundings.LABEL_LENGTH],
            masks=[mask for mask, _ in masks(values).most_common(4)],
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
                **dict(zip(_PLACE, place, strict=True)),
                **self._position(members),
                **self._company(members, values),
                **self._prices(members, values),
            },
            facts=self.index.metadata.agreement(values),
        )

    def _look(self, i: int, way: str) -> _Look:
        by_text = way == TEXT or (way == OWN and self.index.cores[i] == i)
        if (i, by_text) not in self._looks:
            self._looks[i, by_text] = self._new_look(self.index.shell(i) if by_text else [i])
        return self._looks[i, by_text]

    def _new_look(self, shell: list[int]) -> _Look:
        index = self.index
        core, outer = shell[0], shell[-1]
        above = list(index.ancestors(outer))
        inside = range(core + 1, min(index.lasts[core], core + _INNER) + 1)
        namings = [index.namings[i] for i in shell]
        links = (_LINK_FOLDER.match(index.elements[i].get("href", "")) for i in shell if index.tags[i] == "a")
        return _Look(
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
        """The measures named in _PLACE."""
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

    def _position(self, members: Members) -> dict[str, float]:
        """Where the set lies: on the page, and against its headline and main text."""
        index, marks = self.index, self.landmarks
        first, last, headline, prose = members[0], members[-1], marks.headline, marks.prose or [0]
        start, end = index.starts[first], index.ends[last]
        covered = sum(index.lengths[i] for i in members)
        in_prose = sum(self._prose_within(i) for i in members)
        return {
            "position": start / (len(index.text) or 1),
            "extent": (end - start) / (len(index.text) or 1),
            "density": min(covered / max(end - start, 1), 1),
            "from_headline": _signed_log(start - index.starts[headline]),
            "is_headline": float(index.cores[headline] == index.cores[first]),
            "holds_headline": float(index.holds(first, headline)),
            "climb_from_headline": log1p(index.climb(headline, first)),
            "climb_to_headline": log1p(index.climb(first, headline)),
            "from_prose": _signed_log(start - index.starts[prose[0]]),
            "past_prose": _signed_log(end - index.ends[prose[-1]]),
            "climb_from_prose": log1p(max(index.climb(prose[len(prose) // 2], i) for i in (first, last))),
            "prose_recall": min(in_prose / (marks.prose_length or 1), 1),
            "prose_precision": min(in_prose / (covered or 1), 1),
        }

    def _prose_within(self, i: int) -> int:
        prose, index = self.landmarks.prose, self.index
        outer = index.shell(i)[-1]
        return self._prose_sums[bisect_left(prose, index.lasts[i] + 1)] - self._prose_sums[bisect_left(prose, outer)]

    @cached_property
    def _prose_sums(self) -> list[int]:
        sums = [0]
        for i in self.landmarks.prose:
            sums.append(sums[-1] + self.index.lengths[i])
        return sums

    def _company(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        """Whether the set is of one piece, and how many elements like its own it leaves out."""
        index, count = self.index, len(members)
        traits = {"parents": len({index.parents[i] for i in members}) / count}
        for name, (keys, groups) in self._likenesses.items():
            held = Counter(keys[i] for i in members)
            alike = sum(len(groups.get(key, ())) for key in held)
            traits[f"{name}_purity"] = max(held.values()) / count
            traits[f"{name}_share"] = count / max(alike, count)
            traits[f"{name}_earlier"] = log1p(bisect_left(groups.get(keys[members[0]], ()), members[0]))
        traits["nested"] = any(index.holds(a, b) for a, b in pairwise(members))
        traits["echoes"] = log1p(index.text.count(values[0])) if 3 < len(values[0]) < 200 else 0
        return traits

    def _prices(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        if not any(map(str.isdigit, values[0][:20])) or not (prices := most_prices(values)):
            return {"prices": 0, "struck": 0}
        index = self.index
        near = (j for i in members for j in (*index.shell(i), *range(i, min(index.lasts[i], i + _INNER) + 1)))
        struck = (index.tags[j] in ("del", "s", "strike") or is_former(index.namings[j]) for j in near)
        return {"prices": prices, "struck": any(struck)}

    @cached_property
    def _likenesses(self) -> dict[str, tuple[Sequence[object], dict[object, list[int]]]]:
        index = self.index
        family = list(zip(index.parents, index.tags, strict=True))
        kinds: dict[str, Sequence[object]] = {
            "style": index.styles,
            "path": index.paths,
            "tag_path": index.tag_paths,
            "family": family,
        }
        valued = [i for i, tag in enumerate(index.tags) if index.lengths[i] or tag in ("img", "meta", "a", "time")]
        likenesses: dict[str, tuple[Sequence[object], dict[object, list[int]]]] = {}
        for name, keys in kinds.items():
            groups = defaultdict(list)
            for i in valued:
                groups[keys[i]].append(i)
            likenesses[name] = keys, groups
        return likenesses


def survey_of(document: Document) -> Survey:
    return derived(document, Survey, lambda: Survey(document))


def _shared(groups: Sequence[Iterable[str]]) -> list[str]:
    """What at least half of them have."""
    ordered = [group if isinstance(group, list) else sorted(group) for group in groups]
    if len(ordered) == 1:
        return ordered[0]
    counts = Counter(thing for group in ordered for thing in dict.fromkeys(group))
    return [thing for thing, count in counts.items() if count * 2 > len(groups)]


def _usual(texts: Sequence[str]) -> str:
    text, count = Counter(texts).most_common(1)[0]
    return text if count * 2 > len(texts) else ""


def _signed_log(distance: int) -> float:
    return copysign(log1p(abs(distance)), distance)
