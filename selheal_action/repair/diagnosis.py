"""Does each selector still yield its field, whatever today's content is?"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median_low

from selheal_action.files.spec import ITEM
from selheal_action.page.pasted import advice
from selheal_action.page.text import tidy
from selheal_action.repair.checks import violation
from selheal_action.repair.findings import Diagnosis
from selheal_action.repair.looking import Look
from selheal_action.repair.verification import fault
from selheal_action.repair.visit import Visit

# Below this probability of still being right, a selector that matches is broken. See docs/repair.md.
STILL_RIGHT = 0.5
# An optional field is broken when it filled this share of the records and now fills none.
_USUALLY_FILLED = 0.5
_SHOWN = 3
_SHOWN_LENGTH = 120
_NOTHING = "it matches nothing"

Problems = dict[str, tuple[str, ...]]


def diagnose(visit: Visit) -> dict[str, Diagnosis]:
    problems = {look: problems_on(look) for look in visit.looks}
    odd = odd_pages(visit, problems)
    looks = [look for look in visit.looks if look not in odd]
    known = visit.baseline.fields if visit.baseline else {}
    diagnoses = {}
    for name in visit.page.all_fields:
        failing = [look for look in looks if name in problems[look]]
        reasons = problems[failing[0]][name] if failing else ()
        if 0 < len(failing) < len(looks):
            reasons += (f"it fails on {len(failing)} of the {len(looks)} sampled pages",)
        elif not failing and any(name in problems[look] for look in odd):
            reasons = (f"{len(odd)} of the sampled pages is of another kind, and was left out",)
        shown = failing or looks
        diagnoses[name] = Diagnosis(
            "broken" if failing else "ok" if name in known else "new",
            median_low(len(look.found[name][0]) for look in shown),
            () if visit.page.settings.private else preview(shown[0].found[name][1]),
            reasons,
        )
    return diagnoses


def preview(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(tidy(value[: _SHOWN_LENGTH * 2])[:_SHOWN_LENGTH] for value in values[:_SHOWN])


def odd_pages(visit: Visit, problems: dict[Look, Problems]) -> list[Look]:
    """Sampled pages that lack a field altogether while the others work, as a video among articles does.

    A page on which every failing field can be found again is a second layout, and is not odd.
    """
    failing = [look for look in visit.looks if problems[look]]
    if not visit.is_sampled or len(failing) * 2 > len(visit.looks):
        return []
    return [look for look in failing if not all(_is_elsewhere(look, name) for name in problems[look] if name != ITEM)]


def problems_on(look: Look) -> Problems:
    """Why each field that fails on this document does."""
    page = look.page
    problems = {name: found for name in page.fields if (found := _field_problems(look, name))}
    if page.item and (found := _item_problems(look, problems)):
        problems[ITEM] = found
    return problems


def _field_problems(look: Look, name: str) -> tuple[str, ...]:
    field, values = look.page.fields[name], [match.value for match in look.reading.matches[name]]
    if not values:
        return _absence(look, name)
    if failed := violation(field, values):
        return (failed,)
    if name in look.familiar or name not in look.visit.profiles or name not in look.current:
        return ()
    if found := fault(look.visit.profiles[name], look.survey, look.current[name]):
        return (found,)
    from selheal_action.repair.reasons import against_current

    verdicts = look.ranking.verdicts(name)
    current = next(verdict for verdict in verdicts if verdict.is_current)
    return () if current.confidence >= STILL_RIGHT else against_current(look.ranking, current, verdicts[0])


def _absence(look: Look, name: str) -> tuple[str, ...]:
    page, field = look.page, look.page.fields[name]
    if page.item and page.in_records(name) and not page.item.selector.elements(look.document.root):
        if page.item.optional:
            return ("the records have moved",) if _is_elsewhere(look, name) else ()
        return ("the item matches nothing",)
    if not field.optional:
        return (_NOTHING, *filter(None, [advice(field.selector, look.document)]))
    if name not in look.visit.profiles:
        return ()
    if _usually_filled(look, name):
        return ("it filled at least half of the records, and now fills none",)
    if not any(other.found[name][0] for other in look.visit.looks) and _is_elsewhere(look, name, plainly=True):
        return (f"{_NOTHING}, though the page still shows it",)
    return ()


def _usually_filled(look: Look, name: str) -> bool:
    visit, page = look.visit, look.page
    if not visit.baseline or visit.baseline.kind != "list" or (page.item and not page.in_records(name)):
        return False
    before = max(sum(profile.counts) for other, profile in visit.profiles.items() if not page.item or other == ITEM)
    if page.item:
        has_rows = bool(page.item.selector.elements(look.document.root))
    else:
        has_rows = any(len(elements) > 1 for elements, _ in look.found.values())
    return has_rows and sum(visit.profiles[name].counts) >= max(before * _USUALLY_FILLED, 2)


def _is_elsewhere(look: Look, name: str, *, plainly: bool = False) -> bool:
    """The ranker expects a field to be there. For one that may be absent, its old name, label or value must be too."""
    if name not in look.visit.profiles or not (verdicts := look.ranking.verdicts(name)):
        return False
    best = verdicts[0]
    seen = best.contest.shortlist.table.measures(best.row)
    recognised = max(seen["words"], seen["found"], seen["role_own"]) >= 0.5 or max(seen["label"], seen["column"]) > 0.9
    return best.confidence >= look.ranking.ranker.threshold and not best.is_current and (recognised or not plainly)


def _item_problems(look: Look, problems: Problems) -> tuple[str, ...]:
    """An item is judged by its fields: it is right if its records hold them."""
    page = look.page
    assert page.item
    names = list(filter(page.in_records, page.fields))
    if not page.item.selector.elements(look.document.root):
        if page.item.optional and not any(name in problems for name in names):
            return ()
        return (_NOTHING, *filter(None, [advice(page.item.selector, look.document)]))
    if look.reading.records and (failed := violation(page.item, [m.value for m in look.reading.matches[ITEM]])):
        return (failed,)
    if any(len({m.element for m in r.fields[name]} & {m.element for m in after.fields[name]}) for name in names
           for r, after in zip(look.reading.records, look.reading.records[1:], strict=False)):  # fmt: skip
        return ("its records overlap, so values come twice",)
    if ITEM in look.familiar or ITEM not in look.visit.profiles or not any(name in problems for name in names):
        return ()
    from selheal_action.repair.records import misfit

    return tuple(filter(None, [misfit(look, [name for name in names if name in problems])]))
