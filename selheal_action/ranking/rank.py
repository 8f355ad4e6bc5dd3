"""Ranks the candidates for all of a page's doubtful fields together, on one document."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property, partial

from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.page.memo import memoized
from selheal_action.ranking.evidence import Measures
from selheal_action.ranking.explain import Explanation
from selheal_action.ranking.features import RowMeasures, recurrence
from selheal_action.ranking.model import Ranker, Table
from selheal_action.ranking.query import FieldQuery
from selheal_action.ranking.ranked import Ranked
from selheal_action.ranking.rerank import Anchor, anchors_of, rerank_features
from selheal_action.ranking.shortlist import Shortlist, Veto, fingerprint, shortlist

FINALISTS = 4


class Ranking:
    """`current` is what each selector finds today, and `settled` names the fields for which that is surely right."""

    def __init__(
        self,
        profiler: Profiler,
        ranker: Ranker,
        queries: Mapping[str, FieldQuery],
        current: Mapping[str, Candidate],
        settled: Collection[str],
        veto: Veto,
    ) -> None:
        self.profiler, self.ranker = profiler, ranker
        self.recurring = recurrence(profiler, list(queries.values()))
        self._shortlists: dict[str, Shortlist] = {}
        self._anchors: dict[str, Anchor] = {}
        for name, query in queries.items():
            if name in settled and name in current:
                self._anchors[name] = Anchor.settled(query, current[name], fingerprint(profiler, current[name]))
            elif listed := self._shortlist(query, current.get(name), veto):
                self._shortlists[name] = listed
        self._anchors |= anchors_of(self._shortlists)

    def finalists(self, name: str, most: int = FINALISTS) -> list[Ranked]:
        """Likeliest first, and always with what the field's selector finds today."""
        if (listed := self._shortlists.get(name)) is None:
            return []
        rows, features = listed.finalists(max(most, FINALISTS)), self._features[name]
        if len(rows) > len(features):
            features = self._reviewed(listed, rows)
            confidences = self.ranker.confidences(self._tables | {name: Table.of_rows(features)})[name]
        else:
            confidences = self._confidences[name]
        scored = sorted(zip(confidences, rows, features, strict=True), key=lambda each: -each[0])
        likelier = scored[0][2] if scored[0][0] >= 0.5 else None
        return [self._ranked(listed, *each, likelier) for each in scored]

    @cached_property
    def _features(self) -> dict[str, list[Measures]]:
        return {name: self._reviewed(listed, listed.finalists(FINALISTS)) for name, listed in self._shortlists.items()}

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {name: Table.of_rows(features) for name, features in self._features.items()}

    @cached_property
    def _confidences(self) -> dict[str, list[float]]:
        return self.ranker.confidences(self._tables)

    def _reviewed(self, listed: Shortlist, rows: list[int]) -> list[Measures]:
        return [rerank_features(self.profiler.index, listed, row, self._anchors) for row in rows]

    def _ranked(
        self, listed: Shortlist, confidence: float, row: int, features: Measures, likelier: Measures | None
    ) -> Ranked:
        why = Explanation(self.profiler, self.ranker.scorer, self.recurring, listed, row, features)
        seen, is_current = RowMeasures(listed.table, row), bool(features["is_current"])
        named = max(seen["words"], seen["found"], seen["role_own"]) >= 0.5
        recognised = named or max(seen["label"], seen["column"], seen["stated"], seen["ancestry"] - 0.05) > 0.9
        doubts = partial(why.against_current, likelier) if is_current else why.against
        return Ranked(listed.candidates[row], confidence, why.in_favour, doubts, recognised, is_current)

    def _shortlist(self, query: FieldQuery, current: Candidate | None, veto: Veto) -> Shortlist | None:
        """A field's own evidence does not change when another field is repaired, so it is measured once."""
        known = _shortlists(self.profiler)
        key = (self.ranker.threshold, query.field, query.profile, query.earlier, current)
        for earlier, listed in known:
            if earlier == key:
                return listed
        listed = shortlist(self.profiler, self.ranker.prefilter, query, current, self.recurring)
        known.append((key, listed and listed.scored(self.ranker.scorer, partial(veto, query.name))))
        return known[-1][1]


@memoized
def _shortlists(_profiler: Profiler) -> list[tuple[object, Shortlist | None]]:
    """A document's shortlists so far, each with all that it depends on."""
    return []
