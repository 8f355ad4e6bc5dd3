"""Where a broken field may be on one document: the ranker's finalists, or what holds the user's examples."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from selheal_action.elements.labels import path
from selheal_action.elements.profiler import Candidate
from selheal_action.elements.shapes import shape_distance
from selheal_action.ranking import explain
from selheal_action.ranking.rerank import nearly_the_same
from selheal_action.ranking.shortlist import fingerprint
from selheal_action.repair.sample import Sample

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


def leads(sample: Sample, name: str, most: int = 1) -> list[Lead]:
    """Likeliest first. What the selector finds today is not among them."""
    ranked = _ranked(sample, name, most) if name in sample.visit.profiles else []
    if not sample.page.all_fields[name].examples or (
        ranked and ranked[0].confidence >= sample.ranking.ranker.threshold
    ):
        return ranked
    return max(ranked, _exemplified(sample, name), key=lambda found: found[0].confidence if found else -1)


def _ranked(sample: Sample, name: str, most: int) -> list[Lead]:
    ranking, found = sample.ranking, list[Lead]()
    for verdict in ranking.verdicts(name, most):
        if not verdict.is_current:
            rivals = (
                f.confidence
                for f in found
                if not nearly_the_same(sample.profiler.index, f.candidate, verdict.candidate)
            )
            found.append(
                Lead(
                    verdict.candidate,
                    # Different values can't both be right, so a runner-up has only what the others leave.
                    min(verdict.confidence, max(1 - sum(rivals), 0)),
                    verdict.contest.shortlist.fingerprints[verdict.row],
                    _layout(sample, verdict.candidate),
                    verdict.is_recognised,
                    partial(explain.in_favour, ranking, verdict),
                    partial(explain.against, ranking, verdict),
                )
            )
    return found


def _layout(sample: Sample, candidate: Candidate) -> str:
    return path(sample.profiler.index.elements[candidate.members[0]], classes=False)


def _exemplified(sample: Sample, name: str) -> list[Lead]:
    from selheal_action.ranking.examples.locate import locate

    profiler, old = sample.profiler, sample.visit.profiles.get(name)
    return [
        Lead(
            each.candidate,
            each.confidence,
            fingerprint(profiler, each.candidate),
            _layout(sample, each.candidate),
            True,
            partial(tuple, each.reasons),
            tuple,
        )
        for each in locate(sample, name)
        if old is None or shape_distance(old.traits, profiler.describe(each.candidate).traits) < _SAME_KIND
    ]
