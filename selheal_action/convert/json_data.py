"""Values in the JSON that a script or an attribute holds."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from selheal_action.errors import LimitError
from selheal_action.page.deadline import within
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Match

MAX_SECONDS = 10
# On less JSON than this, no ordinary path is slow.
_TIMED_CHARACTERS = 200_000


class JsonNumber(str):
    """A number as JSON writes it, which no locale has a say in."""


def json_matches(document: Document, path: str, holders: Iterable[Match]) -> list[Match]:
    """A list gives a match for each of its values. A holder that is not JSON gives none."""
    found = (Match(holder.element, as_text(each)) for holder in holders for each in results(document, path, holder))
    return [match for match in found if match.value.strip()]


def results(document: Document, path: str, holder: Match) -> list[Any]:
    import jmespath

    if (data := data_in(document, holder)) is None:
        return []
    try:
        if len(holder.value) < _TIMED_CHARACTERS:
            found = jmespath.search(path, data)
        else:
            found = within(MAX_SECONDS, lambda: jmespath.search(path, data), f"the json path {path!r}")
    except (jmespath.exceptions.JMESPathError, TypeError):  # today's data has another type than the path expects
        return []
    except RecursionError:
        raise LimitError(f"the json path {path!r} went past the limit on nesting") from None
    return [each for each in (found if isinstance(found, list) else [found]) if each is not None]


def data_in(document: Document, holder: Match) -> Any:
    """None where it holds no JSON. A script is read as written, since white space in its strings is data."""
    source = holder.element.text or ""
    is_script = holder.element.tag == "script" and source.split(None, 1)[:1] == holder.value.split(None, 1)[:1]
    return _parsed(document, source if is_script else holder.value)


@memoized
def _parsed(document: Document, text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()  # JSON can spell half of a surrogate pair
    text = as_text(json.dumps(value, ensure_ascii=False))
    return JsonNumber(text) if type(value) in (int, float) else text
