"""What came of the requests that a rendered page made for its scripts and data."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from selheal_action.files.digests import digest

# An id or a build's hash, but not the `v2` of an API.
_NUMBERED_STEP = re.compile(r"/(?!v\d+/)[^/\d]*\d[^/]*")
# An error's message fits in this. A longer answer with other keys is more likely the same data in a new form.
_ERROR_BYTES = 1000
_LIST = "[]"


@dataclass(frozen=True)
class PageRequest:
    url: str
    """Without its query."""
    is_own: bool
    """Whether it went to the page's own site."""
    failure: str = ""
    shape: JsonShape | None = None
    """For data that arrived with a good status."""

    @property
    def endpoint(self) -> str:
        """The same on another page or day."""
        return self._digest()

    @property
    def signature(self) -> str:
        """The same when it fails in the same way on another page or day."""
        return self._digest(self.failure)

    def _digest(self, *more: str) -> str:
        parts = urlsplit(self.url)
        return digest(parts.hostname, _NUMBERED_STEP.sub("/", parts.path), *more, length=8)


@dataclass(frozen=True)
class JsonShape:
    """The top level of some JSON, as digests of the keys that have a value. Empty for anything else."""

    keys: frozenset[str] = frozenset()
    data_keys: tuple[str, ...] = ()
    """Those that hold an object or a list, or else all of them."""
    may_be_error: bool = True

    @classmethod
    def of(cls, content: bytes) -> JsonShape:
        try:
            data = json.loads(content)
        except (ValueError, RecursionError):
            return cls()
        entries = data if isinstance(data, dict) else {_LIST: data} if isinstance(data, list) else {}
        # A key with a digit is most likely an id, which differs from page to page.
        values = {digest(re.sub(r".*\d.*", "", k), length=4): v for k, v in entries.items() if v is not None}
        nested = [key for key, value in values.items() if isinstance(value, dict | list)]
        return cls(frozenset(values), tuple(sorted(nested or values)), len(content) <= _ERROR_BYTES)

    def lacks(self, data_keys: list[str]) -> bool:
        return self.may_be_error and len(self.keys.intersection(data_keys)) * 2 <= len(data_keys)
