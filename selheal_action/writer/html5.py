"""The tree that a browser builds from the same markup. lxml's differs around `<wbr>`, `<div/>` and other loose HTML."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.shapes import spread
from selheal_action.page.deadline import within
from selheal_action.page.document import MAX_PARSE_SECONDS, html5_tree, parse
from selheal_action.page.memo import memoized
from selheal_action.page.parsers import FORMATTING
from selheal_action.writer.selection import Selection

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# An HTML5 parser takes quadratic time over nesting, and opens each unclosed formatting element again in every block.
_TIMED_ELEMENTS = 20_000
_MAX_REOPENED = 1_000_000
_LOOKED_AT = 3
# Further up, a selector names its ancestors and seldom counts them.
_LEVELS = 6


def in_html5(selection: Selection) -> Selection | None:
    """The same elements in a browser's tree. None where they stand as they do in lxml's, or it has no such elements."""
    index = selection.index
    if not selection.members or (parsed := _parsed(index)) is None:
        return None
    if all(parsed.css_first(_exact_place(index, index.cores[i])) for i in spread(selection.members, _LOOKED_AT)):
        return None
    members, records = _counterparts(index, selection.members), _counterparts(index, selection.records or ())
    if members is None or records is None:
        return None
    return Selection(_index(index), members, None if selection.records is None else records)


@memoized
def _parsed(index: PageIndex) -> LexborHTMLParser | None:
    from selectolax.lexbor import LexborHTMLParser

    if not (markup := index.document.markup):
        return None
    formatting = {_start_tag(index, i) for i in index.tagged(*FORMATTING)}
    if index.size <= _TIMED_ELEMENTS and len(formatting) * index.size <= _MAX_REOPENED:
        return LexborHTMLParser(markup)
    return within(MAX_PARSE_SECONDS, lambda: html5_tree(markup, index.size), "parsing the page as a browser does")


def _exact_place(index: PageIndex, i: int) -> str:
    """CSS that counts the siblings on both sides, on the way up. The writer never relies on a `tbody`."""
    steps: list[str] = []
    while (parent := index.parents[i]) > 0 and len(steps) < _LEVELS:
        element = index.elements[i]
        before, after = (len(list(element.itersiblings("*", preceding=side))) for side in (True, False))
        implied = "tbody > " if (index.tags[parent], index.tags[i]) == ("table", "tr") else ""
        tag = index.tags[i] if index.tags[i].isalnum() and index.tags[i].isascii() else ""
        steps.append(f"{implied}{tag}:nth-child({before + 1}):nth-last-child({after + 1})")
        i = parent
    return " > ".join(reversed(steps)) or "html"


def _start_tag(index: PageIndex, i: int) -> Hashable:
    return index.tags[i], *index.elements[i].items()


def _counterparts(index: PageIndex, members: Members) -> Members | None:
    """Both parsers keep like start tags in order. Where one adds or drops some, the text tells which is which."""
    other, tags = _index(index), {index.tags[i] for i in members}
    for by_text in (False, True):
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, tree in enumerate((index, other)):
            for i in tree.tagged(*tags):
                groups[_start_tag(tree, i), by_text and tree.value(i)][side].append(i)
        even = (zip(ours, theirs, strict=True) for ours, theirs in groups.values() if len(ours) == len(theirs))
        paired = {i: j for pairs in even for i, j in pairs}
        if all(i in paired for i in members):
            return tuple(sorted(paired[i] for i in members))
    return None


@memoized
def _index(index: PageIndex) -> PageIndex:
    return PageIndex(parse(index.document.markup.decode(), parser="html5"))
