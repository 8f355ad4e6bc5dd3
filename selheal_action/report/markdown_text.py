"""Untrusted text as Markdown that shows it and does nothing else.

Backslashes are not enough, since a forge looks for mentions, references and addresses after it has parsed the
Markdown. It leaves only code spans alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from urllib.parse import quote

from selheal_action.report.plain import plain

# GitHub refuses a body of more than 65,536 characters. The rest is left for the hidden data.
VISIBLE_LIMIT = 32_000
CODE_LIMIT = 400
PROSE_LIMIT = 1_000
WORD_JOINER = "\u2060"

# A squash merge can turn a body into a commit message, where code spans protect nothing.
_ACTS_IN_A_COMMIT = re.compile(
    r"(?=(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?):?\s*(?:[\w./-]*[#!]\d|gh-\d|http))."
    r"|\[(?=(?:skip|no) (?:ci|actions)\]|(?:ci|actions) skip\])|<(?=!--)",
    re.IGNORECASE,
)
_PIECE = re.compile(r'`[^`]+`[.,;:]?(?!\S)|"[^"]*"[.,;:]?(?!\S)|“[^”]*”[.,;:]?(?!\S)|\S+')
_HARMLESS = re.compile(r"\(?(?![a-fA-F]{7})(?:[^\W\d_]+(?:['’-][^\W\d_]+)*['’]?|\d{1,6}(?:[.,]\d{1,3})*%?)\)?[.,;:]?")


def code(text: str, limit: int = CODE_LIMIT) -> str:
    shown = _ACTS_IN_A_COMMIT.sub(rf"\g<0>{WORD_JOINER}", _line(text, limit)) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def link(url: str) -> str:
    """Its text is the URL itself. One that can't be shown as it is, such as one with a secret, is only text."""
    shown, target = code(url), quote(url.partition("#")[0], safe="%/:?=&+,;~")
    return f"[{shown}]({target.replace('&', '&amp;')})" if shown == f"`{url}`" else shown


def prose(text: str) -> str:
    """A sentence that may quote a page. Ordinary words and numbers stay as they are, and the rest becomes code."""
    line = _ACTS_IN_A_COMMIT.sub(rf"\g<0>{WORD_JOINER}", _line(text, PROSE_LIMIT))
    runs = groupby(_PIECE.findall(line), key=lambda piece: bool(_HARMLESS.fullmatch(piece)))
    return " ".join(" ".join(run) if harmless else _as_code(" ".join(run)) for harmless, run in runs)


def _as_code(words: str) -> str:
    quoted, stop = (words[:-1], words[-1]) if words[:-1].strip() and words[-1] in ".,;:" else (words, "")
    return code(quoted[1:-1] if re.fullmatch("`[^`]+`", quoted) else quoted) + stop


def _line(text: str, limit: int) -> str:
    line = plain(text).strip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numbers_from: int | None = None) -> list[str]:
    """The lines of a table, whose columns from `numbers_from` on are aligned right."""
    rule = ["--:" if numbers_from is not None and i >= numbers_from else "---" for i in range(len(header))]
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, rule, *rows)]


def fit(blocks: Iterable[str], limit: int) -> str:
    """As many whole blocks as the limit allows, a line each, so that no code span is ever cut open."""
    kept: list[str] = []
    for block in blocks:
        limit -= len(block.encode()) + 1
        if limit < 0:
            return "\n".join([*kept, "", "The rest is too long to show here. The run's log has all of it."])
        kept.append(block)
    return "\n".join(kept)
