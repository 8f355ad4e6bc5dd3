"""Ranks the candidates for all of a page's doubtful fields together, on one document."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.page.memo import memoized
from selheal_action.ranking.evidence import Measures
from selheal_action.ranking.features import recurrence
from selheal_action.ranking.model import Ranker
from selheal_action.ranking.prefilter import pools_of
from selheal_action.ranking.query import FieldQuery
from selheal_action.ranking.rerank import Anchor, Contest, rerank_features
from selheal_action.ranking.shortlist import fingerprint, shortlist

FINALISTS = 4


@dataclass(frozen=True)
class Verdict:
    """How likely one finalist is to be the field."""

    contest: Contest
    row: int
    confidence: float
    rerank_features: Measures

    @property
    def candidate(self) -> Candidate:
        return self.contest.shortlist.candidates[self.row]

    @property
    def is_current(self) -> bool:
        """Whether it yields the same values as the field's own selector does today."""
        return bool(self.rerank_features["is_current"])

    @property
    def is_recognised(self) -> bool:
        """Whether the field's old name, label, values or very markup mark it out, and not just its shape and place."""
        seen = self.contest.shortlist.table.measures(self.row)
        named = max(seen["words"], seen["found"], seen["role_own"]) >= 0.5
        return named or max(seen["label"], seen["column"], seen["stated"], seen["ancestry"] - 0.05) > 0.9


@memoized
def _contests(_profiler: Profiler) -> list[tuple[object, Contest | None]]:
    """A document's contests so far, each with all that it depends on."""
    return []


class Ranking:
    """`current` is what each selector finds today, and `settled` names the fields for which that is surely right."""

    def __init__(
        self,
        profiler: Profiler,
        ranker: Ranker,
        queries: Mapping[str, FieldQuery],
        current: Mapping[str, Candidate],
        settled: Collection[str],
    ) -> None:
        self.profiler, self.ranker, self.current = profiler, ranker, current
        self.recurring = recurrence(profiler, list(queries.values()))
        self.contests: dict[str, Contest] = {}
        self.anchors: dict[str, Anchor] = {}
        for name, query in queries.items():
            if name in settled and name in current:
                self.anchors[name] = Anchor.settled(query, current[name], fingerprint(profiler, current[name]))
            elif contest := self._contest(query):
                self.contests[name], self.anchors[name] = contest, contest.anchor()

    def verdicts(self, name: str, most: int = FINALISTS) -> list[Verdict]:
        """Likeliest first, and always with what the field's selector finds today."""
        if (contest := self.contests.get(name)) is None:
            return []
        rows = contest.finalists(max(most, FINALISTS))
        measured = [rerank_features(self.profiler.index, contest, row, self.anchors) for row in rows]
        confidences = self.ranker.confidences(measured)
        verdicts = map(Verdict, [contest] * len(rows), rows, confidences, measured)
        return sorted(verdicts, key=lambda verdict: -verdict.confidence)

    def _contest(self, query: FieldQuery) -> Contest | None:
        """A field's own evidence does not change when another field is repaired, so it is measured once."""
        current = self.current.get(query.name)
        known = _contests(self.profiler)
        key = (self.ranker.threshold, query.field, query.profile, query.earlier, current)
        for earlier, contest in known:
            if earlier == key:
                return contest
        pools = pools_of(self.profiler)
        listed = shortlist(pools, self.ranker.prefilter, query, current, self.recurring)
        contest = Contest.of(listed, self.ranker.scorer.scores(listed.table.rows)) if listed else None
        known.append((key, contest))
        return contest
