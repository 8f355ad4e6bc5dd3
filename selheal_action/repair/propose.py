"""Suggestions for each of a page's broken fields: first its records, then the fields within them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median_low

from selheal_action.elements.index import Members
from selheal_action.files.spec import ITEM, FieldSpec
from selheal_action.page.accessor import called_like, inner, is_computed
from selheal_action.page.pasted import without_implied_tbody
from selheal_action.page.selector import Selector
from selheal_action.ranking.model import load_ranker
from selheal_action.repair.diagnose import odd_pages, problems_on
from selheal_action.repair.excludes import with_new_exclude
from selheal_action.repair.items import find_records, matched_records
from selheal_action.repair.json_fields import recorded
from selheal_action.repair.json_search import LIKELY, POSSIBLE, json_suggestions
from selheal_action.repair.reading import violation
from selheal_action.repair.recover import gained_label, recovery
from selheal_action.repair.results import Diagnosis, Proposal, Suggestion
from selheal_action.repair.rewriting import successor
from selheal_action.repair.rules.faults import another_field
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample, Visit
from selheal_action.repair.search import ranking
from selheal_action.repair.suggest import Suggester
from selheal_action.writer.write import Selection, Style

NO_BASELINE = (
    "there is no baseline to compare candidates with. Run `heal --known FILE` with earlier output, or "
    "`heal --archive`; record one from an old page with `baseline --page NAME=FILE` or `baseline --from PATH`; "
    "or add examples to the field"
)
COMPUTED = "its XPath computes a value, so you must repair it by hand"
NO_JSON = "nothing in the page's JSON resembles the field"
NO_BASELINE_FOR_JSON = "the baseline knows nothing of its json path. Record one from an old page with `baseline --page`"
NO_EXAMPLE = "none of its examples is on the page"
NO_CANDIDATE = "nothing on the page resembles the field, or no reasonable selector reaches what does"
NO_BETTER = "nothing else on the page is more like the field"
NO_RECORDS = "no set of elements holds the fields one to a record"
LABELLED = "without a regex, its values start with a label"
NO_TBODY = "it is the old selector without the tbody step"
# For a repair that follows from the selector's own text. No ranker is asked.
_EVIDENT = 0.99
# The ranking of examples has its own calibration, by which repairs below this are wrong too often.
_FROM_EXAMPLES = 0.89
# A best suggestion this unlikely would only waste a reviewer's time.
_WORTH_SHOWING = 0.02
_SAME_ITEM = 0.5
_RECORD_SETS = 4


def propose(visit: Visit, diagnoses: Mapping[str, Diagnosis], wanted: int = 1) -> dict[str, Proposal]:
    """Up to `wanted` suggestions for each broken field."""
    broken = [name for name, diagnosis in diagnoses.items() if diagnosis.status == "broken"]
    return _Proposer(visit, broken, wanted).proposals() if broken else {}


def _without_itself(proposal: Proposal, field: FieldSpec) -> Proposal:
    """The broken selector is no suggestion. Those that rank below it gain nothing by its going."""
    kept, ceiling = list[Suggestion](), 1.0
    for each in proposal.suggestions:
        if each.selector == field.selector and not (each.exclude or each.value_keys):
            ceiling = min(each.confidence, POSSIBLE)
        elif kept or ceiling == 1 or each.confidence >= _WORTH_SHOWING:
            kept.append(replace(each, confidence=min(each.confidence, ceiling)))
    return replace(proposal, suggestions=tuple(kept), doubts=proposal.doubts if kept or ceiling == 1 else (NO_BETTER,))


class _Proposer:
    def __init__(self, visit: Visit, broken: Sequence[str], wanted: int) -> None:
        self.visit, self.broken, self.wanted = visit, broken, wanted
        odd = odd_pages(visit)
        self.samples = [sample for sample in visit.samples if sample not in odd]
        self.revisited = [] if visit.page.item else [Sample(visit, document) for document in visit.revisited]
        chosen = visit.page.settings.min_confidence
        self.threshold = max(load_ranker(visit.ranker).threshold, visit.least_threshold) if chosen is None else chosen

    def proposals(self) -> dict[str, Proposal]:
        page, proposals, item = self.visit.page, {}, None
        if page.item and ITEM in self.broken:
            if suggestion := self._evident(ITEM, self.visit) or self._item(page.item):
                suggestion = self._denoised(suggestion, ITEM, self.visit)
                proposals[ITEM], item = Proposal((suggestion,), self.threshold, (), True), suggestion.selector
            else:
                proposals[ITEM] = Proposal((), self.threshold, (NO_RECORDS,))
        if item == (page.item and page.item.selector):
            item = None
        visit = replace(self.visit, page=page.with_selectors({ITEM: item})) if item else self.visit
        for name in self.broken:
            if name not in proposals:
                found, needs = self._field(name, visit), item if page.in_records(name) else None
                if name not in visit.profiles and page.settings.min_confidence is None:
                    found = replace(found, threshold=max(found.threshold, _FROM_EXAMPLES))
                proposals[name] = replace(found, needs=needs) if needs else _without_itself(found, page.fields[name])
        return self._kept_apart(proposals, visit)

    def _split(self, name: str) -> tuple[list[Sample], list[Sample]]:
        """Today's documents on which a field fails, and those on which it works."""
        failing = [sample for sample in self.samples if name in problems_on(sample)] or self.samples
        return failing, [sample for sample in self.samples if sample not in failing]

    def _field(self, name: str, visit: Visit) -> Proposal:
        if visit.page.fields[name].json:
            found = json_suggestions(visit, name, *self._split(name))
            doubt = NO_JSON if recorded(visit, name) else NO_BASELINE_FOR_JSON
            return Proposal(tuple(found[: self.wanted]), self.threshold, () if found else (doubt,))
        proposal = self._among_elements(name, visit)
        first = [each for each in proposal.suggestions[:1] if each.confidence >= _WORTH_SHOWING]
        best = next((each for each in first if not each.objection and each.confidence >= POSSIBLE), None)
        if best and gained_label(visit, name, best.selector, self.samples):
            held = replace(best, confidence=min(best.confidence, LIKELY))
            proposal = replace(proposal, suggestions=(held, *proposal.suggestions[1:]), doubts=(LABELLED,))
        elif best and best.confidence >= self.threshold:
            return proposal
        if (other := recovery(visit, name, self.samples, first)) is None:
            return proposal
        place = 1 if best and best.selector != other.selector else 0
        found = [*proposal.suggestions[:place], other, *proposal.suggestions[place:]]
        return replace(proposal, suggestions=tuple(found[: max(self.wanted, 2)]))

    def _among_elements(self, name: str, visit: Visit) -> Proposal:
        known = name in visit.profiles
        if is_computed(visit.page.fields[name].selector):
            return Proposal((), self.threshold, (COMPUTED,))
        if mended := self._evident(name, visit):
            return Proposal((mended,), self.threshold)
        if not known and not visit.page.fields[name].examples:
            return Proposal((), self.threshold, (NO_BASELINE,))
        failing, working = self._split(name)
        records: dict[Sample, Members] | None = None
        if visit.page.in_records(name):
            records = {sample: matched_records(Sample(visit, sample.document)) for sample in self.samples}
            if not all(records[sample] for sample in failing):
                return Proposal((), self.threshold, (NO_RECORDS,))
        revisited = [sample for sample in self.revisited if name not in sample.familiar]
        found = list(
            islice(Suggester(name, visit, failing, working, revisited, records).suggestions(self.wanted), self.wanted)
        )
        if not found or (found[0][0].confidence < _WORTH_SHOWING and self.wanted == 1):
            return Proposal((), self.threshold, (NO_CANDIDATE if known else NO_EXAMPLE,))
        best, doubts = found[0]
        is_list = visit.baseline is not None and visit.baseline.kind == "list"
        same_values = is_list or (known and max(ranking(failing[0]).recurring.values(), default=0) > _SAME_ITEM)
        distinct: dict[Selector, Suggestion] = {}
        for each, _ in found:
            distinct.setdefault(each.selector, self._denoised(each, name, visit))
        against = doubts() if best.confidence < self.threshold else ()
        return Proposal(tuple(distinct.values()), self.threshold, against, same_values)

    def _evident(self, name: str, visit: Visit) -> Suggestion | None:
        """A repair that needs no search."""
        return self._without_tbody(name, visit) or self._only_exclude(name, visit)

    def _denoised(self, suggestion: Suggestion, name: str, visit: Visit) -> Suggestion:
        documents = [sample.document for sample in self.samples]
        return (
            suggestion
            if suggestion.exclude
            else with_new_exclude(suggestion, replace(visit, documents=documents), name)
        )

    def _only_exclude(self, name: str, visit: Visit) -> Suggestion | None:
        same = Suggestion(visit.page.all_fields[name].selector, _EVIDENT, 0)
        if (mended := self._denoised(same, name, visit)) is same:
            return None
        trial = replace(visit, page=visit.page.with_excludes({name: mended.exclude}))
        if mended.objection or not any(name in problems_on(Sample(trial, each.document)) for each in self.samples):
            return mended
        return None

    def _without_tbody(self, name: str, visit: Visit) -> Suggestion | None:
        """A selector that was copied from a browser says itself what is meant, so this needs no baseline."""
        old, failing = visit.page.all_fields[name].selector, self._split(name)[0]
        if not (mended := without_implied_tbody(inner(old), failing[0].document)):
            return None
        trial = replace(visit, page=visit.page.with_selectors({name: (mended := called_like(old, mended))}))
        tried = [Sample(trial, sample.document) for sample in self.samples]
        if any(name in problems_on(sample) for sample in tried):
            return None
        values = [sample.found[name][1] for sample in tried]
        shown = visit.preview(values)
        return Suggestion(mended, _EVIDENT, median_low(map(len, values)), shown, (NO_TBODY,))

    def _item(self, item: FieldSpec) -> Suggestion | None:
        failing, working = self._split(ITEM)
        found = [find_records(sample, problems_on(sample)) for sample in failing]
        style = Style.for_item(private=self.visit.page.settings.private, is_xpath=item.selector.is_xpath)
        style = replace(style, dialect=item.selector.dialect)
        kept = [Selection(sample.profiler.index, matched_records(sample)) for sample in working]
        finds_nothing = not any(map(matched_records, failing))
        for picks in islice(zip(*found, strict=False), _RECORD_SETS):
            selections = [
                Selection(sample.profiler.index, p.candidate.members) for sample, p in zip(failing, picks, strict=True)
            ]
            if new := successor(self.visit, ITEM, selections, kept, style, finds_nothing=finds_nothing):
                values = [sample.profiler.values(pick.candidate) for sample, pick in zip(failing, picks, strict=True)]
                count = median_low(map(len, values))
                suggestion = Suggestion(
                    new.selector,
                    min(pick.confidence for pick in picks),
                    count,
                    self.visit.preview(values),
                    (f"each of its matches has one row of {', '.join(picks[0].holding)}",),
                    next(filter(None, (violation(item, each) for each in values)), None),
                )
                return new.weighed(suggestion, load_ranker(self.visit.ranker).threshold)
        return None

    def _kept_apart(self, proposals: dict[str, Proposal], visit: Visit) -> dict[str, Proposal]:
        """Where two fields that were apart would get the same elements, the less likely one gives way."""
        best = {name: p.suggestions[0] for name, p in proposals.items() if p.suggestions and name != ITEM}
        best = {name: each for name, each in best.items() if not each.value_keys}
        if len(best) < 2:
            return proposals
        trial = replace(visit, page=visit.page.with_selectors({name: each.selector for name, each in best.items()}))
        broken = self._split(next(iter(best)))[0][0]
        sample = Sample(trial, broken.document)
        placed = {name: found for name, found in sample.current.items() if name in best and not best[name].objection}
        for name in placed:
            surer = {
                o: found for o, found in placed.items() if o != name and best[o].confidence >= best[name].confidence
            }
            own = replace(best[name], objection=another_field(Trial(broken, name, placed[name], surer)))
            proposals[name] = replace(proposals[name], suggestions=(own, *proposals[name].suggestions[1:]))
        return proposals
