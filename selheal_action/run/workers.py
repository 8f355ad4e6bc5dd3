"""Parsing and ranking on every core, once a run has proved big enough to pay for the processes."""

from __future__ import annotations

import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from selheal_action.errors import LimitError
from selheal_action.run.failures import origin

P = ParamSpec("P")
R = TypeVar("R")

# About what a worker takes to start and import its libraries. Less work than that is done sooner without one.
START_SECONDS = 0.4
# Each holds its own copy of the libraries, and more than this many outrun the one process that fetches.
MAX_WORKERS = 16


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, MAX_WORKERS)


class Workers:
    """Any thread may `call`. Calls run here, one at a time, until the queue of them is worth starting processes for."""

    def __init__(self, size: int, start_seconds: float = START_SECONDS) -> None:
        self._workers = [_Worker() for _ in range(size)] if size > 1 else []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._start_seconds, self._spent, self._spread = start_seconds, 0.0, False
        self._turn = threading.Lock()
        self._waiting: set[int] = set()

    def call(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """The function, its arguments and its result must be picklable."""
        if not self._spread:
            self._waiting.add(threading.get_ident())
            with self._turn:
                self._waiting.remove(threading.get_ident())
                self._spread |= self._spent >= self._start_seconds and len(self._waiting) >= len(self._workers) > 0
                if not self._spread:
                    start = time.thread_time()
                    result = _uncollected(function, args, kwargs)
                    self._spent += time.thread_time() - start
                    return result
        worker = self._idle.get()
        try:
            return worker.call(function, args, kwargs)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    """One process with its own pipe. In a shared pool, a page that kills its worker fails every call in flight."""

    def __init__(self) -> None:
        self._pipe: Any = None
        self._process: Any = None
        self._closed = False

    def call(self, function: Callable[..., R], args: tuple[Any, ...], kwargs: dict[str, Any]) -> R:
        if self._process is None and not self._closed:
            self._start()
        try:
            self._pipe.send((function, args, kwargs))
            result: R | Exception = self._pipe.recv()
        except (EOFError, OSError):
            self._process = None
            raise LimitError("the process that was reading it died, most likely for lack of memory") from None
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> None:
        context = get_context("spawn")  # forking is unsafe beside threads, and Windows has no fork
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        self._process = process

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
            process.join()


def _uncollected(function: Callable[..., R], args: tuple[Any, ...], kwargs: dict[str, Any]) -> R:
    """Collecting garbage during a call took a sixth of its time. After it, one young pass frees the whole page."""
    gc.disable()
    try:
        return function(*args, **kwargs)
    finally:
        gc.enable()


def _serve(pipe: Connection) -> None:
    """Ends when the pipe does, so a run that is killed leaves no worker behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            function, args, kwargs = pipe.recv()
            try:
                result = _uncollected(function, args, kwargs)
            except Exception as error:
                error.add_note(origin(error))  # a traceback can't be pickled
                result = error
            pipe.send(result)
