"""Secrets that another tool keeps in a file of its own, given to a run as selheal's own are."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.fetch.secrets import names
from selheal_action.files.source import load_source
from selheal_action.files.tools.shapes import secrets_of


def export_secrets(files: Sequence[Path]) -> None:
    """As environment variables, they are filled into requests and taken out of all else, in every process.

    A variable that is set stays. One that two files give different values stays unset, so no site gets another's.
    """
    by_folder = {folder: secrets_of(file) for folder, file in {file.parent: file for file in files}.items()}
    values: dict[str, set[str]] = {}
    for file in files if any(by_folder.values()) else ():
        for name in _needed(file):
            values.setdefault(name, set()).update(by_folder[file.parent].get(name, {""}))
    for name, (value, *others) in values.items():
        if value.isprintable() and value and not others and not os.environ.get(name):
            os.environ[name] = value


def _needed(file: Path) -> Iterator[str]:
    with suppress(FileError):
        for page in load_source(file).pages.values():
            yield from names(" ".join([*page.urls, *page.settings.headers.values()]))
