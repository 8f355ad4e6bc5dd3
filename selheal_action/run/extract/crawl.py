"""A whole site, one URL at a time: its records, and where it leads. Scrapy does the scheduling."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice

from selheal_action.elements.visibility import is_hidden
from selheal_action.fetch import feeds
from selheal_action.fetch.links import link, links, sample, site
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.targets import Target, written
from selheal_action.files.digests import digest
from selheal_action.files.source import LoadedFile
from selheal_action.files.spec import ITEM, CountRange, PageSpec
from selheal_action.page.document import Element
from selheal_action.page.selector import Match
from selheal_action.page.text import visible_text
from selheal_action.repair.diagnose import is_odd
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Sample, Visit
from selheal_action.run.crawler import followers_of, leaders_of, open_page
from selheal_action.run.extract.records import RecordSet, gravest, origin, table_of
from selheal_action.run.failures import explain
from selheal_action.run.results import Record
from selheal_action.run.scope import Only

# A page's tree is held by cycles, and Python's collector does not see its size. So it is run after this much HTML.
_COLLECT_BYTES = 4_000_000


@dataclass(frozen=True)
class CrawlStep:
    page: str
    target: Target
    row: Record = field(default_factory=dict)
    """The record whose link led here, which this URL's records are joined to."""
    trail: int = 0
    """The same for all pages of one list."""
    again: bool = False
    link_text: str = ""
    """Of the `next` link that led here."""


@dataclass
class Harvest:
    records: list[Record] = field(default_factory=list)
    steps: list[CrawlStep] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_unread: bool = False


class Crawl:
    """One selector file. It keeps no page and no record: only counts, and a digest for each page of a list."""

    def __init__(self, file: LoadedFile, only: Only, *, keep_going: bool = False) -> None:
        self.file, self.keep_going = file, keep_going
        self._pages = file.source.pages
        self._names = {name: [f for f in only.fields_of(p) if f in p.fields] for name, p in self._pages.items()}
        self._trails = count(1)
        self._seen: set[str] = set()
        self._link_sites: dict[tuple[str, str], str] = {}
        self._read, self._odd = Counter[str](), Counter[str]()
        self._statuses: set[int] = set()
        self._uncollected = 0

    @property
    def columns(self) -> list[str]:
        return [key for page in self._pages.values() for key in self._keys(page).values()]

    def exit_status(self) -> int:
        """When most of a page's URLs are of another kind, that is a redesign."""
        is_redesigned = any(odd * 2 > self._read[name] for name, odd in self._odd.items())
        return gravest([*self._statuses, int(is_redesigned)])

    def first_steps(self) -> Iterator[CrawlStep]:
        for page in filter(self._is_wanted, self._pages.values()):
            yield from (CrawlStep(page.name, target) for target in written(page, self.file.source.path))

    def depth(self, step: CrawlStep) -> int:
        return len(leaders_of(self.file.source, self._pages[step.page]))

    def take(self, step: CrawlStep, result: Fetched | Unchecked) -> Harvest:
        """Whatever goes wrong with one URL, the crawl goes on."""
        self._uncollected += len(result.content) if isinstance(result, Fetched) else 0
        if self._uncollected > _COLLECT_BYTES:
            self._uncollected = 0
            gc.collect()
        try:
            return self._entries(step, result) if step.target.is_feed else self._take(step, result)
        except Exception as error:
            return self._missed(step, [f"{self._where(step)}: {explain(error)}"])

    def _entries(self, step: CrawlStep, result: Fetched | Unchecked) -> Harvest:
        if isinstance(entries := feeds.entries(result), Unchecked):
            return self._missed(step, [str(entries)])
        targets = sample([entry.target for entry in entries], len(entries))
        harvest = Harvest(steps=[CrawlStep(step.page, target) for target in targets])
        if elsewhere := len({entry.target.address for entry in entries} - {target.address for target in targets}):
            self._statuses.add(3)
            harvest.notes.append(f"{step.page}: feed entries on other sites left out: {elsewhere}")
        return harvest

    def _take(self, step: CrawlStep, result: Fetched | Unchecked) -> Harvest:
        page = self._pages[step.page]
        opened = open_page(page, self.file.baseline.pages.get(page.name), [result])
        if opened.visit is None or isinstance(result, Unchecked):
            return self._missed(step, opened.problems)
        visit = opened.visit if _goes_on(opened.visit, step, result) else _at_the_end(opened.visit)
        seen, followers = visit.samples[0], self._followers(page)
        leads = [*(each.follow[1] for each in followers if each.follow), *filter(None, [page.next])]
        names = [name for name in page.fields if name in self._names[page.name] or name in leads] or list(page.fields)
        table = table_of(seen, names)
        if table.broken and not step.again:
            return Harvest(steps=[replace(step, again=True)])
        if page.next and not table.broken and self._is_repeat(step, seen):
            return Harvest()
        self._read[page.name] += 1
        is_left_out = bool(table.broken) and visit.is_sampled and is_odd(seen)
        self._odd[page.name] += is_left_out
        self._statuses.add(3 if is_left_out else table.exit_status)
        if is_left_out:
            harvest = Harvest(notes=[f"{page.name}: left out {self._where(step)}: it is another kind of page"])
        else:
            harvest = Harvest(notes=[f"{line} ({self._where(step)})" for line in table.complaints])
        if self.keep_going or not table.exit_status:
            self._join(step, result, seen, table, harvest)
        if page.next and page.next not in table.broken:
            self._turn_page(step, result, seen, page.next, harvest)
        return harvest

    def _join(self, step: CrawlStep, result: Fetched, seen: Sample, table: RecordSet, harvest: Harvest) -> None:
        page = self._pages[step.page]
        if not table.records:
            harvest.records += self._unjoined(page, step.row)
        keys = self._keys(page)
        start = step.row | origin(page, step.target.address)
        joined = [start | {keys[name]: record[name] for name in keys} for record in table.records]
        if not (followers := self._followers(page)):
            harvest.records += joined
        for follower in followers:
            name = follower.follow[1] if follower.follow else ""
            cells = [cell.get(name, []) for cell in table.cells]
            if cells and page.item and name == ITEM:
                cells = [[match] for match in seen.reading.matches[ITEM]]
            found = [_links(result, seen, name, cell, follower) for cell in cells]
            every = [target for targets in found for target in targets]
            kept = self._on_its_site(follower, step, every)
            if elsewhere := sum(target.address not in kept for target in every):
                harvest.notes.append(f"{page.name}.{name}: links to other sites left out: {elsewhere}")
            for row, targets in zip(joined, found, strict=True):
                own = [CrawlStep(follower.name, t, row, next(self._trails)) for t in targets if t.address in kept]
                harvest.steps += own
                harvest.records += [] if own else self._unjoined(follower, row)

    def _on_its_site(self, follower: PageSpec, step: CrawlStep, targets: Sequence[Target]) -> set[str]:
        """A list's first page says where its links lead, so that a short page of adverts can't."""
        if not targets:
            return set()
        own, most = site(step.target.address), site(sample(targets, 1)[0].address)
        usual = self._link_sites.setdefault((follower.name, own), most)
        return {target.address for target in targets if site(target.address) == (own if most == own else usual)}

    def _turn_page(self, step: CrawlStep, result: Fetched, seen: Sample, name: str, harvest: Harvest) -> None:
        homes, matches = {site(result.url), site(step.target.url)}, seen.reading.matches[name]
        for target in _links(result, seen, name, matches, seen.page):
            if site(target.url) in homes:
                harvest.steps.append(
                    replace(step, target=target, again=False, link_text=visible_text(matches[0].element))
                )
            else:
                self._statuses.add(3)
                harvest.notes.append(f"{step.page}.{name} leads to another site, and is not followed")

    def _is_repeat(self, step: CrawlStep, seen: Sample) -> bool:
        """Many a list has its first page under two URLs, or gives its last for any number past the end."""
        values = [[m.value for m in found] for name, found in seen.reading.matches.items() if name != seen.page.next]
        mark = digest(step.page, str(step.trail), repr(values))
        is_repeat = mark in self._seen
        self._seen.add(mark)
        return is_repeat

    def _missed(self, step: CrawlStep, problems: Sequence[str]) -> Harvest:
        self._statuses.add(3)
        records = self._unjoined(self._pages[step.page], step.row) if self.keep_going else []
        return Harvest(records, notes=[f"{step.page} was not read: {problem}" for problem in problems], is_unread=True)

    def _unjoined(self, page: PageSpec, row: Record) -> list[Record]:
        """A row that has no record on this page is still a record."""
        keys = (key for each in self._onward(page) for key in self._keys(each).values())
        return [row | dict.fromkeys(keys)] if row else []

    def _keys(self, page: PageSpec) -> Mapping[str, str]:
        """Each field's key in a record: PAGE.FIELD where the row that it is joined to has that name already."""
        taken = {name for leader in leaders_of(self.file.source, page) for name in self._names[leader.name]}
        return {name: f"{page.name}.{name}" if name in taken else name for name in self._names[page.name]}

    def _followers(self, page: PageSpec) -> list[PageSpec]:
        return list(filter(self._is_wanted, followers_of(self.file.source, page)))

    def _onward(self, page: PageSpec) -> list[PageSpec]:
        return [page, *(each for follower in self._followers(page) for each in self._onward(follower))]

    def _is_wanted(self, page: PageSpec) -> bool:
        return bool(self._names[page.name] or self._followers(page))

    def _where(self, step: CrawlStep) -> str:
        return self._pages[step.page].shown(step.target.address)


