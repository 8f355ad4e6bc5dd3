"""A selector in one library's dialect of CSS, or XPath, and what it matches."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import cssselect
from lxml import etree

from selheal_action.errors import LimitError, SelectorError
from selheal_action.page import bulk
from selheal_action.page.css import css_to_xpath
from selheal_action.page.dialect import PARSEL, Dialect
from selheal_action.page.dialect_css import translate, without_attribute
from selheal_action.page.document import MAX_BYTES, Document, Element, after_the_end, is_xml, parse
from selheal_action.page.memo import memoized
from selheal_action.page.text import visible_text
from selheal_action.page.xpath import MAX_SECONDS, CompiledXPath
from selheal_action.page.xpath_text import skeleton, unknown_name

XPATH_OPENINGS = ("/", "./", "(")
# Matches that lie inside one another repeat their text, on a deep page thousands of times.
MAX_CHARACTERS = 2 * MAX_BYTES
_CSS_SUFFIX = re.compile(r"""::(?:text|attr\(\s*["']?([^)"']+?)["']?\s*\))\s*$""", re.IGNORECASE)
_XPATH_SUFFIX = re.compile(r"(?:\b(?:text|comment)\(\s*\)|(?:@|attribute::)(?:([\w:.-]+)|\*))[\s\[\])]*$")
_ONE_STRING = re.compile(r"\s*(string|normalize-space)\s*\((.+)\)\s*", re.DOTALL)
_FROM_THE_TOP = re.compile(r"(?:^|[|(,])\s*/")
_FIRST_STEP_HTML = re.compile(r"(?:^|(?<=[|(]))\s*/(?=html\b)")
_PASTING_HINTS = {
    r":(?:is|where)\([^)]*(?::not\(|[\w\]*][\s>+~]+[\w.#\[*])": (
        "parsel takes only simple selectors in :is() and :where(). Write each out in full, with commas between"
    ),
    r"querySelector|^\$[$x]?\(": "This is JavaScript: keep only the selector between its quotes",
    r"^\s*>": "To start from the record's own children, write :scope before the >",
    r"^\s*(?:\.\./|@|[\w-]+\(|[\w*]+//?[\w@*])|\[@|-sibling::": "If it is XPath, use the key `xpath`",
    r"\.[\w-]+(?:[/.]\d|-\[|:(?!:|not|is|has|nth|first|last|only|contains))": (
        "If a class name holds one of : / . [ ] or %, put a backslash before it"
    ),
}


class Match(NamedTuple):
    element: Element
    value: str
    """An element's visible text, or the very string that parsel returns for anything else."""


