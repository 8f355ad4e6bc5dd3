"""The one number in a text, under each decimal mark that it can be read with."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from babel import Locale
from babel.numbers import NumberFormatError, get_decimal_symbol, parse_decimal

from selheal_action.convert.locales import Unreadable
from selheal_action.vocabulary.money import MINOR_UNIT

# A float keeps fewer digits than this anyway, and Decimal's own precision is 28.
_LONGEST = 25
_NUMBER = re.compile(r"(?:(?<![\w.,])\.)?\d+(?:[.,' ]\d+)*")
_MARKS = str.maketrans("٫٬，．’ʼ−－–", ".',.''---")
_MINUS = re.compile(r"(?<![\w-])-(?:[^\w\s-] ?)?$")
_WORD_AFTER = re.compile(r" ?(\w+|%)")
# For each decimal mark, the other mark, and locales that between them have every way to group digits.
_STYLES = {".": (",", ("en", "en_IN")), ",": (".", ("de",))}
# Their words for thousands and millions are known on any page, since many pages name no language, or a wrong one.
_WIDELY_USED = ("en", "en_IN", "de", "es", "fr", "pt", "ru", "ko")
# So are these languages' words, but for single letters, which are as often units.
_ALSO_USED = ("ar", "hi", "id", "it", "nl", "pl", "tr", "uk", "vi")


def decimal_mark(locale: Locale) -> str:
    return get_decimal_symbol(locale)


@lru_cache(maxsize=4096)
def readings(text: str, locale: Locale | None, *, is_price: bool) -> dict[str, int | float]:
    text = plain_digits(text).translate(_MARKS)
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        raise Unreadable("it holds several numbers: pick one with regex" if found else "it holds no number")
    number = found[0]
    if len(number[0]) > _LONGEST:
        raise Unreadable(f"its number is longer than the limit of {_LONGEST} characters")
    if after := _WORD_AFTER.match(text, number.end()):
        if after[1][0].isnumeric() or _scales(after[1].casefold(), locale):
            raise Unreadable("a fraction, or a word such as k or million, follows its number")
        if is_price and after[1] == "%":
            raise Unreadable("it is a percentage")
    if is_price and MINOR_UNIT.match(text, number.end()):
        raise Unreadable("it is in cents or pence, and would be taken for a hundred times as much")
    sign = -1 if _MINUS.search(text[: number.start()][-4:]) else 1
    read = {mark: sign * value for mark in _STYLES if (value := _parsed(number[0], mark)) is not None}
    if not read:
        raise Unreadable("its digits are not grouped as one number's are")
    return read


def plain_digits(text: str) -> str:
    """With ASCII digits and spaces, and without the marks that steer right-to-left text."""
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(c, c)) for c in text if unicodedata.category(c) != "Cf")
    return " ".join(text.split())


def _parsed(number: str, mark: str) -> int | float | None:
    group, locales = _STYLES[mark]
    whole, _, fraction = number.partition(mark)
    if (fraction and not fraction.isdigit()) or len(set(re.findall(r"\D", whole))) > 1:
        return None
    for locale in locales:
        with suppress(NumberFormatError):
            units = int(parse_decimal(re.sub(r"\D", group, whole) or "0", locale, strict=True))
            return float(f"{units}.{fraction}") if fraction else units
    return None


def _scales(word: str, locale: Locale | None) -> bool:
    names = (*_WIDELY_USED, *_ALSO_USED * (len(word) > 1), locale)
    words = (each for name in names if name for each in _scale_words(name))
    return any(word == each or (word[0] == each and unicodedata.east_asian_width(each) == "W") for each in words)


@cache
def _scale_words(name: Locale | str) -> frozenset[str]:
    lengths = Locale.parse(name).compact_decimal_formats.values()
    patterns = (pattern for forms in lengths for sizes in forms.values() for pattern in sizes.values())
    words = {word.casefold() for pattern in patterns for word in re.findall(r"[^\W\d]+", pattern.suffix[0])[:1]}
    return frozenset(words | {f"{word}s" for word in words if len(word) > 3})
