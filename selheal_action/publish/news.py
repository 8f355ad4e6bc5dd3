"""What one run has to say to the dashboard, and which of the dashboard's earlier entries it can speak for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from selheal_action.errors import FileError
from selheal_action.publish.versions import Version, key_of
from selheal_action.report.markdown import troubles, unusable, waiting
from selheal_action.run.results import FieldResult


class Entry(NamedTuple):
    """About a field; without one, about a page; without either, about the whole file."""

    file: str
    page: str
    field: str
    gist: str
    """While this stays the same there is no news, though the text may quote other values."""
    text: str


@dataclass
class News:
    on_base: Callable[[str], Version]
    """The base's version of any selector file, including one that this run was not given."""
    entries: list[Entry] = field(default_factory=list)
    _checked: set[tuple[str, str, str]] = field(default_factory=set)

    def add_error(self, file: str, error: FileError) -> None:
        self.entries.append(Entry(file, "", "", unusable(error), unusable(error)))

    def add_waiting(self, file: str, repairs: Iterable[FieldResult], why: str) -> None:
        texts = [(row, waiting(row, why)) for row in repairs]
        self.entries += [Entry(file, *key_of(row), text, text) for row, text in texts]

    def add_checked(self, file: str, rows: Collection[FieldResult], *, whole_file: bool) -> None:
        for page, name in (key_of(row) for row in rows if row.status != "unchecked"):
            self._checked |= {(file, page, name), (file, page, "")}
        if whole_file:
            self._checked.add((file, "", ""))
        for row, text in troubles(rows):
            if row.status == "unchecked":
                self.entries.append(Entry(file, row.page, "", text, text))
            else:
                self.entries.append(
                    Entry(file, *key_of(row), f"{row.status} {row.old_selector} {row.new_selector}", text)
                )

    def supersedes(self, entry: Entry) -> bool:
        """Whether what it is about was checked, or is gone from the base."""
        if entry[:3] in self._checked or (base := self.on_base(entry.file)).content is None:
            return True
        gone = (entry.page, entry.field) not in base.fields if entry.field else entry.page not in base.pages
        return bool(entry.page and base.pages and gone)
