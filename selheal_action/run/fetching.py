"""A selector file's pages as Visits: in which order, from which URLs, and what to say of those that fail."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from selheal_action.fetch import feeds, saved
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.links import links, sample, site
from selheal_action.fetch.results import Fetched, Unchecked, examine
from selheal_action.fetch.targets import Target, written
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.pair import Pair
from selheal_action.files.spec import PageSpec, SelectorFile
from selheal_action.page.document import Document
from selheal_action.repair.sample import Visit
from selheal_action.run.scope import Only
from selheal_action.run.threads import THREADS, Threads

SavedPages = Mapping[str, Sequence[Path]]
Results = Sequence[Fetched | Unchecked]


@dataclass(frozen=True)
class Visited:
    page: PageSpec
    visit: Visit | None
    """None when no address gave a page to judge on."""
    problems: tuple[str, ...]
    """One for each address that did not, fit to be shown."""
    sources: tuple[Fetched, ...] = ()
    """What each of the visit's documents was parsed from."""


@dataclass(frozen=True)
class Visitor:
    """Fetches a page's addresses."""

    fetcher: Fetcher
    threads: Threads
    saved_pages: SavedPages
    read_feed: Callable[[Fetched | Unchecked], list[feeds.Entry] | Unchecked] = feeds.entries

    def fetch(self, file: Path, page: PageSpec, followed: Sequence[Target] | None) -> Results:
        """`followed` has the links that a `follow` page takes, or is None when their own page or field failed."""
        targets = written(page, file)
        if paths := self.saved_pages.get(page.name):
            own = [] if page.feed else targets
            stand_ins = [own[i % len(own)] if own else Target(p.name, page.settings) for i, p in enumerate(paths)]
            return list(map(saved.given, paths, stand_ins))
        if page.follow and not followed:
            cause = "is broken, or could not be checked" if followed is None else "holds no link to follow"
            return [Unchecked(".".join(page.follow), "not found", f"this field {cause}")]
        if page.feed:
            entries = self.read_feed(self.fetcher.fetch(targets[0]))
            if isinstance(entries, Unchecked):
                return [entries]
            targets = sample([entry.target for entry in entries], page.sample)
        return self.threads.map(self.fetcher.fetch, followed or targets)


def visits(pair: Pair, visitor: Visitor, only: Only) -> Iterator[Visited]:
    """Each page that `only` includes, after the page that it follows."""
    file, baseline = pair.file, pair.baseline
    followed: dict[str, list[Target]] = {}
    order = waves(file, only, visitor.saved_pages)
    for batch in (wave[start : start + THREADS] for wave in order for start in range(0, len(wave), THREADS)):
        fetched = visitor.threads.map(lambda page: visitor.fetch(file.path, page, followed.get(page.name)), batch)
        for page, results in zip(batch, fetched, strict=True):
            visited = open_page(page, baseline.pages.get(page.name), results)
            if visit := visited.visit:
                followed.update({each.name: follow(visit, visited.sources, each) for each in followers(file, page)})
            if only.fields_of(page):
                yield visited


def open_page(page: PageSpec, baseline: PageBaseline | None, results: Results, *, any_size: bool = False) -> Visited:
    """Parse what was fetched. With `any_size`, a page is no wall just for being far smaller than it used to be."""
    usual = baseline.outline if baseline and not any_size else None
    sources: list[Fetched] = []
    documents: list[Document] = []
    problems = []
    for result in results:
        found = examine(result, usual, page)
        if isinstance(found, Unchecked):
            problems.append(_problem(page, found))
        elif isinstance(result, Fetched):
            sources.append(result)
            documents.append(found)
    visit = Visit(page, documents, baseline) if documents else None
    return Visited(page, visit, tuple(dict.fromkeys(problems)), tuple(sources))


def follow(visit: Visit, sources: Sequence[Fetched], follower: PageSpec) -> list[Target]:
    """The follower's sample of this page's links."""
    name = follower.follow[1] if follower.follow else ""
    selector = visit.page.all_fields[name].selector
    found = {
        target.address: target
        for source, document, reading in zip(sources, visit.documents, visit.readings, strict=True)
        for target in links(source, document, selector, reading.matches[name], follower.settings)
    }
    return sample(list(found.values()), follower.sample)


def _problem(page: PageSpec, failure: Unchecked) -> str:
    """A private page's links are part of its text, and a message may quote one."""
    own = (*page.urls, page.feed, ".".join(page.follow or ()))
    return f"one of its links: {failure.kind}" if page.settings.private and failure.address not in own else str(failure)


def waves(file: SelectorFile, only: Only, saved_pages: Collection[str]) -> list[list[PageSpec]]:
    """The pages to visit, with those that they follow. A wave needs only the waves before it."""
    depths: dict[str, int] = {}

    def depth(page: PageSpec) -> int:
        follows = page.follow[0] if page.follow and page.name not in saved_pages else None
        return depths.setdefault(page.name, depth(file.pages[follows]) + 1 if follows else 0)

    for page in file.pages.values():
        if only.fields_of(page):
            depth(page)
    levels = sorted(set(depths.values()))
    return [_interleaved([file.pages[name] for name in depths if depths[name] == level]) for level in levels]


def followers(file: SelectorFile, page: PageSpec) -> tuple[PageSpec, ...]:
    return tuple(other for other in file.pages.values() if other.follow and other.follow[0] == page.name)


def _interleaved(pages: list[PageSpec]) -> list[PageSpec]:
    """One page of each site in turn, so that the threads do not all queue for the same one."""
    by_site: dict[str, list[PageSpec]] = {}
    for page in pages:
        by_site.setdefault(site(page.feed or next(iter(page.urls), "")), []).append(page)
    return [page for turn in zip_longest(*by_site.values()) for page in turn if page]
