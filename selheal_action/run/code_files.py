"""From Python files to the selector files that name them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from selheal_action.errors import SelhealError
from selheal_action.files import disk
from selheal_action.files.paths import DEFAULT_FOLDER, project_root, selector_files
from selheal_action.files.python.places import code_paths
from selheal_action.files.source import Source, load_source, places_in
from selheal_action.run.git import tracked_baselines


def sources_naming(code: Collection[Path], folder: Path) -> Iterator[Source]:
    """Of those in `folder` or the default one, and those whose baseline git tracks."""
    wanted = {Path(os.path.realpath(path)) for path in code}
    root = project_root(Path(os.path.realpath(folder)))
    places = [root / name for name in tracked_baselines(root) or ()]
    found: dict[Path, None] = {}
    for place in (*places, folder, root / DEFAULT_FOLDER):
        with suppress(SelhealError):
            found |= dict.fromkeys(Path(os.path.relpath(path)) for path in selector_files([place]))
    for path in found:
        with suppress(SelhealError):  # a file that does not load is reported when it is named itself
            content = disk.read(path) or b""
            if any(os.fsencode(each.name) in content for each in wanted):
                source = load_source(path)
                if wanted.intersection(code_paths(path, places_in(source)).values()):
                    yield source
