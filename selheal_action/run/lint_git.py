"""Which baselines git does not know of."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from selheal_action.files.finding import BASELINE_SUFFIX, repository

# Git sets these for a hook. They describe the repository that the hook runs in, and no other.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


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
    ours = top == Path.cwd().resolve()
    environment = {name: value for name, value in os.environ.items() if ours or name not in _HOOK_VARIABLES}
    command = ["git", "-C", str(top), "--glob-pathspecs", "ls-files", "-z", "--", f"**/*{BASELINE_SUFFIX}"]
    try:
        listed = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return set(os.fsdecode(listed.stdout).split("\0"))
