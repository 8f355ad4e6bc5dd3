"""The Python files that fields' `source` keys name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files import disk
from selheal_action.files.paths import project_root
from selheal_action.files.spec import CodePlace


def code_path(selector_file: Path, file: str) -> Path | None:
    """None unless it is one of the repository's own Python files, once links are resolved."""
    folder = Path(os.path.realpath(selector_file.parent))
    path, root = Path(os.path.realpath(folder / file)), project_root(folder)
    if path.suffix != ".py" or not path.is_relative_to(root):
        return None
    return None if any(part.startswith(".") for part in path.relative_to(root).parts) else path


def code_paths(selector_file: Path, places: Iterable[CodePlace]) -> dict[str, Path]:
    files = dict.fromkeys(place.file for place in places)
    return {file: path for file in files if (path := code_path(selector_file, file))}


def read_code(selector_file: Path, places: Iterable[CodePlace]) -> dict[Path, bytes]:
    """A file that is missing, or may not be read, is left out."""
    contents = {path: _read(path) for path in code_paths(selector_file, places).values()}
    return {path: content for path, content in contents.items() if content is not None}


def _read(path: Path) -> bytes | None:
    try:
        return disk.read(path)
    except FileError:
        return None
