"""Reading a file, and replacing it so that it is always either whole and old or whole and new."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from selheal_action.errors import FileError

# The baseline of a thousand pages of ten fields takes 30 MB.
MAX_BYTES = 100_000_000
_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_UNFINISHED = ".selheal-tmp"
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: |\r?$)", re.MULTILINE)


def read(path: Path) -> bytes | None:
    """None when there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(path, None, "this is not an ordinary file.")
        if status.st_size > MAX_BYTES:
            raise FileError(path, None, f"the file is larger than the limit of {MAX_BYTES:,} bytes. Split it.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise FileError(path, None, f"the file can't be read: {error.strerror}.") from None


def conflict_line(text: str) -> int | None:
    """Where git's first merge-conflict marker stands."""
    marker = _CONFLICT_MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def replace(path: Path, content: bytes, expected: bytes | None) -> None:
    """Write `content`, provided that the file still holds `expected`, or with None that there is still no file."""
    target = Path(os.path.realpath(path))
    if path.is_symlink() and not target.exists():
        raise FileError(path, None, "this is a link to a file that does not exist. Remove the link.")
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}{_UNFINISHED}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_unfinished(target)
        _write(temporary, content, like=target)
        # As late as can be, since writing waits for the disk.
        if read(path) != expected:
            what = "already exists" if expected is None else "changed during the run"
            raise FileError(path, None, f"the file {what}, so it was left as it is. Run the command again.")
        temporary.replace(target)
    except OSError as error:
        raise FileError(path, None, f"the file can't be written, and is as it was: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def is_stream(path: Path) -> bool:
    return path.parent in _STREAMS or (path.exists() and not path.is_file())


def overwrite(path: Path, content: bytes) -> None:
    """Whatever the file holds. A pipe or a device, such as /dev/stdout, is written to and not replaced."""
    if not is_stream(path):
        replace(path, content, read(path))
        return
    try:
        path.write_bytes(content)
    except OSError as error:
        raise FileError(path, None, f"the file can't be written: {error.strerror}.") from None


def _write(temporary: Path, content: bytes, like: Path) -> None:
    with temporary.open("xb") as file:
        with suppress(FileNotFoundError):
            _copy_access(like.stat(), temporary)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _copy_access(old: os.stat_result, temporary: Path) -> None:
    # Only root may give a file away, and a root in a container should. Some mounted drives take no mode.
    with suppress(PermissionError):
        if hasattr(os, "chown"):
            os.chown(temporary, old.st_uid, old.st_gid)
    with suppress(PermissionError):
        temporary.chmod(stat.S_IMODE(old.st_mode))


def _remove_unfinished(target: Path) -> None:
    """What a killed run left. A run that is still writing this file fails cleanly when its copy is gone."""
    for name in os.listdir(target.parent):  # noqa: PTH208 (five times as fast in a folder of thousands)
        if name.endswith(_UNFINISHED) and name.rsplit(".", 2)[0] == f".{target.name}":
            target.with_name(name).unlink(missing_ok=True)
