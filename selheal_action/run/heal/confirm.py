"""A page with new selectors in place must pass the very check that the next run will give it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from selheal_action.files.baseline import PageBaseline
from selheal_action.files.item_repairs import orphans
from selheal_action.files.spec import ITEM, ValueKeys
from selheal_action.page.selector import Selector
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run.task import DiagnosedPage


def confirm(
    before: DiagnosedPage,
    selectors: Mapping[str, Selector],
    baseline_of: Callable[[Visit, Collection[str]], PageBaseline],
    excludes: Mapping[str, tuple[Selector, ...]] | None = None,
    value_keys: Mapping[str, ValueKeys] | None = None,
) -> tuple[DiagnosedPage, dict[str, str]]:
    """The page with those of the selectors that hold, and why each of the others doesn't.

    `baseline_of` gives the named fields' entries, which the new selectors are judged against.
    """
    failed: dict[str, str] = {}
    while kept := {name: selector for name, selector in selectors.items() if name not in failed}:
        changed = {name: excludes[name] for name in kept if excludes and excludes.get(name)}
        visit = replace(before.visit, page=before.visit.page.with_selectors(kept).with_excludes(changed))
        keys = {name: value_keys[name] for name in kept if value_keys and value_keys.get(name)}
        visit = replace(visit, page=visit.page.with_value_keys(keys))
        visit = replace(visit, baseline=_merged(before.visit, baseline_of(visit, kept), kept, changed, keys))
        after = DiagnosedPage(visit, diagnose(visit))
        if not (failures := _failures(before, after, kept)):
            return after, failed
        failed |= failures
    return before, failed


def _merged(
    visit: Visit,
    new: PageBaseline,
    names: Collection[str],
    excludes: Mapping[str, tuple[Selector, ...]],
    keys: Mapping[str, ValueKeys],
) -> PageBaseline:
    olds = {name: visit.page.all_fields[name].selector.text for name in names}
    entries = {
        name: replace(
            new.fields[name],
            replaces=None if text == new.fields[name].selector and name not in (*excludes, *keys) else text,
            value_keys=keys.get(name, ()),
            exclude=tuple(each.text for each in excludes.get(name, ())),
        )
        for name, text in olds.items()
    }
    old = visit.baseline
    return replace(new, kind=old.kind if old else new.kind, fields=(old.fields if old else {}) | entries)


def _failures(before: DiagnosedPage, after: DiagnosedPage, changed: Mapping[str, Selector]) -> dict[str, str]:
    failures = {
        name: f"with the new selector in place, {'; '.join(after.diagnoses[name].reasons) or 'it is still broken'}"
        for name in after.broken(changed)
    }
    harmed = [name for name in after.broken(after.diagnoses) if before.diagnoses[name].status != "broken"]
    if harmed and not failures:
        culprits = [ITEM] if ITEM in changed else list(changed)
        failures = dict.fromkeys(culprits, f"the new selector would break {', '.join(harmed)}")
    if ITEM in failures:
        return orphans(after.visit.page, dict.fromkeys(changed, changed[ITEM]), None) | failures
    return failures
