"""The scraper's selector calls as a tree, in which each is made on its parent's matches."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from selheal_action.errors import LimitError, SelectorError
from selheal_action.files.python import chains, usage
from selheal_action.files.python.module import FINDS, FIRST_ONLY, Spot
from selheal_action.files.python.navigation import Call, called_once, exact, loose_steps, matching, navigation_of
from selheal_action.importing.locate import Located, Locator, NotTaken
from selheal_action.importing.samples import SampledPage
from selheal_action.importing.trace import WatchedCall
from selheal_action.page.document import Element
from selheal_action.page.selector import XPATH_OPENINGS, Selector

ADRIFT = "it starts from an element that no selector gave, by steps that selheal can't follow"
_NO_STRING = "it steps from a match, and has no selector of its own to check"
_METHODS = {"parsel": ("css", "xpath"), "lxml": ("xpath", "cssselect"), "bs4": ("select", "select_one", *FINDS)}


class LeftOut(NamedTuple):
    path: Path
    line: int
    code: str
    reason: str


@dataclass(eq=False)
class CallSite:
    located: Located
    selector: Selector
    parent: CallSite | None
    pages: dict[SampledPage, None] = field(default_factory=dict)
    calls: list[WatchedCall] = field(default_factory=list)
    children: list[CallSite] = field(default_factory=list)
    problem: str | None = None
    """Why neither it nor a call on its matches can be taken."""
    remark: str = "nothing that it leads to was taken"

    @property
    def chain(self) -> list[CallSite]:
        return [*(self.parent.chain if self.parent else ()), self]

    @cached_property
    def call(self) -> Call:
        module, spot = self.located.string.module, self.located.spot
        return Call(self.selector, navigation_of(module, spot), called_once(module, spot))

    @property
    def end(self) -> ast.expr:
        """The expression that the code goes on with, after any steps."""
        return self.call.navigation.end if self.leaves_its_matches else self.located.call.node

    @property
    def leaves_its_matches(self) -> bool:
        return bool(self.call.navigation.steps) or self.call.navigation.takes_children

    @property
    def picks(self) -> set[int | None]:
        """Which of its matches further calls were made on. None stands for all at once."""
        return {call.index for child in self.children for call in child.calls}

    @property
    def is_loop(self) -> bool:
        _, module, node = self.located.call
        rounds = ({call.index for call in child.calls} - {None} for child in self.children)
        return bool(self.picks - {None}) and (bool(usage.loops(module, node)) or any(len(each) > 1 for each in rounds))


class CallTree:
    def __init__(self, locator: Locator) -> None:
        self.locator = locator
        self.sites: dict[tuple[CallSite | None, Spot, Selector], CallSite] = {}
        self._left: dict[tuple[Path, int, str], str] = {}
        self._located: dict[object, Located | NotTaken | None] = {}
        self._seen: set[ast.AST] = set()

    def add(self, page: SampledPage) -> None:
        """Each call is made again on selheal's own tree, and must find as many matches as it did for the scraper."""
        made: dict[WatchedCall, tuple[CallSite, list[Element]]] = {}
        for call in page.calls:
            try:
                if located := self._locate(call):
                    made[call] = self._replay(page, call, located, made)
            except NotTaken as error:
                self.leave_out(call, str(error))

    def leave_out(self, call: WatchedCall, reason: str) -> None:
        nodes = [each.node for each in self.locator.expressions(call)]
        if nodes or call.stack[0].path not in self.locator.modules:
            self._seen.update(nodes)
            code = ast.unparse(nodes[0]) if nodes else call.method
            self._left.setdefault((call.stack[0].path, call.stack[0].line, code), reason)

    def left_out(self, taken: Iterable[CallSite], parsers: Iterable[str]) -> list[LeftOut]:
        """A call that is taken for one page is not listed for another."""
        kept = {link for site in taken for link in site.chain}
        places, left = {_place(site.located) for site in kept}, dict(self._left)
        for site in self.sites.values():
            reason = next((link.problem for link in site.chain[::-1] if link.problem), site.remark)
            left |= {} if site in kept else {_place(site.located): reason}
        left |= {place: "it did not run, or ran unseen" for place in self.idle_calls(parsers) if place not in left}
        for site in kept:
            path, module, _ = site.located.call
            steps = loose_steps(module, site.end, is_soup=site.selector.dialect.library == "Beautiful Soup")
            left |= {(path, each.lineno, ast.unparse(each)): _NO_STRING for each in steps}
        codes = {(path, code) for path, _, code in places}
        return sorted(LeftOut(*place, why) for place, why in left.items() if (place[0], place[2]) not in codes)

    def idle_calls(self, parsers: Iterable[str]) -> Iterator[tuple[Path, int, str]]:
        """In the files that made a call. Elsewhere, `select` and `find` may be anything's."""
        methods = {method for parser in parsers for method in _METHODS[parser.split()[0]]}
        for path, module in self.locator.modules.items():
            calls = [spot for spot in module.spots.values() if spot.method in methods]
            if any(spot.node in self._seen for spot in calls):
                idle = (spot.node for spot in calls if spot.node not in self._seen and _is_selector(spot))
                yield from ((path, node.lineno, ast.unparse(node)) for node in idle)

    def note(self, calls: Iterable[WatchedCall]) -> None:
        """That these ran."""
        self._seen.update(each.node for call in calls for each in self.locator.expressions(call))

    def _locate(self, call: WatchedCall) -> Located | None:
        if (key := (call.stack, call.method, repr(call.query))) not in self._located:
            self.note([call])
            try:
                self._located[key] = self.locator.locate(call)
            except NotTaken as error:
                self._located[key] = error
        if isinstance(found := self._located[key], NotTaken):
            raise NotTaken(*found.args)
        return found

    def _replay(
        self,
        page: SampledPage,
        call: WatchedCall,
        located: Located,
        made: dict[WatchedCall, tuple[CallSite, list[Element]]],
    ) -> tuple[CallSite, list[Element]]:
        selector = _selector(call, located, page)
        parent, contexts = None, [page.document.root]
        if selector.is_xpath and selector.text.lstrip("( ").startswith("/"):
            pass
        elif stepped := next((each for each in reversed(made.values()) if _leads_to(each[0], located)), None):
            parent, contexts = stepped
            call.index = None
        elif call.is_adrift:
            raise NotTaken(ADRIFT)
        elif call.parent:
            if call.parent not in made:
                raise NotTaken("it starts from the matches of a call that was left out")
            parent, contexts = made[call.parent]
            contexts = contexts if call.index is None else contexts[call.index : call.index + 1]
        if (site := self.sites.get((parent, located.spot, selector))) is None:
            site = self.sites[parent, located.spot, selector] = CallSite(located, selector, parent)
            (parent.children if parent else []).append(site)
        site.pages[page] = None
        site.calls.append(call)
        try:
            way = site.call.navigation
            found = chains.reached([matching(selector, way) if way.search else selector], contexts)
            ends = chains.reached([exact([site.call])], contexts) if way.steps else None
        except (SelectorError, LimitError) as error:
            raise NotTaken(str(error)) from None
        found = found[:1] if call.method in FIRST_ONLY else found
        if len(found) != call.count and not (selector.is_xpath and (call.parent or call.is_adrift) and not parent):
            site.problem = (
                f"it had {call.count} matches, and selheal finds {len(found)}: does the code change the page?"
            )
        return site, found if ends is None else ends


