"""`--only` and `--page` must name something: a typing slip would otherwise pass for a healthy run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.files.finding import selector_files
from selheal_action.files.loading import load
from selheal_action.files.spec import SelectorFile
from selheal_action.run.scope import Only


def named_files(paths: Sequence[Path], only: Only, saved_pages: Collection[str] = ()) -> list[Path]:
    """The selector files that the paths mean. Raises UsageError for a name that none of them has."""
    files = selector_files(paths)
    if only or saved_pages:
        _require_known(files, only, saved_pages)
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


def _did_you_mean(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, sorted(known), n=1))


def _loaded(path: Path) -> SelectorFile | None:
    try:
        return load(path)
    except FileError:
        return None
