"""Text written as a YAML scalar that YAML 1.1 and 1.2 both read back as that text."""

from __future__ import annotations

import re
from typing import NamedTuple

from selheal_action.files.yaml.tree import Node

# Narrower than YAML's own rule. It opens with nothing that could begin a number, a date or an indicator.
_PLAIN = re.compile(r"(?!.*(?:: | #|[: ]$))(?:[^\W\d]|\.[^\W\d_]|\.?/|\().*")
_KEYWORD = re.compile(r"(?i:y|n|yes|no|on|off|true|false|null|\.inf|\.nan)|_[\d_.]*")
# Between brackets these end a plain scalar, in one parser or another.
_FLOW_INDICATOR = re.compile(r"[\[\]{},:?]")
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*(?:\s|#.*)+)*")
_TIGHT_COMMENT = re.compile(r" +#[^\s#]")
_BLOCK = re.compile(r"[|>][^\r\n]*\s*(.*\S)", re.DOTALL)


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def scalar(text: str, style: str = "", *, in_flow: bool = False) -> str:
    """`style` is the quote to prefer. Without one, the text is quoted only where it must be."""
    if text.isprintable():
        if not style and _is_plain(text, in_flow):
            return text
        if style == "'" or (not style and ('"' in text or "\\" in text)):
            return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text)) + '"'


def rewritten(node: Node, text: str) -> Splice:
    """The smallest change that makes a scalar, or an alias of one, read as `text`. Its anchor and its style stay."""
    # Unquoted, the text would run into a comment that has no space after its #.
    style = (not node.target and node.style) or ('"' if _TIGHT_COMMENT.match(node.file_text, node.end) else "")
    if node.target:
        return Splice(node.start, node.end, scalar(text, style, in_flow=node.in_flow))
    start = properties.end() if (properties := _ANCHOR_AND_TAG.match(node.file_text, node.start)) else node.start
    if node.style in ("|", ">") and (block := _BLOCK.match(node.file_text, start, node.end)):
        return Splice(block.start(1), block.end(1), text)
    return Splice(start, node.end, scalar(text, style, in_flow=node.in_flow))


def _is_plain(text: str, in_flow: bool) -> bool:
    return bool(_PLAIN.fullmatch(text)) and not (_KEYWORD.fullmatch(text) or (in_flow and _FLOW_INDICATOR.search(text)))


def _escaped(character: str) -> str:
    if character.isprintable():
        return "\\" + character if character in '"\\' else character
    return f"\\u{ord(character):04x}" if character <= "\uffff" else f"\\U{ord(character):08x}"
