"""A field's values after its `regex` and its `type`."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias, TypeVar
from urllib.parse import urljoin, urlsplit

from selheal_action.convert.cents import as_shown
from selheal_action.convert.json_data import JsonNumber
from selheal_action.convert.locales import Unreadable, find_locale, language_of
from selheal_action.files.patterns import capture
from selheal_action.files.spec import FieldSpec
from selheal_action.page.document import Document, base_href
from selheal_action.page.selector import Match
from selheal_action.wording import counted

Value: TypeAlias = str | int | float
S = TypeVar("S")
T = TypeVar("T")
_PLAINLY_A_URL = re.compile(r"(?:https?://|\.{0,2}/)\S*", re.IGNORECASE)
_AMBIGUOUS = "it can be read in two ways, and the page's language does not settle which: set locale"


def captured(field: FieldSpec, matches: Sequence[Match]) -> Sequence[Match]:
    """Raises Unreadable when the `regex` gives nothing for one of them."""
    if field.regex is None:
        return matches
    found = [Match(match.element, capture(field.regex, match.value)) for match in matches]
    if misses := sum(not match.value for match in found):
        raise Unreadable(f"the regex finds nothing in {misses} of {counted(len(found))}")
    return found


def converted(field: FieldSpec, matches: Sequence[Match], document: Document, locale: str | None) -> list[Value]:
    """One for each match. `locale` is the page's setting. Raises Unreadable.

    A relative URL stays as it is on a document that has no URL of its own, which is no fault of the selector.
    """
    matches = captured(field, matches)
    if field.type is None or not matches:
        return [str(match.value) for match in matches]
    if field.type == "url":
        base = base_href(document)
        return _each(field, matches, lambda match: _url(field, match.value.strip(), document.url, base.strip()))
    from selheal_action.convert import dates, numbers  # these load Babel

    known = find_locale(locale) if locale else language_of(document)
    if field.type == "date":
        days = _each(field, matches, lambda match: dates.readings(match.value, known))
        witnesses = [] if locale else [match.value for match in matches]
        return _settled(field, days, dates.order_of(known, witnesses) if known else None, is_set=bool(locale))

    def read(match: Match) -> Mapping[str, Value]:
        if isinstance(match.value, JsonNumber):
            if isinstance(number := json.loads(match.value), float) and not math.isfinite(number):
                raise Unreadable("its number is too large")
            return dict.fromkeys(".,", number)
        is_price = field.type == "price"
        text = match.value if field.json or field.selector.attribute else as_shown(match, is_price=is_price)
        return numbers.readings(text, known, is_price=is_price)

    amounts = _each(field, matches, read)
    mark = numbers.decimal_mark(known) if known else None
    if mark and not locale and any(_is_doubtful(field, each, mark) for each in amounts):
        mark = None
    return _settled(field, amounts, mark, is_set=bool(locale))


def meanings(text: str, kind: str, document: Document) -> set[Value]:
    """Every date or number that a text can be read as."""
    from selheal_action.convert import dates, numbers

    try:
        if kind == "date":
            return set(dates.readings(text, language_of(document)).values())
        return set() if kind == "url" else set(numbers.readings(text, None, is_price=False).values())
    except Unreadable:
        return set()


def _is_doubtful(field: FieldSpec, readings: Mapping[str, Value], mark: str) -> bool:
    """Where the page's language alone is too weak a witness, since many a site keeps its theme's `lang="en"`.

    Few prices have three decimals, and data meant for programs has a decimal point in any language.
    """
    if len(set(readings.values())) == 1:
        return False
    if isinstance(readings.get(mark), float):
        return field.type == "price"
    return mark == "," and bool(field.json or field.selector.attribute)


def _settled(
    field: FieldSpec, values: Sequence[Mapping[str, Value]], style: str | None, *, is_set: bool
) -> list[Value]:
    """A value with one reading has that. A language that another of the values belies settles nothing."""
    if not is_set and not all(style in readings for readings in values):
        style = None

    def pick(readings: Mapping[str, Value]) -> Value:
        if style and style in readings:
            return readings[style]
        if len(set(readings.values())) > 1:
            raise Unreadable("it can be read in two ways, and neither is the locale's" if is_set else _AMBIGUOUS)
        return next(iter(readings.values()))

    return _each(field, values, pick)


def _each(field: FieldSpec, values: Sequence[S], read: Callable[[S], T]) -> list[T]:
    found, failures = [], []
    for value in values:
        try:
            found.append(read(value))
        except Unreadable as why:
            failures.append(why)
    if failures:
        raise Unreadable(f"type: {field.type} fails on {len(failures)} of {counted(len(values))} ({failures[0]})")
    return found


def _url(field: FieldSpec, text: str, page: str, base: str) -> Value:
    from w3lib.url import safe_url_string

    is_shown = not (field.selector.attribute or field.json or field.regex)
    if is_shown and not _PLAINLY_A_URL.fullmatch(text):
        raise Unreadable("it is text, and no URL: read a link with ::attr(href)")
    try:
        url = urljoin(urljoin(page, base), text)
        parts = urlsplit(url)
        if not text.startswith("#") and (not parts.scheme or (parts.scheme in ("http", "https") and parts.hostname)):
            return safe_url_string(url) if parts.scheme else url
    except ValueError:
        pass
    raise Unreadable("it is no http or https URL")
