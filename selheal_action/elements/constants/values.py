"""Measures of a field's values together."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import filterfalse

from selheal_action.elements.shapes import DECIMALS, spread
from selheal_action.vocabulary.money import AMOUNT

# Enough to see a fault in a tenth of a list's rows.
_SAMPLED = 48
_SHORT = 200
_FEW = 3
_KEYS = 24
_WORDS = 5

# What template engines and scripts leave where a value was not filled in, each under a text that it always holds.
_UNFILLED = {
    "{": r"\{\{.*\}\}|\{%.*%\}|[$#%]\{.*\}|\{[\w.]+\}",
    "%": r"<%.*%>|%%\w+%%|^%[A-Z_]{3,}%$",
    "[": r"\[\[.*\]\]|\[object \w+\]",
    "_": r"\b__[A-Z_]+__|^(?=.*_)[a-z]\w*(?:\.[a-z]\w*){2,}$",
    "undefined": r"\bundefined$|^undefined\b",
    "NaN": r"\bNaN\b",
    "null": r"^\W*null\W*$",
    "Invalid": r"^Invalid Date$",
}
_ALPHANUMERIC = re.compile(r"[^\W_]")
_DIGIT = re.compile(r"\d")
_NONZERO = re.compile(r"[^\W\D0]")
_ELLIPSIS = re.compile(r"(?:\.\.\.?|…|⋯)[\])]?$")
_EMAIL = re.compile(r"[^\s@*]@[^\s@.*]+\.\w")
_DEAD_URL = re.compile(r"(?:javascript|data|about|blob):|#[\w-]*$", re.IGNORECASE)
_URL_PARTS = re.compile(r"(?:(?:https?:)?//([^/?#]+))?([^?#]*)")
_LOST_LETTER = re.compile(r"^[^/=]*[^\W\d]\?+[a-z][^/=]*$")
_EPOCH = re.compile(r"(?=.*\b0?1(?!\d))[^2-9]*1970[^2-9]*")
_TWICE = re.compile(r"(.{3,}?)\s*\1")
# UTF-8, when it is read in one of these by mistake, still looks like text.
_SINGLE_BYTE = ("cp1252", "latin-1", "cp1250", "cp1251")


def value_measures(values: Sequence[str]) -> dict[str, float]:
    some = [value if len(value) <= _SHORT else value[:_SHORT] + value[-4:] for value in spread(values, _SAMPLED)]
    total, together = len(some), " ".join(some)

    def share(test: Callable[[str], object], among: Sequence[str] = some) -> float:
        return len(list(filter(test, among))) / total if among else 0

    def if_any_holds(*signs: str) -> Sequence[str]:
        """One search of all the values spares most tests of each."""
        return some if any(map(together.__contains__, signs)) else ()

    numbered = list(filter(_DIGIT.search, some))
    digits = len(numbered) / total
    return {
        "unfilled": share(_is_unfilled, if_any_holds(*_UNFILLED)),
        "blank": 1 - share(_ALPHANUMERIC.search),
        "digitless": 1 - share(_is_figure, numbered),
        "zero": digits - share(_NONZERO.search, numbered),
        "epoch": share(_EPOCH.fullmatch, if_any_holds("1970")),
        "whole": 1 - share(DECIMALS.search, numbered),
        "not_email": 1 - share(_EMAIL.search, if_any_holds("@")),
        "ellipsis": share(lambda value: _ELLIPSIS.search(value[-4:]), if_any_holds("..", "…", "⋯")),
        "garbled": share(_is_garbled, list(filterfalse(str.isascii, some))),
        "lost_letters": share(_LOST_LETTER.search, if_any_holds("?")),
        "dead_url": share(_DEAD_URL.match, if_any_holds(":", "#")),
        "twice": share(_TWICE.fullmatch, [value for value in some if value[:3] in value[3:] and not value.isdigit()]),
        "list_twice": _is_listed_twice(values),
        "repeated": (max(Counter(some).values()) - 1) / (total - 1) if total > _FEW else 0,
    }


def url_measures(urls: Sequence[str]) -> dict[str, float]:
    """Links that go through one redirector differ only in their query, or no longer in their host."""
    parts = [found.groups() for url in spread(urls, _SAMPLED) if (found := _URL_PARTS.match(url))]
    hosts, paths = {host for host, _ in parts}, Counter(parts)
    return {
        "one_path": len(set(urls)) > _FEW and max(paths.values()) > 0.9 * len(parts),
        "one_host": len(parts) <= _FEW or len(hosts) * 2 < len(parts),
    }


def currency(value: str) -> str:
    found = AMOUNT.search(value[:_SHORT])
    return re.sub(r"[\d\s.,]", "", found[0]) if found else ""


def json_keys(value: str) -> list[str]:
    """For a value that is JSON, its first object's keys and `@type`."""
    with suppress(ValueError, RecursionError, LookupError):
        data = json.loads(value, strict=False) if value[0] in "[{" else None
        data = data[0] if isinstance(data, list) else data
        if isinstance(data, dict):
            return sorted(f"{key}={data[key]}"[:60] if key == "@type" else key[:60] for key in data)[:_KEYS]
    return []


def _is_unfilled(value: str) -> bool:
    return len(value) < _SHORT and any(sign in value and re.search(form, value) for sign, form in _UNFILLED.items())


def _is_figure(numbered: str) -> bool:
    """A number with its unit or a word or two, and not a sentence or a URL that has one."""
    if numbered.startswith(("http", "/")):
        return False
    return len(numbered.split()) <= _WORDS or AMOUNT.search(numbered) is not None


def _is_garbled(value: str) -> bool:
    for encoding in _SINGLE_BYTE:
        with suppress(UnicodeError):
            return len(value.encode(encoding).decode()) < len(value)
    return "\ufffd" in value


def _is_listed_twice(values: Sequence[str]) -> bool:
    half = len(values) // 2
    return (values[:half] == values[half:] or values[::2] == values[1::2]) and len(set(values)) > max(0.8 * half, 1)
