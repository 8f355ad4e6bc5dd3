"""Suggestions for each of a page's broken fields: first its records, then the fields within them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median_low

from selheal_action.files.spec import ITEM
from selheal_action.repair.checks import counted, violation
from selheal_action.repair.diagnosis import Problems, odd_pages, preview, problems_on
from selheal_action.repair.findings import Diagnosis, Proposal, Suggestion
from selheal_action.repair.index import Members
from selheal_action.repair.looking import Look
from selheal_action.repair.ranker import load_ranker
from selheal_action.repair.records import find_records, matched_records
from selheal_action.repair.suggesting import Search
from selheal_action.repair.verification import takes_another
from selheal_action.repair.visit import Visit
from selheal_action.repair.writing.writer import Style, Target, either, write_selector

NO_BASELINE = "there is no baseline to compare candidates with: add examples, or mend it by hand and record one"
NO_CANDIDATE = "nothing on the page resembles the field, or no reasonable selector reaches what does"
NO_RECORDS = "no set of elements holds the fields one to a record"
# A suggestion this unlikely would only waste a reviewer's time.
_WORTH_SHOWING = 0.02
_SAME_ITEM = 0.5


def propose(visit: Visit, diagnoses: Mapping[str, Diagnosis], wanted: int = 1) -> dict[str, Proposal]:
    """Up to `wanted` suggestions for each broken field."""
    broken = [name for name, diagnosis in diagnoses.items() if diagnosis.status == "broken"]
    return _Proposing(visit, broken, wanted).proposals() if broken else {}


class _Proposing:
    def __init__(self, visit: Visit, broken: Sequence[str], wanted: int) -> None:
        self.visit, self.broken, self.wanted = visit, broken, wanted
        problems = {look: problems_on(look) for look in visit.looks}
        odd = odd_pages(visit, problems)
        self.problems: dict[Look, Problems] = {look: found for look, found in problems.items() if look not in odd}
        self.revisited = [] if visit.page.item else [Look(visit, document) for document in visit.revisited]
        chosen = visit.page.settings.min_confidence
        self.threshold = load_ranker(visit.ranker).threshold if chosen is None else chosen

    def proposals(self) -> dict[str, Proposal]:
        page, proposals, item = self.visit.page, {}, None
        if page.item and ITEM in self.broken:
            suggestions = self._items()
            proposals[ITEM] = Proposal(suggestions, self.threshold, () if suggestions else (NO_RECORDS,), True)
            item = suggestions[0].selector if suggestions else None
        visit = replace(self.visit, page=page.with_selectors({ITEM: item})) if item else self.visit
        for name in self.broken:
            if name not in proposals:
                proposal = self._field(name, visit)
                proposals[name] = replace(proposal, needs=item) if page.in_records(name) else proposal
        return self._apart(proposals, visit)

    def _field(self, name: str, visit: Visit) -> Proposal:
        if name not in visit.profiles:
            return Proposal((), self.threshold, (NO_BASELINE,))
        failing = [look for look, found in self.problems.items() if name in found] or list(self.problems)
        records: dict[Look, Members] | None = None
        if visit.page.in_records(name):
            records = {look: matched_records(Look(visit, look.document)) for look in self.problems}
            if not all(records[look] for look in failing):
                return Proposal((), self.threshold, (NO_RECORDS,))
        working = [look for look in self.problems if look not in failing]
        revisited = [look for look in self.revisited if name not in look.familiar]
        found = islice(Search(name, visit, failing, working, revisited, records).suggestions(self.wanted), self.wanted)
        ranked = sorted(found, key=lambda pair: -pair[0].confidence)
        suggestions = {s.selector: s for s, _ in ranked if s.confidence >= _WORTH_SHOWING}
        recurring = failing[0].ranking.recurring.values()
        same_values = bool(visit.baseline and visit.baseline.kind == "list") or max(recurring, default=0) > _SAME_ITEM
        doubts = ranked[0][1] if suggestions else (NO_CANDIDATE,)
        return Proposal(tuple(suggestions.values()), self.threshold, doubts, same_values)

    def _items(self) -> tuple[Suggestion, ...]:
        item = self.visit.page.item
        assert item
        failing = [look for look, found in self.problems.items() if ITEM in found] or list(self.problems)
        working = [look for look in self.problems if look not in failing]
        found = [find_records(look, self.problems[look]) for look in failing]
        style = Style(item.selector.is_xpath, hints=frozenset({"item", "card", "row", "result"}), many=True, exact=True)
        keeps_old = bool(working) and not any(matched_records(look) for look in failing)
        kept = [Target(look.survey.index, () if keeps_old else matched_records(look)) for look in working]
        suggestions: list[Suggestion] = []
        for picks in islice(zip(*found, strict=False), self.wanted + 3):
            targets = [Target(look.survey.index, p.candidate.members) for look, p in zip(failing, picks, strict=True)]
            if len(suggestions) < self.wanted and (selector := write_selector(targets + kept, style)):
                if keeps_old:
                    selector = replace(
                        selector, text=either([item.selector.text, selector.text], is_xpath=style.is_xpath)
                    )
                values = [look.survey.values(pick.candidate) for look, pick in zip(failing, picks, strict=True)]
                count = median_low(map(len, values))
                suggestions.append(
                    Suggestion(
                        selector,
                        round(min(pick.confidence for pick in picks), 3),
                        count,
                        () if self.visit.page.settings.private else preview(values[0]),
                        (f"{counted(count, 'record')} hold {', '.join(picks[0].holding)}, one row each",),
                        next(filter(None, (violation(item, each) for each in values)), None),
                    )
                )
        return tuple(suggestions)

    def _apart(self, proposals: dict[str, Proposal], visit: Visit) -> dict[str, Proposal]:
        """Where two fields that were apart would get the same elements, the less likely one gives way."""
        best = {name: p.suggestions[0] for name, p in proposals.items() if p.suggestions and name != ITEM}
        if len(best) < 2:
            return proposals
        trial = replace(visit, page=visit.page.with_selectors({name: each.selector for name, each in best.items()}))
        look = Look(trial, next(look for look, found in self.problems.items() if found).document)
        for name, own in best.items():
            surer = {
                o: look.current[o]
                for o in best
                if o != name and o in look.current and best[o].confidence >= own.confidence
            }
            if name in look.current and name in visit.profiles and not own.objection:
                taken = takes_another(visit.profiles[name], look.survey.index, look.current[name], surer)
                rest = proposals[name].suggestions[1:]
                proposals[name] = replace(proposals[name], suggestions=(replace(own, objection=taken), *rest))
        return proposals
