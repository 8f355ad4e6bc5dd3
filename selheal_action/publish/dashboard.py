"""The one issue that lists what has no pull request. A run rewrites only the entries that it has checked."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from selheal_action.errors import FileError, PublishError
from selheal_action.files.digests import digest
from selheal_action.publish import ticks
from selheal_action.publish.forges.base import Forge, Issue
from selheal_action.publish.hidden_data import HIDDEN_LIMIT, pack, unpack
from selheal_action.publish.settings import Published
from selheal_action.publish.ticks import Tick
from selheal_action.publish.versions import Version, key_of
from selheal_action.report.markdown import troubles, unusable, waiting, worth_showing
from selheal_action.report.markdown_text import VISIBLE_LIMIT, code, fit
from selheal_action.run.results import FieldResult

# Only people with access can label an issue, so a stranger's can't pass for the dashboard.
LABEL = "selheal-dashboard"
INTRODUCTION = (
    "These need a person, and have no pull request. selheal updates this issue, and closes it when all is well."
)
HOW_TO_TICK = (
    "\nTick one box under a field, and selheal verifies it again and puts it in that file's pull request. "
    "You need write access."
)
ALL_WELL = "All is well. selheal reopens this issue when something needs a person."
DUPLICATE = "selheal closed this, since another run opened the same issue at the same moment."
CONDENSED = "- Something here needs a person. The run's summary has the details."


class DashboardEntry(NamedTuple):
    """About a field; without one, about a page; without either, about the whole file."""

    file: str
    page: str
    field: str
    fingerprint: str
    """While this stays the same the issue is left alone, though the text may quote other values."""
    text: str


@dataclass
class DashboardUpdate:
    """One run's entries, and which of the earlier ones it can speak for."""

    on_base: Callable[[str], Version]
    """The base's version of any selector file, including one that this run was not given."""
    ticked: Collection[Tick] = ()
    """The ticks that the run was given."""
    entries: list[DashboardEntry] = field(default_factory=list)
    _postponed: set[Tick] = field(default_factory=set)
    _checked: set[tuple[str, str, str]] = field(default_factory=set)

    def add_error(self, file: str, error: FileError) -> None:
        self.entries.append(DashboardEntry(file, "", "", unusable(error), unusable(error)))

    def add_waiting(self, file: str, repairs: Iterable[FieldResult], why: str) -> None:
        """A ticked repair keeps its box and its tick, for the next run."""
        for row in repairs:
            text = waiting(row, why)
            if self.was_ticked(file, row):
                self._postponed.add(ticks.tick_for(file, row, row.new_shown))
                text += "\n" + ticks.own_box(file, row)
            self.entries.append(DashboardEntry(file, *key_of(row), text, text))

    def was_ticked(self, file: str, repair: FieldResult) -> bool:
        return ticks.tick_for(file, repair, repair.new_shown) in self.ticked

    @property
    def answered(self) -> set[Tick]:
        checked = {ticks.field_digest(*about) for about in self._checked}
        return {tick for tick in self.ticked if tick.field in checked} - self._postponed

    def add_checked(self, file: str, rows: Collection[FieldResult], *, whole_file: bool) -> None:
        for page, name in (key_of(row) for row in rows if row.status != "unchecked"):
            self._checked |= {(file, page, name), (file, page, "")}
        if whole_file:
            self._checked.add((file, "", ""))
        for row, text in troubles(rows, partial(ticks.boxes, file)):
            if row.status == "unchecked":
                self.entries.append(DashboardEntry(file, row.page, "", text, text))
            else:
                shown = [each.label for each in worth_showing(row)]
                fingerprint = digest(row.status, row.old_selector, sorted(shown), sorted(ticks.offered(text)))
                self.entries.append(DashboardEntry(file, *key_of(row), fingerprint, text))

    def supersedes(self, entry: DashboardEntry) -> bool:
        """Whether what it is about was checked, or is gone from the base."""
        if entry[:3] in self._checked or (base := self.on_base(entry.file)).content is None:
            return True
        gone = (entry.page, entry.field) not in base.fields if entry.field else entry.page not in base.pages
        return bool(entry.page and base.pages and gone)


@dataclass
class DashboardData:
    name: str
    entries: list[DashboardEntry] = field(default_factory=list)


