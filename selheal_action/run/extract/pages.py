"""`extract`: the records of every URL on which the selectors can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from selheal_action.errors import BrokenFieldError, FileError, LimitError, SelectorError
from selheal_action.files.source import load_file
from selheal_action.files.spec import Kind
from selheal_action.repair.baseline import kind_of
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run.crawler import Crawler, Downloads, Followed, follow, open_page
from selheal_action.run.extract.records import records
from selheal_action.run.results import ORIGIN, FileResult, History, Record, RunResult
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import PageResult, PageTask
from selheal_action.run.threads import Threads
from selheal_action.run.workers import Workers


@dataclass(frozen=True)
class PageRecords(PageResult):
    """One page's records, and why any are missing."""

    columns: Sequence[str] = ()
    records: Sequence[Record] = ()
    broken: Sequence[str] = ()
    unchecked: Sequence[str] = ()


@dataclass(frozen=True)
class Extraction:
    result: RunResult
    pages: Sequence[PageRecords]

    def exit_status(self) -> int:
        """As for `check`, except that a field with no baseline needs nobody."""
        if self.result.errors:
            return 2
        if any(page.broken for page in self.pages):
            return 1
        return 3 if any(page.unchecked for page in self.pages) else 0


def extract(paths: Sequence[Path], settings: RunSettings) -> Extraction:
    with closing(Crawler(settings, Threads(), Workers(0))) as crawler:
        files = crawler.threads.map(partial(_file, crawler), paths)
    return Extraction(RunResult([result for result, _ in files]), [page for _, pages in files for page in pages])


def _file(crawler: Crawler, path: Path) -> tuple[FileResult, list[PageRecords]]:
    def step(task: PageTask, followed: Followed) -> PageRecords:
        return crawler.workers.call(_page, task, crawler.fetch(task, followed))

    try:
        pages = list(crawler.walk(crawler.tasks(load_file(path), History()), step).values())
    except FileError as error:
        return FileResult(path, error=error), []
    rows = tuple(row for page in pages for row in page.rows.values())
    notes = (*(line for page in pages for line in page.broken), *(line for page in pages for line in page.unchecked))
    return FileResult(path, rows, next((page.error for page in pages if page.error), None), notes=notes), pages


def _page(task: PageTask, downloads: Downloads) -> PageRecords:
    found = PageRecords({}, columns=[name for name in task.names if name in task.page.fields])
    problems: list[str] = []
    try:
        opened = open_page(task.page, task.baseline, downloads)
        problems += opened.problems if task.names else ()  # a page that is only followed is not reported on
        if visit := opened.visit:
            found = replace(found, links={each.name: follow(visit, opened.fetched, each) for each in task.followers})
            kind = kind_of(visit)
            for document in visit.documents if task.names else ():
                found = _with_document(found, task, replace(visit, documents=[document]), kind)
    except LimitError as error:
        problems.append(str(error))
    except SelectorError as error:
        found = replace(found, error=task.file_error(error))
    unchecked = [f"{task.page.name} was not read: {problem}" for problem in problems]
    return replace(found, rows={**task.unchecked_rows(problems), **found.rows}, unchecked=unchecked)


def _with_document(found: PageRecords, task: PageTask, alone: Visit, kind: Kind) -> PageRecords:
    """Each is judged alone: `check` may excuse an odd page out, but its record would be empty."""
    page, url, diagnoses = task.page, alone.documents[0].address, diagnose(alone)
    changed = [name for name in task.names if name not in found.rows or diagnoses[name].status == "broken"]
    found = replace(found, rows={**found.rows, **{name: task.diagnosed_row(name, diagnoses[name]) for name in changed}})
    origin: Record = dict(zip(ORIGIN, (page.name, url), strict=True))
    try:
        new = [origin | record for record in records(alone, kind, diagnoses, found.columns)]
    except BrokenFieldError as error:
        # A private page's links are part of its text.
        where = f" ({url})" if url in page.urls or not page.settings.private else ""
        return replace(found, broken=[*found.broken, *(line + where for line in str(error).split("\n"))])
    return replace(found, records=[*found.records, *new])
