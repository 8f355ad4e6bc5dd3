"""Which part of the selector files a run is about."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.files.digests import sha256
from selheal_action.files.paths import DEFAULT_FOLDER, repository, selector_files
from selheal_action.files.source import Source, load_source
from selheal_action.files.spec import PageSpec
from selheal_action.run.tool_secrets import export_secrets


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


def named_files(
    paths: Sequence[Path], only: Only, saved_pages: Collection[str] = (), accepted: Collection[str] = ()
) -> list[Path]:
    """The selector files that the paths mean. A Python file means those that name it.

    Raises UsageError for a name that none of them has.
    """
    if code := [path for path in paths if path.suffix == ".py" and not path.is_dir()]:
        from selheal_action.run.code_files import sources_naming

        owners = [source.path for source in sources_naming(code, DEFAULT_FOLDER)]
        paths = [*(path for path in paths if path not in code), *owners]
    files = selector_files(paths)
    export_secrets(files)
    if only or saved_pages:
        _require_known(files, only, saved_pages)
    if accepted:
        _require_acceptable(files, only, accepted)
    return files


def _require_known(paths: Sequence[Path], only: Only, saved_pages: Collection[str]) -> None:
    files = [file for file in map(_loaded, paths) if file]
    for name in saved_pages:
        owners = [str(file.path) for file in files if name in file.pages]
        if len(owners) > 1:
            raise UsageError(f"--page {name}: {owners[0]} and {owners[1]} both have this page. Name one of the files.")
    if len(files) < len(paths):
        return  # the name may be in the file that did not load, which the run reports
    pages = {name for file in files for name in file.pages}
    for name in set(saved_pages) - pages:
        raise UsageError(f"--page {name}: no selector file has such a page.{_did_you_mean(name, pages)}")
    known = pages | {f"{p.name}.{name}" for file in files for p in file.pages.values() for name in p.all_fields}
    for name in only.names:
        if name not in known:
            raise UsageError(f"--only {name}: no selector file has such a page or field.{_did_you_mean(name, known)}")


def _require_acceptable(paths: Sequence[Path], only: Only, accepted: Collection[str]) -> None:
    """A pick is for one field, so it must not reach a namesake in another file."""
    files = [file for file in map(_loaded, paths) if file]
    known = [(file.path, page.name, name) for file in files for page in file.pages.values() for name in page.all_fields]
    for name in accepted:
        found = [(path, page, field) for path, page, field in known if f"{page}.{field}" == name]
        if not found and len(files) == len(paths):
            advice = _did_you_mean(name, {f"{page}.{field}" for _, page, field in known})
            raise UsageError(f"--accept {name}: no selector file has such a field.{advice}")
        if len(found) > 1:
            raise UsageError(f"--accept {name}: {found[0][0]} and {found[1][0]} both have it. Name one of the files.")
        if found and not only.includes(*found[0][1:]):
            raise UsageError(f"--accept {name}: --only leaves this field out.")


def _did_you_mean(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, sorted(known), n=1))


def _loaded(path: Path) -> Source | None:
    try:
        return load_source(path)
    except FileError:
        return None
