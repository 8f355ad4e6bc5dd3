"""Reading and rewriting an XPath's text."""

from __future__ import annotations

import re
from itertools import pairwise

_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
_CALL = re.compile(r"(?<![\w.-])([A-Za-z_][\w.-]*(?::[A-Za-z_][\w.-]*)?)\s*\(")
_PREFIX = re.compile(r"(?<![\w.-])([A-Za-z_][\w.-]*):(?!:)")
_CALLABLE = frozenset(
    "and or div mod node text comment processing-instruction last position count id local-name namespace-uri name "
    "string concat starts-with contains substring-before substring-after substring string-length normalize-space "
    "translate boolean not true false lang number sum floor ceiling round has-class re:test re:match re:replace "
    "set:difference set:distinct set:has-same-node set:intersection set:leading set:trailing".split()
)
_CSS_DESCENT = re.compile(r"/descendant(?:-or-self)?::")
_CSS_OPENING = re.compile(
    r"descendant-or-self::\*\[\(*(?:@class and contains\(@class, |@(?P<name>[\w-]+) = )(?P<value>'[^']*')"
)
_CHOICE_OR_PLACE = re.compile(r" or |position\(|last\(|\[\d")
_CSS_NEXT_SIBLING = re.compile(r"following-sibling::\*(?=\[( *)\])")
_PLAIN_PATH = re.compile(r"\.?(?://?[\w*-]+(?:\[ *\])*)+(?://?text\(\)|/@[\w-]+)?")
_PLAIN_DESCENT = re.compile(r"(?<=[\w*\]-])//")


def without_literals(xpath: str) -> str:
    """The same text, place for place, with the insides of its strings blanked."""
    return _LITERAL.sub(lambda found: f'"{" " * (len(found[0]) - 2)}"', xpath)


def skeleton(xpath: str) -> str:
    """The same text, place for place, with the insides of its strings and predicates blanked."""
    characters, level = [], 0
    for character in without_literals(xpath):
        level -= character == "]"
        characters.append(character if level <= 0 else " ")
        level += character == "["
    return "".join(characters)


def unknown_name(xpath: str) -> str | None:
    """libxml2 notices these only when it reaches them, which may be on some pages and not on others."""
    bare = without_literals(xpath)
    if function := next((name for name in _CALL.findall(bare) if name not in _CALLABLE), None):
        return f"XPath 1.0 has no function {function}()"
    if prefix := next((name for name in _PREFIX.findall(bare) if name not in ("re", "set", "xml")), None):
        return f"no namespace {prefix} is registered. For a name with a colon, write *[name()='{prefix}:...']"
    return "it uses a variable" if "$" in bare else None


def stages(xpath: str, *, from_css: bool) -> list[str]:
    """A path cut before each descent, whose results libxml2 would merge in quadratic time.

    Each stage is to be run from the outermost results of the one before. Other expressions are left whole.
    """
    if from_css:
        xpath = _with_quick_siblings(xpath)
    shape = skeleton(xpath)
    if "|" in shape or not (from_css or _PLAIN_PATH.fullmatch(shape)):
        return [xpath]
    first, *rest = _cut(xpath, [m.start() for m in (_CSS_DESCENT if from_css else _PLAIN_DESCENT).finditer(shape)])
    return [first, *(f".{stage}" for stage in rest)]


def by_attribute(xpath: str) -> str:
    """CSS that starts with a class or an attribute, as a search of the attributes, which libxml2 does twice as fast.

    It merges their elements in quadratic time, so this is not for a large page.
    """
    found = _CSS_OPENING.match(xpath)
    if not found or _CHOICE_OR_PLACE.search(without_literals(xpath)):
        return xpath
    name, value = found["name"] or "class", found["value"]
    return f"descendant-or-self::*/@{name}[contains(., {value})]/parent::{xpath.removeprefix('descendant-or-self::')}"


def with_clock(xpath: str) -> str:
    """Calls `time-left()` before each inner predicate, so that a runaway search ends soon after it is given up."""
    shape, predicates = skeleton(xpath), re.finditer(r"\[(?!\s*\d+\s*\])", without_literals(xpath))
    return "[time-left() > 0]".join(_cut(xpath, [found.start() for found in predicates if shape[found.start()] == " "]))


def _with_quick_siblings(xpath: str) -> str:
    """CSS's `a + b` comes as a search of all of a's later siblings."""
    steps = _CSS_NEXT_SIBLING.finditer(skeleton(xpath))
    places = [step.end() for step in steps if xpath.endswith("(position() = 1)", 0, step.end(1))]
    return "[1]/self::*".join(_cut(xpath, places))


def _cut(text: str, places: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *places, len(text)])]
