"""The shape of values, whatever their language: lengths, kinds of character, dates, prices and addresses."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import dist, log1p, log10
from statistics import fmean, median
from typing import TypeVar

from selheal_action.vocabulary.money import AMOUNT

T = TypeVar("T")

# Shape is settled well within this many values, and this many characters of each.
_SAMPLED_VALUES = 12
_SAMPLED_CHARACTERS = 160


class _Kinds(dict[int, str]):
    """Maps a digit to 9, a letter to A or a, a letter that has no case to x, and leaves marks as they are."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char.isdigit():
            kind = "9"
        elif unicodedata.category(char)[0] in "LM":
            kind = "A" if char.isupper() else "a" if char.islower() else "x"
        else:
            kind = char
        self[code] = kind
        return kind


KINDS = _Kinds()
_REPEATS = re.compile(r"(?<=(.))\1+")
_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_DAY = r"(?<!\d)[0-3]?\d(?!\d)"
_PATTERNS = {
    "dated": re.compile(
        rf"{_YEAR}\D{{1,3}}{_DAY}|{_DAY}\D{{1,16}}{_YEAR}|{_DAY}[./-]{_DAY}[./-]\d\d|\d月\s?\d+日|"
        rf"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? {_DAY}|"
        rf"{_DAY}/{_DAY}(?:\s?[(（]| \d\d?:)|\bago\b|\b(?:vor|hace|il y a|há) \d|[分間日]前",
        re.IGNORECASE,
    ),
    "clock": re.compile(r"(?<!\d)[0-2]?\d[:h時]\d\d"),
    "duration": re.compile(
        r"\d\s?(?:min|m\b|h\b|hr|hour|std|stund|hora|heure|or[ae]\b|tim|uur|мин|час|分|時間|분)|^PT?\d", re.IGNORECASE
    ),
    "priced": AMOUNT,
    "address": re.compile(r"^(?:https?:|\.{0,2}/|[\w%-]+[/?]|[\w%-]+\.[a-z]{3,4}\b)\S*$"),
    "picture": re.compile(r"\.(?:jpe?g|png|webp|avif)\b", re.IGNORECASE),
    "icon": re.compile(r"^data:|\.(?:svg|gif)\b|logo|avatar|icon|placeholder|blank|spacer|pixel", re.IGNORECASE),
}
_MEASURES = ("digits", "capitals", "spaces", "marks", "caseless", "sentence", "colon", "numbered", "opens_number")
_GROUPED = re.compile(r"\d{1,3}(?:[.,'’ \u00a0\u202f]\d{3})+(?!\d)|\d+")
_SHORTENED = re.compile(r"(\d{1,3}(?:[.,]\d\d?)?)([kKM])\b")
DECIMALS = re.compile(r"\d[.,]\d\d?(?!\d)")
FIGURES = ("magnitude", "decimals", "percent", "trend")
SHAPE = ("length", "shortest", "longest", "distinct", "uniform", *_MEASURES, *_PATTERNS)


def spread(things: Sequence[T], most: int) -> Sequence[T]:
    """Up to `most` of them, evenly from the first to the last."""
    if len(things) <= most:
        return things
    return [things[i] for i in _even_places(len(things), most)]


@lru_cache(maxsize=1024)
def _even_places(size: int, most: int) -> list[int]:
    return [round(i * (size - 1) / (most - 1)) for i in range(most)]


def squash(value: str) -> str:
    """A value without the spacing and case that a redesign may change."""
    folded = value.casefold().replace(" ", "")
    return folded if folded.isprintable() else "".join(folded.split())  # no other white space is printable


@lru_cache(maxsize=8192)
def mask(value: str) -> str:
    return _REPEATS.sub("", value[:40].translate(KINDS))[:16]


def masks(values: Sequence[str]) -> Counter[str]:
    return Counter(mask(value[:40]) for value in spread(values, _SAMPLED_VALUES))


def shape(values: Sequence[str]) -> dict[str, float]:
    """The measures named in SHAPE, for one or more values."""
    return {
        **rough_shape(values, _SAMPLED_VALUES),
        "shortest": log1p(min(map(len, values))),
        "longest": log1p(max(map(len, values))),
        "uniform": 1 if len(values) == 1 else max(masks(values).values()) / min(len(values), _SAMPLED_VALUES),
    }


