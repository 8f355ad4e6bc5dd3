"""Candidates for a field that has no example: by its name and description, and what the page says of itself."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from functools import lru_cache
from math import log

from selheal_action.elements.candidates import candidate_sets
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import spread, squash
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, SRC, TEXT, Accessor
from selheal_action.ranking.examples.evidence import WantedField, evidence
from selheal_action.ranking.examples.locate import Sighted, compared

# Candidates that get a close look: those that seem to be the field, and a few of the page's chief ones besides.
_LIKELY, _CHIEF = 24, 10
_ACCESSORS = {"link": (HREF,), "next": (HREF,), "image": (SRC, CONTENT)}
_STATED = {"date": DATETIME, "updated": DATETIME}
_TAGS = {"title": "h1 h2 h3", "subheading": "h2 h3", "date": "time", "updated": "time", "caption": "figcaption"}
_TRAITS = {
    "date": "dated",
    "updated": "dated",
    "price": "priced",
    "link": "address",
    "image": "picture",
} | dict.fromkeys(("total_time", "prep_time", "cook_time"), "duration")
# The usual length of a value, in characters.
_LENGTHS = {"title": 50, "summary": 150, "subheading": 35, "author": 16, "date": 18, "updated": 18, "ingredients": 28}
_LENGTHS |= {"steps": 150, "caption": 90, "link": 60, "next": 40, "image": 100}
_SHORT = 12
_OPENING = 20


def described_options(profiler: Profiler, wanted: WantedField) -> list[Sighted]:
    shortlist = _shortlist(profiler, WantedField(wanted.name, description=wanted.description))
    if wanted.role and wanted.role not in _ACCESSORS:
        shortlist = [
            each for each in shortlist if not profiler.index.value(each.members[0], each.accessor).startswith("http")
        ]
    return compared([Sighted(candidate, _evidence(profiler, wanted, candidate)) for candidate in shortlist])


@lru_cache(maxsize=32)
def _shortlist(profiler: Profiler, wanted: WantedField) -> list[Candidate]:
    index, marks, role = profiler.index, profiler.landmarks, wanted.role or ""
    accessors = _ACCESSORS.get(role) or (TEXT, *([CONTENT] if role in index.metadata.statements else []))
    signs = {
        accessor: list(_signs(profiler, wanted, accessor))
        for accessor in (*accessors, *filter(None, [_STATED.get(role)]))
    }
    every = [Candidate(members, accessor) for accessor in signs for members in candidate_sets(index, accessor)]
    whole_paths = {c for c in every if len({index.paths[i] for i in c.members}) == 1}

    def promise(candidate: Candidate) -> float:
        members = spread(candidate.members, 6)
        return sum(signs[candidate.accessor][i] for i in members) / len(members) + 0.4 * (len(members) > 1) * (
            candidate in whole_paths
        )

    def prominence(candidate: Candidate) -> float:
        first = candidate.members[0]
        is_leaf = index.lasts[index.cores[first]] - index.cores[first] < 3
        near = 1 / (1 + index.climb(marks.headline, first))
        return is_leaf * (not marks.asides[first]) * (log(len(candidate.members)) + 2 * near)

    chief = heapq.nlargest(_CHIEF, (c for c in every if c in whole_paths), key=prominence)
    return list(dict.fromkeys([*heapq.nlargest(_LIKELY, every, key=promise), *chief]))


def _signs(profiler: Profiler, wanted: WantedField, accessor: Accessor) -> Iterator[float]:
    """For each element, a quick measure of how much it seems to be the field."""
    index, marks, role = profiler.index, profiler.landmarks, wanted.role or ""
    told = words(wanted.name) | {word for word in words(wanted.description) if len(word) > 3}
    named = [float(bool(told & n.words)) / 2 + (role in roles_in(n.words)) for n in index.namings]
    stated = {value[:_OPENING] for statement in index.metadata.statements.get(role, ()) for value in statement}
    tags, prose, near = _TAGS.get(role, "").split(), set(marks.prose), [0.0]
    yield 0
    for i in range(1, index.size):
        parent = index.parents[i]
        near.append(max(named[i], 0.7 * near[parent]))
        value = (
            index.value(i, accessor)
            if accessor != TEXT
            else index.text[index.starts[i] : index.starts[i] + 2 * _OPENING]
        )
        size = index.lengths[i] if accessor == TEXT else len(value)
        sign = near[i] + 0.7 * (index.tags[i] in tags) + (squash(value[:size])[:_OPENING] in stated)
        if role == "body":
            sign = 0.3 * sign + 2 * (i in prose or (marks.paragraphed[i] * 2 > marks.prose_length))
        elif role:
            sign -= 0.3 * abs(log((size or 1) / _LENGTHS.get(role, _SHORT)))
        sign -= 0.4 * bool(marks.asides[i]) + 0.4 * bool(marks.regions[i] & HIDDEN)
        yield sign + 0.5 * (index.climb(marks.headline, i) < 4 and size > 0)


def _evidence(profiler: Profiler, wanted: WantedField, candidate: Candidate) -> dict[str, float]:
    profile, role, members = profiler.describe(candidate), wanted.role or "", candidate.members
    traits, agreement = profile.traits, profile.facts.get(role, 0)
    other_roles = roles_in(frozenset(profile.words)) - {role, "body", "link"}
    shapes = set(_TRAITS.values())
    usual = _LENGTHS.get(role, _SHORT)
    return evidence(profiler, wanted, candidate, members[len(members) // 2], whole=True) | {
        "a known role": bool(role),
        "as the page states": agreement,
        "just as the page states": agreement > 0.9,
        "stated, and shown": agreement * (candidate.accessor == TEXT),
        "not as the page states": role in profile.facts and agreement < 0.3,
        "as the page states another": max(
            (v for f, v in profile.facts.items() if f != role and v > agreement), default=0
        ),
        "named otherwise": bool(other_roles),
        "described so": len(words(wanted.description).intersection([*profile.words, *words(profile.column)])) > 0,
        "its usual tag": not set(_TAGS.get(role, "").split()).isdisjoint(profile.tags),
        "its usual shape": traits[_TRAITS[role]] - 0.5 if role in _TRAITS else 0,
        "another shape": max(traits[name] for name in shapes - {_TRAITS.get(role), "address"}),
        "an odd length": abs(traits["length"] - log(1 + usual)) if role and role != "body" else 0,
        "an icon": traits["icon"],
        "the headline": traits["is_headline"] * bool(profiler.landmarks.headline) * (1 if role == "title" else -1),
        "the main text, for another": traits["prose_recall"] * (role not in ("body", "steps")),
        "holds others": traits["descendants"] * (role != "body"),
    }
