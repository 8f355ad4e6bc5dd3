"""A field's few best candidates on one document, with the full evidence for each, and their scores."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from selheal_action.elements.index import PageIndex, identity
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.shapes import squash
from selheal_action.files.digests import crc
from selheal_action.page.memo import memoized
from selheal_action.ranking.features import tabulate
from selheal_action.ranking.model import Network, Numbers, Table
from selheal_action.ranking.prefilter import pools_of
from selheal_action.ranking.query import FieldQuery

# In cross-validation a longer list holds the right candidate for under 1% more fields.
LENGTH = 24
_SAME_VALUES = 3
# Past the first few, a candidate this far behind the best, in log odds, is not worth describing.
_FEWEST = 6
_LAG = 8
# Mean lengths, as logarithms. A shorter value turns up in the next column by chance, and of a longer one only the
# opening is compared.
_TELLING, _PROSE = 2.0, 4.5
_VARIED, _A_LIST = 0.8, 2
_RULED_OUT, _NO_CHANCE = np.float32(-6), 4

Veto = Callable[[str, Candidate], bool]
"""Whether a rule says that a candidate is something other than the named field."""


@dataclass(frozen=True)
class Shortlist:
    query: FieldQuery
    candidates: list[Candidate]
    fingerprints: list[int]
    """Equal for candidates that yield the same values."""
    table: Table
    current: int | None
    """The row of what the field's selector finds today, if it finds anything."""
    outdone: frozenset[int] = frozenset()
    """Rows that the earlier values rule out."""
    scores: list[float] = field(default_factory=list)
    """A score of 0 stands for "none of them"."""
    shares: list[float] = field(default_factory=list)
    """The probability of each row."""
    claims: dict[int, float] = field(default_factory=dict)
    """The probability of each fingerprint."""

    def scored(self, scorer: Network, veto: Callable[[Candidate], bool]) -> Shortlist:
        """Rules take time, so they are asked only about the candidates that stand a chance."""
        scores, floor = scorer.scores(self.table), _RULED_OUT
        for row in np.argsort(-scores, kind="stable").tolist():
            if scores[row] > floor and (row in self.outdone or veto(self.candidates[row])):
                scores[row] = _RULED_OUT
            floor = max(floor, scores[row] - _NO_CHANCE)
        best = max(float(scores.max()), 0)
        odds = np.exp(scores.astype(np.float64) - best)
        shares = (odds / (odds.sum() + np.exp(-best))).tolist()
        claims = dict.fromkeys(self.fingerprints, 0.0)
        for mark, share in zip(self.fingerprints, shares, strict=True):
            claims[mark] += share
        return replace(self, scores=scores.tolist(), shares=shares, claims=claims)

    @property
    def order(self) -> list[int]:
        return sorted(range(len(self.scores)), key=lambda row: -self.scores[row])

    def finalists(self, most: int) -> list[int]:
        """The best row for each of the likeliest values, and today's match whatever its score."""
        best: dict[int, int] = {}
        for row in self.order:
            best.setdefault(self.fingerprints[row], row)
        rows = [best[mark] for mark in sorted(best, key=lambda mark: -self.claims[mark])[:most]]
        return rows if self.current is None or (row := best[self.fingerprints[self.current]]) in rows else [*rows, row]


def shortlist(
    profiler: Profiler,
    prefilter: Network,
    query: FieldQuery,
    current: Candidate | None,
    recurring: Mapping[str, float],
) -> Shortlist | None:
    chosen = {} if current is None else {current: fingerprint(profiler, current)}
    same = None if current is None else (identity(profiler.index, *current), current.accessor)
    seen = Counter(chosen.values())
    for candidate in _likeliest(profiler, prefilter, query):
        mark = fingerprint(profiler, candidate)
        if seen[mark] < _SAME_VALUES and (identity(profiler.index, *candidate), candidate.accessor) != same:
            chosen[candidate] = mark
            seen[mark] += 1
        if len(chosen) == LENGTH:
            break
    if not chosen:
        return None
    profiles = [profiler.describe(candidate) for candidate in chosen]
    apart = _apart(profiler.index, chosen)
    table = tabulate(query, profiles, recurring, apart)
    outdone = _outdone(query, list(chosen), table, apart)
    return Shortlist(query, list(chosen), list(chosen.values()), table, None if current is None else 0, outdone)


def _outdone(query: FieldQuery, candidates: Sequence[Candidate], table: Table, apart: Numbers) -> frozenset[int]:
    """The rows that lack the earlier values, while a part of each value, or another column, has just those."""
    exact, length = np.flatnonzero(table.only(("values.exact",)).rows).tolist(), query.profile.traits["length"]
    is_telling = length > _TELLING and query.profile.traits["distinct"] > _VARIED

    def loses(row: int, other: int) -> bool:
        own, others = candidates[row].members, candidates[other].members
        is_beside = is_telling and len(own) > _A_LIST and own[0] < others[-1] and others[0] < own[-1]
        return len(own) == len(others) and (not apart[row, other] or is_beside)

    rows = (row for row in range(len(candidates)) if row not in exact and length < _PROSE)
    return frozenset(row for row in rows if any(loses(row, other) for other in exact))


def _apart(index: PageIndex, chosen: Mapping[Candidate, int]) -> Numbers:
    """Two candidates are in one place if they have the same values, or if one's middle element is in the other."""
    middles = [index.cores[each.members[len(each.members) // 2]] for each in chosen]
    holds = []
    for each in chosen:
        nearest = (each.members[max(bisect_right(each.members, i) - 1, 0)] for i in middles)
        holds.append([index.holds(j, i) for j, i in zip(nearest, middles, strict=True)])
    marks = np.array(list(chosen.values()))
    return np.asarray(~(np.array(holds) | np.array(holds).T | (marks == marks[:, None])), dtype=np.float32)


def _likeliest(profiler: Profiler, prefilter: Network, query: FieldQuery) -> Iterator[Candidate]:
    best = []
    for pool, table in pools_of(profiler).measures(query):
        scores = prefilter.scores(table)
        best += [(scores[row], pool, row) for row in np.argsort(-scores, kind="stable")[: LENGTH * 3].tolist()]
    best.sort(key=lambda entry: -entry[0])
    for place, (score, pool, row) in enumerate(best):
        if place < _FEWEST or score > best[0][0] - _LAG:
            yield Candidate(pool.sets[row], pool.accessor)


@memoized
def fingerprint(profiler: Profiler, candidate: Candidate) -> int:
    return crc(squash("\0".join(profiler.values(candidate))))
