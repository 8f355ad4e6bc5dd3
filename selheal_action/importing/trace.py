"""Running a scraper under the watcher, and what that saw."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from selheal_action.errors import UsageError
from selheal_action.importing import watcher
from selheal_action.importing.watcher.guard import STOP_PATH
from selheal_action.importing.watcher.recorder import ROOT_FILE

_POLL_SECONDS = 0.05
_NOT_STOPPED = (
    "selheal has enough samples. It lets the scraper finish, since {reason}. "
    "If a partial run does no harm, press Ctrl-C: the import is still written."
)


class Frame(NamedTuple):
    path: Path
    line: int
    end: tuple[int, int] | None
    """The line and column at which its call ends. An older Python doesn't say."""


@dataclass(eq=False)
class WatchedCall:
    stack: tuple[Frame, ...]
    method: str
    query: Any = None
    """The selector, or the arguments and keywords of a `find`."""
    is_direct: bool = True
    """False when a library made the call, as for `response.css` or an item loader."""
    count: int = 0
    parent: WatchedCall | None = None
    index: int | None = None
    """Which of the parent's results was searched. None for them all."""
    is_adrift: bool = False
    """Whether it was made on an element of the page that no watched call gave."""
    reads: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class SentRequest:
    method: str
    url: str
    headers: Any
    status: int = 200
    content_type: str | None = None
    final_url: str | None = None
    rendered: bool = False


@dataclass(eq=False)
class WatchedPage:
    content: bytes
    parser: str
    request: SentRequest | None
    calls: list[WatchedCall] = field(default_factory=list)


@dataclass
class Trace:
    pages: list[WatchedPage] = field(default_factory=list)
    strays: list[WatchedCall] = field(default_factory=list)
    """Calls on an element that no watched call gave."""
    files: set[Path] = field(default_factory=set)
    """The scraper's own modules."""
    requests: list[SentRequest] = field(default_factory=list)
    """All of them, with only the names of their headers."""
    cookies: set[str] = field(default_factory=set)
    """The names of those that a site set."""
    starts: list[tuple[float, str]] = field(default_factory=list)
    """When each Python process began, and what it was asked to run."""
    ports: set[int | None] = field(default_factory=set)
    """Those that it connected to, apart from the web's own. None stands for a socket that has no port."""
    idle_pages: int = 0
    """Pages since the last one that was needed as a sample."""
    status: int = 0
    stopped: bool = False


def watch(
    command: Sequence[str],
    root: Path,
    has_enough: Callable[[Trace], bool],
    risk: Callable[[Trace], str | None],
    say: Callable[[str], None],
) -> Trace:
    """Only code under `root` is the scraper's own. What is written down, cookies and all, is deleted on the way out."""
    trace = Trace()
    with tempfile.TemporaryDirectory(prefix="selheal-") as name, _outliving_interrupts(trace):
        folder = Path(name).resolve()
        shutil.copytree(Path(watcher.__file__).parent, folder / "sitecustomize")
        (folder / ROOT_FILE).write_bytes(os.fsencode(root))
        search_path = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
        environment = {**os.environ, "PYTHONPATH": search_path, watcher.FOLDER_VARIABLE: str(folder)}
        try:
            process = subprocess.Popen(command, env=environment)
        except OSError as error:
            raise UsageError(f"{command[0]} can't be run: {error.strerror}.") from None
        logs: dict[Path, _ProcessLog] = {}
        is_decided = False
        try:
            for _ in _while_running(process):
                for path in sorted(folder.glob("*.jsonl")):
                    (logs.get(path) or logs.setdefault(path, _ProcessLog(path, trace))).catch_up()
                if not is_decided and process.returncode is None and has_enough(trace):
                    is_decided = True
                    if reason := risk(trace) or _stop(folder / STOP_PATH):
                        say(_NOT_STOPPED.format(reason=reason))
                    else:
                        trace.stopped = True
        finally:
            process.terminate()
        trace.status = process.returncode
        return trace


def _stop(path: Path) -> str | None:
    """Or else the scraper's reason to go on."""
    try:
        path.mkdir()
    except FileExistsError:
        return path.read_text("utf-8") or "it has changed a file"
    return None


def _while_running(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """And once more when it has ended."""
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        yield


@contextmanager
def _outliving_interrupts(trace: Trace) -> Iterator[None]:
    """A terminal sends Ctrl-C to the scraper too. What was seen until then is still imported."""

    def interrupted(*_: object) -> None:
        trace.stopped = True
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, interrupted)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class _ProcessLog:
    def __init__(self, path: Path, trace: Trace) -> None:
        self._path, self._trace, self._done = path, trace, 0
        self._pages: dict[int, WatchedPage] = {}
        self._calls: dict[int | None, WatchedCall] = {}
        self._stacks: dict[int, tuple[Frame, ...]] = {}

    def catch_up(self) -> None:
        with self._path.open("rb") as file:
            file.seek(self._done)
            for line in file:
                if line.endswith(b"\n"):
                    self._done += len(line)
                    with suppress(KeyError):  # a page that was parsed before the process forked
                        self._take(*json.loads(line))

    def _take(self, kind: str, entry: dict[str, Any]) -> None:
        trace = self._trace
        match kind:
            case "seen":
                trace.idle_pages += 1
            case "request":
                trace.requests.append(SentRequest(**entry))
            case "start":
                trace.starts.append((entry["time"], entry["program"]))
            case "port":
                trace.ports.add(entry["port"])
            case "cookie":
                trace.cookies.add(entry["name"])
            case "modules":
                trace.files |= set(map(Path, entry["files"]))
            case "stack":
                self._stacks[entry["number"]] = stack = _frames(entry["frames"])
                trace.files |= {frame.path for frame in stack}
            case "stray":
                trace.strays.append(WatchedCall(_frames(entry["stack"]), entry["method"]))
            case "page":
                request = entry["download"] and SentRequest(**entry["download"])
                # Scrapy gives the first URL of a redirect, and does not say that a form was sent to it.
                if request and any(each.url == request.url and each.method != "GET" for each in trace.requests):
                    request = replace(request, url=request.final_url or request.url)
                page = WatchedPage(self._path.with_name(entry["file"]).read_bytes(), entry["parser"], request)
                self._pages[entry["page"]], trace.idle_pages = page, 0
                trace.pages.append(page)
            case "call":
                page, number = self._pages[entry.pop("page")], entry.pop("number")
                entry |= {"stack": self._stacks[entry["stack"]], "parent": self._calls.get(entry["parent"])}
                self._calls[number] = WatchedCall(**entry)
                page.calls.append(self._calls[number])
            case "read":
                self._calls[entry["call"]].reads.add(entry["how"])


def _frames(written: list[Any]) -> tuple[Frame, ...]:
    return tuple(Frame(Path(path), line, end and tuple(end)) for path, line, end in written)
