"""A selector as a person typed or pasted it into YAML."""

from __future__ import annotations

import re

from selheal_action.errors import SelectorError
from selheal_action.files.tree import Node
from selheal_action.files.typos import BACKSLASH, odd_space
from selheal_action.files.values import Value, cut_advice, text, uncut
from selheal_action.page.selector import Selector

_STRINGS = re.compile(r""""[^"]*"|'[^']*'|\\.""")
_CURLY_QUOTE = re.compile("[“”‘’„]")


def _read(node: Node, *, xpath: bool) -> Selector:
    written = text.read(node)
    if (whole := uncut(node)) and not written:
        raise node.mistake(f"the selector is empty. {cut_advice(whole)}.")
    if not written:
        raise node.mistake("the selector is empty.")
    # A remark such as `#was h2?` can't be the rest of a selector. `#main p` can, and only the author knows.
    if whole and _is_valid(whole, xpath):
        advice = f"{cut_advice(whole)}. If it is a comment, put a space after the #."
        raise node.mistake(f"the selector is cut short. {advice}")
    _refuse_lookalikes(node, _STRINGS.sub("", written))
    try:
        return Selector.parse(written, xpath=xpath)
    except SelectorError as error:
        raise node.mistake(f"{str(error).rstrip('.')}.{_advice(node)}") from None


def _refuse_lookalikes(node: Node, outside_strings: str) -> None:
    """CSS takes these characters for part of a name, so the selector would be valid and match nothing."""
    if advice := odd_space(outside_strings):
        raise node.mistake(advice)
    if curly := _CURLY_QUOTE.search(outside_strings):
        raise node.mistake(f"the selector holds the curly quote {curly[0]}. Type a straight one.")


def _advice(node: Node) -> str:
    has_escapes = node.style == '"' and "\\" in node.as_typed
    return f" {BACKSLASH}" if has_escapes else ""


def _is_valid(written: str, xpath: bool) -> bool:
    try:
        Selector.parse(written, xpath=xpath)
    except SelectorError:
        return False
    return True


selector = Value(lambda node: _read(node, xpath=False), {"type": "string", "minLength": 1})
xpath = Value(lambda node: _read(node, xpath=True), selector.schema)
