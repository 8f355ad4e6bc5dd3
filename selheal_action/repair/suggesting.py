"""From one field's verdicts on each document to suggestions: selectors that were written, run and verified."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, log
from statistics import fmean, median_low

from selheal_action.page.selector import Selector
from selheal_action.repair import reasons
from selheal_action.repair.checks import counted, violation
from selheal_action.repair.diagnosis import preview
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.findings import Suggestion
from selheal_action.repair.index import Members
from selheal_action.repair.looking import Look
from selheal_action.repair.profiling import profile_of
from selheal_action.repair.ranking import Verdict
from selheal_action.repair.records import owners
from selheal_action.repair.shortlist import fingerprint
from selheal_action.repair.survey import Candidate
from selheal_action.repair.verification import fault, takes_another
from selheal_action.repair.visit import Visit
from selheal_action.repair.ways import OWN, reads_all_text_nodes, way_of
from selheal_action.repair.writing.writer import Style, Target, either, write_selector

# On a page where the selector finds something that the ranker did not shortlist.
_UNRANKED = 0.05
# Another document's pick is worth writing for when it is more likely right than not.
_LIKELY = 0.5
# A field that fills less than this share of what it filled has been found only in part.
_LEAST_FILL = 0.5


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

    def suggestions(self, wanted: int) -> Iterator[tuple[Suggestion, tuple[str, ...]]]:
        """Each with what speaks against it."""
        verdicts = {look: self._verdicts(look, wanted) for look in (*self.revisited, *self.failing)}
        lead = max(verdicts, key=lambda look: verdicts[look][0].confidence if verdicts[look] else -1)
        for verdict in verdicts[lead][: wanted + 1]:
            others = {look: found[0] for look in self.failing if (found := verdicts[look]) and look is not lead}
            agreeing = {
                look: v for look, v in others.items() if v.confidence > _LIKELY and verdict is verdicts[lead][0]
            }
            if selector := self._write({lead: verdict, **agreeing}) or (agreeing and self._write({lead: verdict})):
                yield self._verify(selector, lead, verdict, verdicts), reasons.against(lead.ranking, verdict)

    def _verdicts(self, look: Look, wanted: int) -> list[Verdict]:
        return [verdict for verdict in look.ranking.verdicts(self.name, wanted + 1) if not verdict.is_current]

    def _write(self, picks: Mapping[Look, Verdict]) -> Selector | None:
        field, first = self.visit.page.fields[self.name], next(iter(picks.values()))
        quarry, way = first.contest.shortlist.quarry, first.candidate.way
        style = Style(
            is_xpath=field.selector.is_xpath,
            way=way,
            all_text_nodes=reads_all_text_nodes(field.selector),
            hints=quarry.name_words | {*quarry.profile.words[:3]},
            many=field.many if self.records else max(quarry.profile.counts) > 1,
            private=self.visit.page.settings.private,
        )
        targets = [self._target(look, v.candidate.members) for look, v in picks.items() if v.candidate.way == way]
        if not targets[0].members:
            return None
        if self.records and self._still_reads(picks):
            return field.selector
        if self.working and not any(look.found[self.name][0] for look in self.failing):
            silent = [self._target(look, ()) for look in self.working]
            if new := write_selector(targets + silent, style):
                return Selector(either([field.selector.text, new.text], is_xpath=new.is_xpath), new.is_xpath)
        kept = [
            self._target(look, look.current[self.name].members) for look in self.working if self.name in look.current
        ]
        return write_selector(targets + kept, style)

    def _target(self, look: Look, members: Members) -> Target:
        index = look.survey.index
        if self.records is None:
            return Target(index, members)
        records = self.records[look]
        held = [(record, i) for record, i in zip(owners(index, records, members), members, strict=True) if record]
        first_of_each = {record: i for record, i in reversed(held)}
        many = self.visit.page.fields[self.name].many
        return Target(index, tuple(i for record, i in held if many or first_of_each[record] == i), records)

    def _still_reads(self, picks: Mapping[Look, Verdict]) -> bool:
        """Whether the field's own selector is right after all, in the new records."""
        found = ((look, Look(self.visit, look.document).current.get(self.name), v) for look, v in picks.items())
        return all(now and look.survey.values(now) == look.survey.values(v.candidate) for look, now, v in found)

    def _verify(
        self, selector: Selector, lead: Look, verdict: Verdict, verdicts: Mapping[Look, list[Verdict]]
    ) -> Suggestion:
        trial = replace(self.visit, page=self.visit.page.with_selectors({self.name: selector}))
        tried = {look: Look(trial, look.document) for look in (*self.failing, *self.working)}
        lacking = [
            look for look in self.failing if self.name not in tried[look].current and self._may_lack(look, verdicts)
        ]
        judged = [look for look in self.failing if look not in lacking] or list(self.failing)
        confidences = [self._confidence(tried[look], verdicts[look]) for look in judged]
        confidence = _pooled(confidences)
        said = reasons.in_favour(lead.ranking, verdict)
        if lead in self.revisited and self._alike(Look(trial, lead.document), [tried[look] for look in judged]):
            confidence = max(confidence, verdict.confidence)
            said += ("it was found on a page that the baseline remembers, and holds on today's",)
        elif len(judged) > 1 and min(confidences) > _LIKELY:
            said += (f"it holds on {counted(len(judged), 'sampled page')}",)
        objections = (self._objection(look, tried[look]) for look in (*judged, *self.working))
        values = [match.value for match in tried[judged[0]].reading.matches[self.name]]
        return Suggestion(
            selector,
            round(confidence, 3),
            median_low(len(tried[look].found[self.name][0]) for look in judged),
            () if self.visit.page.settings.private else preview(values),
            said + self._remarks(selector, len(values)),
            next(filter(None, objections), None),
        )

    def _may_lack(self, look: Look, verdicts: Mapping[Look, list[Verdict]]) -> bool:
        """An optional field may be absent from a page, and so may any from one odd page among several sampled."""
        unsure = [each for each in self.failing if not verdicts[each] or verdicts[each][0].confidence < _LIKELY]
        is_odd = self.visit.is_sampled and len(unsure) * 2 < len(self.visit.documents)
        return look in unsure and (is_odd or self.visit.page.fields[self.name].optional)

    def _confidence(self, tried: Look, verdicts: Sequence[Verdict]) -> float:
        if (found := tried.current.get(self.name)) is None:
            return _UNRANKED
        mark = fingerprint(tried.survey, found)
        return next((v.confidence for v in verdicts if v.contest.shortlist.fingerprints[v.row] == mark), _UNRANKED)

    def _alike(self, model: Look, others: Sequence[Look]) -> bool:
        if self.name not in model.current:
            return False
        profile = profile_of(model.survey, self.name, {self.name: model.current[self.name]})
        # Another article may have any number of paragraphs or tags.
        profile = replace(
            profile, counts=[1, 1000] if max(self.visit.profiles[self.name].counts) > 1 else profile.counts
        )
        return all(is_familiar(profile, *other.found[self.name]) for other in others)

    def _objection(self, look: Look, tried: Look) -> str | None:
        name, old = self.name, self.visit.profiles[self.name]
        field, matches = tried.page.fields[name], tried.reading.matches[name]
        if (found := tried.current.get(name)) is None:
            return None if look in self.working and name not in look.current else "it finds nothing on one of the pages"
        if look in self.working:
            return (
                None if tried.found[name][1] == look.found[name][1] else "it changes the values where the old one works"
            )
        settled = {other: anchor.candidate for other, anchor in look.ranking.anchors.items() if other in look.familiar}
        return (
            violation(field, [match.value for match in matches])
            or fault(old, look.survey, found)
            or takes_another(old, look.survey.index, found, {o: c for o, c in settled.items() if o != name})
            or self._underfills(tried, found)
            or self._splits(found, len(matches))
        )

    def _underfills(self, tried: Look, found: Candidate) -> str | None:
        old, records = self.visit.profiles, len(tried.reading.records)
        if not self.records or "item" not in old or tried.page.fields[self.name].many:
            return None
        before = sum(old[self.name].counts) / sum(old["item"].counts)
        if before >= _LEAST_FILL and len(found.members) / records < before * _LEAST_FILL:
            return f"it fills {len(found.members)} of {counted(records, 'record')}, and filled {before:.0%} of them"
        return None

    def _splits(self, found: Candidate, strings: int) -> str | None:
        """A scraper that took one string for each value would now get only its first part."""
        old = self.visit.profiles[self.name]
        whole_before = old.way != OWN or not old.traits["descendants"]
        if found.way == OWN and strings > len(found.members) and whole_before and old.traits["length"] < 5:
            return "its values come in several text nodes each, where they came in one"
        return None

    def _remarks(self, selector: Selector, count: int) -> tuple[str, ...]:
        """What the user's scraper may notice."""
        old = self.visit.page.fields[self.name].selector
        before, now = (_read_from(way_of(each)) for each in (old, selector))
        remarks = {
            f"it reads {now}, where the old selector read {before}": before != now,
            "it rests on a label's text, through :contains(), which browsers lack": ":contains(" in selector.text,
            f"it yields {count} values, where there was one": count > 1 == max(self.visit.profiles[self.name].counts),
            "the site serves two layouts, so the old selector is kept beside the new": bool(self.working)
            and selector.text.startswith(old.text),
        }
        return tuple(remark for remark, applies in remarks.items() if applies)


def _read_from(way: str) -> str:
    return f"the {way[1:]} attribute" if way[0] == "@" else "the text"


def _pooled(confidences: Sequence[float]) -> float:
    """Pages of one site err together, so their odds are averaged, not multiplied."""
    bounded = [min(max(confidence, 1e-6), 1 - 1e-6) for confidence in confidences]
    return 1 / (1 + exp(-fmean(log(confidence / (1 - confidence)) for confidence in bounded)))
