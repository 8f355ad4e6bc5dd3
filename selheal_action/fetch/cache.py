"""Caches in which each value is made once, however many threads ask for it."""

from __future__ import annotations

import pickle
import tempfile
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import IO, Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Keeps results in memory."""

    def __init__(self) -> None:
        self._results: dict[Hashable, T] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                self._results[key] = make()
            return self._results[key]


class DiskCache(Generic[T]):
    """Keeps results in a temporary file that has no name, so that memory does not grow with the number of pages."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._spans: dict[Hashable, tuple[int, int]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._file_lock = threading.Lock()
        with suppress(OSError):
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if kept := self._read(key):
                return pickle.loads(kept)  # type: ignore[no-any-return]
            result = make()
            self._write(key, pickle.dumps(result))
            return result

    def close(self) -> None:
        with self._file_lock:
            if self._file:
                self._file.close()
            self._file = None

    def _read(self, key: Hashable) -> bytes | None:
        with self._file_lock:
            if not self._file or key not in self._spans:
                return None
            start, size = self._spans[key]
            self._file.seek(start)
            return self._file.read(size)

    def _write(self, key: Hashable, content: bytes) -> None:
        # On a full disk, a shared URL is merely fetched again.
        with self._file_lock, suppress(OSError):
            if self._file:
                start = self._file.seek(0, 2)
                if self._file.write(content) == len(content):
                    self._spans[key] = start, len(content)
