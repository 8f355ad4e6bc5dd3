"""The way from a call's matches to the element that the code uses, as in `soup.find("dt").find_next_sibling()`.

CSS can't say it, so the selector file has it as XPath. A repair selects the element itself, and takes the steps out.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cssselect import HTMLTranslator
from lxml.html import defs

from selheal_action.files.python import chains, usage
from selheal_action.files.python.finds import Search, search_in
from selheal_action.files.python.module import CALLS, FINDS, FIRST_ONLY, SEARCHES, Module, Spot, method_of
from selheal_action.page.dialect_css import translate
from selheal_action.page.selector import Selector

_NEXT, _PREVIOUS = "following-sibling::node()[1]", "preceding-sibling::node()[1]"
_MEMBERS = {
    "parent": "..",
    **dict.fromkeys(("next_sibling", "nextSibling"), _NEXT),
    **dict.fromkeys(("previous_sibling", "previousSibling"), _PREVIOUS),
}
_METHODS = {
    "getparent": "..",
    "getnext": "following-sibling::node()[not(self::text())][1]",
    "getprevious": "preceding-sibling::node()[not(self::text())][1]",
}
_UNFOLLOWED = (
    "parents next_siblings previous_siblings next_element previous_element tail itersiblings iterancestors "
    "find_parents find_next_siblings find_previous_siblings find_all_next find_all_previous"
).split()
OUTWARD = frozenset({*_MEMBERS, *_METHODS, *SEARCHES, *_UNFOLLOWED})
"""The members that lead out of an element."""
_TAGS = defs.tags | {"main", "picture"}
_HOLDS_ONE_STRING = "not(descendant-or-self::*[count(node()) != 1])"


class Move(NamedTuple):
    node: ast.Attribute | ast.Call
    paths: tuple[str, ...]
    pick: str = "1"
    """Where there are several paths, the place of the nearest among what they find."""

    def after(self, start: str) -> str:
        found = " | ".join(f"{start}/{path}" for path in self.paths)
        return found if len(self.paths) == 1 else f"({found})[{self.pick}]"


@dataclass(frozen=True)
class Navigation:
    end: ast.expr
    """The expression whose value the code goes on with."""
    search: Search | None = None
    """The arguments of a `find` that asks for a text."""
    pick: int | None = None
    """The one match that it goes on with."""
    number: ast.expr | None = None
    """The number in brackets, where only XPath can say it. A repair makes it 0."""
    steps: tuple[Move, ...] = ()
    takes_children: bool = False
    """Whether it ends in a loop over one element."""

    @property
    def is_indirect(self) -> bool:
        return bool(self.search or self.number or self.steps)


def navigation_of(module: Module, spot: Spot) -> Navigation:
    if not (spot.method and isinstance(call := spot.node, ast.Call)):
        return Navigation(spot.node)
    search = search_in(call) if spot.method in FINDS else None
    way = Navigation(call, search if search and search.condition else None, 0)
    if spot.method not in FIRST_ONLY:
        picked = _onward(module, call)
        if not isinstance(picked, ast.Subscript) or (pick := usage.whole_number(picked.slice)) is None:
            return replace(way, pick=None)
        way = replace(way, end=picked, pick=pick, number=picked.slice if pick else None)
    is_soup = spot.method not in ("css", "xpath", "cssselect")
    while step := _step(module, _onward(module, way.end), is_soup=is_soup):
        way = replace(way, end=step.node, steps=(*way.steps, step))
    if children := _children(module, way.end):
        return replace(way, end=children, takes_children=True)
    is_searched = any(member.attr in CALLS for member in usage.members(module, way.end))
    # Otherwise the field's `index` says it.
    return way if way.steps or way.search or is_searched or (way.pick or 0) < 0 else replace(way, number=None)


def loose_steps(module: Module, end: ast.expr, *, is_soup: bool) -> Iterator[ast.expr]:
    """Each expression that steps on from where a navigation ends, as `card.h3.a["href"]` does in a loop."""
    for member in usage.members(module, end):
        if member.attr in OUTWARD or (is_soup and member.attr in _TAGS - CALLS):
            whole: ast.expr = member
            while isinstance(parent := module.parents[whole], ast.Attribute | ast.Subscript | ast.Call):
                if whole is not (parent.func if isinstance(parent, ast.Call) else parent.value):
                    break
                whole = parent
            if not any(map(method_of, ast.walk(whole))):
                yield whole


def called_once(module: Module, spot: Spot) -> bool:
    """Unless the code plainly goes on with every match of an outer call, it must do with the first."""
    return spot.method is None or spot.method in FIRST_ONLY or bool(usage.indexes(module, spot.node))


class Call(NamedTuple):
    selector: Selector
    navigation: Navigation
    is_single: bool
    """Whether a further call is made on just one of its matches."""

    @property
    def children(self) -> Selector | None:
        """What its loop over an element comes upon. In Beautiful Soup, that is bare text too."""
        is_soup = self.selector.dialect.library == "Beautiful Soup"
        path = "* | self::*[text()[normalize-space()]]" if is_soup else "*"
        return Selector(path, True) if self.navigation.takes_children else None


def exact(calls: Sequence[Call]) -> Selector:
    """XPath for just what the calls and their steps lead to."""
    path = ""
    for number, (selector, way, is_single) in enumerate(calls, 1):
        own = matching(selector, way).text
        path = chains.joined([Selector(each, True) for each in (path, own) if each]).text
        if (is_single and number < len(calls)) or way.number or way.steps or way.takes_children:
            pick = way.pick or 0
            path = f"({path})[{pick + 1 if pick >= 0 else 'last()' + f' - {~pick}' * (pick < -1)}]"
        for step in way.steps:
            path = step.after(path)
    path += "/*" * calls[-1].navigation.takes_children
    return Selector(path if path.startswith("(") else f"({path})", True, calls[-1].selector.dialect)


def matching(selector: Selector, way: Navigation) -> Selector:
    """XPath for the call's own matches."""
    if way.search:
        is_recursive = not way.search.css.startswith(":scope")
        text = _step_for(way.search, "descendant" if is_recursive else "child")
    elif selector.dialect.library == "Beautiful Soup":
        text = translate(selector.text, selector.dialect, in_record=True, xml=False)
    else:
        text = selector.as_xpath
    return Selector(text, True, selector.dialect)


