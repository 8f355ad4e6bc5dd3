"""A selector as steps and conditions, and its spelling in CSS and in XPath."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cssselect import GenericTranslator

from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.page.selector import name_test

ConditionKind = Literal[
    "class", "not class", "stem", "equals", "starts", "with", "without", "place", "last", "not first", "not last",
    "has", "has no", "has no class", "outside", "outside class", "contains", "lacks", "after", "after label",
]  # fmt: skip


class Condition(NamedTuple):
    kind: ConditionKind
    name: str = ""
    """A class, an attribute or a tag."""
    value: str = ""


class Step(NamedTuple):
    tag: str | None
    conditions: tuple[Condition, ...] = ()
    direct: bool = False
    """Whether the next step is a child of this one, not just a descendant."""


_CSS: dict[ConditionKind, str] = {
    "class": ".{name}",
    "not class": ":not(.{name})",
    "stem": "[class*={value}]",
    "equals": "[{name}={value}]",
    "starts": "[{name}^={value}]",
    "with": "[{name}]",
    "without": ":not([{name}])",
    "place": ":nth-of-type({name})",
    "last": ":last-of-type",
    "not first": ":not(:first-of-type)",
    "not last": ":not(:last-of-type)",
    "has": ":has({name})",
    "has no": ":not(:has({name}))",
    "has no class": ":not(:has(.{name}))",
    "outside": ":not({name} *)",
    "outside class": ":not(.{name} *)",
    "contains": ":contains({value})",
    "lacks": ":not(:contains({value}))",
    "after": "{name} + ",
    "after label": "{name}:contains({value}) + ",
}
_XPATH: dict[ConditionKind, str] = {
    "class": "{has_class}",
    "not class": "not({has_class})",
    "stem": "contains(@class, {value})",
    "equals": "@{name}={value}",
    "starts": "starts-with(@{name}, {value})",
    "with": "@{name}",
    "without": "not(@{name})",
    "place": "{name}",
    "last": "last()",
    "not first": "position() > 1",
    "not last": "position() < last()",
    "has": ".//{name}",
    "has no": "not(.//{name})",
    "has no class": "not(.//*[{has_class}])",
    "outside": "not(ancestor::{name})",
    "outside class": "not(ancestor::*[{has_class}])",
    "contains": "contains(., {value})",
    "lacks": "not(contains(., {value}))",
    "after": "preceding-sibling::*[1][self::{name}]",
    "after label": "preceding-sibling::*[1][self::{name}][contains(., {value})]",
}
# A shorter class name may well turn up inside another.
_DISTINCTIVE = 4
BY_PLACE = frozenset({"place", "last", "not first", "not last"})
BY_SIBLING = frozenset({"after", "after label"})
BY_NAME = frozenset({"class", "stem", "equals", "starts", "with"})
BY_LABEL = frozenset({"contains", "after label"})
# Only such tags and attributes are written, so a page can't put syntax into a selector.
PLAIN_NAME = re.compile(r"(?:\{[^{}]*\})?[A-Za-z][A-Za-z0-9_-]*\Z")
_NAMES_A_TAG = BY_SIBLING | {"has", "has no", "outside"}


def css(steps: Sequence[Step]) -> str:
    return "".join(_css_step(step) + (" > " if step.direct else " ") for step in steps).rstrip("> ")


def _css_step(step: Step) -> str:
    before, after = "", ""
    for kind, name, value in sorted(step.conditions, key=lambda condition: _CSS[condition.kind][0] == ":"):
        if kind == "equals" and name == "id":
            after += "#" + _identifier(value)
        elif kind == "place" and name == "1":
            after += ":first-of-type"
        else:
            spelled = name if kind == "place" else name_test(name) if kind in _NAMES_A_TAG else _identifier(name)
            text = _CSS[kind].format(name=spelled, value=_string(value))
            before, after = (text, after) if kind in BY_SIBLING else (before, after + text)
    return before + (name_test(step.tag or "") + after or "*")


def _identifier(name: str) -> str:
    def escaped(char: re.Match[str]) -> str:
        plain = char[0].isascii() and char[0].isprintable() and not char[0].isalnum()
        return "\\" + char[0] if plain else f"\\{ord(char[0]):06x} "

    return re.sub(r"^\d|^-(?=\d|-|$)|[^\w-]", escaped, name)


def _string(value: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def xpath(steps: Sequence[Step], *, whole_classes: bool) -> str:
    """Without `whole_classes` a class is found as a substring, which reads better where it selects the same."""
    return "".join(_xpath_step(step, whole_classes) + ("/" if step.direct else "//") for step in steps).rstrip("/")


def _xpath_step(step: Step, whole_classes: bool) -> str:
    text, literal = name_test(step.tag or "*", xpath=True), GenericTranslator.xpath_literal
    # A position counts among what earlier predicates left, so it goes first.
    for kind, name, value in sorted(step.conditions, key=lambda condition: condition.kind not in BY_PLACE):
        has_class = f"contains(@class, {literal(name)})"
        if whole_classes or len(name) < _DISTINCTIVE:
            has_class = f"contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})"
        spelled = name_test(name, xpath=True) if kind in _NAMES_A_TAG else name
        text += "[" + _XPATH[kind].format(name=spelled, value=literal(value), has_class=has_class) + "]"
    return text


def narrowing(condition: Condition, *, is_xpath: bool) -> str:
    """What to add to a selector's last step."""
    step = Step("a", (condition,))
    return (_xpath_step(step, whole_classes=True) if is_xpath else _css_step(step)).removeprefix("a")


def suffix(accessor: Accessor, *, is_xpath: bool, all_text_nodes: bool) -> str:
    if accessor == TEXT:
        return "" if not all_text_nodes else "//text()" if is_xpath else " ::text"
    if accessor == OWN:
        return "/text()" if is_xpath else "::text"
    return f"/{accessor}" if is_xpath else f"::attr({accessor.attribute})"