@dataclass(frozen=True)
class Selector:
    text: str
    is_xpath: bool
    dialect: Dialect = PARSEL
    index: int | None = None
    """The one match that is read, counted from 0 with blank ones included. With None, all are."""

    @classmethod
    def parse(cls, text: str, *, xpath: bool = False, dialect: Dialect = PARSEL) -> Selector:
        """Raises SelectorError, quoting the selector, when it is not valid."""
        selector = cls(text, xpath or text.lstrip().startswith(XPATH_OPENINGS), dialect)
        _compile(selector.text, selector.is_xpath, False, dialect)
        return selector

    def __str__(self) -> str:
        return self.text

    @property
    def native(self) -> str:
        """What its library is given: outside parsel, CSS has no `::attr()`."""
        return self.text if self.is_xpath or self.dialect.is_parsel else without_attribute(self.text)

    @property
    def as_xpath(self) -> str:
        return _as_xpath(self.text, self.is_xpath, False, self.dialect, False)

    @property
    def reads_strings(self) -> bool:
        """Whether it yields strings, not elements, as `::text`, `::attr()`, `/text()`, `/@name` and `string()` do."""
        return self._suffix() is not None or self.is_scalar

    @property
    def attribute(self) -> str | None:
        suffix = self._suffix()
        return suffix[1] if suffix else None

    @property
    def is_scalar(self) -> bool:
        """Whether it is an XPath that computes one string, number or truth value."""
        return self.is_xpath and _is_scalar(self.text)

    @property
    def call(self) -> tuple[str, Selector] | None:
        """The function and the path of `string(path)` or `normalize-space(path)`."""
        if not self.is_xpath or not (found := _ONE_STRING.fullmatch(self.text)):
            return None
        try:
            path = Selector.parse(found[2].strip(), xpath=True)
        except SelectorError:
            return None
        return None if path.is_scalar else (found[1], path)

    def _suffix(self) -> re.Match[str] | None:
        return _xpath_suffix(self.text) if self.is_xpath else _CSS_SUFFIX.search(self.text)

    def elements(self, context: Element) -> list[Element]:
        """The element behind each match, blank ones included. Raises LimitError when it takes too long."""
        return [_owner(found, context) for found in self._evaluate(context)]

    def matches(self, context: Element, exclude: tuple[Selector, ...] = ()) -> list[Match]:
        """Every match that has a value, in document order. Raises LimitError when it takes too long."""
        return self.matches_in([context], exclude)[0]

    def matches_in(
        self, contexts: Sequence[Element], exclude: tuple[Selector, ...] = (), *, only_first: bool = False
    ) -> list[list[Match]]:
        """The same for each of a list's records. The limits hold for all of them together."""
        column, characters, deadline = [], 0, time.monotonic() + 2 * MAX_SECONDS
        for context, results in zip(contexts, self._evaluate_in(contexts), strict=True):
            noise = {element for selector in exclude for element in selector.elements(context)} if exclude else ()
            matches: list[Match] = []
            column.append(matches)
            for found in results:
                element = found if type(found) is etree._Element else _owner(found, context)
                if noise and (element in noise or any(ancestor in noise for ancestor in element.iterancestors())):
                    continue
                value = visible_text(found, noise) if found is element else _string(found)
                characters += len(value)
                if characters > MAX_CHARACTERS or time.monotonic() > deadline:
                    limits = f"{MAX_CHARACTERS:,} characters or {2 * MAX_SECONDS:g} seconds"
                    raise LimitError(f"the values of {self.text!r} went past the limit of {limits}")
                if value and not value.isspace():
                    matches.append(Match(element, value))
                    if only_first:
                        break
        return column

    def matches_after_the_end(self, root: Element) -> bool:
        return any(self._run(self.text, part) for part in after_the_end(root)) and not self.is_scalar

    def _evaluate_in(self, contexts: Sequence[Element]) -> Iterator[list[Any]]:
        """What does not differ between a list's records is settled once for them all."""
        are_records = len(contexts) > 1 and None not in map(Element.getparent, contexts)
        if self.index is None and are_records and "html" not in bulk.tags(contexts):
            return self._run_in(self.text, contexts)
        return map(self._evaluate, contexts)

    def _evaluate(self, context: Element) -> list[Any]:
        if self.index is None:
            return self._all(context)
        if (name := self.attribute) and self.native != self.text:
            elements = replace(self, text=self.native).elements(context)
            return [Match(element, element.get(name) or "") for element in elements]
        return self._all(context)[self.index : self.index + 1]

    def _all(self, context: Element) -> list[Any]:
        """For parsel, what follows `</html>` is in further roots, which only a path from the very top reaches."""
        if self.dialect.library == "Beautiful Soup" or not (parts := after_the_end(context)):
            return self._run(self.text, context)
        if self.is_xpath and _FROM_THE_TOP.search(skeleton(self.text)):
            return self._run(_FIRST_STEP_HTML.sub("//", self.text), context)
        unreached = {element for part in parts for element in part.iter()}
        return [found for found in self._run(self.text, context) if _owner(found, context) not in unreached]

    def _run(self, text: str, context: Element) -> list[Any]:
        return next(self._run_in(text, [context]))

    def _run_in(self, text: str, contexts: Sequence[Element]) -> Iterator[list[Any]]:
        in_record = not self.dialect.is_parsel and contexts[0].getparent() is not None
        try:
            query = _compile(text, self.is_xpath, not self.is_xpath and is_xml(contexts[0]), self.dialect, in_record)
            for context, found in zip(contexts, query.in_each(contexts), strict=True):
                yield found if isinstance(found, list) else [Match(self._source(context), _string(found))]
        except (etree.XPathError, ValueError, TypeError) as error:
            if "memory" in str(error).lower():
                raise LimitError(f"the selector {self.text!r} went past libxml2's limit on matches") from None
            raise SelectorError(f"{self.text!r} can't be evaluated: {error}") from None

    def _source(self, context: Element) -> Element:
        """The element that `string(path)` or `normalize-space(path)` reads, or else the context."""
        return next(iter(call[1].elements(context)), context) if (call := self.call) else context


