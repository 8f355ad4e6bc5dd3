"""What each call is in a selector file: an item, a field or a link of one's chain."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from selheal_action.errors import LimitError, SelectorError
from selheal_action.files.python import chains, usage
from selheal_action.files.python.module import FIRST_ONLY
from selheal_action.files.python.navigation import OUTWARD, children_of, exact
from selheal_action.files.spec import ITEM, CodePlace, FieldSpec
from selheal_action.importing.calls import CallSite, CallTree
from selheal_action.importing.locate import names_of
from selheal_action.importing.watcher.parsers import FIRST, OWN_TEXT, READS
from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.page.selector import Selector

# Code tests these, and they are the first thing that a redesign changes.
_NO_VALUES = ("@class", "@style")
# A built string takes a new value for each round of a loop.
_MOST_BUILT = 3


@dataclass(eq=False)
class ImportedField:
    sites: list[CallSite]
    spec: FieldSpec
    item: CallSite | None
    remark: str = ""
    """Why it is not repaired."""

    @property
    def calls(self) -> list[Selector]:
        return _as_called(self.sites)


class FieldMaker:
    def __init__(self, tree: CallTree, folder: Path) -> None:
        """`folder` is the selector file's."""
        self._tree, self._folder = tree, folder
        self._texts = Counter(spot for spot, _ in {(spot, selector) for _, spot, selector in tree.sites})

    def item(self, site: CallSite) -> ImportedField:
        _, module, node = site.located.call
        is_sliced = any(isinstance(loop.iter, ast.Subscript) for loop in usage.loops(module, node))
        remark = "the loop leaves out matches by number" if is_sliced or usage.indexes(module, node) else ""
        return self._field(site.chain, FieldSpec(ITEM, _one_selector(site.chain, None, None)), None, remark)

    def fields(self, site: CallSite) -> Iterator[ImportedField]:
        """One for each thing that is read from its matches."""
        if site.located.spot.text is None and self._texts[site.located.spot] > _MOST_BUILT:
            site.problem = "its string is built anew in a loop"
        if any(link.problem for link in site.chain):
            return
        if site.is_loop:
            own = (Accessor.parse(how) for how in sorted(self._reads(site)) if how[0] == "@" and how not in _NO_VALUES)
            specs = (FieldSpec(a.attribute, Selector(f"./@{a.attribute}", True), heal=False) for a in own)
            yield from (ImportedField([site], spec, site, "it is read from the item itself") for spec in specs)
            return
        item = next((link for link in site.chain[-2::-1] if link.is_loop), None)
        sites = site.chain[len(item.chain) if item else 0 :]
        accessors = self._accessors(site) or ([] if site.children else self._like_its_twin(site))
        indexes, remark = _indexes(site)
        if not (accessors or site.children):
            accessors, remark = [TEXT], "the code was not seen to read its text or an attribute"
        for accessor in accessors:
            for index in indexes:
                selector = chains.reading(_one_selector(sites, item, index), accessor)
                try:
                    selector = Selector.parse(selector.text, xpath=selector.is_xpath, dialect=selector.dialect)
                except SelectorError:
                    site.problem = "its chain of calls can't be written as one selector"
                    return
                selector = replace(selector, index=None if selector.is_scalar else index)
                many = bool(item) and selector.index is None and not selector.is_scalar
                yield self._field(sites, FieldSpec("", selector, many=many), item, remark)

    def _reads(self, site: CallSite) -> set[str]:
        module = site.located.call.module
        found = {f"@{name}" for name in usage.attributes(module, site.end)}
        if not site.leaves_its_matches:
            return found.union(*(call.reads for call in site.calls))
        known = READS.get(site.selector.dialect.library, {})
        names = self._tree.locator.reads(module, usage.match_uses(module, site.end))
        return found | {known.get(name) or name for name in names if name[0] == "@" or known.get(name)}

    def _accessors(self, site: CallSite) -> list[Accessor]:
        """TEXT leaves a selector as it is."""
        if site.selector.reads_strings:
            return [] if site.leaves_its_matches else [TEXT]
        reads = sorted(self._reads(site) - {FIRST, *_NO_VALUES}, reverse=True)
        own = OWN if site.selector.is_xpath and "text" not in reads else TEXT
        return list(dict.fromkeys(own if how == OWN_TEXT else Accessor.parse(how) for how in reads))

    def _like_its_twin(self, site: CallSite) -> list[Accessor]:
        """In `if soup.find("h1"): title = soup.find("h1").text`, the first call is to be repaired as the second is."""
        twins = (other for other in self._tree.sites.values() if _as_called([other]) == _as_called([site]))
        return next(filter(None, (self._accessors(other) for other in twins if other.parent is site.parent)), [])[:1]

    def _field(self, sites: list[CallSite], spec: FieldSpec, item: CallSite | None, remark: str) -> ImportedField:
        if any(_pick(site) and not site.call.navigation.number for site in sites[:-1]):
            remark = "it starts from a match that the code picks by number"
        if any(each.attr in OUTWARD for site in sites for each in usage.members(site.located.call.module, site.end)):
            remark = "the code also steps from its match to other elements"
        if any(self._tree.locator.is_shared(site.located) for site in sites):
            remark = "its string is a constant that several files use"
        files = (Path(os.path.relpath(site.located.string.path, self._folder)).as_posix() for site in sites)
        source = tuple(CodePlace(file, site.located.spot.name) for file, site in zip(files, sites, strict=True))
        return ImportedField(sites, replace(spec, source=source, heal=not remark), item, remark)


