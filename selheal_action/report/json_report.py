"""A result as JSON."""

from __future__ import annotations

from typing import Any

from selheal_action.files.spec import ValueKeys
from selheal_action.run.results import FieldResult, RunResult

COLUMNS = (
    "page field line status old_selector new_selector old_exclude new_exclude "
    "before_count broken_count after_count "
    "confidence chooser chooser_confidence reasons before_values broken_values after_values"
).split()


def report(result: RunResult) -> dict[str, Any]:
    return {
        "fields": [{"file": file.path.as_posix(), **_row(row)} for file in result.files for row in file.fields],
        "errors": [{"file": e.path.as_posix(), "line": e.line, "problem": e.problem} for e in result.errors],
        "notes": [{"file": file.path.as_posix(), "note": note} for file in result.files for note in file.notes],
    }


def _row(row: FieldResult) -> dict[str, Any]:
    suggestions = [
        {"selector": s.selector.text, "confidence": s.confidence, "count": s.count, "objection": s.objection}
        | _keys("keys", s.value_keys)
        for s in row.suggestions
    ]
    return (
        {column: getattr(row, column) for column in COLUMNS}
        | _keys("new_keys", row.new_keys)
        | {"suggestions": suggestions}
    )


def _keys(name: str, keys: ValueKeys) -> dict[str, Any]:
    return {name: dict(keys)} if keys else {}
