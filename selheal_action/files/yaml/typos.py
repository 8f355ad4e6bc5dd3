"""What to tell a person whose selector or indentation YAML did not read as they meant it."""

from __future__ import annotations

import re

from ruamel.yaml.error import MarkedYAMLError

from selheal_action.files.disk import conflict_line

BACKSLASH = "YAML reads a backslash between double quotes as an escape. Use single quotes."
# Advice looks no further along a line than this, which keeps its patterns quick on any input.
LONGEST_LINE = 500
_KEY = re.compile(r"[^:#]*:.?")
_ENTRY = re.compile(r"\s*(?:- +|[^\s:#][^:#]*: +)(?P<value>.*?)(?: +# .*)?\s*$")
# A value that opens with one of YAML's indicators, or that holds a colon which YAML takes for a key's.
_NEEDS_QUOTES = re.compile(r"""[*@%`,]|[\[>|].|[^{"'].*:(?: |$)""")
_QUOTE_CLOSES_EARLY = re.compile(r"""(["'])(.*\1.*)\1""")
_COMMENT_IN_BRACKETS = re.compile(r"[^#]*(?:^|\s)[{\[][^#]* #\S.*[}\]]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u3000]")


def quoted(text: str) -> str:
    """The text as a YAML string that a person would type."""
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def odd_space(text: str) -> str | None:
    found = _ODD_SPACE.search(text)
    return found and f"U+{ord(found[0]):04X} only looks like a space. Type a plain space in its place."


def syntax_advice(error: MarkedYAMLError, file_text: str) -> tuple[int, str]:
    if conflict := conflict_line(file_text):
        return conflict, "the file holds merge-conflict markers. Finish the merge."
    place = error.problem_mark
    if file_text[place.index : place.index + 1] == "\t":
        return place.line + 1, "YAML does not allow a tab here. Use spaces."
    if "escape" in error.problem or "escape" in (error.context or ""):
        return place.line + 1, BACKSLASH
    # An open quote or bracket is noticed lines later, and a block's start is far from its fault.
    first = error.context_mark.line if error.context_mark and "block" not in error.context else place.line
    lines = [line[:LONGEST_LINE] for line in re.split(r"\r\n?|\n", file_text)]
    for number, advise in ((first, _line_advice), (place.line, _line_advice), (first - 1, _carried_over)):
        if 0 <= number < len(lines) and (advice := advise(lines[number])):
            return number + 1, advice
    return first + 1, f"this is not valid YAML: {error.problem}. Check its indentation, colons and quotes."


def _carried_over(line: str) -> str | None:
    """Slips that may show only on the next line."""
    if _COMMENT_IN_BRACKETS.match(line):
        return "YAML reads an unquoted # as a comment. Put the value in quotes."
    return odd_space(key[0]) if (key := _KEY.match(line)) else None


def _line_advice(line: str) -> str | None:
    if line.startswith("```"):
        return "this line is Markdown's code fence, not YAML. Remove it."
    if advice := _carried_over(line):
        return advice
    value = entry["value"] if (entry := _ENTRY.match(line)) else ""
    if value.startswith("{") and re.search(r"[^\s:]\[|: [@*>%]|\][^\s,}]", value):
        return "between { and }, YAML can't read a value with brackets, or one that starts with a symbol. Quote it."
    if early := _QUOTE_CLOSES_EARLY.fullmatch(value):
        return f"the quote closes before the value's end. Write {quoted(early[2])}."
    if _NEEDS_QUOTES.match(value):
        return f"YAML can't read this value as it stands. If it is one piece of text, write {quoted(value)}."
    return None
