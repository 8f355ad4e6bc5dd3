"""The fields that `heal` only makes suggestions for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from selheal_action.errors import FileError
from selheal_action.files.paths import repository
from selheal_action.files.source import parse_source
from selheal_action.files.spec import FieldSpec
from selheal_action.run.git import ask_git
from selheal_action.run.task import PageTask

FORBIDDEN = "it has heal: false"
UNCOMMITTED = "its selector was changed and the change is not committed, so it is not overwritten"


def protected(task: PageTask, broken: Sequence[str]) -> dict[str, str]:
    """Each with its reason. A person who picks a repair is free to replace their own change."""
    reasons = {}
    if broken and not task.settings.picker:
        committed = _committed_fields(task)
        unpicked = [name for name in broken if not task.accepted(name)]
        reasons = {name: UNCOMMITTED for name in unpicked if _is_changed(task, name, committed.get(name))}
    return reasons | {name: FORBIDDEN for name in broken if not task.page.all_fields[name].heal}


def _is_changed(task: PageTask, name: str, last: FieldSpec | None) -> bool:
    """Where no commit has the field, its baseline says what the selector was."""
    selector = task.page.all_fields[name].selector.text
    entry = task.baseline.fields.get(name) if task.baseline else None
    committed, path = last.selector.text if last else None, task.page.all_fields[name].json
    if last and path not in (last.json, dict(entry.value_keys).get("json", last.json) if entry else last.json):
        return True
    if entry and entry.replaces and entry.selector == selector:
        return False  # an earlier repair wrote it
    if entry and entry.replaces == selector:
        # Either a run died before it wrote this repair, or a person is taking back one that was committed.
        return committed == entry.selector
    return selector != (committed or (entry.selector if entry else selector))


def _committed_fields(task: PageTask) -> dict[str, FieldSpec]:
    """Empty outside git, before the first commit, and for a file or page that the last commit lacks."""
    path = task.path.resolve()
    top = repository(path.parent)
    content = ask_git(top, "cat-file", "blob", f"HEAD:{path.relative_to(top).as_posix()}") if top else None
    try:
        page = _parse(content, path).pages.get(task.page.name) if content else None
    except FileError:
        return {}
    return page.all_fields if page else {}


_parse = lru_cache(maxsize=8)(parse_source)  # a file's pages are healed one by one
