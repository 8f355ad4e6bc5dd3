"""The scheduled workflow that `init --workflow` adds."""

from __future__ import annotations

import os
from importlib.resources import files
from pathlib import Path

from selheal_action.errors import UsageError
from selheal_action.files import writing
from selheal_action.files.finding import DEFAULT_FOLDER, repository
from selheal_action.files.scalars import scalar


def add_workflow(selector_file: Path | None) -> str:
    """Write it at the top of the repository, unless it is there. Returns what to tell the user."""
    root = repository(Path.cwd()) or Path.cwd()
    path = Path(os.path.relpath(root / ".github" / "workflows" / "selheal.yml"))
    watched = Path(os.path.relpath(selector_file or root / DEFAULT_FOLDER, root))
    if watched.parts[0] == "..":
        raise UsageError(f"{selector_file} is outside this repository, so its workflow could not check it.")
    if os.path.lexists(path):
        return f"{path} already exists, and was left as it is."
    text = files("selheal_action.discover").joinpath("workflow.yml").read_text("utf-8")
    if not watched.is_relative_to(DEFAULT_FOLDER):
        text = text.replace(f"paths: {DEFAULT_FOLDER}", f"paths: {scalar(watched.as_posix())}")
    writing.replace(path, text.encode(), None)
    return f"Wrote {path}. In it, replace OWNER/selheal@COMMIT with the repository and commit of selheal to run."
