"""Which part of the selector files a run is about."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

from selheal_action.errors import UsageError
from selheal_action.files.finding import repository


@dataclass(frozen=True)
class Only:
    """The `--only` options: each is `PAGE.FIELD`, or `PAGE` for all its fields. With none, everything is included."""

    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    def includes(self, page: str, field: str) -> bool:
        return not self.names or page in self.names or f"{page}.{field}" in self.names

    def require_known(self, fields: Iterable[tuple[str, str]]) -> None:
        """Raise UsageError for a name that is none of these pages and fields: a typing slip must not pass as well."""
        known = {name for page, field in fields for name in (page, f"{page}.{field}")}
        for name in self.names:
            if name not in known:
                raise UsageError(f"--only {name}: no selector file has such a page or field.{nearest(name, known)}")


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to end an error with, when a known name is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, sorted(known), n=1))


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
    return sha256(os.fsencode(inside.as_posix())).hexdigest()
