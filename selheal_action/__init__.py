"""Repairs a scraper's broken selectors, and reads them for that scraper. docs/python.md describes these names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selheal_action.errors import BrokenFieldError, FileError, OddPageError, SelhealError, UsageError, WallError

__all__ = [
    "BrokenFieldError",
    "Field",
    "FileError",
    "OddPageError",
    "Page",
    "Record",
    "SelhealError",
    "UsageError",
    "WallError",
    "load",
]

if TYPE_CHECKING:
    from selheal_action.api import Field, Page, load
    from selheal_action.run.results import Record
else:

    def __getattr__(name: str) -> object:
        """Every command imports this package, and must not wait for what only a scraper needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from selheal_action import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