def _leads_to(site: CallSite, located: Located) -> bool:
    """Whether a call is made on the element at which this one's steps end."""
    receiver = getattr(getattr(located.call.node, "func", None), "value", None)
    return bool(site.call.navigation.steps) and receiver in usage.values_of(site.located.call.module, site.end)


def _selector(call: WatchedCall, located: Located, page: SampledPage) -> Selector:
    text = " ".join(located.text.split()) if "\n" in located.text else located.text.strip()
    is_xpath = call.method == "xpath" or (call.method == "compiled" and _is_compiled_xpath(located))
    try:
        return Selector.parse(text, xpath=is_xpath, dialect=page.dialect)
    except SelectorError as error:
        raise NotTaken(str(error)) from None


def _is_compiled_xpath(located: Located) -> bool:
    maker = located.string.module.parents[located.spot.node]
    return located.text.startswith(XPATH_OPENINGS) or (
        isinstance(maker, ast.Call) and "XPath" in ast.unparse(maker.func)
    )


def _is_selector(spot: Spot) -> bool:
    """A text's own `find` takes one string too."""
    return spot.method != "find" or bool(spot.text) or len(getattr(spot.node, "keywords", ())) > 0


def _place(located: Located) -> tuple[Path, int, str]:
    path, _, node = located.named_by
    return path, node.lineno, ast.unparse(node)
