"""A source is a file that holds selectors. Only this module knows which formats there are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline
from selheal_action.files.paths import baseline_of, require_own_baseline
from selheal_action.files.python.places import read_code
from selheal_action.files.spec import CodePlace, EditResult, Excludes, FieldKey, FieldSpec, PageSpec, Skipped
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


def fields_of(source: Source) -> dict[FieldKey, FieldSpec]:
    return {(page.name, name): spec for page in source.pages.values() for name, spec in page.all_fields.items()}


def places_in(source: Source) -> list[CodePlace]:
    return [place for spec in fields_of(source).values() for place in spec.source]


@dataclass(frozen=True)
class LoadedFile:
    """A source with its baseline. A baseline that is missing has no content and no pages."""

    source: Source
    baseline_content: bytes | None
    baseline: Baseline
    code: Mapping[Path, bytes] = field(default_factory=dict)
    """The Python files in which its selectors stand."""

    def out_of_step(self) -> dict[FieldKey, str]:
        """The fields whose selector is not the one in the code, each with the difference."""
        if not places_in(self.source):
            return {}
        from selheal_action.files.python.code import Code

        code, found = Code(self.source.path, self.code), {}
        for (page, name), spec in fields_of(self.source).items():
            entry = self.baseline.pages[page].fields.get(name) if page in self.baseline.pages else None
            unfinished = entry.selector if entry and entry.replaces == spec.selector.text else None
            if spec.source and (difference := code.difference(spec, unfinished)):
                found[page, name] = difference
        return found


def load_file(path: Path) -> LoadedFile:
    source = load_source(path)
    return LoadedFile(source, *baseline_file.read(baseline_of(path)), read_code(path, places_in(source)))
