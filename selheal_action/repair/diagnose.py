"""Does each selector still yield its field, whatever today's content is?"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from selheal_action.elements.constants.leftovers import neighbours
from selheal_action.elements.profiler import Candidate
from selheal_action.files.spec import ITEM, FieldSpec
from selheal_action.page.advice import advice
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Match
from selheal_action.repair.columns import out_of_line
from selheal_action.repair.familiar import has_usual_markup, has_usual_tags
from selheal_action.repair.json_fields import json_problem
from selheal_action.repair.json_search import has_moved
from selheal_action.repair.merged_label import merged_label
from selheal_action.repair.noise import leaking
from selheal_action.repair.page_kind import is_another_kind
from selheal_action.repair.reading import Row, item_elements, violation
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.rules.faults import USUALLY_FILLED, drops_neighbours
from selheal_action.repair.rules.table import objection
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.rules.weighing import changes
from selheal_action.repair.sample import Sample, Visit
from selheal_action.wording import counted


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
            visit.preview(values),
            reasons,
        )
    return diagnoses


def odd_pages(visit: Visit) -> list[Sample]:
    """Sampled pages of another kind, while the others work, as a video among articles is.

    A page on which every failing field can be found again is a second layout, and is not odd.
    """
    failing = [sample for sample in visit.samples if problems_on(sample)]
    if not visit.is_sampled or len(failing) * 2 > len(visit.samples):
        return []
    return list(filter(is_odd, failing))


def is_odd(sample: Sample) -> bool:
    lost = problems_on(sample).keys() - {ITEM}
    return is_another_kind(sample) and not all(is_elsewhere(sample, name, plainly=True) for name in lost)


# Below this chance of being right, a selector that matches is broken. It balances missed breaks and false alarms.
STILL_RIGHT = 0.4
_LIKELIER = 0.5
# More or less of the same place is a rival only if it is this likely, and this far ahead.
_CLEARLY, _LEAD = 0.7, 0.4
# The share of digits in a value.
_A_NAME = 0.15
_ROWS_LEFT = {"rows left", "many rows left"}
_NOTHING = "it matches nothing"

Problems = dict[str, tuple[str, ...]]


@memoized
def problems_on(sample: Sample) -> Problems:
    """Why each field that fails on this document does."""
    page = sample.page
    problems = {name: found for name in page.fields if (found := _field_problems(sample, name))}
    if page.item and (found := _item_problems(sample, page.item, problems)):
        problems[ITEM] = found
    leaks = {name: found for name in page.all_fields if (found := leaking(sample, name))}
    problems |= {name: found + problems.get(name, ()) for name, found in leaks.items()}
    # Beside a broken column, a sound one may well have no place.
    return problems or {name: (why,) for name, why in out_of_line(sample, {}).items()}


def _field_problems(sample: Sample, name: str) -> tuple[str, ...]:
    if sample.page.fields[name].json:
        return _json_problems(sample, name)
    if not sample.reading.matches[name]:
        return _absence(sample, name)
    trial = Trial(sample, name)
    is_known = name in sample.visit.profiles and (name in sample.familiar or name in sample.current)
    is_plain = not is_known or (name in sample.familiar and not changes(trial))
    if failed := objection(trial, quick=is_plain):
        return (failed,)
    if merged_label(sample.visit, name, trial.values):
        return ("a label has become part of its value",)
    if is_plain or name in sample.familiar:
        return ()
    from selheal_action.ranking.rerank import coverage
    from selheal_action.repair.search import ranking

    finalists = ranking(sample).finalists(name)
    current = next(each for each in finalists if each.is_current)
    best = finalists[0]
    is_same_place = any(coverage(trial.index, current.candidate, best.candidate))
    has_rival = best.confidence >= (max(_CLEARLY, current.confidence + _LEAD) if is_same_place else _LIKELIER)
    if not has_rival and (current.confidence >= STILL_RIGHT or _is_vouched_for(trial)):
        return ()
    is_own = best.confidence >= _LIKELIER and is_same_place and _is_own_choice(trial, best.candidate)
    return () if is_own else current.doubts()


def _is_own_choice(trial: Trial, likelier: Candidate) -> bool:
    """Where markup and constants are as they were, how much to take of one place was the user's own choice."""
    if trial.old.constants and not changes(trial) and drops_neighbours(Trial(trial.sample, trial.name, likelier)):
        return trial.old.traits["digits"] < _A_NAME  # one tag may become five, but one number stays one
    is_as_it_was = has_usual_markup(trial.old, trial.elements, private=trial.sample.page.settings.private)
    return is_as_it_was and _is_unchanged(trial)


