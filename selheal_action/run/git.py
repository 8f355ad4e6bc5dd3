"""Questions for git. They need no GitPython, which takes longer to import than a hook takes to run."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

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