def children_of(call: Call) -> list[Selector]:
    """The link that a loop over an element adds to its chain."""
    selector = call.selector
    return [replace(selector, text="*" if selector.is_xpath else ":scope > *")] * call.navigation.takes_children


def _onward(module: Module, node: ast.expr) -> ast.AST | None:
    """The one expression that takes a value, apart from tests of whether there is one."""
    uses = usage.values_of(module, node)
    if any(usage.has_other_values(module, use) for use in uses if isinstance(use, ast.Name)):
        return None
    uses = [use for use in uses if not usage.is_tested(module, use)]
    return module.parents[uses[0]] if len(uses) == 1 else None


def _step(module: Module, member: ast.AST | None, *, is_soup: bool) -> Move | None:
    if not isinstance(member, ast.Attribute):
        return None
    call = module.parents[member]
    if not (isinstance(call, ast.Call) and call.func is member):
        path = _MEMBERS.get(member.attr, f"descendant::{member.attr}[1]" * (member.attr in _TAGS))
        return Move(member, (path,)) if path and is_soup else None
    if member.attr in _METHODS:
        return Move(call, (_METHODS[member.attr],))
    if member.attr in SEARCHES and (search := search_in(call)):
        axes = SEARCHES[member.attr]
        return Move(
            call, tuple(f"{_step_for(search, axis)}[1]" for axis in axes), "last()" if "preceding" in axes else "1"
        )
    return None


def _step_for(search: Search, axis: str) -> str:
    if search.finds_strings:
        return f"{axis}::text()[{search.condition}]"
    parts = chains.alternatives(Selector(search.css, False))
    tests = [HTMLTranslator().css_to_xpath(part.removeprefix(":scope > "), prefix="") for part in parts]
    test = tests[0] if len(tests) == 1 else f"*[{' or '.join(f'self::{each}' for each in tests)}]"
    return f"{axis}::{test}" + f"[{search.condition}][{_HOLDS_ONE_STRING}]" * bool(search.condition)


def _children(module: Module, element: ast.expr) -> ast.expr | None:
    """What a loop runs over, if it takes all of an element's children and searches in none."""
    user = _onward(module, element)
    if isinstance(user, ast.Attribute) and user.attr in ("children", "contents"):
        element, user = user, _onward(module, user)
    is_searched = any(member.attr in CALLS or member.attr in _TAGS for member in usage.members(module, element))
    return element if user in usage.loops(module, element) and not is_searched else None
