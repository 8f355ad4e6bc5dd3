"""Ranks the candidates for all of a page's doubtful fields together, on one document."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from selheal_action.repair.derived import derived
from selheal_action.repair.evidence import Measures
from selheal_action.repair.features import recurrence
from selheal_action.repair.joint import Anchor, Contest, standing
from selheal_action.repair.pools import Pools
from selheal_action.repair.quarry import Quarry
from selheal_action.repair.ranker import Ranker
from selheal_action.repair.shortlist import fingerprint, shortlist
from selheal_action.repair.survey import Candidate, Survey

FINALISTS = 4


@dataclass(frozen=True)
class Verdict:
    """How likely one finalist is to be the field."""

    contest: Contest
    row: int
    confidence: float
    standing: Measures

    @property
    def candidate(self) -> Candidate:
        return self.contest.shortlist.candidates[self.row]

    @property
    def is_current(self) -> bool:
        """Whether it yields the same values as the field's own selector does today."""
        return bool(self.standing["is_current"])

    @property
    def is_recognised(self) -> bool:
        """Whether the field's old name, label, values or very markup mark it out, and not just its shape and place."""
        seen = self.contest.shortlist.table.measures(self.row)
        named = max(seen["words"], seen["found"], seen["role_own"]) >= 0.5
        return named or max(seen["label"], seen["column"], seen["stated"], seen["ancestry"] - 0.05) > 0.9


class _Contests(list[tuple[object, Contest | None]]):
    """A document's contests so far, each with all that it depends on."""


class Ranking:
    """`current` is what each selector finds today, and `settled` names the fields for which that is surely right."""

    def __init__(
        self,
        survey: Survey,
        ranker: Ranker,
        quarries: Mapping[str, Quarry],
        current: Mapping[str, Candidate],
        settled: Collection[str],
    ) -> None:
        self.survey, self.ranker, self.current = survey, ranker, current
        self.recurring = recurrence(survey, list(quarries.values()))
        self.contests: dict[str, Contest] = {}
        self.anchors: dict[str, Anchor] = {}
        for name, quarry in quarries.items():
            if name in settled and name in current:
                self.anchors[name] = Anchor.settled(quarry, current[name], fingerprint(survey, current[name]))
            elif contest := self._contest(quarry):
                self.contests[name], self.anchors[name] = contest, contest.anchor()

    def verdicts(self, name: str, most: int = FINALISTS) -> list[Verdict]:
        """Likeliest first, and always with what the field's selector finds today."""
        if (contest := self.contests.get(name)) is None:
            return []
        rows = contest.finalists(max(most, FINALISTS))
        standings = [standing(self.survey.index, contest, row, self.anchors) for row in rows]
        confidences = self.ranker.confidences(standings)
        verdicts = map(Verdict, [contest] * len(rows), rows, confidences, standings)
        return sorted(verdicts, key=lambda verdict: -verdict.confidence)

    def _contest(self, quarry: Quarry) -> Contest | None:
        """A field's own evidence does not change when another field is repaired, so it is measured once."""
        document, current = self.survey.index.document, self.current.get(quarry.name)
        known = derived(document, _Contests, _Contests)
        key = (self.ranker.threshold, quarry.field, quarry.profile, quarry.samples, current)
        for earlier, contest in known:
            if earlier == key:
                return contest
        pools = derived(document, Pools, lambda: Pools(self.survey))
        listed = shortlist(pools, self.ranker.sieve, quarry, current, self.recurring)
        contest = Contest.of(listed, self.ranker.scorer.scores(listed.table.rows)) if listed else None
        known.append((key, contest))
        return contest
