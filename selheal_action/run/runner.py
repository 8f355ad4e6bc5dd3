"""`baseline`, `check` and `heal` over many selector files. Threads fetch and write; workers parse, judge and rank."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.fetch import feeds
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.targets import Target
from selheal_action.run import rewriting
from selheal_action.run.failures import explain
from selheal_action.run.pages import run_page
from selheal_action.run.results import FileResult, History, RunResult
from selheal_action.run.rewriting import Loaded
from selheal_action.run.rows import withdrawn
from selheal_action.run.settings import RunSettings
from selheal_action.run.summing import sum_up
from selheal_action.run.task import PageResult, Task
from selheal_action.run.threads import Threads
from selheal_action.run.visiting import Visitor, followers, waves
from selheal_action.run.workers import Workers, cores

# Told how many files, and how many pages, are done. Any thread may call it.
Progress = Callable[[int, int], None]


def run(
    paths: Sequence[Path], settings: RunSettings, histories: Mapping[Path, History], progress: Progress
) -> RunResult:
    runner = _Runner(settings, progress)
    try:
        return RunResult(runner.threads.map(lambda path: runner.file(path, histories.get(path, History())), paths))
    finally:
        runner.close()


class _Runner:
    def __init__(self, settings: RunSettings, progress: Progress) -> None:
        self.settings, self._progress = settings, progress
        # A person is asked one question at a time, on the thread that Ctrl-C reaches.
        self.threads = Threads(0) if settings.picker else Threads()
        self._workers = Workers(0 if settings.picker else cores())
        self._visitor = Visitor(Fetcher(), self.threads, settings.saved_pages, self._entries)
        self._writing, self._closed = threading.Lock(), False
        self._files = self._pages = 0

    def file(self, path: Path, history: History) -> FileResult:
        try:
            loaded = self._workers.call(rewriting.load_pair, path)
            result = self._written(loaded, self._judged(loaded, history))
        except FileError as error:
            result = FileResult(path, error=error)
        except Exception as error:
            result = FileResult(path, error=FileError(path, None, explain(error)))
        self._files += 1
        self._progress(self._files, self._pages)
        return result

    def close(self) -> None:
        """After an interruption, a write that is under way ends, and no other begins."""
        with self._writing:
            self._closed = True
        self.threads.close()
        self._visitor.fetcher.close()
        self._workers.close()

    def _judged(self, loaded: Loaded, history: History) -> FileResult:
        file = loaded.file
        links: dict[str, list[Target]] = {}
        pages: dict[str, PageResult] = {}
        tasks = {
            name: Task(file.path, page, loaded.baseline.pages.get(name), self.settings, history, followers(file, page))
            for name, page in file.pages.items()
        }
        for wave in waves(file, self.settings.only, self.settings.saved_pages):
            results = self.threads.map(lambda page: self._page(tasks[page.name], links.get(page.name)), wave)
            for page, result in zip(wave, results, strict=True):
                pages[page.name] = result
                links.update(result.links)
        return sum_up(loaded, [(task, pages.get(name, PageResult({}))) for name, task in tasks.items()], self._workers)

    def _entries(self, feed: Fetched | Unchecked) -> list[feeds.Entry] | Unchecked:
        return self._workers.call(feeds.entries, feed)

    def _page(self, task: Task, followed: list[Target] | None) -> PageResult:
        result = run_page(task, followed, self._visitor, self._workers)
        self._pages += 1
        self._progress(self._files, self._pages)
        return result

    def _written(self, loaded: Loaded, result: FileResult) -> FileResult:
        if not (result.rewrite and self.settings.write):
            return result
        try:
            with self._writing:
                if not self._closed:
                    rewriting.write(loaded.file, result.rewrite)
                return replace(result, written=not self._closed)
        except FileError as error:
            if self.settings.command == "baseline":
                return FileResult(result.path, error=error)
            rows = [withdrawn(row, "it was not written") if row.status == "repaired" else row for row in result.fields]
            return replace(result, fields=tuple(rows), rewrite=None, error=error)
