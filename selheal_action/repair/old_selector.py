"""What a selector's own text says of the elements that it used to find."""

from __future__ import annotations

import re
from typing import NamedTuple

from lxml import etree

from selheal_action.elements.names import naming
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import accessor_of, inner
from selheal_action.page.document import storable
from selheal_action.page.selector import Selector
from selheal_action.page.xpath_text import skeleton, without_literals

_STEP = re.compile(r"\(*(?:([a-z-]+)::)?(\*|[A-Za-z][\w-]*)(?![\w(:-])")
_SELF = re.compile(r"self::([A-Za-z][\w-]*)")
_ATTRIBUTE_OR_LITERAL = re.compile(r"""@([A-Za-z][\w-]*)|(has-class)|"([^"]*)"|'([^']*)'""")
_ABOUT_OTHERS = re.compile(r"\bnot\(|\bdescendant::|\.//")
_NEAR = 2


class _Step(NamedTuple):
    tag: str
    names: frozenset[str]
    words: frozenset[str]
    text: str
    """What its text had to hold."""


def markup_of(selector: Selector, item: Selector | None = None) -> Profile:
    """The tags, names and label that it spells out. Of several alternatives, the first stands for all."""
    steps: list[_Step] = []
    label = ""
    for axis, step in [*(_steps(item) if item else ()), *_steps(selector)]:
        if "sibling" in axis and steps:
            label = steps.pop().text or label
        steps.append(step)
    own, *above = reversed(steps or [_Step("", frozenset(), frozenset(), "")])
    return Profile(
        way=str(accessor_of(selector)),
        label=label,
        tags=[own.tag] if own.tag else [],
        ancestry=[step.tag for step in above if step.tag],
        names=sorted(own.names),
        words=sorted(own.words),
        near_words=sorted({word for step in above[:_NEAR] for word in step.words}),
        far_words=sorted({word for step in above[_NEAR:] for word in step.words}),
    )


def _steps(selector: Selector) -> list[tuple[str, _Step]]:
    xpath = inner(selector).as_xpath
    found = []
    for piece in re.finditer(r"[^/]+", skeleton(xpath).partition("|")[0]):
        text = xpath[piece.start() : piece.end()].strip()
        if (opening := _STEP.match(text)) and text != "descendant-or-self::*":
            tag = own[1] if (own := _SELF.search(text)) else opening[2].strip("*")
            found.append((opening[1] or "", _step(tag.lower(), text)))
    return found


def _step(tag: str, text: str) -> _Step:
    if others := _ABOUT_OTHERS.search(without_literals(text), text.find("[") + 1 or len(text)):
        text = text[: others.start()]
    element, attribute, shown = etree.Element("step"), None, ""
    for name, has_class, *quoted in _ATTRIBUTE_OR_LITERAL.findall(text):
        literal = storable("".join(quoted).strip())
        if name or has_class:
            attribute = name or "class"
        elif literal and attribute:
            element.set(attribute, f"{element.get('class', '')} {literal}" if attribute == "class" else literal)
            attribute = None
        elif literal:
            shown = literal
    named = naming(element)
    return _Step(tag, frozenset(named.spelled), named.words, shown)
