"""The outcome of a run. Every report, and the pull request, is a view of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from selheal_action.convert.fields import Value
from selheal_action.errors import FileError
from selheal_action.files.baseline import Baseline
from selheal_action.files.digests import digest
from selheal_action.files.rewrite import Rewrite
from selheal_action.files.spec import FieldKey, PageSpec, ValueKeys, with_keys
from selheal_action.repair.results import Suggestion

Status = Literal["ok", "broken", "repaired", "review", "unchecked", "new"]
FieldValue = Value | list[Value] | None
Record = dict[str, FieldValue]
# The keys under which `extract` says where a record came from.
ORIGIN = ("_page", "_url")
REASONS = 3
WORTH_SHOWING = 0.05  # a judgement: at longer odds, reading a suggestion costs more than it saves
PERSON = "person"  # as a chooser


@dataclass(frozen=True)
class Repair:
    """Where `new` is `old`, only the baseline changes: the field is recorded again."""

    page: str
    field: str
    old: str
    new: str
    exclude: tuple[str, ...] = ()
    """The field's new `exclude`, if that changes."""
    value_keys: ValueKeys = ()


def repair_key(page: str, name: str, old: str, new: str | None) -> str:
    """What stands for a repair in a tick box."""
    return digest(page, name, old, new, length=12)


@dataclass(frozen=True)
class History:
    """What pull requests and the dashboard have already said about one selector file."""

    offered: frozenset[Repair] = frozenset()
    """The open pull request's repairs. Each is kept, with no new search, while it still holds."""
    offered_baseline: Baseline | None = None
    """The baseline on that pull request's branch, which they are judged against."""
    rejected: frozenset[Repair] = frozenset()
    """Repairs that a person closed without merging. They are never adopted again."""
    ticks: Mapping[FieldKey, frozenset[str]] = field(default_factory=dict)
    """The `repair_key` of each box that is ticked on the dashboard."""


@dataclass(frozen=True)
class FieldResult:
    """Values and reasons may hold a page's text, which is untrusted."""

    page: str
    field: str
    line: int
    status: Status
    old_selector: str
    new_selector: str | None = None
    before_count: int | None = None
    broken_count: int | None = None
    after_count: int | None = None
    confidence: float | None = None
    chooser: str | None = None
    chooser_confidence: float | None = None
    reasons: tuple[str, ...] = ()
    before_values: tuple[str, ...] = ()
    after_values: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    kept: bool = False
    """The open pull request's own selector is kept: it still holds, or else the page is `unchecked`."""
    broken_values: tuple[str, ...] = ()
    """What the old selector yields today, when that is wrong."""
    verified_by: str | None = None
    """The user's command, when it passed with this repair in place."""
    url: str | None = None
    """A page on which the field broke. None for a private or a saved one, and where the URL holds a secret."""
    pickable: tuple[str, ...] = ()
    """In review, the `choice_of` each suggestion that a person may pick, and the old selector if it may be recorded."""
    old_exclude: tuple[str, ...] = ()
    new_exclude: tuple[str, ...] = ()
    """Empty unless the repair, or the best suggestion, changes it."""
    old_keys: ValueKeys = ()
    new_keys: ValueKeys = ()
    """The `json` or `regex` that the repair, or the best suggestion, sets."""

    @property
    def new_label(self) -> str:
        return with_keys(self.new_selector or "", self.new_keys)

    @property
    def old_shown(self) -> str:
        """The selector as a report shows it: with its `exclude`, where that changes."""
        return _shown(
            with_keys(self.old_selector, self.old_keys if self.new_keys else ()),
            self.old_exclude if self.new_exclude else (),
        )

    @property
    def new_shown(self) -> str:
        return _shown(self.new_label, self.new_exclude)

    @property
    def is_recorded_again(self) -> bool:
        return self.new_label == self.old_selector and not self.new_exclude and self.status == "repaired"

    @property
    def values(self) -> tuple[str, ...]:
        """All that a report may show side by side."""
        suggested = (value for suggestion in self.suggestions for value in suggestion.values)
        return (*self.before_values, *self.broken_values, *self.after_values, *suggested)

    def because(self, *reasons: str) -> FieldResult:
        return replace(self, reasons=tuple(dict.fromkeys((*self.reasons, *reasons))))

    def decided(self, *reasons: str) -> FieldResult:
        """With a decision's reasons. Of those against a selector that still matches, the first is then enough."""
        kept = max(1, REASONS - len(reasons)) if self.broken_count else None
        return replace(self, reasons=self.reasons[:kept]).because(*reasons)

    def withdrawn(self, reason: str) -> FieldResult:
        """Sent to review. If it had a repair, that stays as a suggestion, and what spoke for it did not decide."""
        return replace(self, status="review", kept=False, reasons=(reason, *self.reasons[:1]))


def choice_of(suggestion: Suggestion) -> str:
    """What a tick picks. With a new `exclude`, that is another thing than the selector alone."""
    return _shown(suggestion.label, tuple(each.text for each in suggestion.exclude))


def _shown(selector: str, exclude: tuple[str, ...]) -> str:
    return f"{selector} (exclude: {', '.join(exclude)})" if exclude else selector


@dataclass(frozen=True)
class Snapshot:
    """A fetched page for the review page. Never taken of a private page."""

    page: PageSpec
    """With each repair in place, and for a field in review its best suggestion."""
    url: str
    markup: str
    content_type: str = "text/html"


@dataclass(frozen=True)
class FileResult:
    path: Path
    fields: tuple[FieldResult, ...] = ()
    error: FileError | None = None
    rewrite: Rewrite | None = None
    written: bool = False
    """Whether the rewrite is in the working tree. It is not after `--dry-run` or `--pr`."""
    partial: bool = False
    """Whether `--only` left some of the file's fields out."""
    snapshots: tuple[Snapshot, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know that is about no one field, such as a chooser's tokens and cost."""
    has_code: bool = False
    """For a pull request: whether a repair is in Python too."""
    missed_urls: bool = False
    """Whether a URL that the user wrote could not be checked, though others of its page were."""


@dataclass(frozen=True)
class RunResult:
    files: list[FileResult] = field(default_factory=list)

    @property
    def errors(self) -> list[FileError]:
        return [each for file in self.files if file.error for each in (file.error, *file.error.more)]

    @property
    def complaints(self) -> list[str]:
        """Each error's message once: a bad `_defaults.yml` fails every file in its folder."""
        return list(dict.fromkeys(map(str, self.errors)))

    @property
    def counts(self) -> Counter[Status]:
        return Counter(row.status for file in self.files for row in file.fields)

    def exit_status(self, *, held_back: bool = False) -> int:
        """`held_back` says that repairs were not applied, so a person must still act on them."""
        counts = self.counts
        if self.errors:
            return 2
        if counts["broken"] or counts["review"] or counts["new"] or (held_back and counts["repaired"]):
            return 1
        return 3 if counts["unchecked"] or any(file.missed_urls for file in self.files) else 0
