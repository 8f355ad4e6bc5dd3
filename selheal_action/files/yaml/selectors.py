"""A selector as a person typed or pasted it into YAML."""

from __future__ import annotations

import re

from selheal_action.errors import SelectorError
from selheal_action.files.yaml.tree import Node
from selheal_action.files.yaml.typos import BACKSLASH, odd_space
from selheal_action.files.yaml.values import ValueType, cut_advice, text, uncut
from selheal_action.page.dialect import PARSEL, Dialect
from selheal_action.page.selector import Selector

_STRINGS = re.compile(r""""[^"]*"|'[^']*'|\\.""")
_CURLY_QUOTE = re.compile("[“”‘’„]")


def _read(node: Node, *, xpath: bool, dialect: Dialect = PARSEL) -> Selector:
    written = text.read(node)
    if (whole := uncut(node)) and not written:
        raise node.mistake(f"the selector is empty. {cut_advice(node, whole)}")
    if not written:
        raise node.mistake("the selector is empty.")
    # Only a remark that is set off by spaces and can't be the rest of a selector, such as `  #was h2?`, is plainly one.
    if whole and (whole.startswith(f"{written} #") or _is_valid(whole, xpath)):
        raise node.mistake(f"the selector is cut short. {cut_advice(node, whole)}")
    if problem := lookalike(written):
        raise node.mistake(problem)
    try:
        return Selector.parse(written, xpath=xpath, dialect=dialect)
    except SelectorError as error:
        advice = f" {BACKSLASH}" if node.style == '"' and "\\" in node.as_typed else ""
        raise node.mistake(f"{str(error).rstrip('.')}.{advice}") from None


def lookalike(written: str) -> str | None:
    """CSS takes these characters for part of a name, so the selector would be valid and match nothing."""
    outside_strings = _STRINGS.sub("", written)
    if curly := _CURLY_QUOTE.search(outside_strings):
        return f"the selector holds the curly quote {curly[0]}. Type a straight one."
    return odd_space(outside_strings)


def _is_valid(written: str, xpath: bool) -> bool:
    try:
        Selector.parse(written, xpath=xpath)
    except SelectorError:
        return False
    return True


def in_dialect(dialect: Dialect) -> ValueType[Selector]:
    return ValueType(lambda node: _read(node, xpath=False, dialect=dialect), {"type": "string", "minLength": 1})


selector = in_dialect(PARSEL)
xpath = ValueType(lambda node: _read(node, xpath=True), selector.schema)
