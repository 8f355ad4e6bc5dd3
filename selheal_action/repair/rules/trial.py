"""What a rule looks at."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from selheal_action.elements.index import PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.files.profile import UNKNOWN_FIELD, Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.document import Element
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.sample import Sample


@dataclass(frozen=True)
class Trial:
    """Some elements, put forward as a field: what its selector finds, a candidate, or what a new selector finds."""

    sample: Sample
    """The document, as the selector file's own selectors see it."""
    name: str
    offered: Candidate | Sample | None = None
    """A candidate, or the same document as new selectors see it."""
    repairs: Mapping[str, Candidate] | None = None
    """Where other fields are going."""

    @property
    def run(self) -> Sample | None:
        """The document as the selector on trial sees it. A candidate has no selector yet."""
        return None if isinstance(self.offered, Candidate) else self.offered or self.sample

    @cached_property
    def candidate(self) -> Candidate:
        return self.offered if isinstance(self.offered, Candidate) else (self.offered or self.sample).current[self.name]

    @cached_property
    def elements(self) -> list[Element]:
        return self.run.found[self.name][0] if self.run else [self.index.elements[i] for i in self.candidate.members]

    @cached_property
    def values(self) -> list[str]:
        return self.run.found[self.name][1] if self.run else self.sample.profiler.values(self.candidate)

    @property
    def index(self) -> PageIndex:
        return self.sample.profiler.index

    @property
    def has_baseline(self) -> bool:
        return self.name in self.sample.visit.profiles

    @property
    def old(self) -> Profile:
        """With no baseline every measure is unknown, and no comparison with one holds."""
        return self.sample.visit.profiles.get(self.name, UNKNOWN_FIELD)

    @property
    def new(self) -> Profile:
        return self.sample.profiler.describe(self.candidate)

    @cached_property
    def query(self) -> FieldQuery:
        return self.sample.queries.get(self.name) or FieldQuery(self.sample.page.all_fields[self.name], self.old)

    @property
    def replaced(self) -> Candidate | None:
        """What the old selector still finds, when something else is on trial."""
        return self.sample.current.get(self.name) if self.offered else None

    @property
    def others(self) -> dict[str, Candidate]:
        """Where the page's other fields surely are."""
        sample = self.sample
        sure = sample.familiar | (sample.page.fields.keys() - sample.visit.profiles.keys())
        settled = {name: sample.current[name] for name in sure - {self.name, ITEM} if name in sample.current}
        return settled | dict(self.repairs or {})
