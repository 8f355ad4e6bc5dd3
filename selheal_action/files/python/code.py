"""The Python behind a selector file: whether it says what the file does, and what a repair must change in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cssselect import SelectorError as CssError

from selheal_action.files.python import chains, usage
from selheal_action.files.python.edit import edit
from selheal_action.files.python.module import Module, Spot, parse_module
from selheal_action.files.python.navigation import Call, Navigation, called_once, children_of, exact, navigation_of
from selheal_action.files.python.places import code_path
from selheal_action.files.spec import CodePlace, FieldKey, FieldSpec
from selheal_action.page.accessor import Accessor
from selheal_action.page.selector import XPATH_OPENINGS, Selector


class Link(NamedTuple):
    """One call of a field's chain."""

    path: Path
    module: Module
    spot: Spot
    selector: Selector
    navigation: Navigation

    @property
    def call(self) -> Call:
        return Call(self.selector, self.navigation, called_once(self.module, self.spot))

    @property
    def where(self) -> str:
        return f"{self.path.name}:{self.spot.node.end_lineno}"


class StringEdit(NamedTuple):
    path: Path
    spot: str
    old: str
    new: str


class Unwritable(Exception):
    """Why a field's selector can't be found, or a new one put, in the code."""


class OutOfStep(Unwritable):
    """The code no longer says what the selector file does."""


class Missing(OutOfStep):
    """The file, or the place in it, is gone."""


@dataclass(frozen=True)
class Binding:
    links: list[Link]
    reads: Accessor | None
    """What the code reads from each match, where the string itself doesn't say."""

    def joined(self, links: Sequence[Selector]) -> Selector:
        return chains.joined([*links, *children_of(self.links[-1].call)])

    def selector(self, links: Sequence[Selector]) -> Selector:
        return chains.reading(self.joined(links), self.reads)

    def is_written(self, selector: Selector) -> bool:
        """Whether the code, as it stands, says this."""
        wanted = chains.without_reading(selector)[0] if self.reads else selector
        calls = [link.call for link in self.links]
        is_direct = not any(link.navigation.is_indirect for link in self.links)
        if is_direct and chains.same(self.joined([link.selector for link in self.links]), wanted):
            return True
        return wanted.is_xpath and chains.same(exact(calls), wanted)

    def links_for(self, new: Selector) -> list[Selector]:
        bare, reads = chains.without_reading(new) if self.reads else (new, None)
        last = self.links[-1]
        if reads != self.reads or bare.reads_strings != last.selector.reads_strings:
            raise Unwritable(
                f"the value is now read in another way, which takes more than a new string at {last.where}"
            )
        holder = chains.without_children(bare) if last.navigation.takes_children else bare
        if holder is None or (links := chains.split(holder, [link.selector for link in self.links])) is None:
            calls = (
                f"spread over the {len(self.links)} chained calls that end"
                if len(self.links) > 1
                else "put in the call"
            )
            raise Unwritable(f"it can't be {calls} at {last.where}")
        return links


