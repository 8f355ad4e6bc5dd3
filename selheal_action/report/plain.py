"""Untrusted text, made safe for a terminal or a log."""

from __future__ import annotations

import re

from selheal_action.fetch.secrets import redact
from selheal_action.scrub import scrub

_BREAKS = re.compile(r"[\t-\r\x85\u2028\u2029]+")
# Controls, the marks that reorder text, and lone surrogates, which no stream can encode.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A runner obeys `::` at the start of a line, and `##[` (Azure's: `##vso[`) anywhere in one.
_COMMAND = re.compile(r"(^[\s\ufeff]*:)(?=:)|(#)(?=#(?:vso)?\[)")


def plain(text: str) -> str:
    """One line that is fit to be shown: `inert`, and with no secret, credential or e-mail address."""
    return inert(scrub(redact(text)))


def inert(text: str) -> str:
    """One line that shows as it is: no escape sequence, control or bidi character, or workflow command."""
    line = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _BREAKS.sub(" ", text))
    return _COMMAND.sub(r"\g<0> ", line)
