"""A repair is found for a whole page. In Python it must also suit the calls that are already written."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from selheal_action.errors import SelectorError
from selheal_action.files.item_repairs import orphans
from selheal_action.files.profile import Profile
from selheal_action.files.python import chains, usage
from selheal_action.files.python.code import Binding, Code, Link, Unwritable
from selheal_action.files.python.finds import find_of
from selheal_action.files.python.module import FINDS, Spot
from selheal_action.files.python.navigation import exact
from selheal_action.files.python.places import read_code
from selheal_action.files.source import fields_of
from selheal_action.files.spec import ITEM, PageSpec
from selheal_action.page.accessor import accessor_of, called_like, inner, reads_all_text_nodes
from selheal_action.page.document import Element
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy, visible_text
from selheal_action.repair.reading import item_elements
from selheal_action.repair.sample import Sample, Visit
from selheal_action.repair.selector_style import style_for
from selheal_action.run.code_files import sources_naming
from selheal_action.run.task import PageTask
from selheal_action.writer.write import Selection, Style, write_selector

_TRIES = 12
_LEVELS = 6
_OWN_TEXT = {"lxml": "text", "Beautiful Soup": "string"}

Contexts = list[list[Element]]
"""For each document, the elements that a call is made on."""


def fitted(
    task: PageTask, visit: Visit, adopted: Mapping[str, Selector], rejected: Collection[tuple[str, str]]
) -> tuple[dict[str, Selector], dict[str, str]]:
    """Selectors with the same values that the code can take, and why the others have none."""
    fields = visit.page.all_fields
    code = Code(task.path, read_code(task.path, (place for field in fields.values() for place in field.source)))
    bindings, refused = dict[str, Binding](), dict[str, str]()
    for name, field in task.page.all_fields.items():
        try:
            bindings |= {name: code.binding(field)} if field.source else {}
        except Unwritable as error:
            refused |= {name: str(error)} if name in adopted else {}
    fitter, selectors = _Fitter(visit, adopted, bindings, _used_elsewhere(code)), dict(adopted)
    for name in (name for name in bindings if name in adopted):
        try:
            selectors[name] = fitter.fit(name)
            if (name, selectors[name].text) in rejected:
                raise Unwritable(f"in the code it would be {selectors[name]}, which a person has rejected")
        except Unwritable as error:
            refused[name] = str(error)
    if ITEM in refused:
        refused = orphans(visit.page, dict.fromkeys(adopted, adopted[ITEM]), None) | refused
    return {name: selector for name, selector in selectors.items() if name not in refused}, refused


def _used_elsewhere(code: Code) -> set[object]:
    """The strings that other selector files have, as two sites' do that share a base class."""
    sources = sources_naming(code.contents, code.selector_file.parent)
    others = (each for each in sources if each.path.resolve() != code.selector_file.resolve())
    return {
        spot for other in others for field in fields_of(other).values() for spot in Code(other.path, {}).spots(field)
    }


def follows(page: PageSpec, name: str, links: Sequence[Selector], sample: Sample) -> bool:
    """Whether calling the links one after another finds what the field's one selector does."""
    field = page.all_fields[name]
    whole = field.selector if links[-1].reads_strings else chains.without_reading(field.selector)[0]
    return chains.agree(links, replace(whole, index=field.selector.index), _starts(page, name, sample))


def _starts(page: PageSpec, name: str, sample: Sample) -> list[Element]:
    return item_elements(page.item, sample.document) if page.item and page.in_records(name) else [sample.document.root]


