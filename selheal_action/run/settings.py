"""What the user asks of a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from selheal_action.choosers.settings import ChooserSettings
from selheal_action.repair.results import Suggestion
from selheal_action.run.results import FieldResult
from selheal_action.run.scope import Only

# Shows a person a broken field's row, with the suggestion that would be adopted unasked, and returns their pick.
Picker: TypeAlias = Callable[[Path, FieldResult, Suggestion | None], Suggestion | None]

PICKED_FROM = 5
REVIEWED = 2  # the review page boxes the winner and the runner-up


@dataclass(frozen=True)
class RunSettings:
    command: Literal["baseline", "check", "heal", "extract"]
    only: Only = field(default_factory=Only)
    saved_pages: Mapping[str, tuple[Path, ...]] = field(default_factory=dict)
    force: bool = False
    write: bool = True
    """Whether selector files and baselines may be written."""
    verify: str | None = None
    """The user's command. With one, the run writes nothing itself, and `run.verify` does."""
    memory: Path | None = None
    ranker: Path | None = None
    chooser: ChooserSettings = field(default_factory=ChooserSettings)
    snapshots: bool = False
    picker: Picker | None = None
    recordings: tuple[Path, ...] = ()
    """Files and folders of old pages."""
    known: Path | None = None
    """A file of the scraper's earlier output."""
    archive: str | None = None
    """The URL of the archive that may be asked for old pages."""
    accepted: Mapping[str, int] = field(default_factory=dict)
    """By PAGE.FIELD, the suggestion to adopt, counted from 1."""
    keep_going: bool = False
    """Whether `extract` gives a URL's records though a field is broken there."""
    dashboard: bool = False
    """Whether suggestions go on the dashboard, for a person to pick from."""

    @property
    def wanted(self) -> int:
        """Suggestions for each broken field."""
        is_picked = self.picker or self.accepted or self.dashboard
        return max(self.chooser.wanted, REVIEWED if self.snapshots else 1, PICKED_FROM if is_picked else 1)
