"""An XPath's results, within a time limit that ordinary selectors on ordinary pages don't pay for."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from lxml import etree

from selheal_action.page.deadline import within
from selheal_action.page.document import Element, heavy_among
from selheal_action.page.xpath_text import by_attribute, stages, with_clock, without_literals

MAX_SECONDS = 5.0
_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_LEAVES_CONTEXT = re.compile(r"(?:^|[\[(|,=<>!\s])/|ancestor")
_FAR = r"(?://|descendant|-sibling)"
# Searches within searches, and regular expressions, can be slow on a page of any size.
_COSTLY = re.compile(rf"re:|following::|preceding::|\[[^\]]*?{_FAR}[^\]]*\[[^\]]*?{_FAR}|\[(?:.*[\[(|,=<>!\s])?/", re.S)


class CompiledXPath:
    """Raises XPathError or ValueError for a bad expression, and LimitError for a slow one."""

    def __init__(self, xpath: str, written: str) -> None:
        self._xpath, self._written, self._from_css = xpath, written, xpath != written
        bare = without_literals(xpath)
        self._namespaces = {prefix: uri for prefix, uri in _NAMESPACES.items() if f"{prefix}:" in bare}
        self._compiled = etree.XPath(
            by_attribute(xpath) if self._from_css else xpath, namespaces=self._namespaces, regexp=False
        )
        self._costly = bool(_COSTLY.search(bare))
        self._leaves_context = bool(_LEAVES_CONTEXT.search(bare))

    def __call__(self, context: Element) -> Any:
        return next(self.in_each([context]))

    def in_each(self, contexts: Sequence[Element]) -> Iterator[Any]:
        """The results in each of one page's elements, worked out as they are asked for."""
        heavy = set(contexts) if self._costly else heavy_among(contexts, whole_page=self._leaves_context)
        if not heavy:
            return map(self._compiled, contexts)
        return (self._in_time(context) if context in heavy else self._compiled(context) for context in contexts)

    def _in_time(self, context: Element) -> Any:
        return within(MAX_SECONDS, lambda: self._in_stages(context), f"the selector {self._written!r}")

    def _in_stages(self, context: Element) -> Any:
        deadline = time.thread_time() + MAX_SECONDS

        def time_left(_: object = None) -> float:
            if (left := deadline - time.thread_time()) <= 0:
                raise TimeoutError
            return left

        # Compiled anew, since an evaluation that is left behind keeps its expression locked.
        first, *rest = (self._timed(stage, time_left) for stage in self._stages)
        found = first(context)
        for stage in rest:
            found = [result for element in _outermost(found) if time_left() for result in stage(element)]
        return found

    def _timed(self, xpath: str, time_left: Callable[[], float]) -> etree.XPath:
        functions: dict[Any, Any] = {(None, "time-left"): time_left}
        if "re" in self._namespaces:
            from selheal_action.page import exslt

            functions |= {(_NAMESPACES["re"], name): run for name, run in exslt.functions(time_left).items()}
        return etree.XPath(xpath, namespaces=self._namespaces, extensions=functions, regexp=False)

    @cached_property
    def _stages(self) -> list[str]:
        return [with_clock(self._xpath)] if self._costly else stages(self._xpath, from_css=self._from_css)


def _outermost(elements: list[Element]) -> Iterator[Element]:
    kept = None
    for element in elements:
        if kept is None or kept not in element.iterancestors():
            yield (kept := element)
