"""Questions for git. They need no GitPython, which takes longer to import than a hook takes to run."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from selheal_action.files.paths import BASELINE_SUFFIX

# Git sets these for a hook. They describe the repository that the hook runs in, from its top folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def ask_git(top: Path, *arguments: str) -> bytes | None:
    """What git prints in the repository whose top folder this is. None when it fails, or there is no git."""
    ours = top == Path.cwd().resolve()
    environment = {name: value for name, value in os.environ.items() if ours or name not in _HOOK_VARIABLES}
    command = ["git", "-C", str(top), *arguments]
    try:
        return subprocess.check_output(command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None


def tracked_baselines(top: Path) -> list[str] | None:
    """Their paths from the repository's top folder. None when git can't say."""
    listed = ask_git(top, "--glob-pathspecs", "ls-files", "-z", "--", f"**/*{BASELINE_SUFFIX}")
    return None if listed is None else os.fsdecode(listed).split("\0")[:-1]