@dataclass(frozen=True)
class Code:
    selector_file: Path
    contents: Mapping[Path, bytes]

    def binding(self, field: FieldSpec) -> Binding:
        """Raises Unwritable."""
        links = [self._link(place, field) for place in field.source]
        if built := next((link for link in links if link.spot.text is None), None):
            raise Unwritable(f"its string is built at run time, at {built.where}")
        try:
            for binding in (Binding(links, None), Binding(links, chains.without_reading(field.selector)[1])):
                if binding.is_written(field.selector):
                    return binding
            is_indirect = any(link.navigation.is_indirect for link in links)
            written = (
                exact([link.call for link in links]) if is_indirect else binding.joined([e.selector for e in links])
            )
        except CssError:
            written = links[-1].selector
        raise OutOfStep(f"the code has {written} at {links[-1].where}")

    def difference(self, field: FieldSpec, unfinished: str | None = None) -> str | None:
        """How the code departs from the selector file. It may already have an `unfinished` repair's selector."""
        try:
            self.binding(field)
        except OutOfStep as error:
            return None if unfinished and self._has(field, field.selector_from(unfinished)) else str(error)
        except Unwritable:
            pass
        return None

    def edits(
        self, fields: Mapping[FieldKey, FieldSpec], changes: Mapping[FieldKey, Selector]
    ) -> tuple[list[StringEdit], dict[FieldKey, str]]:
        """`fields` has all of the selector file's. The edits hold only when nothing is refused."""
        wanted: dict[FieldKey, list[StringEdit]] = {}
        refused = {}
        for key, new in changes.items():
            try:
                wanted[key] = self._edits(fields[key], new) if fields[key].source else []
            except Unwritable as error:
                refused[key] = str(error)
        for key, each in ((key, each) for key, edits in wanted.items() for each in edits):
            users = (other for other, field in fields.items() if (each.path, each.spot) in self.spots(field))
            if other := next((other for other in users if each not in wanted.get(other, ())), None):
                refused[key] = (
                    f"its string in {each.path.name} is shared with {'.'.join(other)}, which would change too"
                )
        return list(dict.fromkeys(each for edits in wanted.values() for each in edits)), refused

    def spots(self, field: FieldSpec) -> list[tuple[Path | None, str]]:
        return [(code_path(self.selector_file, place.file), place.name) for place in field.source]

    def _edits(self, field: FieldSpec, new: Selector) -> list[StringEdit]:
        if self._has(field, new):
            return []
        binding, edits = self.binding(field), []
        for link, selector in zip(binding.links, binding.links_for(new), strict=True):
            if chains.same(link.selector, selector) and not link.navigation.is_indirect:
                continue
            if usage.is_constant(link.module, link.spot) and usage.readers(link.module, link.spot, link.module) > 1:
                raise Unwritable(f"its string, at {link.where}, is a constant that is used in several places")
            edits.append(StringEdit(link.path, link.spot.name, link.spot.text or "", selector.text))
        applied(edits, self.contents)
        return edits

    def _has(self, field: FieldSpec, selector: Selector) -> bool:
        try:
            return bool(self.binding(field.with_selector(selector)))
        except Unwritable:
            return False

    def _link(self, place: CodePlace, field: FieldSpec) -> Link:
        if (path := code_path(self.selector_file, place.file)) is None:
            raise OutOfStep(f"its source, {place.file}, is not one of the repository's own Python files")
        if path not in self.contents:
            raise Missing(f"its source, {place.file}, is missing")
        if (module := parse_module(self.contents[path])) is None:
            raise OutOfStep(f"its source, {place.file}, has a syntax error, or needs a newer Python than selheal's")
        if (spot := module.spots.get(place.name)) is None:
            raise Missing(f"{path.name} has no selector at {place.name or 'its top'} any more")
        text = (spot.text or "").strip()
        is_xpath = field.selector.is_xpath and (
            len(field.source) == 1 or text.startswith(XPATH_OPENINGS) or "/" in text
        )
        is_xpath = spot.method == "xpath" if spot.method else is_xpath
        return Link(path, module, spot, Selector(text, is_xpath, field.selector.dialect), navigation_of(module, spot))


def applied(edits: Iterable[StringEdit], contents: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The files that change. Raises Unwritable, as it does when one of the strings is no longer the old one."""
    texts: dict[Path, dict[str, str]] = {}
    modules = {}
    for path, name, old, new in edits:
        module = parse_module(contents.get(path, b""))
        if module is None or name not in module.spots or module.spots[name].text != old:
            raise OutOfStep(f"{path.name} changed during the run")
        modules[path], texts[path] = module, texts.get(path, {}) | {name: new}
    edited = {}
    for path, module in modules.items():
        if (content := edit(module, texts[path])) is None:
            raise Unwritable(f"{path.name} would not read the same around the new selector")
        edited[path] = content
    return edited
