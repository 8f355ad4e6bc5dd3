"""The steps for one selector file, up to its new bytes. Nothing here writes to it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from selheal_action.fetch.targets import is_saved
from selheal_action.files import disk
from selheal_action.files.rewrite import FieldChange, apply_repairs, record_pages
from selheal_action.files.source import LoadedFile, load_file
from selheal_action.files.spec import FieldKey, PageSpec
from selheal_action.run.crawler import Crawler, Followed
from selheal_action.run.heal import resume
from selheal_action.run.page import run_page
from selheal_action.run.results import FieldResult, FileResult, History, Status
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import PageResult, PageTask
from selheal_action.run.threads import Threads
from selheal_action.run.workers import MAX_WORKERS, Workers


def run_file(crawler: Crawler, file: LoadedFile, history: History, page_done: Callable[[], None]) -> FileResult:
    def step(task: PageTask, followed: Followed) -> PageResult:
        result = run_page(crawler, task, followed)
        page_done()
        return result

    tasks = crawler.tasks(file, history)
    results = crawler.walk(tasks, step)
    return _file_result(crawler, file, [(task, results.get(name, PageResult({}))) for name, task in tasks.items()])


def load_or_run(path: Path, settings: RunSettings, history: History) -> LoadedFile | FileResult:
    """A few saved pages are judged where their file is loaded: sending them between processes adds a third."""
    file = load_file(path)
    pages = file.source.pages.values()
    if len(pages) > MAX_WORKERS or not all(map(_is_offline, pages)):
        return file
    return run_file(Crawler(settings, Threads(0), Workers(0)), file, history, lambda: None)


def run_saved(files: Mapping[Path, History], settings: RunSettings) -> dict[Path, FileResult]:
    """Those of the files that name only saved pages. The others, and any that fails, are left to be run alone."""
    results = {}
    for path, history in files.items():
        with suppress(Exception):
            names_a_site = b"://" in (disk.read(path) or b"")
            if not names_a_site and isinstance(found := load_or_run(path, settings, history), FileResult):
                results[path] = found
    return results


def _is_offline(page: PageSpec) -> bool:
    """A secret in a URL may turn out to be its scheme."""
    return bool(page.urls) and all(is_saved(url) and "${" not in url for url in page.urls)


def _file_result(crawler: Crawler, file: LoadedFile, pages: Sequence[tuple[PageTask, PageResult]]) -> FileResult:
    """`pages` has every page of the file. One that was not visited has no rows."""
    results = [result for _, result in pages]
    rows = {(row.page, row.field): row for result in results for row in result.rows.values()}
    partial = len(rows) < sum(len(task.page.all_fields) for task, _ in pages)
    rewrite, settings = None, crawler.settings
    stale = (
        {} if settings.command == "extract" else {key: why for key, why in file.out_of_step().items() if key in rows}
    )
    if settings.command == "baseline":
        from selheal_action.run.baseline import to_store

        recorded = {task.page.name: page for task, result in pages if (page := to_store(task, result))}
        rewrite = crawler.workers.call(record_pages, file, recorded, prune=not settings.only)
    elif changes := {key: change for task, result in pages for key, change in _changes(task, result).items()}:
        rows |= {key: _kept(row, changes[key]) for key, row in rows.items() if key in changes}
        rewrite, refused = crawler.workers.call(apply_repairs, file, changes)
        rows |= {key: rows[key].withdrawn(why) for key, why in refused.items() if key in rows}
    rows |= {key: _stale(rows[key], why, settings) for key, why in stale.items()}
    return FileResult(
        file.source.path,
        tuple(rows.values()),
        error=next((result.error for result in results if result.error), None),
        rewrite=rewrite,
        partial=partial,
        missed_urls=any(result.missed_urls for result in results),
        snapshots=tuple(snapshot for result in results for snapshot in result.snapshots),
        notes=(
            *map(str, () if settings.only else file.source.skipped),
            *(note for result in results for note in result.notes),
        ),
    )


def _changes(task: PageTask, result: PageResult) -> dict[FieldKey, FieldChange]:
    """Today's repairs, and the open pull request's for fields that were not judged: an outage takes none back."""
    offered = resume.offered(task)
    judged = {name for name, row in result.rows.items() if row.status != "unchecked"}
    entries = {name: entry for name, entry in offered.fields.items() if name not in judged} if offered else {}
    if new := result.baseline:
        entries |= {name: new.fields[name] for name, row in result.rows.items() if row.status == "repaired"}
    if (page := result.baseline or offered) is None:
        return {}
    page = replace(page, fields=entries)
    return {(task.page.name, name): FieldChange(entry.selector, page) for name, entry in entries.items()}


def _stale(row: FieldResult, difference: str, settings: RunSettings) -> FieldResult:
    """Whatever was found, it is not about the selector that the scraper uses."""
    status: Status = "review" if settings.command == "heal" else "broken"
    return replace(
        row, status=status, kept=False, pickable=(), reasons=(f"{difference}, so run `selheal import` again",)
    )


def _kept(row: FieldResult, change: FieldChange) -> FieldResult:
    entry = change.baseline.fields[row.field]
    kept = replace(row, new_selector=change.selector, new_exclude=entry.exclude, new_keys=entry.value_keys, kept=True)
    return kept if row.status == "unchecked" else row
