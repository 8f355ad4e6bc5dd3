"""`--only` and `--page` must name something: a typing slip would otherwise pass for a healthy run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.files.loading import load
from selheal_action.files.spec import SelectorFile
from selheal_action.run.scope import Only, nearest


def require_known_names(paths: Sequence[Path], only: Only, saved_pages: Collection[str]) -> None:
    if not (only or saved_pages):
        return
    files = [file for file in map(_loaded, paths) if file]
    for name in saved_pages:
        owners = [str(file.path) for file in files if name in file.pages]
        if len(owners) > 1:
            raise UsageError(f"--page {name}: {owners[0]} and {owners[1]} both have this page. Name one of the files.")
    if len(files) < len(paths):
        return  # the name may be in the file that did not load, which the run reports
    pages = {name for file in files for name in file.pages}
    for name in set(saved_pages) - pages:
        raise UsageError(f"--page {name}: no selector file has such a page.{nearest(name, pages)}")
    only.require_known((p.name, name) for file in files for p in file.pages.values() for name in p.all_fields)


def _loaded(path: Path) -> SelectorFile | None:
    try:
        return load(path)
    except FileError:
        return None
