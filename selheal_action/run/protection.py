"""The fields that `heal` only makes suggestions for."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files.loading import loads
from selheal_action.run.task import Task

FORBIDDEN = "it has heal: false"
UNCOMMITTED = "its selector was changed and the change is not committed, so it is not overwritten"
# Git sets these for a hook, relative to a working directory that is not the selector file's folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def protected(task: Task, broken: Sequence[str]) -> dict[str, str]:
    """Each with its reason. A person who picks a repair is free to replace their own change."""
    reasons = {}
    if broken and not task.settings.picker:
        committed = _committed_selectors(task)
        reasons = {name: UNCOMMITTED for name in broken if _is_changed(task, name, committed.get(name))}
    return reasons | {name: FORBIDDEN for name in broken if not task.page.all_fields[name].heal}


def _is_changed(task: Task, name: str, committed: str | None) -> bool:
    """Where no commit has the field, its baseline says what the selector was."""
    selector = task.page.all_fields[name].selector.text
    entry = task.baseline.fields.get(name) if task.baseline else None
    if entry and entry.replaces and entry.selector == selector:
        return False  # an earlier repair wrote it
    if entry and entry.replaces == selector:
        # Either a run died before it wrote this repair, or a person is taking back one that was committed.
        return committed == entry.selector
    return selector != (committed or (entry.selector if entry else selector))


def _committed_selectors(task: Task) -> dict[str, str]:
    """Empty outside git, before the first commit, and for a file or page that the last commit lacks."""
    path = Path(os.path.realpath(task.path))
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    command = ["git", "-C", str(path.parent), "cat-file", "blob", f"HEAD:./{path.name}"]
    try:
        shown = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        page = _loads(shown.stdout, path).pages.get(task.page.name)
    except (OSError, subprocess.CalledProcessError, FileError):
        return {}
    return {name: field.selector.text for name, field in page.all_fields.items()} if page else {}


_loads = lru_cache(maxsize=8)(loads)  # a file's pages are healed one by one
