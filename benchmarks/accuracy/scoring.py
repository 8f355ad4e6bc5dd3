"""Repairs a case as `heal` would, and tallies the outcomes: plainly, and with an `item`, memory or a refetch."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace

from benchmarks.accuracy.corpus import PROSE_F1, another_item, answers
from selheal_action.choosers.decide import decide
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.page.accessor import accessor_of
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.items import Column, rank_records
from selheal_action.repair.propose import propose
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Visit
from selheal_action.writer.write import Selection, Style, write_selector

BANDS = ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.01))
# Of today's list, the share that was there on the last healthy run.
REMEMBERED = 0.7


@dataclass(frozen=True)
class Outcome:
    trial: str
    repairable: bool
    intact: bool
    flagged: bool
    adopted: bool
    right: bool
    """Whether the best suggestion, adopted or not, yields an accepted answer."""
    confidence: float | None


def score(case, ranker):
    before, after = case.before.documents(), case.after.documents()
    page = PageSpec("page", {f.name: f.spec() for f in case.before.fields}, kind=case.kind, urls=("page",))
    visit = Visit(page, after, record(Visit(page, before)), ranker=ranker)
    outcomes = healed(f"{case.kind} pages", case, visit)
    if case.kind == "list" and case.content == "different":
        today = {f.name: found[0].shown for f in case.after.fields if (found := answers(f, after[0]))}
        memory = {name: values[round(len(values) * (1 - REMEMBERED)) :] for name, values in today.items()}
        outcomes += healed("lists of new rows", case, visit)
        outcomes += healed("lists of new rows, with memory", case, replace(visit, memory=memory))
    if case.kind == "list" and (itemised := _with_item(page, before[0])):
        outcomes += healed(
            "lists, with an item", case, Visit(itemised, after, record(Visit(itemised, before)), ranker=ranker)
        )
    if case.kind == "detail" and case.content == "same":
        fresh = replace(visit, documents=[another_item(case.after.fields, after[0], random.Random(case.id))])
        outcomes += healed("another item", case, fresh)
        outcomes += healed("another item, with a refetch", case, replace(fresh, revisited=after[:1]))
    return outcomes


def healed(trial, case, visit):
    diagnoses = diagnose(visit)
    decisions = decide(visit, propose(visit, diagnoses), ChooserSettings()).fields
    suggested = visit.page.with_selectors({n: d.suggestion.selector for n, d in decisions.items() if d.suggestion})
    outcomes = []
    for field in case.after.fields:
        if field.name not in visit.page.fields or (field.answers and not answers(field, visit.documents[0])):
            continue
        decision, intact = decisions.get(field.name), _is_right(visit.page, field, visit.documents)
        adopted, confidence = bool(decision and decision.adopted), decision and decision.confidence
        right = confidence is not None and _is_right(suggested, field, visit.documents)
        outcomes.append(
            Outcome(trial, bool(field.answers) and not intact, intact, bool(decision), adopted, right, confidence)
        )
    return outcomes


def _is_right(page, field, documents):
    def agrees(document):
        values = [match.value for match in read(page, document).matches[field.name]]
        return bool(values) and any(answer.agreement(values) >= PROSE_F1 for answer in answers(field, document))

    return all(map(agrees, documents))


def _with_item(page, document):
    """The same page written with an item, for the fields that fill its records."""
    sample = Visit(page, [document]).samples[0]
    index, rows = sample.profiler.index, page.fields
    columns = {
        name: Column(found.members, 1, False) for name, found in sample.current.items() if len(found.members) > 2
    }
    found = rank_records(index, columns, Profile())
    if not found or not (
        item := write_selector([Selection(index, found[0].candidate.members)], Style(many=True, exact=True))
    ):
        return None
    fields = {}
    for name in found[0].holding:
        selection = Selection(index, sample.current[name].members, found[0].candidate.members)
        if selector := write_selector([selection], Style(accessor=accessor_of(rows[name].selector))):
            fields[name] = replace(rows[name], selector=selector)
    return replace(page, item=FieldSpec(ITEM, item), fields=fields) if fields else None


def table(outcomes):
    trials = defaultdict(list, {"all": [each for each in outcomes if each.trial.endswith(" pages")]})
    for each in sorted(outcomes, key=lambda each: (not each.trial.endswith(" pages"), each.trial)):
        trials[each.trial].append(each)
    lines = [f"{'':32}" + "".join(f"{name:>20}" for name in ("fixed", "or suggested", "wrong", "missed", "needless"))]
    for trial, rows in trials.items():
        figures = (
            [each.adopted and each.right for each in rows if each.repairable],
            [each.right for each in rows if each.repairable],
            [not each.right for each in rows if each.adopted],
            [not each.flagged for each in rows if not each.intact],
            [each.flagged for each in rows if each.intact],
        )
        lines.append(f"{trial:32}" + "".join(map(_share, figures)))
    rated = [each for each in trials["all"] if each.confidence is not None and not each.intact]
    for low, high in BANDS:
        band = [each.right for each in rated if low <= each.confidence < high]
        lines.append(f"{f'right at confidence {low}-{min(high, 1)}':32}{_share(band)}")
    return "\n".join(lines)


def _share(hits):
    return f"{f'{sum(hits) / (len(hits) or 1):.1%} {sum(hits)}/{len(hits)}':>20}"
