"""The user's own checks on a field: `count` and `pattern`."""

from __future__ import annotations

from collections.abc import Sequence

from selheal_action.files.patterns import search
from selheal_action.files.spec import FieldSpec
from selheal_action.wording import counted


def violation(field: FieldSpec, values: Sequence[str]) -> str | None:
    """How one document's values fail the checks, if they do. It never quotes a value."""
    if not values and field.optional:
        return None
    if field.count is not None and len(values) not in field.count:
        return f"it yields {counted(len(values))}, and count asks for {field.count}"
    if field.pattern is not None and (misses := sum(not search(field.pattern, value) for value in values)):
        return f"the pattern is not found in {misses} of {counted(len(values))}"
    return None
