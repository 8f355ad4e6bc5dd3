"""The steps for one selector file, up to its new bytes. Nothing here writes to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from selheal_action.fetch import feeds
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.pair import Pair, load_pair
from selheal_action.files.spec import PageSpec
from selheal_action.run import rewriting
from selheal_action.run.fetching import Visitor, followers, waves
from selheal_action.run.heal import resume
from selheal_action.run.page import run_page
from selheal_action.run.results import FieldResult, FileResult, History
from selheal_action.run.rows import withdrawn
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import PageResult, Task
from selheal_action.run.threads import Threads
from selheal_action.run.workers import MAX_WORKERS, Workers


class Crew:
    """The fetcher, threads and workers that a run's files share. Threads fetch; workers parse, judge and rank."""

    def __init__(self, settings: RunSettings, threads: Threads, workers: Workers) -> None:
        self.settings, self.threads, self.workers = settings, threads, workers
        self._fetcher = Fetcher()

    def judge_file(self, pair: Pair, history: History, page_done: Callable[[], None]) -> FileResult:
        file = pair.file
        visitor = Visitor(self._fetcher, self.threads, self.settings.saved_pages, self._entries)
        tasks = {
            name: Task(file.path, page, pair.baseline.pages.get(name), self.settings, history, followers(file, page))
            for name, page in file.pages.items()
        }
        links: dict[str, list[Target]] = {}
        results = dict.fromkeys(tasks, PageResult({}))

        def judge_page(page: PageSpec) -> None:
            results[page.name] = run_page(tasks[page.name], links.get(page.name), visitor, self.workers)
            links.update(results[page.name].links)
            page_done()

        for wave in waves(file, self.settings.only, self.settings.saved_pages):
            self.threads.map(judge_page, wave)
        return sum_up(pair, [(task, results[name]) for name, task in tasks.items()], self.workers)

    def close(self) -> None:
        self.threads.close()
        self._fetcher.close()
        self.workers.close()

    def _entries(self, feed: Fetched | Unchecked) -> list[feeds.Entry] | Unchecked:
        return self.workers.call(feeds.entries, feed)


def load_or_judge(path: Path, settings: RunSettings, history: History) -> Pair | FileResult:
    """A few saved pages are judged where their file is loaded: sending them between processes adds a third."""
    pair = load_pair(path)
    pages = pair.file.pages.values()
    if len(pages) > MAX_WORKERS or not all(map(_is_offline, pages)):
        return pair
    return Crew(settings, Threads(0), Workers(0)).judge_file(pair, history, lambda: None)


def _is_offline(page: PageSpec) -> bool:
    """A secret in an address may turn out to be its scheme."""
    return bool(page.urls) and all(is_saved(url) and "${" not in url for url in page.urls)


def sum_up(pair: Pair, pages: Sequence[tuple[Task, PageResult]], workers: Workers) -> FileResult:
    """`pages` has every page of the file. One that was not visited has no rows."""
    results = [result for _, result in pages]
    rows = {(row.page, row.field): row for result in results for row in result.rows.values()}
    partial = len(rows) < sum(len(task.page.all_fields) for task, _ in pages)
    rewrite = None
    settings = pages[0][0].settings
    if settings.command == "baseline":
        recorded = {task.page.name: result.baseline for task, result in pages if result.baseline}
        rewrite = workers.call(rewriting.recorded, pair, recorded, prune=not settings.only)
    elif repairs := {task.page.name: found for task, result in pages if (found := _repairs(task, result))}:
        rows |= {name: _kept(row, repairs.get(row.page)) for name, row in rows.items()}
        rewrite, refused = workers.call(rewriting.repaired, pair, repairs)
        rows |= {name: withdrawn(rows[name], why) for name, why in refused.items() if name in rows}
    return FileResult(
        pair.file.path,
        tuple(rows.values()),
        error=next((result.error for result in results if result.error), None),
        rewrite=rewrite,
        partial=partial,
        snapshots=tuple(snapshot for result in results for snapshot in result.snapshots),
        notes=tuple(note for result in results for note in result.notes),
    )


def _repairs(task: Task, result: PageResult) -> PageBaseline | None:
    """Today's repairs, and the open pull request's for fields that were not judged: an outage takes none back."""
    offered = resume.offered(task)
    judged = {name for name, row in result.rows.items() if row.status != "unchecked"}
    entries = {name: entry for name, entry in offered.fields.items() if name not in judged} if offered else {}
    if new := result.baseline:
        entries |= {name: new.fields[name] for name, row in result.rows.items() if row.status == "repaired"}
    page = result.baseline or offered
    return replace(page, fields=entries) if page and entries else None


def _kept(row: FieldResult, repairs: PageBaseline | None) -> FieldResult:
    if row.status == "unchecked" and repairs and row.field in repairs.fields:
        return replace(row, new_selector=repairs.fields[row.field].selector, kept=True)
    return row
