"""Which selector files a list of paths means, and the files that belong with one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from selheal_action.errors import FileError, UsageError

DEFAULT_FOLDER = Path("selectors")
SUFFIXES = (".yml", ".yaml")
DEFAULTS = tuple(f"_defaults{suffix}" for suffix in SUFFIXES)
BASELINE_SUFFIX = ".lock.json"


def selector_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, in the order given. One that is missing is listed too, and fails alone when it is loaded."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _meant_by(Path(path)):
            found.setdefault(Path(os.path.normpath(file.absolute())), file)
    return list(found.values())


def baseline_of(selector_file: Path) -> Path:
    return selector_file.with_suffix(BASELINE_SUFFIX)


def defaults_of(selector_file: Path) -> Path | None:
    present = [path for name in DEFAULTS if os.path.lexists(path := selector_file.with_name(name))]
    if len(present) > 1:
        raise FileError(present[1], None, f"the folder also has {present[0].name}. Merge the two.")
    return present[0] if present else None


def repository(folder: Path) -> Path | None:
    """The top of the git checkout around an absolute path."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def require_own_baseline(selector_file: Path) -> None:
    for suffix in SUFFIXES:
        if suffix != selector_file.suffix.lower() and (twin := selector_file.with_suffix(suffix)).is_file():
            raise FileError(selector_file, None, f"it would share its baseline with {twin.name}. Rename one of them.")


def _meant_by(path: Path) -> list[Path]:
    if path.is_dir():
        if files := list(_within(path, deep=True)):
            return files
        raise UsageError(f"{path} holds no selector file (.yml or .yaml). Write one with `selheal init`.")
    if path.name in DEFAULTS:
        return list(_within(path.parent, deep=False))
    if path.name.endswith(BASELINE_SUFFIX):
        owners = [path.with_name(path.name.removesuffix(BASELINE_SUFFIX) + suffix) for suffix in SUFFIXES]
        return [next((owner for owner in owners if owner.exists()), owners[0])]
    if path.suffix.lower() in SUFFIXES:
        return [path]
    if path.exists():
        raise UsageError(f"{path} is not a selector file. Name a .yml or .yaml file, its baseline, or a folder.")
    raise UsageError(f"{path} does not exist. Name a selector file or a folder, or write one with `selheal init`.")


def _within(folder: Path, *, deep: bool) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise FileError(folder, None, f"the folder can't be read: {error.strerror}.") from None
    for entry in entries:
        if entry.name.startswith(".") or entry.name in DEFAULTS:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _within(folder / entry.name, deep=True) if deep else ()
        elif entry.name.lower().endswith(SUFFIXES):
            yield folder / entry.name
