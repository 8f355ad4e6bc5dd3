"""A field's `pattern` or `regex`: a regular expression that can't take a run hostage."""

from __future__ import annotations

import re
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING

from selheal_action.errors import LimitError

if TYPE_CHECKING:
    import regex

# An ordinary pattern searches a megabyte in a few milliseconds.
MAX_SECONDS = 1.0
# The regex package unrolls counted repeats as it compiles: a million take half a second, and more take all memory.
MAX_REPEATS = 100_000
_COUNTED = re.compile(r"(\)\s*)?\{\s*(\d+)")


def search(pattern: str, value: str) -> bool:
    return _first(pattern, value) is not None


def capture(pattern: str, value: str) -> str:
    """The first group, or with no group the whole match. Empty when there is none."""
    found = _first(pattern, value)
    return (found[min(found.re.groups, 1)] or "").strip() if found else ""


def _first(pattern: str, value: str) -> regex.Match[str] | None:
    try:
        return compiled(pattern).search(value, timeout=MAX_SECONDS)
    except (TimeoutError, MemoryError):
        raise LimitError(
            f"the pattern {pattern!r} took more than the limit of {MAX_SECONDS:g} s on one value. "
            "Remove a repeat that is nested in another."
        ) from None


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError, with the cause, when the pattern is not valid."""
    import regex

    counts = [(bool(group), int(count) or 1) for group, count in _COUNTED.findall(pattern)]
    single = max((count for of_group, count in counts if not of_group), default=1)
    if single * prod(count for of_group, count in counts if of_group) > MAX_REPEATS:
        raise ValueError(f"its repeat counts multiply to more than the limit of {MAX_REPEATS:,}")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(str(error)) from None
