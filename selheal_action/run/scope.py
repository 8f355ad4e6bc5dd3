"""Which part of the selector files a run is about."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from selheal_action.errors import UsageError


@dataclass(frozen=True)
class Only:
    """The `--only` options: each is `PAGE.FIELD`, or `PAGE` for all its fields. With none, everything is included."""

    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    def includes(self, page: str, field: str) -> bool:
        return not self.names or page in self.names or f"{page}.{field}" in self.names

    def require_known(self, fields: Iterable[tuple[str, str]]) -> None:
        """Raise UsageError for a name that is none of these pages and fields: a typing slip must not pass as well."""
        known = {name for page, field in fields for name in (page, f"{page}.{field}")}
        for name in self.names:
            if name not in known:
                raise UsageError(f"--only {name}: no selector file has such a page or field.{nearest(name, known)}")


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to end an error with, when a known name is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, sorted(known), n=1))
