"""A field's few best candidates on one document, with the full evidence for each."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from selheal_action.elements.candidates import identity
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.shapes import squash
from selheal_action.ranking.features import Table, tabulate
from selheal_action.ranking.model import Network
from selheal_action.ranking.prefilter import Pools
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.rules import fault

# In cross-validation a longer list holds the right candidate for under 1% more fields.
LENGTH = 24
_SAME_VALUES = 3
# Past the first few, a candidate this far behind the best, in log odds, is not worth describing.
_FEWEST = 6
_LAG = 8


@dataclass(frozen=True)
class Shortlist:
    query: FieldQuery
    candidates: list[Candidate]
    fingerprints: list[int]
    """Equal for candidates that yield the same values."""
    table: Table
    current: int | None
    """The row of what the field's selector finds today, if it finds anything."""
    faulty: list[bool]


def shortlist(
    pools: Pools, prefilter: Network, query: FieldQuery, current: Candidate | None, recurring: Mapping[str, float]
) -> Shortlist | None:
    profiler = pools.profiler
    chosen = {} if current is None else {current: fingerprint(profiler, current)}
    same = None if current is None else (identity(profiler.index, *current), current.accessor)
    seen = Counter(chosen.values())
    for candidate in _likeliest(pools, prefilter, query):
        mark = fingerprint(profiler, candidate)
        if seen[mark] < _SAME_VALUES and (identity(profiler.index, *candidate), candidate.accessor) != same:
            chosen[candidate] = mark
            seen[mark] += 1
        if len(chosen) == LENGTH:
            break
    if not chosen:
        return None
    table = tabulate(query, [profiler.describe(candidate) for candidate in chosen], recurring)
    faulty = [fault(query.profile, profiler, candidate) is not None for candidate in chosen]
    return Shortlist(query, list(chosen), list(chosen.values()), table, None if current is None else 0, faulty)


def _likeliest(pools: Pools, prefilter: Network, query: FieldQuery) -> Iterator[Candidate]:
    best = []
    for pool, rows in pools.measures(query):
        scores = prefilter.scores(rows)
        best += [(scores[row], pool, row) for row in np.argsort(-scores, kind="stable")[: LENGTH * 3].tolist()]
    best.sort(key=lambda entry: -entry[0])
    for place, (score, pool, row) in enumerate(best):
        if place < _FEWEST or score > best[0][0] - _LAG:
            yield Candidate(pool.sets[row], pool.accessor)


def fingerprint(profiler: Profiler, candidate: Candidate) -> int:
    return zlib.crc32(squash("\0".join(profiler.values(candidate))).encode("utf-8", "replace"))
