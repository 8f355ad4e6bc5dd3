"""Does each selector still yield its field, whatever today's content is?"""

from __future__ import annotations

from itertools import pairwise
from statistics import median_low

from selheal_action.files.spec import ITEM, FieldSpec
from selheal_action.page.advice import advice
from selheal_action.page.memo import memoized
from selheal_action.repair.reading import item_elements, violation
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.rules.faults import USUALLY_FILLED
from selheal_action.repair.rules.table import objection
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample, Visit
from selheal_action.wording import counted, preview


def diagnose(visit: Visit) -> dict[str, Diagnosis]:
    odd = odd_pages(visit)
    samples = [sample for sample in visit.samples if sample not in odd]
    known = visit.baseline.fields if visit.baseline else {}
    diagnoses = {}
    for name in visit.page.all_fields:
        failing = [sample for sample in samples if name in problems_on(sample)]
        reasons = problems_on(failing[0])[name] if failing else ()
        if 0 < len(failing) < len(samples):
            reasons += (f"it fails on {len(failing)} of the {len(samples)} sampled pages",)
        elif not failing and any(name in problems_on(sample) for sample in odd):
            reasons = (f"{counted(len(odd), 'sampled page')} of another kind left out",)
        values = [sample.found[name][1] for sample in failing or samples]
        diagnoses[name] = Diagnosis(
            "broken" if failing else "ok" if name in known else "new",
            median_low(map(len, values)),
            () if visit.page.settings.private else preview(values),
            reasons,
        )
    return diagnoses


def odd_pages(visit: Visit) -> list[Sample]:
    """Sampled pages that lack a field altogether while the others work, as a video among articles does.

    A page on which every failing field can be found again is a second layout, and is not odd.
    """
    failing = [sample for sample in visit.samples if problems_on(sample)]
    if not visit.is_sampled or len(failing) * 2 > len(visit.samples):
        return []
    return [
        sample
        for sample in failing
        if not all(is_elsewhere(sample, name, plainly=True) for name in problems_on(sample).keys() - {ITEM})
    ]


# Below this chance of being right, a selector that matches is broken. It balances missed breaks and false alarms.
STILL_RIGHT = 0.4
_NOTHING = "it matches nothing"

Problems = dict[str, tuple[str, ...]]


@memoized
def problems_on(sample: Sample) -> Problems:
    """Why each field that fails on this document does."""
    page = sample.page
    problems = {name: found for name in page.fields if (found := _field_problems(sample, name))}
    if page.item and (found := _item_problems(sample, page.item, problems)):
        problems[ITEM] = found
    return problems


def _field_problems(sample: Sample, name: str) -> tuple[str, ...]:
    if not sample.reading.matches[name]:
        return _absence(sample, name)
    plain = name in sample.familiar or name not in sample.visit.profiles or name not in sample.current
    if failed := objection(Trial(sample, name), quick=plain):
        return (failed,)
    if plain:
        return ()
    from selheal_action.repair.search import ranking

    current = next(each for each in ranking(sample).finalists(name) if each.is_current)
    return () if current.confidence >= STILL_RIGHT else current.doubts()


def _absence(sample: Sample, name: str) -> tuple[str, ...]:
    page, field = sample.page, sample.page.fields[name]
    if page.item and page.in_records(name) and not item_elements(page.item, sample.document):
        if page.item.optional:
            return ("the records have moved",) if is_elsewhere(sample, name) else ()
        return ("the item matches nothing",)
    if not field.optional:
        return (_NOTHING, *filter(None, [advice(field.selector, sample.document)]))
    if name not in sample.visit.profiles:
        return ()
    if _usually_filled(sample, name):
        return ("it filled at least half of the records, and now fills none",)
    if not any(other.found[name][0] for other in sample.visit.samples) and is_elsewhere(sample, name, plainly=True):
        return (f"{_NOTHING}, though the page still shows it",)
    return ()


def _usually_filled(sample: Sample, name: str) -> bool:
    visit, page = sample.visit, sample.page
    if not visit.baseline or visit.baseline.kind != "list" or (page.item and not page.in_records(name)):
        return False
    old = visit.profiles[name]
    if page.item:
        fill, has_rows = old.traits["fill"], bool(item_elements(page.item, sample.document))
    else:
        fill = sum(old.counts) / max(sum(profile.counts) for profile in visit.profiles.values())
        has_rows = any(len(elements) > 1 for elements, _ in sample.found.values())
    return has_rows and fill >= USUALLY_FILLED and sum(old.counts) > 1


def is_elsewhere(sample: Sample, name: str, *, plainly: bool = False) -> bool:
    from selheal_action.repair import search  # loads NumPy, which a healthy check does without

    return search.is_elsewhere(sample, name, plainly=plainly)


def _item_problems(sample: Sample, item: FieldSpec, problems: Problems) -> tuple[str, ...]:
    """An item is judged by its fields: it is right if its records hold them."""
    page = sample.page
    names = list(filter(page.in_records, page.fields))
    if not item_elements(item, sample.document):
        if item.optional and not any(name in problems for name in names):
            return ()
        return (_NOTHING, *filter(None, [advice(item.selector, sample.document)]))
    if sample.reading.records and (failed := violation(item, [m.value for m in sample.reading.matches[ITEM]])):
        return (failed,)
    neighbours = ((one.fields[n], two.fields[n]) for one, two in pairwise(sample.reading.records) for n in names)
    if any(one and two and one[0].element is two[0].element for one, two in neighbours):
        return ("its records overlap, so values come twice",)
    if ITEM in sample.familiar or ITEM not in sample.visit.profiles or not any(name in problems for name in names):
        return ()
    from selheal_action.repair.items import misfit

    return tuple(filter(None, [misfit(sample, [name for name in names if name in problems])]))