def named(fields: Sequence[ImportedField]) -> dict[str, ImportedField]:
    """A function that has just one field, and returns it, names it."""
    names = [names_of(field.sites[-1].located) for field in fields]
    functions = Counter(function for _, function in {(f.sites[-1], n[1]) for f, n in zip(fields, names, strict=True)})
    found: dict[str, ImportedField] = {}
    for field, (name, function) in zip(fields, names, strict=True):
        is_whole = functions[function] == 1 and _returns_one_value(field.sites[-1])
        attribute = field.spec.selector.attribute
        name = function if is_whole else name or ("link" if attribute == "href" else attribute or function)
        name = field.spec.name or name.strip("_") or "value"
        siblings = [other for other in fields if other.sites[-1] is field.sites[-1]]
        if len(siblings) > 1 and not field.spec.name:
            selector, has_numbers = field.spec.selector, len({each.spec.selector.index for each in siblings}) > 1
            name = "_".join(filter(None, (name, attribute, str(selector.index) * has_numbers)))
        found[unused(name, {*found, ITEM})] = field
    return found


def unused(name: str, taken: set[str]) -> str:
    name = name.replace("-", "_")
    return next(each for n in range(1, len(taken) + 2) if (each := f"{name}_{n}" if n > 1 else name) not in taken)


def _returns_one_value(site: CallSite) -> bool:
    _, module, node = site.located.named_by
    inside = [each for scope in module.scopes(node)[-1:] for each in ast.walk(scope)]
    returned = [each.value for each in inside if isinstance(each, ast.Return) and each.value]
    is_record = any(isinstance(each, ast.Dict) or getattr(each, "keywords", None) for each in returned)
    return bool(returned) and not is_record


def _one_selector(sites: Sequence[CallSite], item: CallSite | None, index: int | None) -> Selector:
    """In the code's own words, where they match the same on the sampled pages."""
    calls = [site.call for site in sites]
    if not any(call.navigation.is_indirect for call in calls):
        plain = chains.joined([*(call.selector for call in calls), *children_of(calls[-1])])
        starts = chains.reached(
            _as_called(item.chain) if item else [], (page.document.root for page in sites[-1].pages)
        )
        with suppress(SelectorError, LimitError):
            if len(links := _as_called(sites)) == 1 or chains.agree(links, replace(plain, index=index), starts):
                return plain
    return exact(calls)


def _as_called(sites: Sequence[CallSite]) -> list[Selector]:
    """Each link as the code uses it."""
    links = []
    for site in sites:
        way = site.call.navigation
        if way.is_indirect or way.takes_children:
            own = exact([site.call._replace(navigation=replace(way, takes_children=False))])
        else:
            own = site.selector
        is_whole = way.steps or way.number or (site is sites[-1] and not way.takes_children)
        links.append(own if is_whole else replace(own, index=way.pick if way.takes_children else _pick(site)))
    return [*links, *filter(None, [sites[-1].call.children])]


def _indexes(site: CallSite) -> tuple[Sequence[int | None], str]:
    """The matches that are read, with None for them all, and why a repair can't follow the code, if so."""
    _, module, node = site.located.call
    way = site.call.navigation
    if way.takes_children:
        return [None], ""
    if site.calls[0].method in FIRST_ONLY or way.steps or way.number or any(FIRST in each.reads for each in site.calls):
        return [0], ""
    picked = usage.indexes(module, node)
    if None in picked:
        return [None], "the code picks its matches by a slice or a computed number"
    return ([None] if usage.loops(module, node) else picked or [None]), ""


def _pick(site: CallSite) -> int | None:
    return None if site.is_loop or None in site.picks else max(filter(None, site.picks), default=0)
