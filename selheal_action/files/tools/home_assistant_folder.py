"""Where a Home Assistant configuration begins."""

from __future__ import annotations

import os
from pathlib import Path

MAIN, SECRETS = "configuration.yaml", "secrets.yaml"


def folders(path: Path) -> list[Path]:
    """From a file's own folder up to the configuration's top. Outside a configuration, just its own."""
    above = list(Path(os.path.abspath(path)).parents)  # noqa: PTH100 (links stay as they are)
    for height, folder in enumerate(above):
        if (folder / MAIN).is_file():
            return above[: height + 1]
        if (folder / ".git").exists():
            break
    return above[:1]
