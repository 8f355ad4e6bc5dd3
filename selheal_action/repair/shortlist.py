"""A field's few best candidates on one document, with the full evidence for each."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from selheal_action.repair.candidates import identity
from selheal_action.repair.faults import fault
from selheal_action.repair.features import Table, tabulate
from selheal_action.repair.networks import Network
from selheal_action.repair.pools import Pools
from selheal_action.repair.quarry import Quarry
from selheal_action.repair.shapes import squash
from selheal_action.repair.survey import Candidate, Survey

# In cross-validation a longer list holds the right candidate for under 1% more fields.
LENGTH = 24
_SAME_VALUES = 3
# Past the first few, a candidate this far behind the best, in log odds, is not worth describing.
_FEWEST = 6
_LAG = 8


@dataclass(frozen=True)
class Shortlist:
    quarry: Quarry
    candidates: list[Candidate]
    fingerprints: list[int]
    """Equal for candidates that yield the same values."""
    table: Table
    current: int | None
    """The row of what the field's selector finds today, if it finds anything."""
    faulty: list[bool]


def shortlist(
    pools: Pools, sieve: Network, quarry: Quarry, current: Candidate | None, recurring: Mapping[str, float]
) -> Shortlist | None:
    survey = pools.survey
    chosen = {} if current is None else {current: fingerprint(survey, current)}
    same = None if current is None else (identity(survey.index, *current), current.way)
    seen = Counter(chosen.values())
    for candidate in _likeliest(pools, sieve, quarry):
        mark = fingerprint(survey, candidate)
        if seen[mark] < _SAME_VALUES and (identity(survey.index, *candidate), candidate.way) != same:
            chosen[candidate] = mark
            seen[mark] += 1
        if len(chosen) == LENGTH:
            break
    if not chosen:
        return None
    table = tabulate(quarry, [survey.describe(candidate) for candidate in chosen], recurring)
    faulty = [fault(quarry.profile, survey, candidate) is not None for candidate in chosen]
    return Shortlist(quarry, list(chosen), list(chosen.values()), table, None if current is None else 0, faulty)


def _likeliest(pools: Pools, sieve: Network, quarry: Quarry) -> Iterator[Candidate]:
    best = []
    for pool, rows in pools.measures(quarry):
        scores = sieve.scores(rows)
        best += [(scores[row], pool, row) for row in np.argsort(-scores, kind="stable")[: LENGTH * 3].tolist()]
    best.sort(key=lambda entry: -entry[0])
    for place, (score, pool, row) in enumerate(best):
        if place < _FEWEST or score > best[0][0] - _LAG:
            yield Candidate(pool.sets[row], pool.way)


def fingerprint(survey: Survey, candidate: Candidate) -> int:
    return zlib.crc32(squash("\0".join(survey.values(candidate))).encode("utf-8", "replace"))
