"""Selectors copied from a browser's tools, whose tree has elements that the page's source lacks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from selheal_action.errors import SelectorError
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Selector

# Tables within tables: every choice among this many `tbody` steps is tried.
MAX_STEPS = 6
_QUOTED = r""""[^"]*"|'[^']*'|"""
_CSS_TBODY = r"tbody(?::(?:nth-child\(\d+\)|nth-of-type\(1\)|first-child))?"
# The step goes with one of its two joints. A descent stays if either was one.
_CSS_STEP = re.compile(
    rf"{_QUOTED}((?:\s*>\s*|\s+){_CSS_TBODY}(?=\s+[^\s>,+~])|(?<![^\s>,]){_CSS_TBODY}(?:\s*>\s*|\s+))"
)
_XPATH_STEP = re.compile(rf"{_QUOTED}(/+tbody(?:\[1\])?(?=//)|/tbody(?:\[1\])?(?=/))")


def advice(selector: Selector, document: Document) -> str | None:
    """What to write in place of a selector that matches nothing only because of a `tbody` that a browser added."""
    mended = without_implied_tbody(selector, document)
    if mended is None:
        return None
    return (
        "the selector has a tbody that browsers add but this page's source lacks, "
        f"so a scraper finds nothing. Without it, it matches: {mended}"
    )


def without_implied_tbody(selector: Selector, document: Document) -> Selector | None:
    return _without_implied_tbody(document, selector) if "tbody" in selector.text else None


@memoized
def _without_implied_tbody(document: Document, selector: Selector) -> Selector | None:
    text, root = selector.text, document.root
    if all(table.find("tr") is None for table in root.iter("table")) or selector.elements(root):
        return None
    steps = [step for step in (_XPATH_STEP if selector.is_xpath else _CSS_STEP).finditer(text) if step[1]][:MAX_STEPS]
    for size in range(1, len(steps) + 1):
        for dropped in combinations(steps, size):
            if _matches_in_bare_rows(mended := _without(selector, dropped, loosely=False), document):
                # `table tr` also works in a browser, where `table > tr` finds nothing.
                loose = _without(selector, dropped, loosely=True)
                return loose if loose.elements(root) == mended.elements(root) else mended
    return None


def _without(selector: Selector, steps: Sequence[re.Match[str]], *, loosely: bool) -> Selector:
    text = selector.text
    for step in reversed(steps):
        before, after = text[: step.start()], text[step.end() :]
        if loosely and selector.is_xpath:
            after = "//" + after.lstrip("/")
        elif loosely and before.rstrip().endswith(">"):
            before = before.rstrip("> \t\n") + " "
        text = before + after
    return replace(selector, text=text)


def _matches_in_bare_rows(selector: Selector, document: Document) -> bool:
    try:
        elements = selector.elements(document.root)
    except SelectorError:
        return False
    return bool(elements) and bool(elements[0].xpath("boolean(ancestor-or-self::tr[parent::table or parent::form])"))
