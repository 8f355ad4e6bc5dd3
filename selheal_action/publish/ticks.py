"""The dashboard's tick boxes: how they are written and read, and whose ticks count.

A box holds two digests and nothing else that is read back. A run looks for them among its own suggestions.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from selheal_action.files.digests import digest
from selheal_action.publish.forges.base import Forge, Issue
from selheal_action.report.markdown import described, suggested, worth_showing
from selheal_action.report.markdown_text import code
from selheal_action.run.results import FieldResult, choice_of, repair_key

RECORD = "Today's values are right: keep the selector, and record them"
# A page's text never starts a line, and `code` breaks up a `<!--` in it, so it can't pass for a box.
_BOX = re.compile(r"^( *[-*] \[)([ xX])(\] .*<!-- pick (\w+) (\w+) -->)[ \t\r]*$", re.MULTILINE)


class Tick(NamedTuple):
    field: str
    repair: str


def field_digest(file: str, page: str, field: str) -> str:
    return digest(file, page, field, length=12)


def tick_for(file: str, row: FieldResult, selector: str) -> Tick:
    return Tick(field_digest(file, row.page, row.field), repair_key(row.page, row.field, row.old_selector, selector))


def boxes(file: str, row: FieldResult) -> list[str]:
    """List items to go under a field. A suggestion that a person can't pick has no box."""
    lines = [
        _box(file, row, choice_of(each), f"Use {described(each, row)}")
        if choice_of(each) in row.pickable and choice_of(each) != row.old_selector
        else suggested(each, row)
        for each in worth_showing(row)
    ]
    return [*lines, _box(file, row, row.old_selector, RECORD)] if row.old_selector in row.pickable else lines


def own_box(file: str, repair: FieldResult) -> str:
    """The box that picked this repair."""
    selector = repair.new_shown
    return _box(file, repair, selector, RECORD if repair.is_recorded_again else f"Use {code(selector)}")


def _box(file: str, row: FieldResult, selector: str, label: str) -> str:
    return f"  - [ ] {label} <!-- pick {' '.join(tick_for(file, row, selector))} -->"


def offered(text: str) -> set[Tick]:
    return {Tick(box[4], box[5]) for box in _BOX.finditer(text)}


def ticked(text: str) -> set[Tick]:
    return {Tick(box[4], box[5]) for box in _BOX.finditer(text) if box[2] != " "}


def with_ticks(text: str, ticks: Collection[Tick]) -> str:
    return _BOX.sub(lambda box: box[1] + ("x" if Tick(box[4], box[5]) in ticks else " ") + box[3], text)


def without_access(forge: Forge, issue: Issue) -> dict[Tick, str]:
    """The ticks that may be the work of someone who can't write to the repository, each with that login.

    A forge lets people with write access edit an issue, and its author too. In a workflow, the event names the editor.
    """
    ticks = ticked(issue.body)
    if ticks and not issue.is_by_bot and not forge.may_write(issue.author):
        return dict.fromkeys(ticks, issue.author)
    editor, added = _edit_that_started_the_run(issue)
    if ticks & added and editor != issue.author and not forge.may_write(editor):
        return dict.fromkeys(ticks & added, editor)
    return {}


def _edit_that_started_the_run(issue: Issue) -> tuple[str, set[Tick]]:
    if os.environ.get("GITHUB_EVENT_NAME") != "issues":
        return "", set()
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    change = (event.get("changes") or {}).get("body")
    if not change or event["issue"]["html_url"] != issue.url:
        return "", set()
    return event["sender"]["login"], ticked(event["issue"]["body"] or "") - ticked(change["from"] or "")
