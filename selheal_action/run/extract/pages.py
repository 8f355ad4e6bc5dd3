"""`extract`: the steps of `check`, and then the records of every URL on which the selectors can be trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files.source import load_file
from selheal_action.run.crawler import Crawler
from selheal_action.run.extract.records import gravest
from selheal_action.run.page import run_page
from selheal_action.run.results import FileResult, History, RunResult
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import Extracted, PageResult
from selheal_action.run.threads import Threads
from selheal_action.run.workers import Workers


@dataclass(frozen=True)
class Extraction:
    result: RunResult
    pages: Sequence[Extracted]
    columns: Sequence[str]

    def exit_status(self) -> int:
        """As for `check`, except that a field with no baseline needs nobody, and that every URL counts."""
        result, counts = self.result, self.result.counts
        whole_run = 2 if result.errors else 1 if counts["broken"] else 3 if counts["unchecked"] else 0
        return gravest([whole_run, *(page.exit_status for page in self.pages)])


def extract(paths: Sequence[Path], settings: RunSettings) -> Extraction:
    with closing(Crawler(settings, Threads(), Workers(0))) as crawler:
        files = crawler.threads.map(partial(_file, crawler), paths)
    return Extraction(
        RunResult([result for file in files for result in file.result.files]),
        [page for file in files for page in file.pages],
        [name for file in files for name in file.columns],
    )


def _file(crawler: Crawler, path: Path) -> Extraction:
    try:
        tasks = crawler.tasks(load_file(path), History())
        pages = crawler.walk(tasks, partial(run_page, crawler)).values()
    except FileError as error:
        return Extraction(RunResult([FileResult(path, error=error)]), (), ())
    rows = tuple(row for page in pages for row in page.rows.values())
    notes = tuple(note for page in pages for note in _notes(page))
    result = FileResult(path, rows, next((page.error for page in pages if page.error), None), notes=notes)
    columns = [row.field for row in rows if row.field in tasks[row.page].page.fields]
    return Extraction(RunResult([result]), [page.extracted for page in pages if page.extracted], columns)


def _notes(page: PageResult) -> Iterator[str]:
    if page.extracted:
        yield from page.extracted.refusals
    elif row := next(iter(page.rows.values()), None):
        yield from (f"{row.page} was not read: {reason}" for reason in row.reasons)
    yield from page.notes
