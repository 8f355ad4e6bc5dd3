"""Whether the changes to a field's constants are more than a healthy site makes.

Each change counts by how rarely it happens to fields that are right: on an ordinary day, or in a redesign.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import prod

from selheal_action.page.memo import memoized
from selheal_action.repair.rules.change_rates import RATES
from selheal_action.repair.rules.changes import CHANGES
from selheal_action.repair.rules.trial import Trial

# A change that is rarer than this among right fields is a fault: on an ordinary day, and in a redesign, where the
# ranker has its say too. docs/benchmarks.md gives the share of false alarms that follows.
TOO_RARE = (0.0025, 0.002)
# The share of faults that show any one change besides their chief one. A commoner change adds nothing to the case.
_ALSO_SHOWN = 0.03
_MOST_REASONS = 2


@memoized
def changes(trial: Trial, *, disowning: bool = False) -> dict[str, str]:
    """Where two changes come to the same words, only the first counts."""
    if not trial.has_baseline or trial.is_computed:
        return {}
    said = {each.check(trial): each.name for each in reversed(CHANGES) if each.disowns or not disowning}
    return {name: words for words, name in said.items() if words}


def is_fault(found: Iterable[str], redesigned: bool, rates: Mapping[str, tuple[float, float]] = RATES) -> bool:
    rarest, *others = sorted(rates[name][redesigned] for name in found) or [1]
    return rarest * prod(min(rate / _ALSO_SHOWN, 1) for rate in others) < TOO_RARE[redesigned]


def changed(trial: Trial, *, disowning: bool = False) -> str | None:
    found = changes(trial, disowning=True) if disowning else changes(trial)
    if not found or not is_fault(found, trial.is_redesigned):
        return None
    rarest = sorted(found, key=lambda name: RATES[name][trial.is_redesigned])
    deciding = rarest[:1] if is_fault(rarest[:1], trial.is_redesigned) else rarest[:_MOST_REASONS]
    return "; ".join(found[name] for name in deciding)


def moved_away(trial: Trial) -> str | None:
    """A redesign changes much, and the next best candidate is then no likelier for this one's fault."""
    return None if trial.is_redesigned else changed(trial, disowning=True)
