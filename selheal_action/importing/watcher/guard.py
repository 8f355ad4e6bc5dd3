"""A scraper may be stopped only while that loses nothing, and once it is stopped it may overwrite nothing."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

# selheal makes it a folder, to stop the scraper. The scraper makes it a file, which says why it must not be stopped.
# Only one of them can come first.
STOP_PATH = "stop"
_WEB_PORTS = (80, 443)
_WRITING = os.O_WRONLY | os.O_RDWR
_SPARED = "selheal stopped this scraper, and keeps its partial output from replacing anything"


class Guard:
    def __init__(self, folder: Path, write: Callable[..., None]) -> None:
        self._stop, self._write = folder / STOP_PATH, write
        self._made: set[Path] = {folder}
        self._addresses: set[Any] = set()
        self._modules: set[str] = set()

    def watch(self) -> None:
        handlers: dict[str, Callable[..., object]] = {
            "open": self._opened,
            "os.mkdir": lambda path, *_: self._note_new(path),
            "os.rename": self._renamed,
            "os.remove": lambda path, folder: self._changed(path) if folder in (None, -1) else None,
            "os.truncate": lambda path, _: self._changed(path),
            "shutil.rmtree": lambda path, *_: self._changed(path),
            "sqlite3.connect": self._opened_database,
            "socket.connect": self._connected,
        }

        def hook(event: str, arguments: Any) -> None:
            if event in handlers:
                with suppress(TypeError, ValueError):  # It was given a descriptor, or something that is no path.
                    handlers[event](*arguments)

        sys.addaudithook(hook)

    def is_stopped(self) -> bool:
        return self._stop.is_dir()

    def look_for_drivers(self) -> None:
        """A database's driver may connect from C, unseen. Each has this attribute, by PEP 249."""
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            if "paramstyle" in getattr(sys.modules.get(name), "__dict__", ()) and "sqlite" not in name:
                self._refuse_stop(f"it may write to a database, through {name.partition('.')[0]}")

    def _opened(self, path: Any, _: Any, flags: int) -> None:
        if flags & _WRITING and not self._note_new(path) and not flags & (os.O_APPEND | os.O_EXCL):
            self._changed(path)

    def _renamed(self, source: Any, target: Any, *_: Any) -> None:
        self._changed(source)
        if not self._note_new(target):
            self._changed(target)

    def _opened_database(self, path: Any) -> None:
        name = os.fsdecode(path)
        if name and ":memory:" not in name and (name.startswith("file:") or not self._note_new(name)):
            self._changed(name[5:].partition("?")[0] if name.startswith("file:") else name)

    def _connected(self, _: Any, address: Any) -> None:
        """A feed may be uploaded as the scraper winds down."""
        if address not in self._addresses:
            if self.is_stopped():
                raise PermissionError(_SPARED)
            self._addresses.add(address)
            port = address[1] if isinstance(address, tuple) else None
            if port not in _WEB_PORTS:
                self._write("port", port=port)

    def _note_new(self, name: Any) -> bool:
        path = Path(os.path.realpath(os.fsdecode(name)))
        is_new = not os.path.lexists(path)
        if is_new:
            self._made.add(path)
        return is_new

    def _changed(self, name: Any) -> None:
        path = Path(os.path.realpath(os.fsdecode(name)))
        is_its_own = path in self._made or not self._made.isdisjoint(path.parents) or "__pycache__" in path.parts
        if not is_its_own and _holds_data(path):
            self._refuse_stop(f"it has changed {os.fsdecode(name)}")
            if self.is_stopped():
                raise PermissionError(f"{_SPARED}: {path}")

    def _refuse_stop(self, reason: str) -> None:
        with suppress(OSError), self._stop.open("x", encoding="utf-8", errors="replace") as file:
            file.write(reason)


def _holds_data(path: Path) -> bool:
    try:
        found = path.stat()
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) or (stat.S_ISREG(found.st_mode) and found.st_size > 0)
