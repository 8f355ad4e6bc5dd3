"""From one field's ranked candidates on each document to suggestions: selectors that were written, run and verified."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, log
from statistics import fmean, median_low

from selheal_action.elements.index import Members
from selheal_action.elements.labels import path
from selheal_action.elements.profiler import Candidate
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import Accessor, accessor_of, unusable
from selheal_action.page.selector import Selector
from selheal_action.ranking.model import load_ranker
from selheal_action.ranking.ranked import Ranked
from selheal_action.ranking.shortlist import fingerprint
from selheal_action.repair.baseline import profile_of
from selheal_action.repair.columns import out_of_line
from selheal_action.repair.diagnose import problems_on
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.items import owners
from selheal_action.repair.results import Suggestion
from selheal_action.repair.rewriting import Successor, successor
from selheal_action.repair.rules.table import objection
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample, Visit
from selheal_action.repair.search import search
from selheal_action.repair.selector_style import style_for
from selheal_action.wording import counted
from selheal_action.writer.write import Selection

# The confidence on a page where the selector finds something that the ranker did not make a finalist.
UNRANKED = 0.05
# Another document's best candidate is worth writing for when it is more likely right than not.
_LIKELY = 0.5
_SURE = 0.9
# Another article may have any number of paragraphs or tags.
_ANY_NUMBER = [1, 1000]
_NOTHING = "it finds nothing on one of the pages"

Rankings = Mapping[Sample, Sequence[Ranked]]


@dataclass(frozen=True)
class Suggester:
    """One broken field. `visit` has the item that it will be read in, which may be a new one."""

    name: str
    visit: Visit
    failing: Sequence[Sample]
    """Today's documents on which the field is broken, as the old selectors see them."""
    working: Sequence[Sample]
    revisited: Sequence[Sample]
    records: Mapping[Sample, Members] | None

    @property
    def old(self) -> Profile:
        return self.visit.profiles.get(self.name, Profile())

    def suggestions(self, wanted: int) -> Iterator[tuple[Suggestion, Callable[[], tuple[str, ...]]]]:
        """Each with a way to ask what speaks against it."""
        found = {sample: search(sample, self.name, wanted + 1) for sample in (*self.revisited, *self.failing)}
        usual = [sample for sample in found if found[sample] and not self._may_lack(sample, found)] or found
        surest = max(usual, key=lambda sample: found[sample][0].confidence if found[sample] else -1)
        likely = (sample for sample in self.failing if found[sample] and found[sample][0].confidence > _LIKELY)
        others = {
            sample: found[sample][0] for sample in likely if sample is not surest and not self._may_lack(sample, found)
        }
        threshold = load_ranker(self.visit.ranker).threshold
        for ranked in found[surest][: wanted + 1]:
            together = others and ranked is found[surest][0] and self._write({surest: ranked, **others})
            if new := together or self._write({surest: ranked}):
                yield new.weighed(self._verify(new, surest, ranked, found), threshold), ranked.doubts

    def _write(self, picks: Mapping[Sample, Ranked]) -> Successor | None:
        field, accessor = self.visit.page.fields[self.name], next(iter(picks.values())).candidate.accessor
        selections = [
            self._selection(sample, ranked.candidate.members)
            for sample, ranked in picks.items()
            if ranked.candidate.accessor == accessor
        ]
        if not selections[0].members:
            return None
        if self.records and self._still_reads(picks):
            return Successor(field.selector)
        many = field.many if self.records else max(self.old.counts, default=len(selections[0].members)) > 1
        kept = [
            self._selection(sample, sample.current[self.name].members if self.name in sample.current else ())
            for sample in self.working
        ]
        return successor(
            self.visit,
            self.name,
            selections,
            kept,
            style_for(field, self.old, accessor, many=many, private=self.visit.page.settings.private),
            finds_nothing=not any(sample.found[self.name][0] for sample in self.failing),
        )

    def _selection(self, sample: Sample, members: Members) -> Selection:
        index = sample.profiler.index
        if self.records is None:
            return Selection(index, members)
        records = self.records[sample]
        held = [(record, i) for record, i in zip(owners(index, records, members), members, strict=True) if record]
        first_of_each = dict(reversed(held))
        many = self.visit.page.fields[self.name].many
        return Selection(index, tuple(i for record, i in held if many or first_of_each[record] == i), records)

    def _still_reads(self, picks: Mapping[Sample, Ranked]) -> bool:
        """Whether the field's own selector finds these values in the new records. No repair takes fewer rows."""

        def reads(sample: Sample, picked: Candidate) -> bool:
            if (now := Sample(self.visit, sample.document).current.get(self.name)) is None:
                return False
            has_more_rows = now.accessor == picked.accessor and set(picked.members) < set(now.members)
            is_same = fingerprint(sample.profiler, now) == fingerprint(sample.profiler, picked)
            return is_same or (has_more_rows and not self.visit.page.fields[self.name].many)

        return all(reads(sample, ranked.candidate) for sample, ranked in picks.items())

    def _verify(self, new: Successor, surest: Sample, ranked: Ranked, found: Rankings) -> Suggestion:
        selector = new.selector
        name, page = self.name, self.visit.page.with_selectors({self.name: selector})
        trial = replace(
            self.visit, page=page if self.records else replace(page, item=None, fields={name: page.fields[name]})
        )
        tried = {sample: Sample(trial, sample.document) for sample in (surest, *self.failing, *self.working)}
        judged = [sample for sample in self.failing if not self._may_lack(sample, found)]
        # An optional field must be right wherever the selector finds it. An odd page is nobody's concern.
        judged += [
            sample
            for sample in self.failing
            if sample not in judged and name in tried[sample].current and not self.visit.is_sampled
        ]
        judged = judged or list(self.failing)
        confidence, said = self._weigh(
            surest, ranked, {sample: tried[sample] for sample in judged}, tried[surest], found
        )
        objections = [
            objection(Trial(sample, name, tried[sample])) if name in tried[sample].current else _NOTHING
            for sample in judged
        ]
        alone = (sample for sample in judged if problems_on(sample).keys() == {name})
        objections += (out_of_line(sample, {name: tried[sample].reading.matches[name]}).get(name) for sample in alone)
        if any(tried[sample].found[name][1] != sample.found[name][1] for sample in self.working):
            objections.append("it changes the values on a page where the old selector works")
        if self.working and self.visit.is_sampled and not ranked.recognised:
            objections.append("the old selector works on the other pages, and nothing confirms this one")
        objections.append(unusable(self.visit.page.fields[name].selector, selector))
        objected = next(filter(None, objections), None)
        values = [[match.value for match in tried[sample].reading.matches[name]] for sample in judged]
        notes = (*said, *self._remarks(selector, len(values[0])))
        evidence = ranked.reasons()[: 1 if notes or new.remarks or new.risks else None]  # a note takes its room
        return Suggestion(
            selector,
            confidence,
            median_low(len(tried[sample].found[name][0]) for sample in judged),
            self.visit.preview(values),
            (*evidence, *notes),
            objected,
        )

    def _weigh(
        self, surest: Sample, ranked: Ranked, judged: Mapping[Sample, Sample], model: Sample, found: Rankings
    ) -> tuple[float, list[str]]:
        """Known values, on a remembered page or from examples, settle the matter for pages that are built alike."""
        confidences = [self._confidence(tried, found[sample]) for sample, tried in judged.items()]
        others = [tried for sample, tried in judged.items() if sample is not surest]
        knows_values = surest in self.revisited or self.name not in self.visit.profiles
        if (
            knows_values
            and others
            and self._confidence(model, [ranked]) > pooled(confidences)
            and self._alike(model, others)
        ):
            where = "a page that the baseline remembers" if surest in self.revisited else "one page"
            return ranked.confidence, [f"it was found on {where}, and holds on {counted(len(others), 'other')}"]
        agreed = len(judged) > 1 and min(confidences) > _LIKELY
        return pooled(confidences), [f"it holds on {counted(len(judged), 'sampled page')}"] * agreed

    def _may_lack(self, sample: Sample, found: Rankings) -> bool:
        """An optional field may be absent from a page, and so may any from one odd page among several sampled."""
        unsure = [each for each in self.failing if not found[each] or found[each][0].confidence < _SURE]
        if self.visit.is_sampled:
            layouts = {each: _layout(each, found[each][0]) for each in self.failing if each not in unsure}
            rare = (each for each, own in layouts.items() if [*layouts.values()].count(own) * 2 < len(layouts))
            unsure += [each for each in rare if not found[each][0].recognised]
        is_odd = self.visit.is_sampled and len(unsure) * 2 < len(self.visit.documents)
        return sample in unsure and (is_odd or self.visit.page.fields[self.name].optional)

    def _confidence(self, tried: Sample, found: Sequence[Ranked]) -> float:
        mark = fingerprint(tried.profiler, tried.current[self.name]) if self.name in tried.current else None
        return next(
            (ranked.confidence for ranked in found if fingerprint(tried.profiler, ranked.candidate) == mark), UNRANKED
        )

    def _alike(self, model: Sample, others: Sequence[Sample]) -> bool:
        profile = profile_of(model.profiler, self.name, {self.name: model.current[self.name]})
        if max(self.old.counts + profile.counts) > 1:
            profile = replace(profile, counts=_ANY_NUMBER)
        return all(is_familiar(profile, *other.found[self.name]) for other in others)

    def _remarks(self, selector: Selector, count: int) -> list[str]:
        """What the user's scraper may notice."""
        old = self.visit.page.fields[self.name].selector
        before, now = (_read_from(accessor_of(each)) for each in (old, selector))
        remarks = {
            f"it reads {now}, where the old selector read {before}": before != now,
            "it depends on the page's text through :contains(), which browsers don't support": ":contains("
            in selector.text,
            f"it gives {count} values, where there was one": count > 1 == max(self.old.counts, default=0),
        }
        return [remark for remark, applies in remarks.items() if applies]


def _layout(sample: Sample, ranked: Ranked) -> str:
    return path(sample.profiler.index.elements[ranked.candidate.members[0]], classes=False)


def _read_from(accessor: Accessor) -> str:
    return f"the {accessor.attribute} attribute" if accessor.attribute else "the text"


def pooled(confidences: Sequence[float]) -> float:
    """Pages of one site err together, so their odds are averaged, not multiplied."""
    bounded = [min(max(confidence, 1e-6), 1 - 1e-6) for confidence in confidences]
    return 1 / (1 + exp(-fmean(log(confidence / (1 - confidence)) for confidence in bounded)))
