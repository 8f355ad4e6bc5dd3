"""Calls on one another's results, as in `soup.find("main").select("p")`, as one selector, and back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise

from selheal_action.page.accessor import Accessor
from selheal_action.page.document import Element
from selheal_action.page.selector import Selector

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_OPAQUE = re.compile(rf"{_STRING}|\\(?:[0-9a-fA-F]{{1,6}} ?|.)")
_GROUP = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")
_CSS_CUT = re.compile(r"(?<![>+~\s]) (?![+~\s])")
_XPATH_CUT = re.compile(r"(?<=[^/.])/")
_SPELLING = re.compile(rf"""({_STRING})|(?<==)([\w-]+)(?=\])|(\s+)""")
_READS = re.compile(r"(?:::attr\(([\w:.-]+)\)|/@([\w:.-]+)|::text|/text\(\))$")
_MOST_SPLITS = 200


def joined(links: Sequence[Selector]) -> Selector:
    """It is XPath if any of them is."""
    if len(links) == 1:
        return links[0]
    is_xpath = any(link.is_xpath for link in links)
    first, *rest = (alternatives(_as_xpath(link) if is_xpath else link) for link in links)
    for inner in rest:
        first = [_within(outer, each, is_xpath) for outer in first for each in inner]
    return _either(first, replace(links[-1], is_xpath=is_xpath))


def split(whole: Selector, old: Sequence[Selector]) -> list[Selector] | None:
    """Links like the old ones that join to `whole`. As many as can be of the outer ones are kept."""
    if len(old) == 1:
        return [replace(whole, dialect=old[0].dialect, index=None)] if whole.is_xpath == old[0].is_xpath else None
    whole = replace(whole, dialect=old[0].dialect)
    for kept in range(len(old) - 1, -1, -1):
        if any(link.is_xpath != whole.is_xpath for link in old[kept:]):
            continue
        parts = alternatives(whole)
        cuts = [found.start() for found in (_XPATH_CUT if whole.is_xpath else _CSS_CUT).finditer(_masked(parts[0]))]
        cuts.sort(key=lambda cut: parts[0][cut + 1 : cut + 2] == ">")
        for chosen in islice(combinations(cuts, len(old) - max(kept, 1)), _MOST_SPLITS):
            starts = sorted(chosen if kept else (0, *chosen))
            outer = [_either([parts[0][a:b]], whole, inner=a > 0) for a, b in pairwise(starts)]
            head = parts[0][: starts[-1]]
            leaf = _either([part.removeprefix(head) for part in parts if part.startswith(head)], whole, inner=True)
            if same(joined(links := [*old[:kept], *outer, leaf]), whole):
                return links
    return None


def reached(links: Sequence[Selector], starts: Iterable[Element]) -> list[Element]:
    """What calling the links one after another finds."""
    found = list(starts)
    for link in links:
        found = [element for context in found for element in link.elements(context)]
    return found


def agree(links: Sequence[Selector], whole: Selector, starts: Iterable[Element]) -> bool:
    """Whether the links find what the one selector does, as far as its `index`."""
    end, every = None if whole.index is None else whole.index + 1, replace(whole, index=None)
    return all(reached(links, [start])[:end] == every.elements(start)[:end] for start in starts)


def reading(selector: Selector, accessor: Accessor | None) -> Selector:
    """With the ending that reads what the code reads next from each match."""
    if accessor is None or accessor.kind == "text":
        return selector
    if selector.is_xpath:
        ending = f"/@{accessor.attribute}" if accessor.attribute else "/text()"
    else:
        ending = f"::attr({accessor.attribute})" if accessor.attribute else "::text"
    return _either([part + ending for part in alternatives(selector)], selector)


def without_reading(selector: Selector) -> tuple[Selector, Accessor | None]:
    """Undoes `reading`."""
    if (found := _READS.search(selector.text)) is None:
        return selector, None
    name = found[1] or found[2]
    parts = [part.removesuffix(found[0]) for part in alternatives(selector)]
    return _either(parts, selector), Accessor("attribute", name) if name else Accessor("own")


def without_children(selector: Selector) -> Selector | None:
    """`ul` for `ul > *`. None for a selector that does not end so."""
    ending, parts = "/*" if selector.is_xpath else " > *", alternatives(selector)
    holders = [part.removesuffix(ending) for part in parts if part.endswith(ending)]
    return _either(holders, selector) if len(holders) == len(parts) else None


def same(one: Selector, other: Selector) -> bool:
    """Whatever their quotes and spacing."""
    return _spelled(one.text) == _spelled(other.text)


def alternatives(selector: Selector) -> list[str]:
    cuts = [found.start() for found in re.finditer(r"\|" if selector.is_xpath else ",", _masked(selector.text))]
    return [selector.text[start + 1 : end].strip() for start, end in pairwise([-1, *cuts, len(selector.text)])]


def _either(parts: Sequence[str], like: Selector, *, inner: bool = False) -> Selector:
    if inner:
        parts = ["." + part if like.is_xpath else re.sub(r"^>", ":scope >", part.strip()) for part in parts]
    return Selector((" | " if like.is_xpath else ", ").join(parts), like.is_xpath, like.dialect)


def _within(outer: str, inner: str, is_xpath: bool) -> str:
    if not is_xpath:
        return outer + (inner.removeprefix(":scope") if inner.startswith(":scope") else f" {inner}")
    return outer if inner == "." else f"{outer}/{inner.removeprefix('./')}"


def _as_xpath(link: Selector) -> Selector:
    return link if link.is_xpath else Selector(link.as_xpath, is_xpath=True)


def _masked(text: str) -> str:
    """Of the same length, with whatever is in quotes or brackets blanked out."""
    text, found = _OPAQUE.sub(lambda each: "_" * len(each[0]), text), 1
    while found:
        text, found = _GROUP.subn(lambda each: "_" * len(each[0]), text)
    return text


def _spelled(text: str) -> str:
    return _SPELLING.sub(lambda found: " " if found[3] else f'"{found[2] or found[1][1:-1]}"', text.strip())
