"""`--memory DIR`: each page's values on its last healthy run, kept outside git as extra evidence for ranking.

Values are filed under a digest of the baseline entry that they passed against, and are forgotten when it changes.
Diagnosis never reads them, so memory can't lead a field away from its baseline a little each day.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from selheal_action.files.digests import digest
from selheal_action.page.text import tidy
from selheal_action.repair.sample import Visit
from selheal_action.run.scope import path_digest
from selheal_action.run.task import PageTask
from selheal_action.scrub import scrub

# Enough to recognise a list again, at a few KB a field.
MAX_VALUES = 200
MAX_LENGTH = 300
_DIGEST_LENGTH = 24


def recall(task: PageTask) -> dict[str, list[str]]:
    """Memory that is missing or damaged is no error: losing it costs nothing else."""
    if task.settings.memory is None or task.page.settings.private:
        return {}
    with suppress(OSError, ValueError, TypeError):
        kept = json.loads(_file(task.settings.memory, task).read_bytes())
        return {name: [str(value) for value in kept[key]] for name, key in _keys(task).items() if key in kept}
    return {}


def remember(task: PageTask, visit: Visit) -> None:
    """Call it only when every field of the page is `ok`. Raises OSError."""
    if (folder := task.settings.memory) is None:
        return
    if task.page.settings.private:
        _file(folder, task).unlink(missing_ok=True)  # from before it was made private
        return
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n", "utf-8")
    kept = {key: _values(visit, name) for name, key in _keys(task).items()}
    _file(folder, task).write_text(json.dumps(kept), "utf-8")


def _values(visit: Visit, name: str) -> list[str]:
    matches = [match for reading in visit.readings for match in reading.matches[name]]
    return [scrub(tidy(match.value))[:MAX_LENGTH] for match in matches[:MAX_VALUES]]


def _keys(task: PageTask) -> dict[str, str]:
    entries = task.baseline.fields if task.baseline else {}
    return {
        name: digest(name, entries[name], length=_DIGEST_LENGTH) for name in task.page.all_fields if name in entries
    }


def _file(folder: Path, task: PageTask) -> Path:
    return folder / f"{digest(path_digest(task.path), task.page.name, length=_DIGEST_LENGTH)}.json"
