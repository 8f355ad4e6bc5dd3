"""The arguments of Beautiful Soup's `find` and `find_all` as CSS, and back."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cssselect import GenericTranslator

from selheal_action.files.python.chains import same
from selheal_action.page.selector import Selector

# Beautiful Soup splits these into words, and one word is enough for a match.
_WORD_LISTS = frozenset({"class", "rel", "rev", "accept-charset", "headers", "accesskey", "dropzone"})
_CHILD = ":scope > "
_NAME = r"-?[^\W\d][\w-]*"
_CONDITION = re.compile(
    rf"""\.(?P<class>{_NAME})|\#(?P<id>{_NAME})"""
    rf"""|\[(?P<name>{_NAME})(?:~?=(?:(?P<bare>{_NAME})|"(?P<double>[^"\\]+)"|'(?P<single>[^'\\]+)'))?\]"""
)


class Find(NamedTuple):
    tag: str | None
    attributes: dict[str, str | bool]
    """True stands for any value."""
    recursive: bool = True


class Search(NamedTuple):
    css: str
    condition: str = ""
    """In XPath, what it asks of a match's text."""

    @property
    def finds_strings(self) -> bool:
        return self.css == "*" and bool(self.condition)


def search_in(call: ast.Call) -> Search | None:
    """None unless its arguments are written in it, and CSS and a condition can say them."""
    given = {keyword.arg or "": keyword.value for keyword in call.keywords}
    text = given.pop("string", None) or given.pop("text", None)
    try:
        arguments = [ast.literal_eval(argument) for argument in call.args]
        css = css_of(arguments, {name: ast.literal_eval(value) for name, value in given.items()})
    except (ValueError, TypeError):
        return None
    condition = _text_condition(text) if text else ""
    is_unclear = css == "*" and text and (arguments or given)  # Whether it finds tags or strings.
    return None if css is None or condition is None or is_unclear else Search(css, condition)


def css_of(arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str | None:
    """None for what CSS can't say, such as a regular expression, a function, `string` or `limit`."""
    given = dict(zip(("name", "attrs", "recursive", "string", "limit"), arguments, strict=False)) | dict(keywords)
    if any(given.pop(other, None) is not None for other in ("string", "text", "limit")):
        return None
    tags, attributes, recursive = given.pop("name", None), given.pop("attrs", None), given.pop("recursive", True)
    attributes = attributes if isinstance(attributes, dict) else {"class": attributes} if attributes else {}
    attributes = attributes | {"class" if name == "class_" else name: value for name, value in given.items()}
    compounds = [""] if tags in (None, True) else _choices(tags)
    if not all(isinstance(tag, str) and re.fullmatch(f"(?:{_NAME})?", tag) for tag in compounds):
        return None
    for name, wanted in attributes.items():
        values = _choices(wanted)
        conditions = [condition for value in values if (condition := _condition(name, value))]
        if len(conditions) < len(values):
            return None
        compounds = [compound + condition for compound in compounds for condition in conditions]
    return ", ".join(("" if recursive else _CHILD) + (compound or "*") for compound in compounds) or None


def find_of(css: str) -> Find | None:
    """None unless it is the very selector that `css_of` gives for some `find`."""
    rest = css.removeprefix(_CHILD)
    tag = re.match(_NAME, rest)
    attributes: dict[str, str | bool] = {}
    position = tag.end() if tag else 0
    while found := _CONDITION.match(rest, position):
        name = found["name"] or ("class" if found["class"] else "id")
        value = found["class"] or found["id"] or found["bare"] or found["double"] or found["single"]
        attributes[name], position = value or True, found.end()
    find = Find(tag[0] if tag else None, attributes, rest == css)
    return find if same(Selector(css_of(find, {}) or "", False), Selector(css, False)) else None


def _text_condition(wanted: ast.expr, variable: str = "") -> str | None:
    """`variable` is a lambda's parameter."""
    literal = GenericTranslator.xpath_literal
    match wanted:
        case ast.Constant(str(text)) if text.isprintable() and not variable:
            return f". = {literal(text)}"
        case ast.Call(ast.Attribute(ast.Name("re"), "compile"), [ast.Constant(str(text)), *flags], []):
            flag = {"": "", "re.I": ", 'i'", "re.IGNORECASE": ", 'i'"}.get("".join(map(ast.unparse, flags)))
            return f"re:test(., {literal(text)}{flag})" if flag is not None and text.isprintable() else None
        case ast.Lambda(ast.arguments(args=[parameter]), body):
            return _text_condition(body, parameter.arg)
        case ast.BoolOp(ast.And(), [guard, test]) if ast.unparse(guard) in (variable, f"{variable} is not None"):
            return _text_condition(test, variable)
        case ast.Compare(ast.Constant(str(text)), [ast.In()], [ast.Name(name)]) if name == variable:
            return f"contains(., {literal(text)})" if text.isprintable() else None
        case ast.Call(ast.Attribute(ast.Name(name), "startswith"), [ast.Constant(str(text))]) if name == variable:
            return f"starts-with(., {literal(text)})" if text.isprintable() else None
    return None


def _choices(wanted: Any) -> list[Any]:
    if isinstance(wanted, set):
        return sorted(wanted, key=str)
    return list(wanted) if isinstance(wanted, list | tuple) else [wanted]


def _condition(name: Any, value: Any) -> str | None:
    if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
        return None
    if value is True:
        return f"[{name}]"
    if value is False or value is None:
        return f":not([{name}])"
    if not (isinstance(value, str) and value and value.isprintable()):
        return None
    if name in ("class", "id") and re.fullmatch(_NAME, value):
        return ("." if name == "class" else "#") + value
    escaped = re.sub(r'(["\\])', r"\\\1", value)
    return f'[{name}{_test(name, value)}"{escaped}"]'


def _test(name: str, value: str) -> str:
    return "~=" if name in _WORD_LISTS and " " not in value else "="