class _Fitter:
    def __init__(
        self,
        visit: Visit,
        adopted: Mapping[str, Selector],
        bindings: Mapping[str, Binding],
        foreign: Collection[object],
    ) -> None:
        self._visit = replace(visit, page=visit.page.with_selectors(adopted))
        self._broken, self._adopted, self._bindings = visit.page.all_fields, adopted, bindings
        self._settled: dict[Spot, Selector] = {}
        kept = [link for each in bindings.values() for link in each.links if (link.path, link.spot.name) in foreign]
        for name, binding in ((name, binding) for name, binding in bindings.items() if name not in adopted):
            if binding.is_written(selector := visit.page.all_fields[name].selector):
                kept += binding.links
            else:
                with suppress(Unwritable):
                    self._settle(binding, binding.links_for(selector))
        self._settled |= {link.spot: link.selector for link in kept}
        self._walked = {link.spot for link in kept if link.navigation.is_indirect}
        """The calls whose steps another field still needs."""

    def fit(self, name: str) -> Selector:
        binding, problem = self._bindings[name], None
        starts = [_starts(self._visit.page, name, sample) for sample in self._visit.samples]
        kept = (binding.selector(links) for links in self._options(name, [], starts))
        is_free = self._walked.isdisjoint(link.spot for link in binding.links)
        for selector in islice(self._in_order(name, kept), _TRIES * is_free):
            try:
                links = binding.links_for(selector)
                if self._suits(name, selector, links):
                    self._settle(binding, links)
                    return self._visit.page.all_fields[name].with_selector(selector).selector
            except Unwritable as error:
                problem = problem or error
        shared = next((link for link in binding.links if link.spot in self._settled), None)
        if shared and problem is None:
            raise Unwritable(f"its string, at {shared.where}, is shared with another field, which would change too")
        raise problem or Unwritable(f"the code that ends at {binding.links[-1].where} would read other values with it")

    def _in_order(self, name: str, options: Iterator[Selector]) -> Iterator[Selector]:
        """A chain does best to keep its outer calls. A lone call takes the repair much as it is."""
        links, adopted = self._bindings[name].links, self._adopted[name]
        as_it_is = [adopted] * (adopted.is_xpath == links[-1].selector.is_xpath)
        if len(links) == 1 and as_it_is:
            yield from self._as_find(name)
            yield adopted
        yield from islice(options, _TRIES - 1)
        yield from as_it_is

    def _as_find(self, name: str) -> Iterator[Selector]:
        """A `find` keeps its form if the repair's last step, by itself, matches nothing more."""
        binding, page = self._bindings[name], self._visit.page
        whole = replace(chains.without_reading(page.all_fields[name].selector)[0], index=None)
        last = replace(whole, text=whole.text.rpartition(" ")[2])
        if binding.links[0].spot.method in FINDS and last != whole and find_of(last.text):
            starts = [start for sample in self._visit.samples for start in _starts(page, name, sample)]
            if all(last.elements(start) == whole.elements(start) for start in starts):
                yield binding.selector([last])

    def _settle(self, binding: Binding, links: Sequence[Selector]) -> None:
        self._settled |= {link.spot: selector for link, selector in zip(binding.links, links, strict=True)}

    def _suits(self, name: str, selector: Selector, links: Sequence[Selector]) -> bool:
        binding, page = self._bindings[name], self._visit.page.with_selectors({name: selector})
        pairs = list(zip(binding.links, links, strict=True))
        if not all(chains.same(self._settled.get(link.spot, new), new) for link, new in pairs):
            return False
        children = binding.links[-1].call.children
        called = [*(_as_called(link, new) for link, new in pairs[: None if children else -1]), children or links[-1]]
        with suppress(SelectorError):
            return all(
                self._values(name, tried) == self._values(name, sample)
                and follows(page, name, called, tried)
                and self._is_readable(page, name, links, tried)
                for sample, tried in zip(self._visit.samples, replace(self._visit, page=page).samples, strict=True)
            )
        return False

    def _values(self, name: str, sample: Sample) -> Sequence[object]:
        return sample.found[name][name != ITEM or not sample.page.item]

    def _is_readable(self, page: PageSpec, name: str, links: Sequence[Selector], sample: Sample) -> bool:
        """selheal passes over a match that lacks its attribute or own text, where the code would fail on it."""
        binding = self._bindings[name]
        last, whole = binding.links[-1], replace(binding.joined(links), index=page.all_fields[name].selector.index)
        found = [element for start in _starts(page, name, sample) for element in whole.elements(start)]
        if binding.reads and binding.reads.attribute:
            return all(element.get(binding.reads.attribute) is not None for element in found)
        member = _OWN_TEXT.get(page.dialect.library)
        if any(each.attr == member for each in usage.members(last.module, last.navigation.end)):
            return all(_has_one_text(element, is_wrapped=member == "string") for element in found)
        return True

    def _options(self, name: str, outer: list[Selector], contexts: Contexts) -> Iterator[list[Selector]]:
        links = self._bindings[name].links
        link, is_last = links[len(outer)], len(outer) == len(links) - 1
        if link.spot in self._settled:
            choices: Iterator[Selector] = iter([self._settled[link.spot]])
        elif is_last and not link.navigation.takes_children:
            choices = self._last(name, contexts, bool(outer) or link.navigation.is_indirect)
        else:
            choices = self._around(link, contexts)
        for choice in choices:
            if is_last:
                yield [*outer, choice]
                continue
            call = _as_called(link, choice)
            inside = [chains.reached([call], each) for each in contexts]
            if all(map(_holds, inside, self._wanted([name]))):
                yield from self._options(name, [*outer, choice], inside)

    def _last(self, name: str, contexts: Contexts, needs_writing: bool) -> Iterator[Selector]:
        binding, new = self._bindings[name], self._visit.page.all_fields[name].selector
        old = binding.links[-1].selector
        yield old
        is_item = name == ITEM and self._visit.page.item is not None
        profile = self._visit.profiles.get(name, Profile())
        style = style_for(self._broken[name], profile, accessor_of(new), many=new.index is None)
        style = replace(
            style, is_xpath=old.is_xpath, all_text_nodes=reads_all_text_nodes(new), exact=is_item, scoped=False
        )
        if needs_writing and (written := self._write(self._wanted([name]), contexts, style)):
            bare = chains.without_reading(written)[0] if binding.reads else written
            yield replace(called_like(old, inner(bare)), dialect=old.dialect)

    def _around(self, link: Link, contexts: Contexts) -> Iterator[Selector]:
        """The old container, then the ancestors of all that is read through it, nearest first."""
        users = [
            n for n in self._adopted if n in self._bindings and link.spot in (e.spot for e in self._bindings[n].links)
        ]
        wanted = self._wanted(users)
        lines = [[_between(context, own) for context in each] for each, own in zip(contexts, wanted, strict=True)]
        style = Style(link.selector.is_xpath, dialect=link.selector.dialect, exact=True, many=True)
        levels = [[[line[n] for line in each if n < len(line)] for each in lines] for n in range(_LEVELS)]
        if link.navigation.is_indirect and not link.navigation.takes_children:
            reached = [chains.reached([_as_called(link, exact([link.call]))], each) for each in contexts]
            levels = [reached] if all(map(_holds, reached, wanted)) else levels  # Other code may search in it too.
        else:
            yield link.selector
        for boxes in levels:
            if written := self._write(boxes, contexts, style):
                yield replace(written, dialect=link.selector.dialect)

    def _write(self, elements: Contexts, contexts: Contexts, style: Style) -> Selector | None:
        selections = []
        for sample, own, within in zip(self._visit.samples, elements, contexts, strict=True):
            index = sample.profiler.index
            records = None if within == [sample.document.root] else index.members(within)
            selections += [Selection(index, index.members(own), records)] if own else []
        private = self._visit.page.settings.private
        return write_selector(selections, replace(style, private=private)) if selections else None

    def _wanted(self, names: Sequence[str]) -> Contexts:
        return [[element for name in names for element in sample.found[name][0]] for sample in self._visit.samples]


def _as_called(link: Link, selector: Selector) -> Selector:
    return replace(selector, index=0 if link.call.is_single else None)


def _holds(contexts: Sequence[Element], elements: Sequence[Element]) -> bool:
    outer = set(contexts)
    return all(not outer.isdisjoint(element.iterancestors()) for element in elements)


def _between(context: Element, elements: Sequence[Element]) -> list[Element]:
    """The ancestors, inside the context, of all the elements that it holds."""
    lines = [line for element in elements if context in (line := list(element.iterancestors()))]
    shared = set(lines[0][: lines[0].index(context)]).intersection(*lines) if lines else set()
    return [ancestor for ancestor in lines[0] if ancestor in shared] if lines else []


def _has_one_text(element: Element, *, is_wrapped: bool) -> bool:
    while is_wrapped and len(element) == 1 and not (element.text or element[0].tail):
        element = element[0]
    return tidy(element.text or "") == visible_text(element) and not (is_wrapped and len(element))
