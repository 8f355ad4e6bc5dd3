"""What a selector's own text gives away: that it will not last, or does not mean what it seems to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from selheal_action.elements.names import is_generated
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.css import split_negations
from selheal_action.page.selector import Selector
from selheal_action.page.xpath_text import skeleton, without_literals

# A table's cell takes two positions, its row and its column. A third is a browser's "Copy selector" at work.
MAX_POSITIONS = 2
# Each child step is a place where one new wrapper breaks the selector. People rarely write more than three.
MAX_CHILD_STEPS = 4
_CSS_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)|\[(data-v-\w+|_ng\w+-[\w-]+)")
_CSS_VALUE = re.compile(r"""\[\s*(?:class|id)\s*[~|^$*]?=\s*["']?([^\]"']+)""")
_XPATH_VALUE = re.compile(r"""(?:@(?:class|id)\b[\s)]*(?:,\s*["'] ["']\s*\))?\s*[=,]|has-class\()\s*["']([^"']+)""")
_CSS_POSITION = re.compile(r":(?:nth-|first-|last-)")
_XPATH_POSITION = re.compile(r"\[\s*(?:\d+|last\(\)[^\]]*|position\(\)[^\]]*)\s*\]")
_XPATH_CHILD = re.compile(r"(?<!/)/(?![/@.]|text\(|[\w-]+::)")
_WHOLE_PAGE = re.compile(r"(?:^|\|)[\s(]*/")


def weaknesses(page: PageSpec, field: FieldSpec) -> Iterator[str]:
    selector = field.selector
    if (
        page.dialect.is_parsel
        and not selector.is_xpath
        and (portable := split_negations(selector.text)) != selector.text
    ):
        yield f"parsel and Scrapy refuse a list in :not(). This means the same, and works everywhere: {portable}"
    if generated := _generated_names(selector):
        advice = "Use a name that says what the element is, if the page has one"
        yield f"the site's next build may change the generated {' and '.join(generated)}. {advice}."
    if chain := _long_chain(selector):
        yield f"the selector counts {chain}, so one new element breaks it. Start from a named ancestor."
    if selector.is_xpath and page.in_records(field.name) and _WHOLE_PAGE.search(skeleton(selector.text)):
        yield "an XPath that starts with / reads the whole page, not the record. Start with a dot, or add scope: page."


def _generated_names(selector: Selector) -> list[str]:
    values = (_XPATH_VALUE if selector.is_xpath else _CSS_VALUE).findall(selector.text)
    found = [name for value in values for name in value.split()]
    if not selector.is_xpath:
        found += [name or attribute for name, attribute in _CSS_NAME.findall(without_literals(selector.text))]
    # A name with an escape or a bracket in it is a utility class, such as Tailwind's `md\:w-1\/2`.
    return [name for name in dict.fromkeys(found) if re.fullmatch(r"[\w-]+", name) and is_generated(name)]


def _long_chain(selector: Selector) -> str | None:
    for branch in without_literals(selector.text).split("|" if selector.is_xpath else ","):
        positions = len((_XPATH_POSITION if selector.is_xpath else _CSS_POSITION).findall(branch))
        children = len(_XPATH_CHILD.findall(skeleton(branch))) if selector.is_xpath else branch.count(">")
        if positions > MAX_POSITIONS:
            return f"on {positions} positions"
        if children > MAX_CHILD_STEPS:
            return f"on {children} direct-child steps"
    return None
