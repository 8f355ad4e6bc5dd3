"""What speaks for a set of elements that holds a field's example being that field."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from statistics import fmean

from selheal_action.elements.index import Members
from selheal_action.elements.labels import label
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.roles import role_of, roles_in
from selheal_action.elements.shapes import mask, shape, shape_distance, spread
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor
from selheal_action.ranking.examples.sightings import typed
from selheal_action.vocabulary.fields import PLURAL_ROLES

_COMPARED = 24
_OUT_OF_THE_WAY = ("in an aside", "hidden", "in the head")
_INLINE_LABEL = re.compile(r"[^:：]{2,24}(?:: |：)")


@dataclass(frozen=True)
class WantedField:
    """A field as its user describes it."""

    name: str
    examples: Sequence[str] = ()
    description: str = ""
    repeats: bool | None = None
    """Whether it has a value in each row of a list, where that is known."""
    companions: Sequence[Members] = ()
    """The list's records, or its other fields."""
    rivals: Sequence[str] = ()
    """The other fields' examples."""

    @cached_property
    def role(self) -> str | None:
        return role_of(self.name, self.description, ())

    @cached_property
    def typed_rivals(self) -> set[str]:
        return set(map(typed, self.rivals)) - set(map(typed, self.examples))

    @property
    def is_plural(self) -> bool:
        """Whether its name says that one item has several."""
        return self.role in PLURAL_ROLES or (self.name.endswith("s") and self.role != "yield")


def evidence(
    profiler: Profiler, wanted: WantedField, candidate: Candidate, seen: int, *, whole: bool
) -> dict[str, float]:
    """`seen` is the member that shows an example, and `whole` says whether it shows nothing more."""
    found = _place(profiler, wanted, candidate, seen) | _extent(profiler, wanted, candidate, seen, whole)
    if len(candidate.members) > 1:
        found |= (
            _likeness(profiler, candidate, seen)
            | _rows(wanted, candidate)
            | _mixture(profiler, wanted, candidate, seen)
        )
    return found


def outgrown(found: Mapping[Candidate, Mapping[str, float]], candidate: Candidate) -> dict[str, float]:
    """Whether a larger set is as much of one kind, as a table is beside its odd rows, or a list beside one section."""
    own, members = found[candidate], set(candidate.members)
    larger = [
        (signs, other.members)
        for other, signs in found.items()
        if len(other.members) > len(members)
        and other.accessor == candidate.accessor
        and members.issubset(other.members)
    ]
    alike = [
        (signs["same tag path"] == 1 and signs["same place"] >= min(own.get("same place", 1), 0.9), len(others))
        for signs, others in larger
        if signs["unlike values"] <= own.get("unlike values", 0.2) + 0.1
        and signs["one region"]
        and not signs["holds another's example"]
        and not signs["labels differ"]
    ]
    name = "part" if len(members) > 1 else "one"
    return {
        f"{name} of a like set": bool(alike),
        f"{name} of a column": any(in_column for in_column, _ in alike),
        f"{name} of a long column": log(
            max((size for in_column, size in alike if in_column), default=len(members)) / len(members)
        ),
    }


def is_copy(found: Mapping[Candidate, Mapping[str, float]], candidate: Candidate) -> bool:
    """Whether it lies in an aside, while the page's own content shows the example too."""
    plain = (other for other, signs in found.items() if not any(signs[place] for place in _OUT_OF_THE_WAY))
    return found[candidate]["in an aside"] > 0 and any(other.accessor == candidate.accessor for other in plain)


def _alignment(members: Members, others: Members, several: bool) -> float:
    """1 when two sets take turns down the page, as the columns of one list do. With `several`, a turn may be long."""
    rows = {bisect_right(others, i) for i in members}
    return 2 * max(len(rows - {0}), len(rows - {len(others)})) / (len(rows if several else members) + len(others))


def _place(profiler: Profiler, wanted: WantedField, candidate: Candidate, seen: int) -> dict[str, float]:
    """Of the places that show the example, which is the field's own."""
    own = profiler.describe(Candidate((seen,), candidate.accessor))
    traits, role, named = own.traits, wanted.role, words(wanted.name)

    def suggests(found: Sequence[str]) -> bool:
        return bool(named.intersection(found)) or role in roles_in(frozenset(found))

    in_head = own.tags[0] in ("meta", "link", "title")
    return {
        "found": 1,
        "in an aside": min(traits["asides"], 2),
        "in a menu": max(traits["in_nav"], traits["in_footer"]),
        "in a sidebar": traits["in_aside"],
        "hidden": traits["hidden"],
        "in the main part": max(traits["in_article"], traits["in_main"]),
        "in the head": in_head,
        "the page's title": own.tags[0] == "title",
        "an attribute": bool(candidate.accessor.attribute),
        "a usual attribute": candidate.accessor in (HREF, SRC, CONTENT, DATETIME),
        "only its own text": candidate.accessor == OWN and own.values[0][0] != profiler.index.value(seen),
        "named so": suggests(own.words),
        "named so nearby": suggests([*own.near_words, *words(own.label), *words(own.column)]),
        "the headline": traits["is_headline"] * bool(profiler.landmarks.headline),
        "far from the headline": (wanted.repeats is not True) * (1 - in_head) * traits["climb_from_headline"],
        "late": traits["position"],
    }


