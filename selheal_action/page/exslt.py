"""EXSLT's `re:` functions with a time limit. lxml's own use Python's `re`, which nothing can interrupt."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import regex
from lxml import etree

from selheal_action.page.document import Element, storable


def functions(time_left: Callable[[], float]) -> dict[str, Callable[..., Any]]:
    def test(_: object, text: object, pattern: object, flags: object = "") -> bool:
        return _compiled(pattern, flags).search(_string(text), timeout=time_left()) is not None

    def replace(_: object, text: object, pattern: object, flags: object, replacement: object) -> str:
        count = 0 if "g" in _string(flags) else 1
        return _compiled(pattern, flags).sub(_string(replacement), _string(text), count, timeout=time_left())

    def match(_: object, text: object, pattern: object, flags: object = "") -> list[Element]:
        compiled = _compiled(pattern, flags)
        if "g" in _string(flags):
            return _elements(["".join(found) for found in compiled.findall(_string(text), timeout=time_left())])
        first = compiled.search(_string(text), timeout=time_left())
        return _elements([first[0], *first.groups("")] if first else [])

    return {"test": test, "replace": replace, "match": match}


def _compiled(pattern: object, flags: object) -> regex.Pattern[str]:
    try:
        return regex.compile(_string(pattern), regex.IGNORECASE if "i" in _string(flags) else 0)
    except regex.error as error:
        raise ValueError(f"its regular expression is not valid: {error}") from None


def _string(value: Any) -> str:
    if isinstance(value, list):
        value = value[0] if value else ""
    return str(value.xpath("string()") if etree.iselement(value) else value)


def _elements(texts: list[str]) -> list[Element]:
    holder = etree.Element("matches")
    for text in texts:
        etree.SubElement(holder, "match").text = storable(text)
    return list(holder)
