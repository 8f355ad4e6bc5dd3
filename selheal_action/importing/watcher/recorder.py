"""Which call gave which elements, and what was read from them. Only a few pages of each kind are written down."""

from __future__ import annotations

import _thread
import itertools
import json
import os
import signal
import sys
import threading
import weakref
from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from .clients import Download, Traffic
from .guard import Guard

ROOT_FILE = "root"
# Pages for each call. A selector file keeps three, and the others show which fields may be absent.
SAMPLES = 5
# Of one call on one page: enough to tell a loop, and on a sample to check its matches.
_ROUNDS, _ROUNDS_ON_A_SAMPLE = 2, 12
_ELEMENTS_OF_A_CALL = 200
_OPEN_PAGES = 32
_FRAMES = 4
# A selector may be built anew for each page.
_MOST_SPENT = 1000
_ADRIFT = -1
_WINDING_DOWN_SECONDS = 10
_STANDARD = str(Path(os.__file__).parent)
_INSTALLED = {"site-packages", "dist-packages"}
# As good as `id`, which would call the guard's audit hook each time.
identity: Callable[[Any], int] = object.__hash__


class ParsedMarkup:
    def __init__(self, number: int, markup: str | bytes, parser: str, download: Download | None) -> None:
        self.number, self.markup, self.parser, self.download = number, markup, parser, download
        self.calls: set[Any] = set()
        self.rounds: dict[Any, int] = {}
        self.most_rounds = _ROUNDS
        self.reads: set[Any] = set()
        self.held: list[weakref.ref[Any]] = []
        """Its objects that are known. Keeping their trees alive would slow the scraper down by a quarter."""
        self.waiting: list[tuple[str, dict[str, Any]]] | None = []
        """None once the page is a sample."""


if TYPE_CHECKING:
    Origin = tuple[ParsedMarkup, int | None, int | None]
    """An object's page, the call that gave it, and its number among the results (None for them all)."""


