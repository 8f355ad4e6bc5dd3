"""The one date in a text, under each order of day, month and year that it can be read in."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import cache, lru_cache

from babel import Locale

from selheal_action.convert.locales import Unreadable
from selheal_action.convert.numbers import plain_digits

# Outside these, the year is of another calendar, as 1404 is in Iran and 2569 in Thailand.
_YEARS = range(1583, 2400)
_LONGEST = 200
_TIME = re.compile(
    r"(?<!\d)\d\d?(?:[:：時时h]\d\d?(?:[:分]\d\d(?:[.,]\d+)?)?| ?[APap]\.?[Mm]\b)"
    r"(?: ?(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?(?![\d:]))?"
)
_IN_FIGURES = re.compile(r"\D*(\d+) ?[./年년-] ?(\d\d?) ?[./月월-] ?(\d+)\D*")
_DOTTED = re.compile(r"\d\. ?\d\d?\. ?\d")
_WORD = re.compile(r"[^\s\d.,/()'-]+")
_NO_DATE = "it does not hold exactly one day, month and year"


def order_of(locale: Locale, texts: Iterable[str]) -> str | None:
    """English alone says nothing: Americans put the month first, and most others the day.

    Nor do Americans write `03.04.2026`, so one of `texts` in that form belies a theme's `lang="en-US"`.
    """
    order = "".join(dict.fromkeys(re.findall("[dMy]", locale.date_formats["short"].pattern)))
    is_belied = order == "Mdy" and any(map(_DOTTED.search, texts))
    return None if is_belied or (locale.language == "en" and not locale.territory) else order


@lru_cache(maxsize=4096)
def readings(text: str, locale: Locale | None) -> dict[str, str]:
    if len(text) > _LONGEST:
        raise Unreadable(_NO_DATE)
    text = _TIME.sub(" ", plain_digits(text))
    if figures := _IN_FIGURES.fullmatch(text):
        parts = {order: dict(zip(order, figures.groups(), strict=True)) for order in ("yMd", "dMy", "Mdy")}
        found = {order: read for order, each in parts.items() if (read := _date(each["y"], each["M"], each["d"]))}
        if "yMd" not in found or len(figures[1]) < 4:
            return found or _refuse()
        return dict.fromkeys(parts, found["yMd"])
    numbers = sorted(re.finditer(r"\d+", text), key=lambda number: len(number[0]))
    if len(numbers) != 2 or len(numbers[1][0]) != 4:
        raise Unreadable(_NO_DATE)
    day, year = numbers
    between = _WORD.findall(text[min(day.end(), year.end()) : max(day.start(), year.start())])
    months = _months(between, locale) or _months(_WORD.findall(text[: day.start()])[-1:], locale)
    if len(months) != 1:
        raise Unreadable("it names no one month in English or the page's language: set locale")
    named = _date(year[0], str(*months), day[0])
    return dict.fromkeys(("yMd", "dMy", "Mdy"), named) if named else _refuse()


def _refuse() -> dict[str, str]:
    raise Unreadable("the Gregorian calendar has no such day")


def _date(year: str, month: str, day: str) -> str | None:
    with suppress(ValueError):
        number = datetime.strptime(year, "%y").year if len(year) == 2 else int(year)
        if number in _YEARS and len(day) <= 2 and len(month) <= 2:
            return date(number, int(month), int(day)).isoformat()
    return None


def _months(words: list[str], locale: Locale | None) -> set[int]:
    """A word may be a month's name, or three letters or more of its start."""
    return {
        month
        for word in map(str.casefold, words)
        for name, month in (*_names(locale or "en"), *_names("en"))
        if name == word or (len(word) >= 3 and name.startswith(word))
    }


@cache
def _names(locale: Locale | str) -> list[tuple[str, int]]:
    contexts = Locale.parse(locale).months.values()
    names = (each for context in contexts for width in ("wide", "abbreviated") for each in context[width].items())
    return [(word.casefold(), month) for month, name in names for word in _WORD.findall(name)[-1:]]
