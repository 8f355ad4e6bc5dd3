"""The two files that `init` and `discover --write` create. Neither is ever written over another."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from selheal_action.discover.yaml_text import selector_file
from selheal_action.errors import FileError, UsageError
from selheal_action.fetch.targets import is_saved
from selheal_action.files import baseline_file, writing
from selheal_action.files.baseline import Baseline
from selheal_action.files.finding import DEFAULTS, SUFFIXES, baseline_of
from selheal_action.files.loading import loads
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.repair.profiling import record
from selheal_action.repair.visit import Visit

PLACEHOLDER = Selector("html", is_xpath=False)


def require_free(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES or path.name in DEFAULTS:
        raise UsageError(f"{path} can't be a selector file. Name one such as selectors/news.yml.")
    for taken in (path, *map(path.with_suffix, SUFFIXES), baseline_of(path)):
        if os.path.lexists(taken):
            raise FileError(taken, None, "the file already exists, and is never overwritten. Name another file.")


def as_written(address: str, path: Path) -> str:
    """A saved page is named from the working directory on the command line, and from its folder in a selector file."""
    address = address.strip()
    if not is_saved(address) or not os.path.isfile(address):  # noqa: PTH113 (Path.is_file raises for a long name)
        return address
    return Path(os.path.relpath(os.path.realpath(address), os.path.realpath(path.parent))).as_posix()


def settled(page: PageSpec, path: Path) -> PageSpec:
    """The page as it will be loaded from `path`: checked, and with the settings of that folder's defaults."""
    drafted = replace(page, fields=page.fields or {"body": FieldSpec("body", PLACEHOLDER)})
    return _loaded(selector_file(drafted, {}), drafted, path)


def draft(
    page: PageSpec, comments: Mapping[str, Sequence[str]], documents: Sequence[Document], path: Path
) -> tuple[bytes, Visit]:
    """The selector file's content, and what it yields once it is loaded again."""
    source = selector_file(page, comments)
    return source, Visit(_loaded(source, page, path), documents)


def save(path: Path, source: bytes, visit: Visit) -> None:
    """The selector file goes first: alone, it needs only `selheal baseline`."""
    baseline = baseline_file.dumps(Baseline({visit.page.name: record(visit)}))
    writing.replace(path, source, None)
    writing.replace(baseline_of(path), baseline, None)


def _loaded(source: bytes, page: PageSpec, path: Path) -> PageSpec:
    if reserved := next((name for name in (page.name, *page.fields) if name.startswith("x-")), None):
        raise UsageError(f"{reserved}: a name that starts with x- is left to your scraper. Choose another.")
    try:
        return loads(source, path).pages[page.name]
    except FileError as error:
        if error.path != path:
            raise
        raise UsageError(error.problem) from None
