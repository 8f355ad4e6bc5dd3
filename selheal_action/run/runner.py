"""`baseline`, `check` and `heal` over many selector files."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files.source import load_file
from selheal_action.run.crawler import Crawler
from selheal_action.run.failures import explain
from selheal_action.run.file import load_or_run, run_file
from selheal_action.run.results import FileResult, History, RunResult
from selheal_action.run.settings import RunSettings
from selheal_action.run.threads import Threads
from selheal_action.run.workers import MAX_WORKERS, Workers, cores

# Told how many files, and how many pages, are done. Any thread may call it.
Progress = Callable[[int, int], None]


def run(
    paths: Sequence[Path], settings: RunSettings, histories: Mapping[Path, History], progress: Progress
) -> RunResult:
    # A person is asked one question at a time, on the thread that Ctrl-C reaches.
    threads, workers = (Threads(0), Workers(0)) if settings.picker else (Threads(), Workers(cores()))
    crawler = Crawler(settings, threads, workers)
    runner = _Runner(crawler, progress, by_file=len(paths) > MAX_WORKERS)
    if settings.command == "heal" and len(paths) > MAX_WORKERS:
        workers.prepare("selheal_action.repair.propose")
    try:
        return RunResult(crawler.threads.map(lambda path: runner.file(path, histories.get(path, History())), paths))
    finally:
        runner.stop_writing()
        crawler.close()


class _Runner:
    def __init__(self, crawler: Crawler, progress: Progress, *, by_file: bool) -> None:
        """`by_file` says that there are files enough to keep every worker busy with whole ones."""
        self._crawler, self._progress, self._by_file = crawler, progress, by_file
        self._writing, self._may_write = threading.Lock(), crawler.settings.write and not crawler.settings.verify
        self._files = self._pages = 0

    def file(self, path: Path, history: History) -> FileResult:
        try:
            result = self._written(self._judged(path, history))
        except FileError as error:
            result = FileResult(path, error=error)
        except Exception as error:
            result = FileResult(path, error=FileError(path, None, explain(error)))
        self._count(files=1)
        return result

    def stop_writing(self) -> None:
        """After an interruption, a write that is under way ends, and no other begins."""
        with self._writing:
            self._may_write = False

    def _judged(self, path: Path, history: History) -> FileResult:
        crawler, call = self._crawler, self._crawler.workers.call
        found = call(load_or_run, path, crawler.settings, history) if self._by_file else call(load_file, path)
        if isinstance(found, FileResult):
            self._count(pages=len({row.page for row in found.fields}))
            return found
        return run_file(crawler, found, history, lambda: self._count(pages=1))

    def _written(self, result: FileResult) -> FileResult:
        if result.rewrite is None:
            return result
        try:
            with self._writing:
                if self._may_write:
                    result.rewrite.write(result.path)
                return replace(result, written=self._may_write)
        except FileError as error:
            if self._crawler.settings.command == "baseline":
                raise
            rows = [row.withdrawn("it was not written") if row.status == "repaired" else row for row in result.fields]
            return replace(result, fields=tuple(rows), rewrite=None, error=error)

    def _count(self, *, files: int = 0, pages: int = 0) -> None:
        self._files += files
        self._pages += pages
        self._progress(self._files, self._pages)
