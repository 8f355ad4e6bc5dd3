"""What ranking says of one candidate, whether it went by a baseline or by examples."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from selheal_action.elements.profiler import Candidate


class Ranked(NamedTuple):
    """Explaining takes time, so reasons and doubts are worked out only when they are asked for."""

    candidate: Candidate
    confidence: float
    reasons: Callable[[], tuple[str, ...]]
    doubts: Callable[[], tuple[str, ...]] = tuple
    recognised: bool = True
    """Whether the field's old name, label, values or very markup mark it out, and not just its shape and place."""
    is_current: bool = False
    """Whether it gives the same values as the field's own selector does today."""
