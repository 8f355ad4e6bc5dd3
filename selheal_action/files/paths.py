"""Which selector files a list of paths means, and the files that belong with one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.files import disk
from selheal_action.files.tools import shapes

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


def project_root(folder: Path) -> Path:
    """The git checkout around a folder. Outside git, the working directory or else the folder stands for it."""
    if checkout := repository(folder):
        return checkout
    here = Path.cwd().resolve()
    return here if folder.is_relative_to(here) and here != here.parent else folder


def require_own_baseline(selector_file: Path) -> None:
    for suffix in SUFFIXES:
        if suffix != selector_file.suffix.lower() and (twin := selector_file.with_suffix(suffix)).is_file():
            raise FileError(selector_file, None, f"it would share its baseline with {twin.name}. Rename one of them.")


def _meant_by(path: Path) -> list[Path]:
    if path.is_dir():
        if files := _ours(dict(_within(path, deep=True))):
            return files
        raise UsageError(f"{path} holds no selector file (.yml or .yaml). Write one with `selheal init`.")
    if path.name in DEFAULTS:
        return _ours(dict(_within(path.parent, deep=False)))
    if path.name.endswith(BASELINE_SUFFIX):
        stem = path.name.removesuffix(BASELINE_SUFFIX)
        owners = [path.with_name(stem + suffix) for suffix in (*SUFFIXES, shapes.TEXT_SUFFIX)]
        return [next((owner for owner in owners if owner.exists()), owners[0])]
    if path.suffix.lower() in (*SUFFIXES, shapes.TEXT_SUFFIX) and (files := _held_by(path)):
        return files
    if path.suffix.lower() in SUFFIXES:
        return [] if shapes.is_among_others(path) and not baseline_of(path).exists() else [path]
    if path.exists():
        raise UsageError(f"{path} is not a selector file. Name a .yml or .yaml file, its baseline, or a folder.")
    raise UsageError(f"{path} does not exist. Name a selector file or a folder, or write one with `selheal init`.")


def _held_by(path: Path) -> list[Path]:
    """The files with selectors that this one stands for. A YAML file that can't be read stays, to fail alone."""
    content = None
    with suppress(FileError):
        content = disk.read(path)
    is_yaml = path.suffix.lower() in SUFFIXES
    if content is None or (is_yaml and shapes.is_selector_file(content)):
        return [path] * is_yaml
    return shapes.files_of(content, path)


def _ours(files: dict[Path, bool]) -> list[Path]:
    """Among another tool's files, YAML of no known shape is passed over. Elsewhere it is a selector file gone wrong."""
    known = {file: None for file, has_baseline in files.items() if has_baseline or file in _held_by(file)}
    unknown = {file for file in files if file not in known and file.suffix.lower() in SUFFIXES}
    if not unknown or any(map(shapes.is_among_others, unknown)) or any(map(_is_another_tools, known)):
        return list(known)
    return [file for file in files if file in known or file in unknown]


def _is_another_tools(file: Path) -> bool:
    with suppress(FileError):
        return shapes.belongs_to_a_tool(disk.read(file) or b"", file)
    return False


def _within(folder: Path, *, deep: bool) -> Iterator[tuple[Path, bool]]:
    """Each file that may hold selectors, and whether it has a baseline."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise FileError(folder, None, f"the folder can't be read: {error.strerror}.") from None
    names = {entry.name for entry in entries}
    for entry in entries:
        stem, _, suffix = entry.name.rpartition(".")
        # A site config's leading dot means all subdomains. Beside YAML of the same name, the baseline is not its own.
        is_text = f".{suffix.lower()}" == shapes.TEXT_SUFFIX and names.isdisjoint(stem + each for each in SUFFIXES)
        if (entry.name.startswith(".") and not is_text) or entry.name in DEFAULTS:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _within(folder / entry.name, deep=True) if deep else ()
        elif is_text or entry.name.lower().endswith(SUFFIXES):
            yield folder / entry.name, stem + BASELINE_SUFFIX in names
