"""A page as one run sees it: its documents, its baseline, and what each selector finds on each document."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from selheal_action.elements.privacy import as_private
from selheal_action.elements.profiler import Candidate, Profiler, profiler_of
from selheal_action.elements.relations import Relation
from selheal_action.elements.shapes import most_prices
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.profile import Profile, Traits
from selheal_action.files.spec import Kind, PageSpec
from selheal_action.page.accessor import OWN, TEXT, accessor_of, is_computed, of_whole_elements
from selheal_action.page.document import Document, Element
from selheal_action.page.text import tidy
from selheal_action.ranking.query import FieldQuery, key
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.reading import Reading, read
from selheal_action.scrub import scrub
from selheal_action.wording import preview


@dataclass(frozen=True)
class Visit:
    page: PageSpec
    documents: Sequence[Document]
    """Today's pages, at least one, none of them a wall."""
    baseline: PageBaseline | None = None
    revisited: Sequence[Document] = ()
    """Detail pages fetched again from addresses that the baseline remembers. Evidence only."""
    memory: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    """Each field's values on the last healthy run. Evidence only."""
    ranker: Path | None = None
    """A trained ranker to use in place of the one that ships."""
    known: Mapping[str, Profile] = dataclasses.field(default_factory=dict)
    """Partial profiles, from earlier output. They stand in for those that the baseline lacks."""
    in_rows: Mapping[Document, Mapping[str, frozenset[int]]] = dataclasses.field(default_factory=dict)
    """The elements that show each field's earlier values beside the rest of their rows."""
    least_threshold: float = 0
    """Raises the ranker's threshold, where there is less to verify a repair against."""

    @cached_property
    def samples(self) -> list[Sample]:
        return [Sample(self, document) for document in self.documents]

    @property
    def readings(self) -> list[Reading]:
        return [sample.reading for sample in self.samples]

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The baseline's profile of each field that had a value when it was recorded, or else a partial one."""
        known = self.baseline.fields if self.baseline else {}
        recorded = {name: known[name].profile for name in self.page.all_fields if name in known}
        usable = {name: p for name, p in recorded.items() if p.traits and p.tags and p.masks and any(p.counts)}
        if self.page.settings.private:  # It may have been public when it was recorded. No reason quotes a backdrop.
            usable = {name: replace(as_private(p), backdrop=p.backdrop) for name, p in usable.items()}
        in_json = {name for name, field in self.page.fields.items() if field.json}  # the ranker knows only elements
        return {name: _complete(profile) for name, profile in {**self.known, **usable}.items() if name not in in_json}

    @cached_property
    def kind(self) -> Kind:
        page = self.page
        if kind := page.kind or (self.baseline and self.baseline.kind):
            return kind
        if page.item or page.feed or page.follow:
            return "list" if page.item else "detail"
        repeated = [len(found) > 1 for name, found in self.samples[0].reading.matches.items() if name != page.next]
        return "list" if sum(repeated) * 2 > len(repeated) else "detail"

    @contextmanager
    def repeated(self, documents: Sequence[Document]) -> Iterator[Visit]:
        """For a loop over one page's documents: the profiles are prepared once, and each tree is freed when done."""
        visit = replace(self, documents=documents)
        vars(visit)["profiles"] = self.profiles
        try:
            yield visit
        finally:
            vars(visit).pop("samples", None)  # they refer back to it, and would wait for the garbage collector

    @property
    def is_sampled(self) -> bool:
        """Whether links chose the addresses, so that one of them may be another kind of page."""
        return not self.page.urls

    def preview(self, values: Sequence[Sequence[str]]) -> tuple[str, ...]:
        """A few values for a report. A private page shows none."""
        return () if self.page.settings.private else preview(values)


def _complete(profile: Profile) -> Profile:
    """A stored profile may be unscrubbed, or lack a trait that came later, or values that a person took out."""
    traits, values = Traits(profile.traits), [value for values in profile.values for value in values]
    if not profile.template and traits["priced"] == 0 and (prices := most_prices(values)):
        traits |= {"priced": 1, "prices": prices}  # in a currency that was not known when it was recorded
    return replace(
        profile,
        traits=traits,
        label=scrub(profile.label),
        column=scrub(profile.column),
        values=[kept for values in profile.values if (kept := [scrub(value) for value in values if value.strip()])],
        relations={
            name: numbers for name, numbers in profile.relations.items() if len(numbers) == len(Relation._fields)
        },
    )


class Sample:
    """One of a visit's documents, as the page's selectors see it."""

    def __init__(self, visit: Visit, document: Document) -> None:
        self.visit, self.document = visit, document
        self.page = visit.page.on(document.root)
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def reading(self) -> Reading:
        """What the user's scraper gets."""
        return read(self.page, self.document)

    @cached_property
    def found(self) -> dict[str, tuple[list[Element], list[str]]]:
        """Each field's elements with one value each, even where its selector yields their text in pieces."""
        fields = self.page.all_fields
        whole = {name: of_whole_elements(field.selector) for name, field in fields.items()}
        unchanged = all(whole[name] == field.selector for name, field in fields.items())
        reading = self.reading if unchanged else read(self.page.with_selectors(whole), self.document)
        found = {}
        for name, matches in reading.matches.items():
            accessor = TEXT if fields[name].json else accessor_of(fields[name].selector)
            if accessor == OWN and not is_computed(fields[name].selector):
                owners = dict.fromkeys(match.element for match in matches)
                valued = {element: value for element in owners if (value := accessor.read(element))}
                found[name] = list(valued), list(valued.values())
            else:
                values = [match.value if accessor == TEXT else tidy(match.value) for match in matches]
                found[name] = [match.element for match in matches], values
        return found

    @property
    def profiler(self) -> Profiler:
        return profiler_of(self.document)

    @cached_property
    def current(self) -> dict[str, Candidate]:
        """A field that finds nothing is left out."""
        index, current = self.profiler.index, {}
        for name, field in self.page.all_fields.items():
            accessor = accessor_of(field.selector)
            members = tuple(i for i in index.members(self.found[name][0]) if index.value(i, accessor))
            if members and not is_computed(field.selector) and not field.json:
                current[name] = Candidate(members, accessor)
        return current

    @cached_property
    def familiar(self) -> set[str]:
        """The fields that plainly still work here."""
        return {name for name, old in self.visit.profiles.items() if self._is_familiar(name, old)}

    def _is_familiar(self, name: str, old: Profile) -> bool:
        (elements, values), private = self.found[name], self.page.settings.private
        if name not in self.page.fields:
            return is_familiar(old, elements, None, private=private)
        return is_familiar(old, elements, values, private=private) and not self._shows_another(name)

    def _shows_another(self, name: str) -> bool:
        """Whether a field now opens with the value that only another field had."""
        first = scrub(self.found[name][1][0])
        holders = [other for other, profile in self.visit.profiles.items() if _had(profile, first)]
        return bool(holders) and name not in holders

    @cached_property
    def queries(self) -> dict[str, FieldQuery]:
        visit = self.visit
        known = (field for name, field in self.page.fields.items() if name in visit.profiles)
        return {f.name: FieldQuery(f, visit.profiles[f.name], visit.memory.get(f.name, ())) for f in known}


def _had(profile: Profile, value: str) -> bool:
    return any(values[0][:1] == value[:1] and key(values[0]) == key(value) for values in profile.values)
