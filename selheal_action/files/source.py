"""A source is a file that holds selectors. Only this module knows which formats there are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline
from selheal_action.files.paths import baseline_of, require_own_baseline
from selheal_action.files.spec import EditResult, Excludes, FieldKey, PageSpec, Skipped
from selheal_action.files.tools import shapes
from selheal_action.files.yaml import load as yaml_format
from selheal_action.page.selector import Selector


class Source(Protocol):
    """It never changes, and can be pickled for a worker process."""

    @property
    def path(self) -> Path: ...

    @property
    def content(self) -> bytes: ...

    @property
    def pages(self) -> Mapping[str, PageSpec]: ...

    @property
    def skipped(self) -> tuple[Skipped, ...]: ...

    def edit(self, changes: Mapping[FieldKey, Selector], excludes: Excludes | None = None) -> EditResult:
        """The content with these selectors in place, and nothing else changed. It writes no file."""


def parse_source(content: bytes, path: Path) -> Source:
    """Read `content` as if it stood at `path`. Raises FileError for the first mistake, with the others in `more`."""
    return shapes.load(content, path, lambda: yaml_format.defaults_for(path)) or yaml_format.loads(content, path)


def load_source(path: Path) -> Source:
    if (content := disk.read(path)) is None:
        raise FileError(path, None, "there is no such selector file.")
    require_own_baseline(path)
    return parse_source(content, path)


@dataclass(frozen=True)
class LoadedFile:
    """A source with its baseline. A baseline that is missing has no content and no pages."""

    source: Source
    baseline_content: bytes | None
    baseline: Baseline


def load_file(path: Path) -> LoadedFile:
    return LoadedFile(load_source(path), *baseline_file.read(baseline_of(path)))
