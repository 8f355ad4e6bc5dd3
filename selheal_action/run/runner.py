"""`baseline`, `check` and `heal` over many selector files."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from selheal_action.errors import FileError, LimitError
from selheal_action.files.source import load_file
from selheal_action.run.crawler import Crawler
from selheal_action.run.failures import explain
from selheal_action.run.file import load_or_run, run_file, run_saved
from selheal_action.run.results import FileResult, History, RunResult
from selheal_action.run.settings import RunSettings
from selheal_action.run.threads import Threads
from selheal_action.run.workers import MAX_WORKERS, Workers, cores

# Told how many files, and how many pages, are done. Any thread may call it.
Progress = Callable[[int, int], None]
# Enough batches that no core is left with much to do alone at the end, and the most files in one.
_BATCHES_A_CORE, _BATCH = 16, 16


def run(
    paths: Sequence[Path], settings: RunSettings, histories: Mapping[Path, History], progress: Progress
) -> RunResult:
    # A person is asked one question at a time, on the thread that Ctrl-C reaches.
    threads, workers = (Threads(0), Workers(0)) if settings.picker else (Threads(), Workers(cores()))
    crawler = Crawler(settings, threads, workers)
    by_file = len(paths) > MAX_WORKERS
    runner = _Runner(crawler, progress, by_file=by_file)
    files = {path: histories.get(path, History()) for path in paths}
    if by_file and settings.command == "heal":
        workers.prepare("selheal_action.repair.propose")
    try:
        results = runner.saved_files(files) if by_file and settings.command == "check" else {}
        rest = [path for path in files if path not in results]
        results.update(zip(rest, threads.map(lambda path: runner.file(path, files[path]), rest), strict=True))
        return RunResult([results[path] for path in paths])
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

    def saved_files(self, files: Mapping[Path, History]) -> dict[Path, FileResult]:
        """Checking a saved page takes milliseconds, so a job for each would add a third. They go in batches."""
        entries, crawler = list(files.items()), self._crawler
        size = min(len(entries) // (_BATCHES_A_CORE * cores()) + 1, _BATCH)

        def batch(start: int) -> dict[Path, FileResult]:
            try:
                found = crawler.workers.share(run_saved, dict(entries[start : start + size]), crawler.settings)
            except LimitError:  # its worker died, and only the file that was the cause should fail
                return {}
            self._count(files=len(found), pages=sum(map(_pages_in, found.values())))
            return found

        with closing(Threads(cores() - 1)) as threads:
            batches = threads.map(batch, range(0, len(entries), size))
        return {path: result for found in batches for path, result in found.items()}

    def stop_writing(self) -> None:
        """After an interruption, a write that is under way ends, and no other begins."""
        with self._writing:
            self._may_write = False

    def _judged(self, path: Path, history: History) -> FileResult:
        crawler, call = self._crawler, self._crawler.workers.call
        found = call(load_or_run, path, crawler.settings, history) if self._by_file else call(load_file, path)
        if isinstance(found, FileResult):
            self._count(pages=_pages_in(found))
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


def _pages_in(result: FileResult) -> int:
    return len({row.page for row in result.fields})
