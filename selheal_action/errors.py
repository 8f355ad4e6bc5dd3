"""Every error that selheal raises on purpose. Lower errors are translated at the edge.

* SelhealError
  * UsageError
  * FileError
  * SelectorError
  * LimitError
  * BrokenFieldError
    * OddPageError
  * WallError
  * ArchiveError
  * ChooserError
  * PublishError
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


class SelhealError(Exception):
    """Its message says where, what, and what to do."""


class UsageError(SelhealError):
    """The options make no sense together, name something that is not there, or say too little."""


class FileError(SelhealError):
    """A selector file or baseline can't be read or written. `more` holds the same file's further mistakes."""

    def __init__(self, path: Path, line: int | None, problem: str, more: tuple[FileError, ...] = ()) -> None:
        super().__init__(path, line, problem, more)
        self.path, self.line, self.problem, self.more = path, line, problem, more

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.problem}" if self.line else f"{self.path}: {self.problem}"


class SelectorError(SelhealError):
    """A selector is not valid CSS or XPath."""


class LimitError(SelhealError):
    """A page, selector or pattern went past a stated limit."""


class BrokenFieldError(SelhealError):
    """A required field yields nothing, or fails the user's own checks.

    `fields` gives the reason for each. `records` has them as None, and is empty when the item itself is broken.
    """

    def __init__(self, message: str, fields: Mapping[str, str] | None = None, records: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.fields = dict(fields or {})
        self.records: list[dict[str, Any]] = list(records)


class OddPageError(BrokenFieldError):
    """A page that a feed or link led to is of another kind, as a video among articles is."""


class WallError(SelhealError):
    """The HTML is a bot check, consent, login or other wall, and says nothing about the selectors."""


class ArchiveError(SelhealError):
    """A web archive can't be reached, or is too busy to answer."""


class ChooserError(SelhealError):
    """A model gave no usable answer."""


class PublishError(SelhealError):
    """Git or the forge refused."""
