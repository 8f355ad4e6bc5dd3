"""Figures and values, worded alike wherever a person sees them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest

from selheal_action.scrub import scrub

CUT = "..."
SAMPLES = 3
# As much as a baseline keeps of a value, so that one that has not changed is shown just as it was.
SAMPLE_LENGTH = 100
# Two values are searched this far for a difference.
_COMPARED = 4000
# A difference needs a few characters to be seen.
_NOTICEABLE = 6


def rounded(confidence: float) -> str:
    """No repair is certain, so rounding must not say that one is."""
    return f"{min(confidence, 0.99):.2f}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + CUT


def both_ends(text: str, opening: int, ending: int) -> str:
    """An article's body goes wrong at its two ends, where a heading, related links or comments get in."""
    text = scrub(text)
    return text if len(text) <= opening + ending else f"{text[:opening]} [...] {text[-ending:]}"


def abridged(text: str, length: int, beside: Collection[str]) -> str:
    """Shortened so that it can still be told from the texts beside it: what they share goes, if it has to."""
    if len(text) <= length:
        return text
    shared = max((_shared(text, other) for other in beside if other != text), default=0)
    # A value often goes wrong at its end, so that is shown, unless a baseline would not have kept it.
    ending = length // 4 if len(text) <= SAMPLE_LENGTH else 0
    if shared + _NOTICEABLE <= length - ending:
        return shortened(text, length - ending) + text[len(text) - ending :]
    opening = length // 3
    rest = length - opening - len(CUT)
    word = max(text.rfind(mark, 0, shared) for mark in " /?&") + 1
    start = min(max(word, shared - rest // 2), len(text) - rest)
    return text[:opening] + CUT + shortened(text[start:], rest)


def _shared(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))


def preview(values: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The first few values, scrubbed and shortened, taken from each document in turn."""
    mixed = filter(None, chain.from_iterable(zip_longest(*values)))
    shown = [" ".join(scrub(value[:_COMPARED]).split()) for value in islice(mixed, SAMPLES)]
    return tuple(abridged(value, SAMPLE_LENGTH, shown) for value in shown)


def with_subject(reason: str, subject: str) -> str:
    """Where an old selector and a new one are shown together, "it" could be either."""
    return re.sub(r"^it\b|(^|^\w+ of )its\b", lambda it: subject if it[1] is None else f"{it[1]}{subject}'s", reason)


def counted(count: int, noun: str = "value") -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