class Dashboard:
    def __init__(self, forge: Forge, name: str) -> None:
        """`name` tells this dashboard from those of other shards and bases."""
        self._forge, self._name = forge, name
        self._opened: Issue | None = None
        self._refused: set[Tick] = set()
        self._is_announced = False

    def read_ticks(self) -> tuple[set[Tick], list[str]]:
        """The ticks that count, and a warning about any others. The next update takes those off."""
        if not (issue := self._find()[0]):
            return set(), []
        try:
            refused = {
                tick: f"{who} has no write access" for tick, who in ticks.without_access(self._forge, issue).items()
            }
        except PublishError as error:
            refused = dict.fromkeys(ticks.ticked(issue.body), f"write access could not be checked: {error}")
        self._refused = set(refused)
        warnings = [f"A tick on the dashboard was not accepted, since {why}" for why in set(refused.values())]
        return ticks.ticked(issue.body) - self._refused, warnings

    def update(
        self,
        fresh: Sequence[DashboardEntry],
        superseded: Callable[[DashboardEntry], bool],
        answered: Collection[Tick] = (),
    ) -> Published:
        """Every tick stays but the `answered`, since a person may have made it while the run worked."""
        issue, old = self._find()
        ticked = ticks.ticked(issue.body) if issue else set()
        cleared = ticked & {*answered, *self._refused}
        # The fresh text of an entry that had a tick says what became of it.
        known = {entry[:-1]: entry for entry in old if not cleared & ticks.offered(entry.text)}
        entries = {entry[:3]: known.get(entry[:-1], entry) for entry in fresh}
        entries |= {entry[:3]: entry for entry in old if entry[:3] not in entries and not superseded(entry)}
        data = _within_limit(DashboardData(self._name, sorted(entries.values(), key=lambda entry: entry.file)))
        if not data.entries:
            if not (issue and (issue.is_open or old)):
                return Published()
            self._forge.edit_issue(issue, ALL_WELL + pack(data), is_open=False)
            return Published(events=[f"Closed the dashboard: {issue.url}"])
        body = ticks.with_ticks(fit(_blocks(data.entries), VISIBLE_LIMIT), ticked - cleared) + pack(data)
        if issue is None:
            return self._listed(self._open(body), "Opened")
        if set(data.entries) == set(old) and not cleared:
            return self._listed(issue, None if self._is_announced else "Already on")
        # A person who closed it has seen what it listed, so only something else reopens it.
        has_more = not {entry[:3] for entry in data.entries} <= {entry[:3] for entry in old}
        self._forge.edit_issue(issue, body, is_open=issue.is_open or has_more)
        return self._listed(issue, "Updated")

    def _listed(self, issue: Issue, event: str | None) -> Published:
        self._is_announced = True
        return Published(dashboard=issue.url, events=[f"{event} the dashboard: {issue.url}"] if event else [])

    def _open(self, body: str) -> Issue:
        title = f"selheal dashboard ({self._name})" if self._name else "selheal dashboard"
        self._opened = self._forge.open_issue(title, body, LABEL)
        return self._find()[0] or self._opened

    def _find(self) -> tuple[Issue | None, list[DashboardEntry]]:
        issues = self._forge.issues(LABEL)
        if self._opened and self._opened.number not in [issue.number for issue in issues]:
            issues.append(self._opened)  # GitHub's list can lag behind
        stored = [(issue, unpack(issue.body, DashboardData)) for issue in issues]
        found = [(issue, data.entries) for issue, data in stored if data and data.name == self._name]
        for duplicate, _ in found[1:]:
            with suppress(PublishError):  # the other run may be closing it too, and the next one tries again
                self._forge.edit_issue(duplicate, DUPLICATE, is_open=False)
        return found[0] if found else (None, [])


def _within_limit(data: DashboardData) -> DashboardData:
    """Too many entries become one a file, which only a check of that whole file clears."""
    if len(pack(data)) <= HIDDEN_LIMIT:
        return data
    entries = [
        DashboardEntry(file, "", "", "", CONDENSED) for file in dict.fromkeys(entry.file for entry in data.entries)
    ]
    while len(pack(data := DashboardData(name=data.name, entries=entries))) > HIDDEN_LIMIT:
        entries = entries[: len(entries) * 3 // 4]
    return data


def _blocks(entries: Sequence[DashboardEntry]) -> Iterator[str]:
    yield INTRODUCTION
    if any(ticks.offered(entry.text) for entry in entries):
        yield HOW_TO_TICK
    for file, group in groupby(entries, key=lambda entry: entry.file):
        yield f"\n### {code(file)}\n"
        yield from (entry.text for entry in group)
