"""From one field's leads on each document to suggestions: selectors that were written, run and verified."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, log
from statistics import fmean, median_low

from selheal_action.files.profile import Profile
from selheal_action.page.selector import Selector
from selheal_action.repair.checks import counted
from selheal_action.repair.diagnosis import preview
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.findings import Suggestion
from selheal_action.repair.index import Members
from selheal_action.repair.leads import Lead, leads
from selheal_action.repair.looking import Look
from selheal_action.repair.names import words
from selheal_action.repair.profiling import profile_of
from selheal_action.repair.records import owners
from selheal_action.repair.shortlist import fingerprint
from selheal_action.repair.verification import objection
from selheal_action.repair.visit import Visit
from selheal_action.repair.ways import called_like, inner, reads_all_text_nodes, way_of
from selheal_action.repair.writing.writer import Style, Target, write_beside, write_selector

# The confidence on a page where the selector finds something that the ranker did not make a finalist.
_UNRANKED = 0.05
# Another document's lead is worth writing for when it is more likely right than not.
_LIKELY = 0.5
_SURE = 0.9
# The ranker does not see what verification does, so its figure is no longer the chance of being right.
_OBJECTED = 0.5
# Another article may have any number of paragraphs or tags.
_ANY_NUMBER = [1, 1000]

Leads = Mapping[Look, Sequence[Lead]]


@dataclass(frozen=True)
class Search:
    """One broken field. `visit` has the item that it will be read in, which may be a new one."""

    name: str
    visit: Visit
    failing: Sequence[Look]
    """Today's documents on which the field is broken, as the old selectors see them."""
    working: Sequence[Look]
    revisited: Sequence[Look]
    records: Mapping[Look, Members] | None

    @property
    def old(self) -> Profile:
        return self.visit.profiles.get(self.name, Profile())

    def suggestions(self, wanted: int) -> Iterator[tuple[Suggestion, Callable[[], tuple[str, ...]]]]:
        """Each with a way to ask what speaks against it."""
        found = {look: leads(look, self.name, wanted + 1) for look in (*self.revisited, *self.failing)}
        usual = [look for look in found if found[look] and not self._may_lack(look, found)] or found
        surest = max(usual, key=lambda look: found[look][0].confidence if found[look] else -1)
        likely = (look for look in self.failing if found[look] and found[look][0].confidence > _LIKELY)
        others = {look: found[look][0] for look in likely if look is not surest and not self._may_lack(look, found)}
        for lead in found[surest][: wanted + 1]:
            together = others and lead is found[surest][0] and self._write({surest: lead, **others})
            if selector := together or self._write({surest: lead}):
                yield self._verify(selector, surest, lead, found), lead.doubts

    def _write(self, picks: Mapping[Look, Lead]) -> Selector | None:
        field, way = self.visit.page.fields[self.name], next(iter(picks.values())).candidate.way
        targets = [
            self._target(look, lead.candidate.members) for look, lead in picks.items() if lead.candidate.way == way
        ]
        if not targets[0].members:
            return None
        if self.records and self._still_reads(picks):
            return field.selector
        style = Style(
            is_xpath=field.selector.is_xpath,
            way=way,
            all_text_nodes=reads_all_text_nodes(field.selector),
            hints=words(self.name) | {*self.old.words[:3]},
            many=field.many if self.records else max(self.old.counts, default=len(targets[0].members)) > 1,
            private=self.visit.page.settings.private,
        )
        if self.working and not any(look.found[self.name][0] for look in self.failing):
            silent = [self._target(look, ()) for look in self.working]
            if both := write_beside(inner(field.selector), targets + silent, style):
                return called_like(field.selector, both)
        kept = [
            self._target(look, look.current[self.name].members) for look in self.working if self.name in look.current
        ]
        new = write_selector(targets + kept, style)
        return new and called_like(field.selector, new)

    def _target(self, look: Look, members: Members) -> Target:
        index = look.survey.index
        if self.records is None:
            return Target(index, members)
        records = self.records[look]
        held = [(record, i) for record, i in zip(owners(index, records, members), members, strict=True) if record]
        first_of_each = dict(reversed(held))
        many = self.visit.page.fields[self.name].many
        return Target(index, tuple(i for record, i in held if many or first_of_each[record] == i), records)

    def _still_reads(self, picks: Mapping[Look, Lead]) -> bool:
        """Whether the field's own selector is right after all, in the new records."""
        found = ((look, Look(self.visit, look.document).current.get(self.name), lead) for look, lead in picks.items())
        return all(now and fingerprint(look.survey, now) == lead.fingerprint for look, now, lead in found)

    def _verify(self, selector: Selector, surest: Look, lead: Lead, found: Leads) -> Suggestion:
        name, page = self.name, self.visit.page.with_selectors({self.name: selector})
        trial = replace(
            self.visit, page=page if self.records else replace(page, item=None, fields={name: page.fields[name]})
        )
        tried = {look: Look(trial, look.document) for look in (surest, *self.failing, *self.working)}
        judged = [look for look in self.failing if not self._may_lack(look, found)]
        # An optional field must be right wherever the selector finds it. An odd page is nobody's concern.
        judged += [
            look
            for look in self.failing
            if look not in judged and name in tried[look].current and not self.visit.is_sampled
        ]
        judged = judged or list(self.failing)
        confidence, said = self._weigh(surest, lead, {look: tried[look] for look in judged}, tried[surest], found)
        objections = [objection(name, look, tried[look]) for look in judged]
        if any(tried[look].found[name][1] != look.found[name][1] for look in self.working):
            objections.append("it changes the values on a page where the old selector works")
        if self.working and self.visit.is_sampled and not lead.recognised:
            objections.append("the pages on which the field fails may be of another kind")
        objected = next(filter(None, objections), None)
        values = [[match.value for match in tried[look].reading.matches[name]] for look in judged]
        return Suggestion(
            selector,
            round(min(confidence, _OBJECTED) if objected else confidence, 3),
            median_low(len(tried[look].found[name][0]) for look in judged),
            () if page.settings.private else preview(values),
            (*lead.reasons(), *said, *self._remarks(selector, len(values[0]))),
            objected,
        )

    def _weigh(
        self, surest: Look, lead: Lead, judged: Mapping[Look, Look], model: Look, found: Leads
    ) -> tuple[float, list[str]]:
        """Known values, on a remembered page or from examples, settle the matter for pages that are built alike."""
        confidences = [self._confidence(tried, found[look]) for look, tried in judged.items()]
        others = [tried for look, tried in judged.items() if look is not surest]
        knows_values = surest in self.revisited or self.name not in self.visit.profiles
        if (
            knows_values
            and others
            and self._confidence(model, [lead]) > _pooled(confidences)
            and self._alike(model, others)
        ):
            where = "a page that the baseline remembers" if surest in self.revisited else "one page"
            return lead.confidence, [f"it was found on {where}, and holds on {counted(len(others), 'other')}"]
        agreed = len(judged) > 1 and min(confidences) > _LIKELY
        return _pooled(confidences), [f"it holds on {counted(len(judged), 'sampled page')}"] * agreed

    def _may_lack(self, look: Look, found: Leads) -> bool:
        """An optional field may be absent from a page, and so may any from one odd page among several sampled."""
        unsure = [each for each in self.failing if not found[each] or found[each][0].confidence < _SURE]
        if self.visit.is_sampled:
            layouts = {each: found[each][0].layout for each in self.failing if each not in unsure}
            rare = (each for each, own in layouts.items() if [*layouts.values()].count(own) * 2 < len(layouts))
            unsure += [each for each in rare if not found[each][0].recognised]
        is_odd = self.visit.is_sampled and len(unsure) * 2 < len(self.visit.documents)
        return look in unsure and (is_odd or self.visit.page.fields[self.name].optional)

    def _confidence(self, tried: Look, found: Sequence[Lead]) -> float:
        mark = fingerprint(tried.survey, tried.current[self.name]) if self.name in tried.current else None
        return next((lead.confidence for lead in found if lead.fingerprint == mark), _UNRANKED)

    def _alike(self, model: Look, others: Sequence[Look]) -> bool:
        profile = profile_of(model.survey, self.name, {self.name: model.current[self.name]})
        if max(self.old.counts + profile.counts) > 1:
            profile = replace(profile, counts=_ANY_NUMBER)
        return all(is_familiar(profile, *other.found[self.name]) for other in others)

    def _remarks(self, selector: Selector, count: int) -> list[str]:
        """What the user's scraper may notice."""
        old, exclude = self.visit.page.fields[self.name].selector, self.visit.page.fields[self.name].exclude
        before, now = (_read_from(way_of(each)) for each in (old, selector))
        keeps_old = bool(self.working) and inner(selector).text.startswith(inner(old).text)
        remarks = {
            f"it reads {now}, where the old selector read {before}": before != now,
            "it rests on a label's text, through :contains(), which browsers lack": ":contains(" in selector.text,
            f"it yields {count} values, where there was one": count > 1 == max(self.old.counts, default=0),
            "its exclude matches nothing on this page, so check the value for noise": bool(exclude)
            and not any(each.elements(self.failing[0].document.root) for each in exclude),
            "the site serves two layouts, so the old selector is kept beside the new": keeps_old,
        }
        return [remark for remark, applies in remarks.items() if applies]


def _read_from(way: str) -> str:
    return f"the {way[1:]} attribute" if way[0] == "@" else "the text"


def _pooled(confidences: Sequence[float]) -> float:
    """Pages of one site err together, so their odds are averaged, not multiplied."""
    bounded = [min(max(confidence, 1e-6), 1 - 1e-6) for confidence in confidences]
    return 1 / (1 + exp(-fmean(log(confidence / (1 - confidence)) for confidence in bounded)))
