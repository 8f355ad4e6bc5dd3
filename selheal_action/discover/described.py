"""Candidates for a field that has no example: by its name and description, and what the page says of itself."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from functools import lru_cache
from math import log

from selheal_action.repair.example_evidence import Wish, evidence
from selheal_action.repair.examples import Option, compared, sets_of
from selheal_action.repair.landmarks import HIDDEN
from selheal_action.repair.names import words
from selheal_action.repair.roles import roles_in
from selheal_action.repair.shapes import spread, squash
from selheal_action.repair.survey import Candidate, Survey
from selheal_action.repair.ways import TEXT

# Candidates that get a close look: those that seem to be the field, and a few of the page's chief ones besides.
_LIKELY, _CHIEF = 24, 10
_WAYS = {"link": ("@href",), "next": ("@href",), "image": ("@src", "@content")}
_STATED = {"date": "@datetime", "updated": "@datetime"}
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


def described_options(survey: Survey, wish: Wish) -> list[Option]:
    shortlist = _shortlist(survey, Wish(wish.name, description=wish.description))
    if wish.role and wish.role not in _WAYS:
        shortlist = [each for each in shortlist if not survey.index.value(each.members[0], each.way).startswith("http")]
    return compared([Option(candidate, _evidence(survey, wish, candidate)) for candidate in shortlist])


@lru_cache(maxsize=32)
def _shortlist(survey: Survey, wish: Wish) -> list[Candidate]:
    index, marks, role = survey.index, survey.landmarks, wish.role or ""
    ways = _WAYS.get(role) or (TEXT, *(["@content"] if role in index.metadata.statements else []))
    signs = {way: list(_signs(survey, wish, way)) for way in (*ways, *filter(None, [_STATED.get(role)]))}
    every = [Candidate(members, way) for way in signs for members in sets_of(survey, way)]
    whole_paths = {c for c in every if len({index.paths[i] for i in c.members}) == 1}

    def promise(candidate: Candidate) -> float:
        members = spread(candidate.members, 6)
        return sum(signs[candidate.way][i] for i in members) / len(members) + 0.4 * (len(members) > 1) * (
            candidate in whole_paths
        )

    def prominence(candidate: Candidate) -> float:
        first = candidate.members[0]
        is_leaf = index.lasts[index.cores[first]] - index.cores[first] < 3
        near = 1 / (1 + index.climb(marks.headline, first))
        return is_leaf * (not marks.asides[first]) * (log(len(candidate.members)) + 2 * near)

    chief = heapq.nlargest(_CHIEF, (c for c in every if c in whole_paths), key=prominence)
    return list(dict.fromkeys([*heapq.nlargest(_LIKELY, every, key=promise), *chief]))


def _signs(survey: Survey, wish: Wish, way: str) -> Iterator[float]:
    """For each element, a quick measure of how much it seems to be the field."""
    index, marks, role = survey.index, survey.landmarks, wish.role or ""
    told = words(wish.name) | {word for word in words(wish.description) if len(word) > 3}
    named = [float(bool(told & n.words)) / 2 + (role in roles_in(n.words)) for n in index.namings]
    stated = {value[:_OPENING] for statement in index.metadata.statements.get(role, ()) for value in statement}
    tags, prose, near = _TAGS.get(role, "").split(), set(marks.prose), [0.0]
    yield 0
    for i in range(1, index.size):
        parent = index.parents[i]
        near.append(max(named[i], 0.7 * near[parent]))
        value = index.value(i, way) if way != TEXT else index.text[index.starts[i] : index.starts[i] + 2 * _OPENING]
        size = index.lengths[i] if way == TEXT else len(value)
        sign = near[i] + 0.7 * (index.tags[i] in tags) + (squash(value[:size])[:_OPENING] in stated)
        if role == "body":
            sign = 0.3 * sign + 2 * (i in prose or (marks.paragraphed[i] * 2 > marks.prose_length))
        elif role:
            sign -= 0.3 * abs(log((size or 1) / _LENGTHS.get(role, _SHORT)))
        sign -= 0.4 * bool(marks.asides[i]) + 0.4 * bool(marks.regions[i] & HIDDEN)
        yield sign + 0.5 * (index.climb(marks.headline, i) < 4 and size > 0)


def _evidence(survey: Survey, wish: Wish, candidate: Candidate) -> dict[str, float]:
    profile, role, members = survey.describe(candidate), wish.role or "", candidate.members
    traits, agreement = profile.traits, profile.facts.get(role, 0)
    other_roles = roles_in(frozenset(profile.words)) - {role, "body", "link"}
    shapes = set(_TRAITS.values())
    usual = _LENGTHS.get(role, _SHORT)
    return evidence(survey, wish, candidate, members[len(members) // 2], whole=True) | {
        "a known role": bool(role),
        "as the page states": agreement,
        "just as the page states": agreement > 0.9,
        "stated, and shown": agreement * (candidate.way == TEXT),
        "not as the page states": role in profile.facts and agreement < 0.3,
        "as the page states another": max(
            (v for f, v in profile.facts.items() if f != role and v > agreement), default=0
        ),
        "named otherwise": bool(other_roles),
        "described so": len(words(wish.description).intersection([*profile.words, *words(profile.column)])) > 0,
        "its usual tag": not set(_TAGS.get(role, "").split()).isdisjoint(profile.tags),
        "its usual shape": traits[_TRAITS[role]] - 0.5 if role in _TRAITS else 0,
        "another shape": max(traits[name] for name in shapes - {_TRAITS.get(role), "address"}),
        "an odd length": abs(traits["length"] - log(1 + usual)) if role and role != "body" else 0,
        "an icon": traits["icon"],
        "the headline": traits["is_headline"] * bool(survey.landmarks.headline) * (1 if role == "title" else -1),
        "the main text, for another": traits["prose_recall"] * (role not in ("body", "steps")),
        "holds others": traits["descendants"] * (role != "body"),
    }
