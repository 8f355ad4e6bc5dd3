"""Where a broken field may be on one document: the ranker's finalists, or what holds the user's examples."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from selheal_action.repair import reasons
from selheal_action.repair.joint import nearly_the_same
from selheal_action.repair.looking import Look
from selheal_action.repair.shapes import shape_distance
from selheal_action.repair.shortlist import fingerprint
from selheal_action.repair.surroundings import path
from selheal_action.repair.survey import Candidate

# Examples age. What holds one must still be the kind of value that the baseline knows.
_SAME_KIND = 1.0


class Lead(NamedTuple):
    candidate: Candidate
    confidence: float
    fingerprint: int
    layout: str
    recognised: bool
    """Whether the field's old name, label or values mark it out, and not just its shape and place."""
    reasons: Callable[[], tuple[str, ...]]
    doubts: Callable[[], tuple[str, ...]]


def leads(look: Look, name: str, most: int = 1) -> list[Lead]:
    """Likeliest first. What the selector finds today is not among them."""
    ranked = _ranked(look, name, most) if name in look.visit.profiles else []
    if not look.page.all_fields[name].examples or (ranked and ranked[0].confidence >= look.ranking.ranker.threshold):
        return ranked
    return max(ranked, _exemplified(look, name), key=lambda found: found[0].confidence if found else -1)


def _ranked(look: Look, name: str, most: int) -> list[Lead]:
    ranking, found = look.ranking, list[Lead]()
    for verdict in ranking.verdicts(name, most):
        if not verdict.is_current:
            rivals = (
                f.confidence for f in found if not nearly_the_same(look.survey.index, f.candidate, verdict.candidate)
            )
            found.append(
                Lead(
                    verdict.candidate,
                    # Different values can't both be right, so a runner-up has only what the others leave.
                    min(verdict.confidence, max(1 - sum(rivals), 0)),
                    verdict.contest.shortlist.fingerprints[verdict.row],
                    _layout(look, verdict.candidate),
                    verdict.is_recognised,
                    partial(reasons.in_favour, ranking, verdict),
                    partial(reasons.against, ranking, verdict),
                )
            )
    return found


def _layout(look: Look, candidate: Candidate) -> str:
    return path(look.survey.index.elements[candidate.members[0]], classes=False)


def _exemplified(look: Look, name: str) -> list[Lead]:
    from selheal_action.repair.examples import locate

    survey, old = look.survey, look.visit.profiles.get(name)
    return [
        Lead(
            each.candidate,
            each.confidence,
            fingerprint(survey, each.candidate),
            _layout(look, each.candidate),
            True,
            partial(tuple, each.reasons),
            tuple,
        )
        for each in locate(look, name)
        if old is None or shape_distance(old.traits, survey.describe(each.candidate).traits) < _SAME_KIND
    ]