def _links(result: Fetched, seen: Sample, name: str, matches: Sequence[Match], page: PageSpec) -> list[Target]:
    return links(result, seen.document, seen.page.all_fields[name], matches, page.settings)


def _goes_on(visit: Visit, step: CrawlStep, result: Fetched) -> bool:
    """False only for a list's last page. On a URL that the user wrote, the file's word stands."""
    page, document = visit.page, visit.documents[0]
    if not page.next or step.target.via is None or read(page, document).matches[page.next]:
        return True
    # A working link with the same words as on the page before has only changed its markup.
    alike = (each for each in document.root.iter("a") if step.link_text and visible_text(each) == step.link_text)
    return any(link(result, each.get("href", ""), page.settings) and not _is_disabled(each) for each in alike)


def _is_disabled(element: Element) -> bool:
    around = (element, *islice(element.iterancestors(), 1))
    return is_hidden(element) or any("disabled" in str(each.items()).lower() for each in around)


def _at_the_end(visit: Visit) -> Visit:
    """A list's last page has no next link, and may be short."""
    page, baseline = visit.page, visit.baseline
    fields = {name: replace(f, count=f.count and CountRange(0, f.count.high)) for name, f in page.all_fields.items()}
    fields = {name: replace(f, optional=True) if name == page.next else f for name, f in fields.items()}
    if baseline:
        baseline = replace(baseline, fields={name: e for name, e in baseline.fields.items() if name != page.next})
    item = fields.pop(ITEM) if page.item else None
    return replace(visit, page=replace(page, item=item, fields=fields), baseline=baseline)