def rough_shape(values: Sequence[str], sampled: int = 4) -> dict[str, float]:
    """Enough for `shape_distance`."""
    cut = _SAMPLED_CHARACTERS
    rows = [_measure(value if len(value) <= cut else value[: cut - 1] + value[-1]) for value in spread(values, sampled)]
    means = rows[0] if len(rows) == 1 else [sum(column) / len(rows) for column in zip(*rows, strict=True)]
    return {
        "length": log1p(sum(map(len, values)) / len(values)),
        "distinct": len(set(values)) / len(values),
        **dict(zip((*_MEASURES, *_PATTERNS), means, strict=True)),
    }


@lru_cache(maxsize=8192)
def _measure(value: str) -> tuple[float, ...]:
    kinds, size = value.translate(KINDS), len(value)
    digits, upper, lower, caseless, spaces = map(kinds.count, "9Aax ")
    numeric = digits > 0 and size < 80
    unspaced = spaces == 0
    applies = (numeric, numeric, numeric, numeric, unspaced, unspaced, unspaced)
    return (
        digits / size,
        upper / (upper + lower or 1),
        spaces / size,
        1 - (digits + upper + lower + caseless + spaces) / size,
        caseless / size,
        value[-1] in '.!?。！？…"”»」',
        value[-1] in ":：",
        digits > 0,
        kinds[0] == "9",
        *(fits and p.search(value) is not None for fits, p in zip(applies, _PATTERNS.values(), strict=True)),
    )


def odd_ends(values: Sequence[str]) -> dict[str, float]:
    """How unlike the rest the first and last values are, as a header or a "more" link is."""
    if len(values) < 4:
        return {"odd_first": 0, "odd_last": 0}
    inner = [_outline(value) for value in spread(values[1:-1], 6)]
    first, last = (min(dist(_outline(value), other) for other in inner) for value in (values[0], values[-1]))
    return {"odd_first": min(first, 2), "odd_last": min(last, 2)}


def _outline(value: str) -> tuple[float, float]:
    return log1p(len(value)) / 2, any(map(str.isdigit, value[:20]))


def whole_number(value: str) -> int | None:
    """The first number in a value, without its decimals, however its thousands are set apart or shortened."""
    found = _GROUPED.search(value[:60])
    if found and (short := _SHORTENED.match(value, found.start())):
        return round(float(short[1].replace(",", ".")) * (1e6 if short[2] == "M" else 1e3))
    return int(re.sub(r"\D", "", found[0])[:15]) if found else None


def figures(values: Sequence[str]) -> dict[str, float]:
    """What tells one column of numbers from the next: their size, their decimals and their order."""
    some = [value for value in spread(values, _SAMPLED_VALUES) if len(value) < 60]
    numbers = [number for value in some if (number := whole_number(value)) is not None]
    if not numbers:
        return dict.fromkeys(FIGURES, 0)
    steps = [(b > a) - (b < a) for a, b in pairwise(numbers)]
    return {
        "magnitude": log10(1 + median(numbers)),
        "decimals": fmean(DECIMALS.search(value) is not None for value in some),
        "percent": fmean("%" in value for value in some),
        "trend": fmean(steps) if len(steps) > 2 else 0,
    }


def is_url(value: str) -> bool:
    return _PATTERNS["address"].search(value[:_SAMPLED_CHARACTERS]) is not None


def most_prices(values: Sequence[str]) -> int:
    """The most amounts of money in any one short value."""
    return max((len(AMOUNT.findall(value)) for value in set(values) if len(value) < 80), default=0)


def shape_distance(one: dict[str, float], other: dict[str, float]) -> float:
    """About 0 for values of one kind, and 1 or more for, say, dates against names."""
    kinds = ("digits", "dated", "clock", "priced", "address", "picture", "duration", "icon")
    return abs(one["length"] - other["length"]) / 2 + sum(abs(one[kind] - other[kind]) for kind in kinds)