def _extent(profiler: Profiler, wanted: WantedField, candidate: Candidate, seen: int, whole: bool) -> dict[str, float]:
    """Whether the field is one value or many, and how much text."""
    traits, role = profiler.describe(candidate).traits, wanted.role
    alone = profiler.describe(Candidate((seen,), candidate.accessor)).traits
    is_prose = role == "body" and candidate.accessor == TEXT
    found = {
        "the main text": is_prose * traits["prose_recall"],
        "only the main text": is_prose * traits["prose_precision"] * traits["prose_recall"],
        "more than the example": (not whole and not is_prose) * alone["length"],
        "holds the headline": (not whole) * traits["holds_headline"],
        "holds asides": traits["noise_share"],
    }
    if len(candidate.members) > 1:
        return found
    return found | {
        "one": 1,
        "one, in a list": wanted.repeats is True,
        "one, in no list": wanted.repeats is False and not wanted.is_plural,
        "one, with a plural name": wanted.is_plural,
        "one author": role == "author" and wanted.repeats is not True,
        "one, the headline": alone["is_headline"],
        "one, with no twin": alone["path_share"] == 1,
        "one of many twins": -log(alone["path_share"]),
        "one, in a repeated row": min(alone["repeated"], 2) * (wanted.repeats is not False),
    }


def _likeness(profiler: Profiler, candidate: Candidate, seen: int) -> dict[str, float]:
    """Whether the members are of a kind with the example, and all of that kind."""
    index, marks, traits = profiler.index, profiler.landmarks, profiler.describe(candidate).traits
    others, example = (
        spread([i for i in candidate.members if i != seen], _COMPARED),
        index.value(seen, candidate.accessor),
    )
    own_shape = shape([example])
    distances = [min(shape_distance(own_shape, shape([index.value(i, candidate.accessor)])), 2) for i in others]

    def alike(key: Callable[[int], object]) -> float:
        return fmean(key(i) == key(seen) for i in others)

    return {
        "size": log(len(candidate.members)),
        "a pair": len(others) == 1,
        "unlike values": fmean(distances),
        "an odd value": max(distances),
        "same mask": alike(lambda i: mask(index.value(i, candidate.accessor))[:3]),
        "distinct": traits["distinct"],
        "same classes": alike(index.signatures.__getitem__),
        "same path": alike(index.paths.__getitem__),
        "same tag path": alike(index.tag_paths.__getitem__),
        "same place": alike(index.places.__getitem__),
        "same region": alike(lambda i: (marks.regions[i], marks.asides[i])),
        "one region": len({(marks.regions[i] | HIDDEN, bool(marks.asides[i])) for i in candidate.members}) == 1,
        "same links": alike(lambda i: marks.linked[i] * 2 > index.lengths[i]),
        "all of its classes": traits["style_share"],
        "all of its path": traits["path_share"],
        "the whole path": traits["path_share"] == 1,
        "all of its tag path": traits["tag_path_share"],
        "all of its siblings": traits["family_share"],
        "spread out": traits["extent"],
        "dense": traits["density"],
    }


def _mixture(profiler: Profiler, wanted: WantedField, candidate: Candidate, seen: int) -> dict[str, float]:
    """The rows of a table of particulars look alike, but each is another field."""
    index, accessor = profiler.index, candidate.accessor
    sizes = set(map(len, wanted.rivals))
    values = [index.value(i, accessor) for i in candidate.members]
    labels = [_label(profiler, i, accessor) for i in (seen, *spread(candidate.members, 4))]
    return {
        "holds another's example": any(len(value) in sizes and typed(value) in wanted.typed_rivals for value in values),
        "labels differ": bool(labels[0]) and len(set(labels) - {""}) > 1,
        "one label": bool(labels[0]) and len(set(labels)) == 1,
        "two to a row": values[::2] == values[1::2] and len(set(values)) > 1,
    }


def _label(profiler: Profiler, i: int, accessor: Accessor) -> str:
    inline = _INLINE_LABEL.match(profiler.index.value(i, accessor))
    before = profiler.index.elements[profiler.index.shell(i)[-1]]
    previous = next(before.itersiblings("*", preceding=True), None)
    text = label(before)
    is_label = text.endswith((":", "：")) or (previous is not None and previous.tag in ("dt", "th"))
    return inline[0] if inline else text if is_label else ""


def _rows(wanted: WantedField, candidate: Candidate) -> dict[str, float]:
    several = wanted.role in PLURAL_ROLES
    best = max((_alignment(candidate.members, others, several) for others in wanted.companions), default=None)
    return {} if best is None else {"in step": best - 0.5, "in every row": best == 1}
