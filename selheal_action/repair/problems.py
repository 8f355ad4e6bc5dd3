"""What is wrong with each of a page's selectors on one document."""

from __future__ import annotations

from itertools import pairwise

from selheal_action.files.spec import ITEM, FieldSpec
from selheal_action.page.pasted import advice
from selheal_action.repair.checks import counted, violation
from selheal_action.repair.looking import Look
from selheal_action.repair.reading import item_elements

# Below this chance of being right, a selector that matches is broken. It balances missed breaks and false alarms.
STILL_RIGHT = 0.4
# An optional field is broken when it filled this share of the records and now fills none.
_USUALLY_FILLED = 0.5
# A required field that filled every record may miss a few, but not more than a quarter.
_ALWAYS_FILLED = 0.75
_FEW = 2
_NOTHING = "it matches nothing"

Problems = dict[str, tuple[str, ...]]


def problems_on(look: Look) -> Problems:
    """Why each field that fails on this document does."""
    if look.problems is None:
        page = look.page
        look.problems = {name: found for name in page.fields if (found := _field_problems(look, name))}
        if page.item and (found := _item_problems(look, page.item, look.problems)):
            look.problems[ITEM] = found
    return look.problems


def _field_problems(look: Look, name: str) -> tuple[str, ...]:
    field, values = look.page.fields[name], [match.value for match in look.reading.matches[name]]
    if not values:
        return _absence(look, name)
    if failed := violation(field, values) or underfill(look, name):
        return (failed,)
    if name in look.familiar or name not in look.visit.profiles or name not in look.current:
        return ()
    from selheal_action.repair.faults import cut_short, fault
    from selheal_action.repair.reasons import against_current
    from selheal_action.repair.standins import stand_in

    old, today = look.visit.profiles[name], look.current[name]
    if (
        found := fault(old, look.survey, today)
        or cut_short(old, look.survey.describe(today))
        or stand_in(look, name, today)
    ):
        return (found,)
    verdicts = look.ranking.verdicts(name)
    current = next(verdict for verdict in verdicts if verdict.is_current)
    return () if current.confidence >= STILL_RIGHT else against_current(look.ranking, current, verdicts[0])


def underfill(look: Look, name: str) -> str | None:
    """Whether a field has left many of the records that it used to fill."""
    page, old, records = look.page, look.visit.profiles.get(name), look.reading.records
    if old is None or not page.in_records(name) or (before := old.traits["fill"]) < _USUALLY_FILLED:
        return None
    filled = len([record for record in records if record.fields[name]])
    least = _ALWAYS_FILLED if before == 1 and not page.fields[name].optional else before * _USUALLY_FILLED
    if len(records) - filled > _FEW and filled < least * len(records):
        return f"it fills {filled} of {counted(len(records), 'record')}, and filled {before:.0%} of them"
    return None


def _absence(look: Look, name: str) -> tuple[str, ...]:
    page, field = look.page, look.page.fields[name]
    if page.item and page.in_records(name) and not item_elements(page.item, look.document):
        if page.item.optional:
            return ("the records have moved",) if is_elsewhere(look, name) else ()
        return ("the item matches nothing",)
    if not field.optional:
        return (_NOTHING, *filter(None, [advice(field.selector, look.document)]))
    if name not in look.visit.profiles:
        return ()
    if _usually_filled(look, name):
        return ("it filled at least half of the records, and now fills none",)
    if not any(other.found[name][0] for other in look.visit.looks) and is_elsewhere(look, name, plainly=True):
        return (f"{_NOTHING}, though the page still shows it",)
    return ()


def _usually_filled(look: Look, name: str) -> bool:
    visit, page = look.visit, look.page
    if not visit.baseline or visit.baseline.kind != "list" or (page.item and not page.in_records(name)):
        return False
    old = visit.profiles[name]
    if page.item:
        fill, has_rows = old.traits["fill"], bool(item_elements(page.item, look.document))
    else:
        fill = sum(old.counts) / max(sum(profile.counts) for profile in visit.profiles.values())
        has_rows = any(len(elements) > 1 for elements, _ in look.found.values())
    return has_rows and fill >= _USUALLY_FILLED and sum(old.counts) > 1


def is_elsewhere(look: Look, name: str, *, plainly: bool = False) -> bool:
    """The ranker expects a field to be there. For one that may be absent, its old name, label or value must be too."""
    if name not in look.visit.profiles or not (verdicts := look.ranking.verdicts(name)):
        return False
    best = verdicts[0]
    from selheal_action.repair.standins import stand_in

    sure = best.confidence >= look.ranking.ranker.threshold and not best.is_current
    return sure and (best.is_recognised or not plainly) and not stand_in(look, name, best.candidate)


def _item_problems(look: Look, item: FieldSpec, problems: Problems) -> tuple[str, ...]:
    """An item is judged by its fields: it is right if its records hold them."""
    page = look.page
    names = list(filter(page.in_records, page.fields))
    if not item_elements(item, look.document):
        if item.optional and not any(name in problems for name in names):
            return ()
        return (_NOTHING, *filter(None, [advice(item.selector, look.document)]))
    if look.reading.records and (failed := violation(item, [m.value for m in look.reading.matches[ITEM]])):
        return (failed,)
    neighbours = ((one.fields[n], two.fields[n]) for one, two in pairwise(look.reading.records) for n in names)
    if any(one and two and one[0].element is two[0].element for one, two in neighbours):
        return ("its records overlap, so values come twice",)
    if ITEM in look.familiar or ITEM not in look.visit.profiles or not any(name in problems for name in names):
        return ()
    from selheal_action.repair.records import misfit

    return tuple(filter(None, [misfit(look, [name for name in names if name in problems])]))