class ThreadState(threading.local):
    inside = False
    """Whether a watched call is under way."""


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder, self._root = folder, Path(os.fsdecode((folder / ROOT_FILE).read_bytes()))
        self.traffic = Traffic(self.write)
        self.guard = Guard(folder, self.write)
        self.known: dict[int, Origin] = {}
        """By an object's identity."""
        self.spent: dict[tuple[str, bool], ParsedMarkup] = {}
        """By a selector and whether it found nothing, the latest page, no sample, that needs no more such calls."""
        self.state = ThreadState()
        self._lock = threading.RLock()
        self._numbers = itertools.count()
        self._pages: deque[ParsedMarkup] = deque()
        self._samples: Counter[Any] = Counter()
        self._own: dict[str, str | None] = {}
        self._said: set[Any] = set()
        self._adrift: set[Any] = set()
        self._files: dict[int, int] = {}
        self._stopping = False

    def write(self, kind: str, **entry: Any) -> None:
        """Unbuffered, and a file for each process: a scraper may fork, or end abruptly."""
        pid = os.getpid()
        with self._lock:
            if pid not in self._files:
                self._files[pid] = os.open(self._folder / f"{pid}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.write(self._files[pid], json.dumps([kind, entry], default=_as_json).encode() + b"\n")

    def parsed(self, root: Any, markup: str | bytes, parser: str, download: Download | None = None) -> None:
        with self._lock:
            again = (page for page in (self._pages if download else ()) if page.download and page.markup is markup)
            page = next(again, None) or self._open(ParsedMarkup(next(self._numbers), markup, parser, download))
            self.hold(root, (page, None, None))
        self._stop_if_asked()

    def hold(self, thing: Any, origin: Origin) -> None:
        """It is forgotten when it dies, before another object can get its identity."""
        if type(thing).__weakrefoffset__:
            key = identity(thing)
            origin[0].held.append(weakref.ref(thing, partial(self.known.pop, key)))
            self.known[key] = origin

    def called(self, frame: FrameType, context: Any, method: str, query: Any, result: Any) -> None:
        found = result if isinstance(result, list) else () if result is None else (result,)
        place = (identity(frame.f_code), frame.f_lasti, query if type(query) is str else None, len(found) > 0)
        origin = self.known.get(identity(context)) or self._origin_of(context, place)
        if origin and origin[0].rounds.get(place, 0) >= origin[0].most_rounds:
            if type(query) is str and origin[0].waiting is not None and len(self.spent) < _MOST_SPENT:
                self.spent[query, not result] = origin[0]
            return
        if origin or place not in self._said:
            with self._lock:
                self._said.add(place)
                self._record(frame, place, origin, method, query, result, found)

    def _origin_of(self, context: Any, place: Any) -> Origin | None:
        """For an element that no call gave. A search in `soup.body` is one in the page."""
        is_soup = hasattr(type(context), "find_all")
        is_whole = (context.name if is_soup else getattr(context, "tag", None)) in ("html", "body")
        # At a place that is known otherwise, it is just one of a loop's later rounds.
        if not (is_whole or place in self._adrift or place not in self._said):
            return None
        above = context.parents if is_soup else getattr(context, "iterancestors", tuple)()
        origin = next(filter(None, (self.known.get(identity(each)) for each in above)), None)
        if origin is None or is_whole:
            return origin
        self._adrift.add(place)
        return origin[0], None, _ADRIFT

    def _record(
        self,
        frame: FrameType,
        place: Any,
        origin: Origin | None,
        method: str,
        query: Any,
        result: Any,
        found: Sequence[Any],
    ) -> None:
        stack = self.stack(frame)
        is_direct = self.own_file(frame.f_code.co_filename) is not None
        if not stack or not (is_direct or isinstance(query, str)):
            return
        if origin is None:
            if is_direct:
                self.write("stray", stack=_places(stack), method=method)
            return
        page, parent, index = origin
        caller = tuple([(path, line, instruction) for path, _, instruction, line in stack])
        # Python renumbers a call's instruction once it is hot, so a string and its lines tell calls apart better.
        self._consider(page, (*(each[:2] for each in caller), place[2] or caller[0][2]), place[3])
        page.rounds[place] = page.rounds.get(place, 0) + 1
        number = next(self._numbers)
        entry = {"number": number, "parent": parent, "index": index, "count": len(found), "query": query}
        entry.update(stack=(caller, stack), method=method, is_direct=is_direct)
        if index == _ADRIFT:
            entry.update(is_adrift=True, index=None)
        self._note(page, "call", entry)
        if isinstance(result, list):
            self.hold(result, (page, number, None))
        for position, element in enumerate(found[:_ELEMENTS_OF_A_CALL]):
            self.hold(element, (page, number, position))
            # Scrapy's `follow` reads a link from the lxml element behind one of parsel's selectors.
            if page.parser == "parsel" and getattr(element.root, "tag", None) in ("a", "link"):
                self.hold(element.root, (page, number, position))

    def read(self, thing: Any, how: str) -> None:
        page, call, _ = self.known[identity(thing)]
        if call is not None and (call, how) not in page.reads:
            with self._lock:
                page.reads.add((call, how))
                self._note(page, "read", {"call": call, "how": how})

    def stack(self, frame: FrameType | None) -> tuple[tuple[str, CodeType, int, int], ...]:
        """The scraper's own frames, innermost first."""
        found: list[tuple[str, CodeType, int, int]] = []
        # Past the first of them, a library's frame is the engine that called back.
        while frame and len(found) < _FRAMES:
            code = frame.f_code
            path = self.own_file(code.co_filename)
            if path:
                found.append((path, code, frame.f_lasti, frame.f_lineno))
            elif found:
                break
            frame = frame.f_back
        return tuple(found)

    def own_file(self, name: str) -> str | None:
        if name not in self._own:
            path = Path(name).resolve()
            inside = path.parts[len(self._root.parts) :] if self._root in path.parents else ()
            is_own = name.endswith(".py") and inside and not any(p in _INSTALLED or p[0] == "." for p in inside)
            self._own[name] = str(path) if is_own and self._folder not in path.parents else None
        return self._own[name]

    def _open(self, page: ParsedMarkup) -> ParsedMarkup:
        self._pages.append(page)
        if len(self._pages) > _OPEN_PAGES:
            for held in self._pages.popleft().held:
                self.known.pop(identity(held()), None)
        return page

    def _consider(self, page: ParsedMarkup, key: Any, matched: bool) -> None:
        """One page on which a call matches nothing is enough to show that it may."""
        if (key, matched) in page.calls:
            return
        if not page.calls:
            self.write("seen")
        page.calls.add((key, matched))
        if self._samples[key, matched] < (SAMPLES if matched else 1):
            self._samples[key, matched] += 1
            if page.waiting is not None:
                self._write_page(page, page.waiting)

    def _write_page(self, page: ParsedMarkup, waiting: list[tuple[str, dict[str, Any]]]) -> None:
        page.waiting, page.most_rounds = None, _ROUNDS_ON_A_SAMPLE
        name = f"{os.getpid()}-{page.number}.page"
        download = page.download or self.traffic.origin(page.markup)
        body = download.body if download else page.markup
        (self._folder / name).write_bytes(body.encode("utf-8", "replace") if isinstance(body, str) else body)
        names = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        near = (name for name in names if isinstance(name, str) and "-packages" not in name and _STANDARD not in name)
        self.guard.look_for_drivers()
        self.write("modules", files=list(filter(None, map(self.own_file, near))))
        self.write("page", page=page.number, file=name, parser=page.parser, download=download and download.describe())
        for kind, entry in waiting:
            self._note(page, kind, entry)

    def _note(self, page: ParsedMarkup, kind: str, entry: dict[str, Any]) -> None:
        if page.waiting is not None:
            page.waiting.append((kind, entry))
            return
        if "stack" in entry:  # A loop's stack is written once.
            (caller, stack), pid = entry["stack"], os.getpid()
            entry["stack"] = hash(caller)
            if (pid, caller) not in self._said:
                self._said.add((pid, caller))
                self.write("stack", number=hash(caller), frames=_places(stack))
        self.write(kind, page=page.number, **entry)

    def _stop_if_asked(self) -> None:
        """As Ctrl-C would, so that the scraper can clean up. One that carries on is ended."""
        if self._stopping or not self.guard.is_stopped():
            return
        self._stopping, report = True, sys.excepthook
        sys.excepthook = lambda kind, *rest: None if kind is KeyboardInterrupt else report(kind, *rest)
        timer = threading.Timer(_WINDING_DOWN_SECONDS, os._exit, [0])
        timer.daemon = True
        timer.start()
        if not callable(signal.getsignal(signal.SIGINT)):
            raise KeyboardInterrupt
        _thread.interrupt_main()


def _as_json(argument: Any) -> Any:
    """A pattern or a function becomes something that no `find` takes."""
    return sorted(argument, key=str) if isinstance(argument, set) else {"": [None]}


def _places(stack: Sequence[tuple[str, CodeType, int, int]]) -> list[tuple[str, int, Any]]:
    """Each frame's file and line, and from Python 3.11 on, where its call ends."""
    places = []
    for path, code, instruction, line in stack:
        positions: Any = getattr(code, "co_positions", tuple)()
        position = next(itertools.islice(positions, instruction // 2, None), None)
        places.append((path, line, position and (position[1], position[3])))
    return places
