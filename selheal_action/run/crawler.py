"""Walking a file's pages: in which order, from which URLs, and what to say of those that fail."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, TypeVar

from selheal_action.errors import FileError
from selheal_action.fetch import feeds, saved
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.links import links, sample, site
from selheal_action.fetch.results import Fetched, Unchecked, examine
from selheal_action.fetch.targets import Target, written
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.source import LoadedFile, Source
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.repair.sample import Visit
from selheal_action.run.failed_requests import unless_incomplete
from selheal_action.run.results import History
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import PageResult, PageTask
from selheal_action.run.threads import Threads
from selheal_action.run.workers import Workers

if TYPE_CHECKING:
    from selheal_action.old_pages.copies import OldPages

R = TypeVar("R", bound=PageResult)
Downloads = Sequence[Fetched | Unchecked]
# The links that a `follow` page takes, and a few to spare.
# None for any other page, and when their own page or field failed.
Followed = Sequence[Target] | None


class Crawler:
    """One for all of a run's files. Threads fetch; workers parse, judge and rank."""

    def __init__(self, settings: RunSettings, threads: Threads, workers: Workers) -> None:
        self.settings, self.threads, self.workers = settings, threads, workers
        self.fetcher = Fetcher()
        self._old_pages: OldPages | FileError | None = None
        self._opening = threading.Lock()

    def tasks(self, file: LoadedFile, history: History) -> dict[str, PageTask]:
        source, known = file.source, file.baseline.pages
        return {
            name: PageTask(
                source.path,
                page,
                known.get(name),
                self.settings,
                history,
                followers_of(source, page),
                leaders_of(source, page),
            )
            for name, page in source.pages.items()
        }

    def walk(self, tasks: dict[str, PageTask], step: Callable[[PageTask, Followed], R]) -> dict[str, R]:
        """Take the step for each page that the run is about, after the page whose links it follows."""
        results: dict[str, R] = {}
        followed: dict[str, list[Target]] = {}
        for level in _levels(tasks):
            done = self.threads.map(lambda page: step(tasks[page.name], followed.get(page.name)), level)
            for page, result in zip(level, done, strict=True):
                results[page.name] = result
                followed.update(result.links)
        return results

    def fetch(self, task: PageTask, followed: Followed) -> Downloads:
        page, targets = task.page, written(task.page, task.path)
        if paths := self.settings.saved_pages.get(page.name):
            own = [] if page.feed else targets
            stand_ins = [own[i % len(own)] if own else Target(p.name, page.settings) for i, p in enumerate(paths)]
            return list(map(saved.given, paths, stand_ins))
        if page.follow and not followed:
            cause = "is broken, or could not be checked" if followed is None else "holds no link to follow"
            return [Unchecked(".".join(page.follow), "not found", f"this field {cause}")]
        if page.feed:
            entries = self.feed_links(task, page.sample)
            if isinstance(entries, Unchecked):
                return [entries]
            targets = entries
        return self.threads.map(self.fetcher.fetch, followed[: page.sample] if followed else targets)

    def feed_links(self, task: PageTask, size: int) -> list[Target] | Unchecked:
        entries = self.workers.call(feeds.entries, self.fetcher.fetch(written(task.page, task.path)[0]))
        return entries if isinstance(entries, Unchecked) else sample([entry.target for entry in entries], size)

    def old_pages(self) -> OldPages:
        """The run's recordings or its archive, opened once. Raises FileError."""
        from selheal_action.old_pages.archive import Archive
        from selheal_action.old_pages.recordings import Recordings

        with self._opening:
            if self._old_pages is None:
                archive = self.settings.archive
                try:
                    self._old_pages = Archive(archive) if archive else Recordings(self.settings.recordings)
                except FileError as error:
                    self._old_pages = error
        if isinstance(self._old_pages, FileError):
            raise self._old_pages
        return self._old_pages

    def close(self) -> None:
        if self._old_pages and not isinstance(self._old_pages, FileError):
            self._old_pages.close()
        self.threads.close()
        self.fetcher.close()
        self.workers.close()


@dataclass(frozen=True)
class OpenedPage:
    visit: Visit | None
    """None when no URL gave a page to judge on."""
    problems: tuple[str, ...]
    """One for each URL that did not, fit to be shown."""
    fetched: tuple[Fetched, ...]
    """What each of the visit's documents was parsed from."""


def open_page(page: PageSpec, baseline: PageBaseline | None, results: Downloads, *, afresh: bool = False) -> OpenedPage:
    """Parse what was fetched. With `afresh`, a page counts even if it has shrunk, or some of its requests failed."""
    usual = baseline.outline if baseline and not afresh else None
    fetched: list[Fetched] = []
    documents: list[Document] = []
    problems = []
    for result in results:
        found = examine(result, usual, page)
        if isinstance(found, Document) and isinstance(result, Fetched) and not afresh:
            found = unless_incomplete(found, result, page, baseline)
        if isinstance(found, Unchecked):
            problems.append(_problem(page, found))
        elif isinstance(result, Fetched):
            fetched.append(result)
            documents.append(found)
    visit = Visit(page, documents, baseline) if documents else None
    return OpenedPage(visit, tuple(dict.fromkeys(problems)), tuple(fetched))


def follow(visit: Visit, fetched: Sequence[Fetched], follower: PageSpec) -> list[Target]:
    """The follower's sample of this page's links."""
    name = follower.follow[1] if follower.follow else ""
    field = visit.page.all_fields[name]
    found = {
        target.address: target
        for download, document, reading in zip(fetched, visit.documents, visit.readings, strict=True)
        for target in links(download, document, field, reading.matches[name], follower.settings)
    }
    return sample(list(found.values()), follower.sample)


def _problem(page: PageSpec, failure: Unchecked) -> str:
    """Where the URL may not be shown, neither may a message that could quote it."""
    shown = page.shown(failure.address)
    return str(failure) if shown == failure.address else f"{shown}: {failure.kind}"


def _levels(tasks: dict[str, PageTask]) -> list[list[PageSpec]]:
    """The pages to visit, with those that they follow. A level needs only the levels before it."""
    depths: dict[str, int] = {}

    def depth(task: PageTask) -> int:
        page = task.page
        follows = page.follow[0] if page.follow and page.name not in task.settings.saved_pages else None
        return depths.setdefault(page.name, depth(tasks[follows]) + 1 if follows else 0)

    for task in tasks.values():
        if task.names:
            depth(task)
    levels = sorted(set(depths.values()))
    return [_interleaved([tasks[name].page for name in depths if depths[name] == level]) for level in levels]


def followers_of(source: Source, page: PageSpec) -> tuple[PageSpec, ...]:
    return tuple(other for other in source.pages.values() if other.follow and other.follow[0] == page.name)


def leaders_of(source: Source, page: PageSpec) -> tuple[PageSpec, ...]:
    return (leader := source.pages[page.follow[0]], *leaders_of(source, leader)) if page.follow else ()


def _interleaved(pages: list[PageSpec]) -> list[PageSpec]:
    """One page of each site in turn, so that the threads do not all queue for the same one."""
    by_site: dict[str, list[PageSpec]] = {}
    for page in pages:
        by_site.setdefault(site(page.feed or next(iter(page.urls), "")), []).append(page)
    return [page for turn in zip_longest(*by_site.values()) for page in turn if page]
