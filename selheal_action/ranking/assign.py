"""Assigns all of a page's fields to their candidates together.

Two columns of times look alike to each field alone. Together, they can't be one column, and they keep their order.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selheal_action.elements.relations import Relation
from selheal_action.ranking.shortlist import Shortlist

# What it costs, in log odds, for two fields to share their values, to trade places, or to stop filling the same rows.
_SHARING, _TURNING, _OUT_OF_STEP = 5.0, 1.2, 1.0
_CHOICES = 6
_ROUNDS = 4
# A page's nearest few fields say all that the rest would.
_PARTNERS = 12


class _Alternatives(NamedTuple):
    """A field's likeliest values, each with its first element, its count and its probability."""

    fingerprints: NDArray[np.int64]
    firsts: NDArray[np.int64]
    counts: NDArray[np.int64]
    shares: NDArray[np.float64]
    """With one more, for none of them."""

    @classmethod
    def of(cls, listed: Shortlist) -> _Alternatives:
        rows = listed.finalists(_CHOICES)
        marks = [listed.fingerprints[row] for row in rows]
        members = [listed.candidates[row].members for row in rows]
        shares = [listed.claims[mark] for mark in marks]
        return cls(
            *map(np.array, (marks, [m[0] for m in members], list(map(len, members)), [*shares, 1 - sum(shares)]))
        )


def assign(shortlists: Mapping[str, Shortlist]) -> dict[str, dict[int, float]]:
    """For each field, the probability of each fingerprint, by belief propagation between pairs of fields."""
    choices = {name: _Alternatives.of(listed) for name, listed in shortlists.items()}
    fits = {}
    for one, other in permutations(shortlists, 2):
        old, others_old = shortlists[one].query.profile, shortlists[other].query.profile
        if other in list(old.relations)[:_PARTNERS] and one in others_old.relations:
            in_step = min(old.counts) > 1 and old.counts == others_old.counts
            fits[one, other] = _fit(choices[one], choices[other], Relation(*old.relations[other]), in_step)
    priors = {name: np.maximum(each.shares, 1e-6) for name, each in choices.items()}
    beliefs, messages = dict(priors), {pair: np.ones(len(fit)) for pair, fit in fits.items()}
    for _ in range(_ROUNDS):
        for (one, other), fit in fits.items():
            message = fit @ (beliefs[other] / messages.get((other, one), 1))
            beliefs[one] = beliefs[one] / messages[one, other] * message
            beliefs[one], messages[one, other] = beliefs[one] / beliefs[one].sum(), message
    return {
        name: dict(zip(choices[name].fingerprints.tolist(), (belief / belief.sum()).tolist(), strict=False))
        for name, belief in beliefs.items()
    }


def _fit(one: _Alternatives, other: _Alternatives, was: Relation, in_step: bool) -> NDArray[np.float64]:
    """How well each of one field's choices goes with each of the other's."""
    cost = np.zeros((len(one.shares), len(other.shares)))
    same = one.fingerprints[:, None] == other.fingerprints
    cost[:-1, :-1] += _SHARING * (was.inside + was.around < 2) * (same & (one.firsts[:, None] == other.firsts))
    if was.inside + was.around == 0 and was.before in (0, 1):
        # Order matters most between fields that could be each other.
        rivals = same.any(axis=1)[:, None] & same.any(axis=0)
        turned = (one.firsts[:, None] < other.firsts) != bool(was.before)
        cost[:-1, :-1] += _TURNING * (0.15 + 0.85 * rivals) * turned
    if in_step:
        cost[:-1, :-1] += _OUT_OF_STEP * ((one.counts[:, None] != other.counts) - 0.5)
    return np.exp(-cost)
