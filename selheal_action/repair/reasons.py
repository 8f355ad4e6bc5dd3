"""Why, in plain words. A kind of evidence is named only if the ranker's score depends on it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from selheal_action.repair.evidence import EVIDENCE, Measures
from selheal_action.repair.features import tabulate
from selheal_action.repair.networks import Numbers
from selheal_action.repair.ranking import Ranking, Verdict
from selheal_action.repair.wordings import AGAINST, FOR, Seen, Wordings

# A change in score that multiplies the odds by about 1.5.
_TELLING = 0.4
_MOST = 3


def in_favour(ranking: Ranking, verdict: Verdict) -> tuple[str, ...]:
    """The evidence on which it beats some rival, the widest margin first."""
    changes = -_changes(ranking, verdict, verdict.contest.shortlist.table.rows).min(axis=0)
    # A reviewer can check known values at a glance, so they come first whenever they counted.
    changes[0] = np.inf if changes[0] > _TELLING else changes[0]
    reasons = _worded(FOR, changes, _seen(ranking, verdict))
    if verdict.standing["in_step"] > 0.5:
        reasons += ("it fills the records as it did, in step with the other fields",)
    return reasons or ("no other candidate resembles the field as closely",)


def against(ranking: Ranking, verdict: Verdict) -> tuple[str, ...]:
    """What keeps it from certainty: its rivals, the other fields, and where it differs from the baseline."""
    standing = verdict.standing
    rivals = {
        "none_share": "nothing on the page resembles the field closely, so it may be gone",
        "larger_share": "a larger set of elements fits too, so this may be only part of the field",
        "smaller_share": "a part of it fits too, so this may take in more than the field",
        "apart_share": "another part of the page fits too",
    }
    doubts = [rivals[name] for name in sorted(rivals, key=lambda name: -standing[name])[:2] if standing[name] > -3]
    return (*_among_fields(standing), *doubts, *_differences(ranking, verdict))[:_MOST]


def against_current(ranking: Ranking, current: Verdict, best: Verdict) -> tuple[str, ...]:
    if best is current or best.confidence < 0.5:
        opening = "it still matches, but not what it used to"
    elif best.standing["holds_current"] > 0.9:
        opening = "it matches only part of the field"
    elif best.standing["within_current"] > 0.9:
        opening = "it matches more than the field"
    else:
        opening = "it matches something else, and the field is elsewhere on the page"
    return (opening, *_differences(ranking, current), *_among_fields(current.standing))[:_MOST]


def _among_fields(standing: Measures) -> list[str]:
    found = {
        "its values look more like another field's": standing["claimed"] > 0.3,
        "it overlaps another field, which it did not": standing["nested"] > 0.5 > standing["claimed"],
        "it does not fill the records as it did": standing["miscounted"] > 0.4 or standing["unaligned"] > 0.2,
    }
    return [reason for reason, holds in found.items() if holds]


def _differences(ranking: Ranking, verdict: Verdict) -> tuple[str, ...]:
    """The evidence on which the field as it was recorded would score higher."""
    seen = _seen(ranking, verdict)
    ideal = replace(seen.old, values=seen.old.values or seen.new.values)
    rows = tabulate(seen.quarry, [seen.new, ideal], ranking.recurring).rows
    row = verdict.contest.shortlist.table.rows[verdict.row]
    return _worded(AGAINST, _changes(ranking, verdict, row + rows[1:] - rows[:1])[0], seen)


def _changes(ranking: Ranking, verdict: Verdict, others: Numbers) -> Numbers:
    """For each of the other rows, how the score moves when each kind of evidence in turn is taken from it."""
    table = verdict.contest.shortlist.table
    swapped = np.array([kind for kind, _ in table.columns]) == np.array([[each.name] for each in EVIDENCE])
    rows = np.where(swapped, others[:, None, :], table.rows[verdict.row])
    scores = ranking.ranker.scorer.scores(rows.reshape(-1, rows.shape[2])).reshape(rows.shape[:2])
    return scores - ranking.ranker.scorer.scores(table.rows[verdict.row][None])


def _seen(ranking: Ranking, verdict: Verdict) -> Seen:
    listed = verdict.contest.shortlist
    new = ranking.survey.describe(verdict.candidate)
    return Seen(listed.quarry, listed.quarry.profile, new, listed.table.measures(verdict.row))


def _worded(wordings: Wordings, changes: Numbers, seen: Seen) -> tuple[str, ...]:
    telling = [EVIDENCE[place].name for place in np.argsort(-changes, kind="stable") if changes[place] > _TELLING]
    return tuple(filter(None, (wordings[name](seen) for name in telling if name in wordings)))[:_MOST]
