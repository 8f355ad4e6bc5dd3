"""A selector in parsel's dialect of CSS, or XPath, and what it matches."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect
from lxml import etree
from parsel.csstranslator import css2xpath

from selheal_action.errors import SelectorError
from selheal_action.page.document import Element
from selheal_action.page.text import tidy, visible_text

XPATH_OPENINGS = ("/", "./", "(")
_CSS_SUFFIX = re.compile(r"""::(?:text|attr\(\s*["']?([^)"']+?)["']?\s*\))\s*$""")
_XPATH_SUFFIX = re.compile(r"(?:/text\(\)|(?:^|/)@([\w:.-]+))\)?(?:\[\d+\])?\s*$")


class Match(NamedTuple):
    element: Element
    value: str
    """An element's visible text, or the very string that parsel returns for `::text` and `::attr()`."""


@dataclass(frozen=True)
class Selector:
    text: str
    is_xpath: bool

    @classmethod
    def parse(cls, text: str, *, xpath: bool = False) -> Selector:
        """Raises SelectorError, quoting the selector, when it is not valid."""
        selector = cls(text, xpath or text.startswith(XPATH_OPENINGS))
        _compile(selector)
        return selector

    def __str__(self) -> str:
        return self.text

    @property
    def reads_strings(self) -> bool:
        """Whether it ends in `::text`, `::attr()`, `/text()` or `/@name`, and so yields strings, not elements."""
        return self._suffix() is not None

    @property
    def attribute(self) -> str | None:
        suffix = self._suffix()
        return suffix[1] if suffix else None

    def _suffix(self) -> re.Match[str] | None:
        return (_XPATH_SUFFIX if self.is_xpath else _CSS_SUFFIX).search(self.text)

    def elements(self, context: Element) -> list[Element]:
        """The element behind each match, blank ones included."""
        return [_owner(found, context) for found in self._evaluate(context)]

    def matches(self, context: Element, exclude: tuple[Selector, ...] = ()) -> list[Match]:
        """Every match that has a value, in document order."""
        noise = {element for selector in exclude for element in selector.elements(context)}
        matches = []
        for found in self._evaluate(context):
            element = _owner(found, context)
            if noise and not noise.isdisjoint([element, *element.iterancestors()]):
                continue
            value = str(found) if isinstance(found, str) else visible_text(found, noise)
            if tidy(value):
                matches.append(Match(element, value))
        return matches

    def _evaluate(self, context: Element) -> list[Any]:
        try:
            found = _compile(self)(context)
        except etree.XPathError as error:
            raise SelectorError(f"{self.text!r} can't be evaluated: {error}") from None
        return found if isinstance(found, list) else [str(found)]


def _owner(found: Any, context: Element) -> Element:
    if not isinstance(found, str):
        return found  # type: ignore[no-any-return]
    owner = found.getparent() if isinstance(found, etree._ElementUnicodeResult) else None
    if owner is not None and getattr(found, "is_tail", False):
        owner = owner.getparent()
    return context if owner is None else owner


@lru_cache(maxsize=4096)
def _compile(selector: Selector) -> etree.XPath:
    try:
        return etree.XPath(selector.text if selector.is_xpath else css2xpath(selector.text))
    except (cssselect.SelectorError, etree.XPathError, ValueError) as error:
        dialect = "XPath" if selector.is_xpath else "CSS"
        raise SelectorError(f"{selector.text!r} is not valid {dialect}: {error}") from None
