"""`heal --verify`: the user's own command, run with the repairs in the working tree."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace

from selheal_action.errors import FileError
from selheal_action.fetch.secrets import OWN_KEYS, redact
from selheal_action.files.rewrite import Replaced, undo
from selheal_action.run.results import FileResult, RunResult

# Besides tokens: the files through which a step of a workflow could change later ones, and git's settings.
_WITHHELD = re.compile(
    r"(?:GH|GITEA|GITHUB)_\w*TOKEN|ACTIONS_\w+|INPUT_\w+|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|GIT_CONFIG_\w+"
)
_SHOWN_LINES = 15


def verified(result: RunResult, command: str, *, keep: bool) -> RunResult:
    """`result` has written nothing. Unless `keep`, the working tree ends as it began.

    All files' repairs are tried together, since the command may need them all. Failing that, each is tried in turn.
    """
    repaired = [file for file in result.files if file.rewrite]
    kept: list[Replaced] = []
    try:
        outcomes = _try(repaired, command, kept) if repaired else []
        if len(repaired) > 1 and not kept:
            outcomes = [outcome for file in repaired for outcome in _try([file], command, kept)]
    finally:
        if not keep:
            undo(kept)
    tried = {file.path: replace(file, written=keep and file.rewrite is not None) for file in outcomes}
    return replace(result, files=[tried.get(file.path, file) for file in result.files])


def _try(files: Sequence[FileResult], command: str, kept: list[Replaced]) -> list[FileResult]:
    """What is written is added to `kept` if the command passes, and otherwise undone."""
    written: list[Replaced] = []
    try:
        for file in files:
            written += file.rewrite.write(file.path) if file.rewrite else []
        status, output = _run(command)
        if status:
            notes = (f"--verify: {line}" for line in output.splitlines()[-_SHOWN_LINES:])
            failed = replace(files[0], notes=(*files[0].notes, *notes))
            return [
                _dropped(file, f"the --verify command failed with it in place (status {status})")
                for file in (failed, *files[1:])
            ]
        kept += written
        written = []
        return [_passed(file, redact(command)) for file in files]
    except FileError as error:
        return [replace(_dropped(file, "it was not written"), error=error) for file in files]
    finally:
        undo(written)


def _run(command: str) -> tuple[int, str]:
    """Its output is held back: a page's text in a job's log could pass for a command to the runner."""
    tokens = [token for name in OWN_KEYS if (token := os.environ.get(name, "").strip())]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not (_WITHHELD.fullmatch(name) or any(token in value for token in tokens))
    }
    # Python would take a compiled copy for current if the file had the same size within the same second.
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    ended = subprocess.run(
        command, shell=True, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return ended.returncode, ended.stdout.decode(errors="replace")


def _passed(file: FileResult, command: str) -> FileResult:
    return replace(
        file,
        fields=tuple(replace(row, verified_by=command) if row.status == "repaired" else row for row in file.fields),
    )


def _dropped(file: FileResult, reason: str) -> FileResult:
    rows = (row.withdrawn(reason) if row.status == "repaired" else row for row in file.fields)
    return replace(file, fields=tuple(rows), rewrite=None)
