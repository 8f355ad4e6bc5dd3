"""When a crawl has shown enough, and whether it can be stopped without a loss."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import urlsplit
from urllib.request import getproxies

from selheal_action.importing.calls import CallTree
from selheal_action.importing.locate import Locator
from selheal_action.importing.trace import Trace

# Pages in a row that show nothing new before a crawl is stopped, once every call in its files has run.
_SETTLED = 15
_STDOUT, _STDERR = 1, 2


def enough(patience: int) -> Callable[[Trace], bool]:
    answers: dict[int, bool] = {}

    def has_enough(trace: Trace) -> bool:
        if trace.idle_pages < min(_SETTLED, patience):
            return False
        if len(trace.pages) not in answers:
            tree = CallTree(Locator(trace.files))
            tree.note([*trace.strays, *(call for page in trace.pages for call in page.calls)])
            answers[len(trace.pages)] = not any(tree.idle_calls({page.parser for page in trace.pages}))
        return answers[len(trace.pages)] or trace.idle_pages >= patience

    return has_enough


def risk_of_stopping(command: Sequence[str], trace: Trace) -> str | None:
    """What a partial run might replace, besides the files that the watcher's guard sees."""
    if PurePath(min(trace.starts)[1]).stem not in {PurePath(word).stem for word in command}:
        return f"{PurePath(command[0]).name} may go on to use its output"
    if _output_is_kept():
        return "its output goes to a file or another program"
    if method := next((each.method for each in trace.requests if each.method in ("PUT", "PATCH", "DELETE")), None):
        return f"it has sent a {method} request"
    with suppress(ValueError):
        urls = (*(each.url for each in trace.requests), *getproxies().values())
        if trace.ports <= {urlsplit(url).port or 80 for url in urls}:
            return None
    return "it may write to a database, over a connection that is not for its pages"


def _output_is_kept() -> bool:
    output = os.fstat(_STDOUT)
    is_file = stat.S_ISREG(output.st_mode) and output.st_nlink > 0
    is_piped = stat.S_ISFIFO(output.st_mode) and os.isatty(_STDERR)
    return is_file or is_piped
