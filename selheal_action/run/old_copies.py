"""A page as it was before the break: the newest old copies on which its selectors still work."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from selheal_action.errors import ArchiveError
from selheal_action.fetch import feeds
from selheal_action.fetch.results import Fetched, FetchError, Unchecked, examine
from selheal_action.fetch.targets import Target, is_saved, written
from selheal_action.files.spec import PageSpec
from selheal_action.old_pages.copies import Copy, Loader, OldPages
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run.crawler import follow, open_page
from selheal_action.run.task import PageTask
from selheal_action.run.workers import Workers


class Fit(NamedTuple):
    """How well some fields work on a copy. The greater is the better."""

    working: int
    filled: int
    """An optional field works when it is absent, too, but gives nothing to record."""


NO_FIT = Fit(-1, -1)


class Found(NamedTuple):
    fit: Fit
    copy: Copy | Unchecked


@dataclass(frozen=True)
class CopySearch:
    """The search for one page's copies. Only the fields in `names` count."""

    source: OldPages
    workers: Workers
    task: PageTask
    names: Sequence[str]

    def copies(self) -> list[Copy | Unchecked]:
        """One for each of the page's URLs, or a sample of the pages that it used to link to. Never empty."""
        page = self.task.page
        try:
            found = [self._newest(target) for target in written(page, self.task.path)] if page.urls else self._linked()
        except ArchiveError as error:
            return [Unchecked(_name(page), "network", str(error))]
        most = max(each.fit.working for each in found)
        best = [each.copy for each in found if each.fit.working == most]
        if not page.urls:
            return best[: page.sample if most >= 0 else 1]
        return best + [_passed_over(each.copy) for each in found if each.fit.working < most]

    def _newest(self, target: Target) -> Found:
        try:
            loaders = self._loaders(target)
        except FetchError as error:
            return Found(NO_FIT, error.at(target.address))

        @cache
        def tried(place: int) -> Found:
            copy = _loaded(loaders[place], target)
            if isinstance(copy, Unchecked):
                return Found(NO_FIT, copy)
            fit = self.workers.call(fit_of, self.task.page, self.names, copy.fetched)
            return Found(NO_FIT, fit) if isinstance(fit, Unchecked) else Found(fit, copy)

        return tried(newest_best(len(loaders), lambda place: tried(place).fit, Fit(len(self.names), len(self.names))))

    def _loaders(self, target: Target) -> Sequence[Loader]:
        if is_saved(target.address) and "${" not in target.address:
            raise FetchError("not found", "a saved page has no URL to look up. Give its old file with --page NAME=FILE")
        return self.source.copies(target)

    def _linked(self) -> list[Found]:
        """Today's links lead to pages that were never in the old layout, so the links come from old copies too."""
        page, found, problems = self.task.page, dict[str, Found](), list[Unchecked]()
        for links in self._links((page, *self.task.leaders), problems):
            misses = 0
            for target in (target for target in links if target.address not in found):
                found[target.address] = self._newest(target)
                misses += found[target.address].fit.working < len(self.names)
                working = [each for each in found.values() if each.fit.working == len(self.names)]
                if len(working) == page.sample or len(found) == self.source.most_links:
                    return list(found.values())
                if misses == self.source.most_misses:
                    break
        nothing = Unchecked(_name(page), "not found", "no old copy has a link to follow")
        return list(found.values()) or [Found(NO_FIT, next(iter(problems), nothing))]

    def _links(self, pages: Sequence[PageSpec], problems: list[Unchecked]) -> Iterator[list[Target]]:
        """The first page's URLs, as each of ever older copies of its feed, or of the page it follows, gave them."""
        page, *leaders = pages
        if page.urls:
            yield written(page, self.task.path)
            return
        lists = self._links(leaders, problems) if page.follow else [written(page, self.task.path)]
        sources = (target for links in lists for target in links[: self.source.most_misses if leaders[1:] else None])
        for _, source in zip(range(self.source.most_links), sources, strict=False):
            try:
                loaders = self._loaders(source)
            except FetchError as error:
                problems.append(error.at(source.address))
                continue
            for place in ever_older(len(loaders)):
                if isinstance(copy := _loaded(loaders[place], source), Copy):
                    wide = replace(page, sample=self.source.most_links)
                    yield self.workers.call(links_of, copy.fetched, leaders[0] if page.follow else None, wide)


def ever_older(count: int) -> list[int]:
    """Places in a list of copies, in steps that double."""
    return sorted({0, count - 1, *(2**power for power in range((count - 1).bit_length()))})


def newest_best(count: int, fit_at: Callable[[int], Fit], perfect: Fit) -> int:
    """Steps back until the selectors work, and then halves the gap to the newer copy on which they did not."""
    places = []
    for place in ever_older(count):
        places.append(place)
        if fit_at(place) == perfect:
            break
    good = max(places, key=fit_at)
    bad = max((place for place in places if place < good), default=good)
    while good - bad > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fit_at(middle) >= fit_at(good) else (good, middle)
    return good


def fit_of(page: PageSpec, names: Sequence[str], fetched: Fetched) -> Fit | Unchecked:
    document = examine(fetched, None, page)
    if isinstance(document, Unchecked):
        return document
    diagnoses = diagnose(Visit(page, [document]))
    working = [diagnoses[name] for name in names if diagnoses[name].status != "broken"]
    return Fit(len(working), sum(diagnosis.count > 0 for diagnosis in working))


def links_of(fetched: Fetched, leader: PageSpec | None, page: PageSpec) -> list[Target]:
    if leader is None:
        entries = feeds.entries(fetched)
        return [] if isinstance(entries, Unchecked) else [entry.target for entry in entries]
    opened = open_page(leader, None, [fetched])
    return follow(opened.visit, opened.fetched, page) if opened.visit else []


def _loaded(loader: Loader, target: Target) -> Copy | Unchecked:
    try:
        return loader()
    except FetchError as error:
        return error.at(target.address)


def _passed_over(copy: Copy | Unchecked) -> Unchecked:
    if isinstance(copy, Unchecked):
        return copy
    return Unchecked(copy.fetched.address, "not found", "no old copy was found on which the selectors work")


def _name(page: PageSpec) -> str:
    return next(iter(page.urls), None) or page.feed or ".".join(page.follow or ())
