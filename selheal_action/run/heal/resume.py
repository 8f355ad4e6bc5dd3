"""Repairs that were already found: by an open pull request, or by a run that died before it wrote the selector file."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from selheal_action.errors import SelectorError
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.spec import with_keys
from selheal_action.page.selector import Selector
from selheal_action.repair.sample import Visit
from selheal_action.run.heal.confirm import confirm
from selheal_action.run.results import FieldResult
from selheal_action.run.task import DiagnosedPage, PageTask


def rejected(task: PageTask) -> set[tuple[str, str]]:
    """Each field's name, with a new selector for it that a person turned down."""
    return {
        (r.field, with_keys(r.new, r.value_keys))
        for r in task.history.rejected
        if _is_current(task, r.page, r.field, r.old)
    }


def offered(task: PageTask) -> PageBaseline | None:
    """The open pull request's baseline of this page, cut down to its repairs of selectors that the file still holds."""
    theirs = task.history.offered_baseline.pages.get(task.page.name) if task.history.offered_baseline else None
    names = {r.field for r in task.history.offered if _is_current(task, r.page, r.field, r.old)}
    return _usable(task, theirs, names)


def unfinished(task: PageTask) -> PageBaseline | None:
    """The same, for the repairs that reached the baseline and not the selector file."""
    entries = task.baseline.fields if task.baseline else {}
    names = {name for name, entry in entries.items() if _is_current(task, task.page.name, name, entry.replaces)}
    return _usable(task, task.baseline, names)


def resume(
    before: DiagnosedPage, known: PageBaseline | None, rows: Mapping[str, FieldResult], reason: str
) -> tuple[DiagnosedPage, dict[str, FieldResult]]:
    """Put in place the known repairs of these rows' fields that still hold against their own baseline entries."""
    if known is None:
        return before, {}
    selectors = {name: _parsed(before.visit, name, known.fields[name].selector) for name in rows.keys() & known.fields}
    excludes = {name: _new_exclude(before.visit, name, known.fields[name].exclude) for name in selectors}
    usable = {name: each for name, each in selectors.items() if each}
    keys = {name: before.visit.page.all_fields[name].lacks(known.fields[name].value_keys) for name in selectors}
    after, failed = confirm(before, usable, lambda *_: known, excludes, keys)
    return after, {
        name: replace(
            rows[name].because(reason),
            status="repaired",
            new_selector=selector.text,
            new_exclude=tuple(each.text for each in excludes[name]),
            new_keys=keys[name],
            after_count=after.diagnoses[name].count,
            after_values=after.diagnoses[name].values,
        )
        for name, selector in selectors.items()
        if selector and name not in failed
    }


def _is_current(task: PageTask, page: str, name: str, selector: str | None) -> bool:
    field = task.page.all_fields.get(name)
    return page == task.page.name and field is not None and field.selector.text == selector


def _usable(task: PageTask, baseline: PageBaseline | None, names: Collection[str]) -> PageBaseline | None:
    if baseline is None or not names:
        return None
    refused, fields = rejected(task), task.page.all_fields
    entries = {
        name: entry
        for name, entry in baseline.fields.items()
        if name in names and fields[name].heal and (name, with_keys(entry.selector, entry.value_keys)) not in refused
    }
    return replace(baseline, fields=entries) if entries else None


def _new_exclude(visit: Visit, name: str, texts: tuple[str, ...]) -> tuple[Selector, ...]:
    current = visit.page.all_fields[name].exclude_texts
    with suppress(SelectorError):
        return tuple(map(Selector.parse, texts)) if texts != current and len(texts) == len(current) else ()
    return ()


def _parsed(visit: Visit, name: str, text: str) -> Selector | None:
    with suppress(SelectorError):  # a person may have mistyped it on the branch
        is_xpath = visit.page.all_fields[name].selector_from(text).is_xpath
        return Selector.parse(text, xpath=is_xpath, dialect=visit.page.dialect)
    return None
