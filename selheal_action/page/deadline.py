"""A time limit on work inside libxml2, which has none of its own and can't be interrupted."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from selheal_action.errors import LimitError

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T], what: str) -> T:
    """Work that is late is left behind in its thread, where it holds up neither the run nor its exit."""
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    start = time.process_time()
    thread.start()
    thread.join(seconds)
    # A busy machine may not have given the work its time yet.
    while thread.is_alive() and (owed := seconds - (time.process_time() - start)) > 0:
        thread.join(owed)
    if errors and not isinstance(errors[0], TimeoutError):
        raise errors.pop()
    if not results:
        raise LimitError(f"{what} went past the limit of {seconds:g} seconds")
    return results.pop()
