"""The files that `init` and `discover --write` create. None is ever written over another."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from selheal_action.discover.yaml_text import selector_file
from selheal_action.errors import FileError, UsageError
from selheal_action.fetch.targets import is_saved
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline
from selheal_action.files.paths import DEFAULT_FOLDER, DEFAULTS, SUFFIXES, baseline_of, repository
from selheal_action.files.source import parse_source
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.files.yaml.scalars import scalar
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.repair.baseline import record
from selheal_action.repair.sample import Visit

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
    content = selector_file(page, comments)
    return content, Visit(_loaded(content, page, path), documents)


def save(path: Path, content: bytes, visit: Visit) -> None:
    """The selector file goes first: alone, it needs only `selheal baseline`."""
    baseline = baseline_file.dumps(Baseline({visit.page.name: record(visit)}))
    disk.replace(path, content, None)
    disk.replace(baseline_of(path), baseline, None)


def _loaded(content: bytes, page: PageSpec, path: Path) -> PageSpec:
    if reserved := next((name for name in (page.name, *page.fields) if name.startswith("x-")), None):
        raise UsageError(f"{reserved}: a name that starts with x- is reserved for your own keys. Choose another.")
    try:
        return parse_source(content, path).pages[page.name]
    except FileError as error:
        if error.path != path:
            raise
        raise UsageError(error.problem) from None


def add_workflow(selector_file: Path | None) -> str:
    """Write it at the top of the repository, unless it is there. Returns what to tell the user."""
    root = repository(Path.cwd()) or Path.cwd()
    path = Path(os.path.relpath(root / ".github" / "workflows" / "selheal.yml"))
    watched = Path(os.path.relpath(selector_file or root / DEFAULT_FOLDER, root))
    if watched.parts[0] == "..":
        raise UsageError(f"{selector_file} is outside this repository, so its workflow could not check it.")
    if os.path.lexists(path):
        return f"{path} already exists, and was left as it is."
    text = files("selheal_action.discover").joinpath("workflow.yml").read_text("utf-8")
    if not watched.is_relative_to(DEFAULT_FOLDER):
        text = text.replace(f"paths: {DEFAULT_FOLDER}", f"paths: {scalar(watched.as_posix())}")
    disk.replace(path, text.encode(), None)
    return f"Wrote {path}. In it, replace OWNER/selheal@COMMIT with the repository and commit of selheal to run."
