"""A field's row of the report."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import median_low

from selheal_action.repair.results import Diagnosis
from selheal_action.run.results import FieldResult, Status
from selheal_action.run.task import Task

SAMPLES = 5
_IT = re.compile(r"^it(s)?\b")


def blank_row(task: Task, name: str, status: Status, reasons: Iterable[str] = ()) -> FieldResult:
    """What can be said with no page at hand."""
    field = task.page.all_fields[name]
    row = FieldResult(task.page.name, name, field.line, status, field.selector.text, reasons=tuple(reasons))
    known = task.baseline.fields.get(name) if task.baseline else None
    if known is None or not known.profile.counts:
        return row
    # A page may have been made private after its baseline was recorded.
    values = [] if task.page.settings.private else [value for sample in known.profile.values for value in sample]
    return replace(row, before_count=median_low(known.profile.counts), before_values=tuple(values[:SAMPLES]))


def diagnosed_row(task: Task, name: str, diagnosis: Diagnosis) -> FieldResult:
    row = blank_row(task, name, diagnosis.status, diagnosis.reasons)
    if diagnosis.status == "broken":
        return replace(row, broken_count=diagnosis.count)
    return replace(row, after_count=diagnosis.count, after_values=diagnosis.values)


def unchecked_rows(task: Task, reasons: Iterable[str]) -> dict[str, FieldResult]:
    reasons = tuple(reasons)
    return {name: blank_row(task, name, "unchecked", reasons) for name in task.names}


def because(row: FieldResult, *reasons: str) -> FieldResult:
    return replace(row, reasons=tuple(dict.fromkeys((*row.reasons, *reasons))))


def about_old_selector(row: FieldResult) -> FieldResult:
    """Beside a new selector, a diagnosis that begins with "it" would seem to be about that one."""
    reasons = (_IT.sub(lambda it: "the old selector's" if it[1] else "the old selector", why) for why in row.reasons)
    return replace(row, reasons=tuple(reasons)) if row.status == "broken" else row


def withdrawn(row: FieldResult, reason: str) -> FieldResult:
    """Sent to review. If it had a repair, that stays as a suggestion."""
    return replace(row, status="review", kept=False, reasons=(reason, *row.reasons))
