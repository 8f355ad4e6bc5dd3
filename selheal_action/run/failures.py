"""An error on one page or file, as words for its report. The run goes on."""

from __future__ import annotations

import traceback
from pathlib import Path

from selheal_action.errors import SelhealError


def explain(error: Exception) -> str:
    """An unforeseen error's own words are left out, since they may quote a private page."""
    if isinstance(error, SelhealError | OSError):
        return str(error)
    return f"selheal failed, which is a bug: {type(error).__name__} at {origin(error)}"


def origin(error: Exception) -> str:
    """The line of selheal's that an error came through last. A worker leaves it as the error's note."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((frame for frame in reversed(frames) if "selheal_action" in frame.filename), frames[-1])
    return str(getattr(error, "__notes__", [f"{Path(frame.filename).name}:{frame.lineno}"])[-1])
