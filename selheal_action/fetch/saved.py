"""Pages kept as files."""

from __future__ import annotations

import os
from pathlib import Path

from selheal_action.errors import UsageError
from selheal_action.fetch.results import Fetched, FetchError, Unchecked
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.files.paths import project_root
from selheal_action.page.document import MAX_BYTES, TOO_LARGE


def read_saved(target: Target) -> Fetched:
    """A page that a selector file names by its path, or that another saved page links to."""
    if target.via is not None and not is_saved(target.home):
        raise FetchError("refused", "a link from a site may not lead to a file")
    try:
        folder = Path(os.path.realpath(target.folder))
        path, root = Path(os.path.realpath(folder / target.url)), project_root(folder)
    except (OSError, ValueError):
        raise FetchError("refused", "this is not a valid path") from None
    if not path.is_relative_to(root):
        raise FetchError("refused", "a saved page must be inside the repository, and this path leads out of it")
    hidden = [part.lower() for part in path.relative_to(root).parts if part.startswith(".")]
    # Git keeps credentials in its folder, and a saved page is a stranger's work that could link to `.env`.
    if ".git" in hidden or (target.via and hidden and not path.suffix.lower().endswith(("htm", "html"))):
        raise FetchError("refused", "a saved page may not be one of the repository's hidden files")
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise FetchError("not found", "there is no such saved page. A live page's URL starts with https://")
    return Fetched(target, _read(path), None, target.url)


def given(path: Path, target: Target) -> Fetched | Unchecked:
    """A file from the command line, which may lie anywhere, in place of the target's page."""
    try:
        url = target.url
    except UsageError:
        url = target.address
    try:
        return Fetched(target, _read(path), None, url)
    except FetchError as error:
        return error.at(str(path))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # Asking for the limit outright would allocate that much for every page.
            content = file.read(min(os.fstat(file.fileno()).st_size or MAX_BYTES, MAX_BYTES) + 1)
    except OSError as error:
        raise FetchError("not found", f"the saved page can't be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise FetchError("limit", TOO_LARGE)
    return content
