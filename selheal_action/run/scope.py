"""Which part of the selector files a run is about."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from selheal_action.files.digests import sha256
from selheal_action.files.finding import repository
from selheal_action.files.spec import PageSpec


@dataclass(frozen=True)
class Only:
    """The `--only` options: each is `PAGE.FIELD`, or `PAGE` for all its fields. With none, everything is included."""

    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    def includes(self, page: str, field: str) -> bool:
        return not self.names or page in self.names or f"{page}.{field}" in self.names

    def fields_of(self, page: PageSpec) -> list[str]:
        return [name for name in page.all_fields if self.includes(page.name, name)]


@dataclass(frozen=True)
class Shard:
    """Part `index` (from 1) of `count`. A file's part depends on its own path alone, so new files move no others."""

    index: int
    count: int

    def __contains__(self, path: Path) -> bool:
        return int(path_digest(path), 16) % self.count == self.index - 1

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


def path_digest(path: Path) -> str:
    """The same on every system, and wherever the repository is checked out."""
    folder = path.absolute().parent.resolve()
    top = repository(folder) or Path.cwd()
    inside = (folder.relative_to(top) if folder.is_relative_to(top) else folder) / path.name
    return sha256(os.fsencode(inside.as_posix()))
