"""Parsing and ranking on every core, once a run has proved big enough to pay for the processes."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from queue import LifoQueue
from typing import IO, ParamSpec, TypeVar

from selheal_action.errors import LimitError
from selheal_action.run.failures import origin

P = ParamSpec("P")
R = TypeVar("R")

# About what a worker takes to start and import its libraries. Less work than that is done sooner without one.
START_SECONDS = 0.4
QUEUE_WORTH_SPREADING = 2
# Each holds its own copy of the libraries, and more than this many outrun the one process that fetches.
MAX_WORKERS = 16


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, MAX_WORKERS)


class Workers:
    """Any thread may `call`. Calls run here, one at a time, until the queue of them is worth starting processes for."""

    def __init__(self, size: int, start_seconds: float = START_SECONDS) -> None:
        self._workers = [_Worker() for _ in range(size)] if size > 1 else []
        self._idle: LifoQueue[_Worker] = LifoQueue()  # so that a worker starts only when the others are busy
        for worker in self._workers:
            self._idle.put(worker)
        self._seconds_left, self._spread = start_seconds, False
        self._turn = threading.Lock()
        self._waiting: set[int] = set()

    def call(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """The function, its arguments and its result must be picklable."""
        job = partial(function, *args, **kwargs)
        if not self._spread:
            self._waiting.add(threading.get_ident())
            with self._turn:
                self._waiting.remove(threading.get_ident())
                if self._workers and self._seconds_left <= 0 and len(self._waiting) >= QUEUE_WORTH_SPREADING:
                    self._spread = True
                if not self._spread:
                    return self._timed(job)
        return self._in_a_worker(job)

    def share(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """As `call`, while this process has nothing to fetch. It goes on working too, which saves starting one."""
        job = partial(function, *args, **kwargs)
        if not self._turn.acquire(timeout=max(self._seconds_left, 0) if self._workers else -1):
            return self._in_a_worker(job)
        try:
            return self._timed(job)
        finally:
            self._turn.release()

    def prepare(self, module: str) -> None:
        """Have one worker import this on an idle core, while the first calls run here."""
        for worker in self._workers[-1:]:
            worker.start(module)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _in_a_worker(self, job: Callable[[], R]) -> R:
        worker = self._idle.get()
        try:
            return worker.do(job)
        finally:
            self._idle.put(worker)

    def _timed(self, job: Callable[[], R]) -> R:
        start = time.thread_time()
        result = _do(job)
        self._seconds_left -= time.thread_time() - start
        return result


class _Worker:
    """A fresh interpreter, alike on every system, that takes pickled jobs on its standard input.

    In multiprocessing's pools, a page that kills its worker fails every job, and a killed run leaves workers behind.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, module: str = __name__) -> subprocess.Popen[bytes]:
        self._process = self._process or _start(module)
        return self._process

    def do(self, job: Callable[[], R]) -> R:
        process = self.start()
        assert process.stdin and process.stdout
        try:
            _send(job, process.stdin)
            result: R | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            raise LimitError("the process that was reading it died, most likely for lack of memory") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _start(module: str) -> subprocess.Popen[bytes]:
    # -P keeps the user's own modules, in the working directory, from shadowing a library.
    command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve({module!r})"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def serve(module: str) -> None:
    """A worker's life. It ends when its input does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    _do(partial(import_module, module))
    with suppress(EOFError):
        while True:
            job = pickle.load(sys.stdin.buffer)
            try:
                result = _do(job)
            except Exception as error:
                error.add_note(origin(error))  # a traceback can't be pickled
                result = error
            _send(result, answers)


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _do(job: Callable[[], R]) -> R:
    """Collecting garbage during a job took a sixth of its time. After it, one young pass frees the whole page."""
    was_enabled = gc.isenabled()  # it is not for a job within a job
    gc.disable()
    try:
        return job()
    finally:
        gc.collect(0)
        if was_enabled:
            gc.enable()
