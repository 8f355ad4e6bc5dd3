"""One page's share of a run: what a worker is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.fetch.targets import Target
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.spec import PageSpec
from selheal_action.run.results import FieldResult, History, Snapshot
from selheal_action.run.settings import RunSettings


@dataclass(frozen=True)
class Task:
    path: Path
    page: PageSpec
    baseline: PageBaseline | None
    settings: RunSettings
    history: History = field(default_factory=History)
    followers: tuple[PageSpec, ...] = ()
    """The pages that follow this one's links."""

    @property
    def names(self) -> list[str]:
        """The fields that the run is about."""
        return self.settings.only.fields_of(self.page)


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