@memoized
def matches_within(
    _document: Document, selector: Selector, contexts: tuple[Element, ...], only_first: bool
) -> list[list[Match]]:
    """Writing a selector, verifying it and confirming it all ask this."""
    return selector.matches_in(contexts, only_first=only_first)


def matches_on(document: Document, selector: Selector) -> list[Match]:
    return matches_within(document, selector, (document.root,), False)[0]


def name_test(tag: str, *, xpath: bool = False) -> str:
    """What selects a tag. One in an XML namespace is written so that the scraper needs no prefix registered."""
    namespace, _, name = tag.rpartition("}")
    if not namespace:
        return name
    return f"*[local-name()='{name}']" if xpath else f"*|{name}"


def _owner(found: Any, context: Element) -> Element:
    if type(found) is etree._Element:
        return found
    if isinstance(found, Match):
        return found.element
    if etree.iselement(found) and isinstance(found.tag, str):
        return found
    owner = found.getparent() if hasattr(found, "getparent") else None
    if owner is not None and getattr(found, "is_tail", False):
        owner = owner.getparent()
    return context if owner is None else owner


def _string(found: Any) -> str:
    if isinstance(found, str):
        return str(found)
    if isinstance(found, Match):
        return found.value
    if etree.iselement(found):
        return etree.tostring(found, method="html", encoding="unicode", with_tail=False)
    return str(int(found) if isinstance(found, bool) else found)


@lru_cache(maxsize=4096)
def _xpath_suffix(xpath: str) -> re.Match[str] | None:
    return _XPATH_SUFFIX.search(skeleton(xpath))


@lru_cache(maxsize=4096)
def _is_scalar(xpath: str) -> bool:
    return not isinstance(_compile(xpath, True, False)(_blank_page()), list)


@cache
def _blank_page() -> Element:
    """A parsed page is known to be small, so a selector runs on it with no thread to time it."""
    return parse("<html></html>").root


def _as_xpath(text: str, is_xpath: bool, xml: bool, dialect: Dialect, in_record: bool) -> str:
    if is_xpath:
        return text
    return css_to_xpath(text, xml=xml) if dialect.is_parsel else translate(text, dialect, in_record=in_record, xml=xml)


@lru_cache(maxsize=4096)
def _compile(text: str, is_xpath: bool, xml: bool, dialect: Dialect = PARSEL, in_record: bool = False) -> CompiledXPath:
    try:
        xpath = _as_xpath(text, is_xpath, xml, dialect, in_record)
        if "has-class" in xpath:
            import parsel  # noqa: F401 (the import registers that function)
        query = CompiledXPath(xpath, text)
        if (is_xpath or "|" in text) and (problem := unknown_name(xpath)):
            raise ValueError(problem)
        if is_xpath:
            query(_blank_page())
    except (cssselect.SelectorError, etree.XPathError, ValueError, TypeError, RecursionError) as error:
        if not (is_xpath or dialect.is_parsel):
            problem = f"can't be read as {dialect.library}'s CSS: {str(error).rstrip('.')}"
            raise SelectorError(f"{without_attribute(text)!r} {problem}") from None
        hints = (f". {hint}" for pattern, hint in _PASTING_HINTS.items() if re.search(pattern, text))
        language, hint = ("XPath", "") if is_xpath else ("CSS", next(hints, ""))
        raise SelectorError(f"{text!r} is not valid {language}: {str(error).rstrip('.')}{hint}") from None
    return query
