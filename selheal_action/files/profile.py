"""What a field looked like when it last worked."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Profile:
    """For a private page, the attributes that hold its text stay empty."""

    counts: list[int] = field(default_factory=list)
    """Values on each sampled page."""
    values: list[list[str]] = field(default_factory=list)
    """A few shortened values from each sampled page."""
    addresses: list[str] = field(default_factory=list)
    """For a detail page, where each of those samples came from."""
