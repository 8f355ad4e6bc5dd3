"""What to tell a person whose selector or indentation YAML did not read as they meant it."""

from __future__ import annotations

import re

from ruamel.yaml.error import MarkedYAMLError

CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: |\r?$)", re.MULTILINE)
BACKSLASH = "YAML reads a backslash between double quotes as an escape. Use single quotes."
_ENTRY = re.compile(r"\s*(?:- +|[^\s:#][^:#]*: +)+(?P<value>.*?)(?: +# .*)?\s*$")
# A value that opens with one of YAML's indicators or with a quote that closes too soon, or that holds ": ".
_NEEDS_QUOTES = re.compile(r"""[\[*>@%`,|]|"[^"]*".|'[^']*'.|[^{"'].*:(?: |$)""")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u3000]")


def quoted(text: str) -> str:
    """The text as a YAML string that a person would type."""
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def odd_space(text: str) -> str | None:
    found = _ODD_SPACE.search(text)
    return found and f"U+{ord(found[0]):04X} only looks like a space. Type a plain space in its place."


def syntax_advice(error: MarkedYAMLError, source: str) -> tuple[int, str]:
    if marker := CONFLICT_MARKER.search(source):
        return source.count("\n", 0, marker.start()) + 1, "the file holds merge-conflict markers. Finish the merge."
    place = error.problem_mark
    if source[place.index : place.index + 1] == "\t":
        return place.line + 1, "YAML does not allow a tab here. Use spaces."
    if "escape" in error.problem:
        return place.line + 1, BACKSLASH
    opened = error.context_mark if error.context_mark and "block" not in error.context else place
    lines = source.splitlines()
    for mark in (opened, place):
        if mark.line < len(lines) and (advice := _line_advice(lines[mark.line])):
            return mark.line + 1, advice
    return opened.line + 1, f"this is not valid YAML: {error.problem}. Check its indentation, colons and quotes."


def _line_advice(line: str) -> str | None:
    entry = _ENTRY.match(line)
    value = entry["value"] if entry else ""
    if value.startswith("{") and "}" not in re.sub(r" #.*", "", value) and "}" in value:
        return "YAML reads an unquoted # as a comment. Put the selector in quotes."
    if "{" in line and re.search(r"[^\s:]\[", line):
        return "YAML ends an unquoted value at a bracket between { and }. Put the selector in quotes."
    if _NEEDS_QUOTES.match(value) and not value.startswith("[ ") and value not in ("[", ">", "|"):
        return f"YAML can't read this value as it stands. If it is one piece of text, write {quoted(value)}."
    return odd_space(line)
