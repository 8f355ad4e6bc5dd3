"""Which baselines git does not know of."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from selheal_action.files.finding import BASELINE_SUFFIX, repository
from selheal_action.run.git import ask_git


def untracked(baselines: Iterable[Path]) -> set[Path]:
    """Git is asked once a repository. Outside one, or without git, no baseline is untracked."""
    by_folder: dict[Path, list[Path]] = {}
    for path in baselines:
        by_folder.setdefault(path.parent, []).append(path)
    tracked: dict[Path, set[str] | None] = {}
    found = set()
    for folder, paths in by_folder.items():
        if top := repository(real := folder.resolve()):
            known = tracked[top] = tracked[top] if top in tracked else _tracked(top)
            inside = real.relative_to(top)
            found |= {path for path in paths if known is not None and (inside / path.name).as_posix() not in known}
    return found


def _tracked(top: Path) -> set[str] | None:
    listed = ask_git(top, "--glob-pathspecs", "ls-files", "-z", "--", f"**/*{BASELINE_SUFFIX}")
    return None if listed is None else set(os.fsdecode(listed).split("\0"))
