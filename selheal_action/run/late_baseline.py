"""A baseline after the fact, from old copies of a page: recorded by `baseline`, or lent to `heal` for one run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from selheal_action.fetch.results import Unchecked
from selheal_action.files.baseline import PageBaseline
from selheal_action.old_pages.copies import Copy
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.run.crawler import Crawler, Downloads, Followed, open_page
from selheal_action.run.old_copies import CopySearch
from selheal_action.run.results import FieldResult
from selheal_action.run.task import PageResult, PageTask

Judge = Callable[[Crawler, PageTask, Downloads], PageResult]


def run_with_old_pages(crawler: Crawler, task: PageTask, followed: Followed, judge: Judge) -> PageResult:
    if task.settings.command == "baseline" and task.page.name not in task.settings.saved_pages:
        return _record(crawler, task, judge) if task.names else PageResult({})
    today = crawler.fetch(task, followed)
    if task.settings.command == "heal" and crawler.workers.call(lacks_a_baseline, task, today):
        return _heal(crawler, task, today, judge)
    return judge(crawler, task, today)


def _record(crawler: Crawler, task: PageTask, judge: Judge) -> PageResult:
    old, source = _old_pages(crawler, task, task.names)
    result = judge(crawler, task, old)
    return replace(result, notes=(f"{task.page.name}: read from {source}", *result.notes)) if source else result


def _heal(crawler: Crawler, task: PageTask, today: Downloads, judge: Judge) -> PageResult:
    names = _unrecorded(task)
    old, source = _old_pages(crawler, task, names)
    baseline, problems = crawler.workers.call(with_old_entries, task, old)
    lent = baseline.fields.keys() & names if baseline else set()
    result = judge(crawler, replace(task, baseline=baseline), today)
    if source and len(lent) < len(names):
        problems = (*problems, f"no capture was found on which {', '.join(sorted({*names} - lent))} worked")
    notes = [f"{task.page.name}: in the archive: {problem}" for problem in problems]
    rows = {name: _lent(row, source) if name in lent else row for name, row in result.rows.items()}
    return replace(result, rows=rows, notes=(*notes, *result.notes))


def _old_pages(crawler: Crawler, task: PageTask, names: Sequence[str]) -> tuple[Downloads, str]:
    """With the words that name them in a report."""
    found = CopySearch(crawler.old_pages(), crawler.workers, task, names).copies()
    labels = (f"{each.label} ({each.link})" if each.link else each.label for each in found if isinstance(each, Copy))
    return [each if isinstance(each, Unchecked) else each.fetched for each in found], ", ".join(dict.fromkeys(labels))


def _lent(row: FieldResult, source: str) -> FieldResult:
    """Only a repair is written, so a field that works has no baseline afterwards either."""
    return replace(row, status="new" if row.status == "ok" else row.status).because(f"it was compared with {source}")


def _unrecorded(task: PageTask) -> list[str]:
    return [name for name in task.page.all_fields if not task.baseline or name not in task.baseline.fields]


def lacks_a_baseline(task: PageTask, today: Downloads) -> bool:
    """Whether a field is broken that has none."""
    names = {*_unrecorded(task)} & {*task.names}
    visit = open_page(task.page, task.baseline, today).visit if names else None
    return visit is not None and any(each.status == "broken" for n, each in diagnose(visit).items() if n in names)


def with_old_entries(task: PageTask, old: Downloads) -> tuple[PageBaseline | None, tuple[str, ...]]:
    """The task's baseline with an entry for each field that lacked one and works on the old pages, and any problems."""
    opened = open_page(task.page, None, old)
    if opened.visit is None:
        return task.baseline, opened.problems
    diagnoses, then = diagnose(opened.visit), record(opened.visit)
    entries = {name: then.fields[name] for name in _unrecorded(task) if diagnoses[name].status != "broken"}
    base = task.baseline or replace(then, fields={})
    return replace(base, fields=base.fields | entries) if entries else task.baseline, opened.problems
