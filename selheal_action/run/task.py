"""One page's share of a run: what a worker is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

from selheal_action.errors import FileError, LimitError
from selheal_action.fetch.targets import Target
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.spec import PageSpec
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.sample import Visit
from selheal_action.run.failures import explain
from selheal_action.run.results import FieldResult, History, Record, Snapshot, Status
from selheal_action.run.settings import RunSettings
from selheal_action.wording import CUT, SAMPLE_LENGTH

SAMPLES = 5


@dataclass(frozen=True)
class PageTask:
    path: Path
    page: PageSpec
    baseline: PageBaseline | None
    settings: RunSettings
    history: History = field(default_factory=History)
    followers: tuple[PageSpec, ...] = ()
    """The pages that follow this one's links."""
    leaders: tuple[PageSpec, ...] = ()
    """The page whose links this one follows, then the one that that page follows, and so on."""

    @property
    def names(self) -> list[str]:
        """The fields that the run is about."""
        return self.settings.only.fields_of(self.page)

    def accepted(self, name: str) -> int | None:
        return self.settings.accepted.get(f"{self.page.name}.{name}")

    def ticks(self, name: str) -> frozenset[str]:
        return self.history.ticks.get((self.page.name, name), frozenset())

    def diagnosed_row(self, name: str, diagnosis: Diagnosis) -> FieldResult:
        row = partial(self._row, name, diagnosis.status, diagnosis.reasons)
        if diagnosis.status == "broken":
            return row(broken_count=diagnosis.count, broken_values=diagnosis.values)
        return row(after_count=diagnosis.count, after_values=diagnosis.values)

    def unchecked_rows(self, reasons: Collection[str]) -> dict[str, FieldResult]:
        return {name: self._row(name, "unchecked", reasons) for name in self.names}

    def file_error(self, error: Exception) -> FileError | None:
        """None for a limit, which is the page's doing and no fault of any file."""
        if isinstance(error, LimitError):
            return None
        if isinstance(error, FileError):
            return error
        return FileError(self.path, self.page.line, f"{self.page.name}: {explain(error)}")

    def _row(self, name: str, status: Status, reasons: Iterable[str], **found: Any) -> FieldResult:
        """What was `found`, with what can be said with no page at hand."""
        spec = self.page.all_fields[name]
        found |= {"reasons": tuple(reasons), "old_exclude": spec.exclude_texts, "old_keys": spec.value_keys}
        row = partial(FieldResult, self.page.name, name, spec.line, status, spec.selector.text, **found)
        known = self.baseline.fields.get(name) if self.baseline else None
        if known is None or not known.profile.counts:
            return row()
        # A page may have been made private after its baseline was recorded.
        values = [] if self.page.settings.private else [value for sample in known.profile.values for value in sample]
        shown = tuple(value + CUT * (len(value) >= SAMPLE_LENGTH) for value in values[:SAMPLES])
        return row(before_count=median_low(known.profile.counts), before_values=shown)


@dataclass(frozen=True)
class DiagnosedPage:
    visit: Visit
    diagnoses: Mapping[str, Diagnosis]

    def broken(self, names: Collection[str]) -> list[str]:
        return [name for name in names if self.diagnoses[name].status == "broken"]


@dataclass(frozen=True)
class Extracted:
    records: Sequence[Record]
    refusals: Sequence[str]
    """Why each document that gave no records did not."""
    exit_status: int


@dataclass(frozen=True)
class PageResult:
    rows: Mapping[str, FieldResult]
    baseline: PageBaseline | None = None
    """The page's new baseline, when fields were recorded or repaired."""
    links: Mapping[str, list[Target]] = field(default_factory=dict)
    """For each follower whose field works, or was repaired: what it is to fetch."""
    snapshots: tuple[Snapshot, ...] = ()
    notes: tuple[str, ...] = ()
    error: FileError | None = None
    extracted: Extracted | None = None
    missed_urls: bool = False