def _is_unchanged(trial: Trial) -> bool:
    old = trial.old
    return bool(old.constants) and not changes(trial) and len(trial.elements) <= max(old.counts) * 2


def _json_problems(sample: Sample, name: str) -> tuple[str, ...]:
    if problem := json_problem(sample, name):
        return (problem,)
    return ("the json path finds nothing, though the data still holds it",) if has_moved(sample, name) else ()


def _is_vouched_for(trial: Trial) -> bool:
    """No constant has changed, and its name or its label still picks it out. Only its content is unlike before."""
    old = trial.old
    if not _is_unchanged(trial):
        return False
    if any(trial.observed.labels.get(place) == old.labels.get(place, "") for place in ("before", "column")):
        return True
    return not trial.goes_by_place and has_usual_tags(old, trial.elements)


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
    if any(other.found[name][0] for other in sample.visit.samples):
        return ()
    if sample.visit.profiles[name].template and Trial(sample, name).is_redesigned:
        return (f"{_NOTHING}, and the page has been redesigned since it did",)
    if is_elsewhere(sample, name, plainly=True) or (
        _others_broke(sample, name) and is_elsewhere(sample, name, least=0.5)
    ):
        return (f"{_NOTHING}, though the page still shows it",)
    return ()


def _others_broke(sample: Sample, name: str) -> bool:
    """Today, or since this field was recorded."""
    entries = sample.visit.baseline.fields if sample.visit.baseline else {}
    required = (other for other in sample.queries if not sample.page.fields[other].optional)
    return any(
        not sample.found[other][0] or (entries[other].replaces and not entries[name].replaces) for other in required
    )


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


def is_elsewhere(sample: Sample, name: str, *, plainly: bool = False, least: float | None = None) -> bool:
    from selheal_action.repair import search  # loads NumPy, which a healthy check does without

    return search.is_elsewhere(sample, name, plainly=plainly, least=least)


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
    repeating = (name for name in names if _has_repeats(sample.reading.matches[name]))
    if any(_overlap(one, two, name) for name in repeating for one, two in pairwise(sample.reading.records)):
        return ("its records overlap, so values come twice",)
    if missed := _missed_records(sample, item, [name for name in names if name in problems]):
        return (f"{counted(missed, 'record')} beside its matches, with the same fields, would be lost",)
    if ITEM in sample.familiar or ITEM not in sample.visit.profiles or not any(name in problems for name in names):
        return ()
    from selheal_action.repair.items import misfit

    return tuple(filter(None, [misfit(sample, [name for name in names if name in problems])]))


def _has_repeats(matches: Sequence[Match]) -> bool:
    return len({match.element for match in matches}) < len(matches)


def _overlap(one: Row, two: Row, name: str) -> bool:
    """Records may share a value from outside them, such as the heading of their group."""
    first, second = one.fields[name], two.fields[name]
    if not (first and second and first[0].element is second[0].element):
        return False
    return not {one.element, two.element}.isdisjoint((first[0].element, *first[0].element.iterancestors()))


def _missed_records(sample: Sample, item: FieldSpec, failing: Sequence[str]) -> int:
    trials = [Trial(sample, each) for each in failing if sample.found[each][0]]
    if rebuilt := next((trial for trial in trials if "records left" in changes(trial)), None):
        return round(rebuilt.observed.measures["records_left"] * len(rebuilt.elements))
    if (name := next((trial.name for trial in trials if _ROWS_LEFT & changes(trial).keys()), None)) is None:
        return 0
    records = item_elements(item, sample.document)
    others = set(neighbours(records)).difference(records)
    return sum(map(bool, sample.page.fields[name].selector.matches_in(list(others))))
