"""How two fields stand to each other on a page."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import log1p
from typing import NamedTuple

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.shapes import spread
from selheal_action.page.memo import memoized

_RELATED = 8


class Relation(NamedTuple):
    inside: float
    """The share of its elements that lie in the other field's."""
    around: float
    """The share of the other field's elements that lie in its own."""
    before: float
    distance: float
    """Steps through the tree to the other field's nearest element, as a logarithm."""
    interleaved: float
    """The share of its elements that have one of the other field's before its next: 1 for two fields of a record."""


@memoized
def relation(index: PageIndex, own: Members, other: Members) -> Relation:
    places = spread(range(len(own)), _RELATED)
    steps = [min(index.climb(own[p], j) + index.climb(j, own[p]) for j in _neighbours(other, own[p])) for p in places]
    gaps = [bisect_left(other, own[p + 1]) > bisect_left(other, own[p]) for p in places if p + 1 < len(own)]
    return Relation(
        inside=share_inside(index, own, other),
        around=share_inside(index, other, own),
        before=float(own[0] < other[0]),
        distance=log1p(sum(steps) / len(steps)),
        interleaved=sum(gaps) / len(gaps) if gaps else 0.0,
    )


def share_inside(index: PageIndex, own: Members, other: Members) -> float:
    picked = [index.cores[i] for i in spread(own, _RELATED)]
    return sum(any(index.holds(j, i) for j in _neighbours(other, i)) for i in picked) / len(picked)


def _neighbours(members: Members, i: int) -> Members:
    place = bisect_right(members, i)
    return members[max(place - 1, 0) : place + 1]
