"""What a rule looks at."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from selheal_action.elements.constants.template import is_redesigned
from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import path
from selheal_action.elements.profiler import Candidate
from selheal_action.files.profile import UNKNOWN_FIELD, Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import accessor_of, is_computed
from selheal_action.page.document import Element
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.familiar import has_label
from selheal_action.repair.observe import Observation
from selheal_action.repair.sample import Sample

_BY_PLACE = re.compile(r":(?:nth|first|last)-|[+~]|\[\s*(?:\d+|last|position)|-sibling::")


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
    memo: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def run(self) -> Sample | None:
        """The document as the selector on trial sees it. A candidate has no selector yet."""
        return None if isinstance(self.offered, Candidate) else self.offered or self.sample

    @cached_property
    def candidate(self) -> Candidate:
        return self.offered if isinstance(self.offered, Candidate) else (self.offered or self.sample).current[self.name]

    @cached_property
    def _found(self) -> dict[Element, str]:
        """An element that several records read comes once."""
        if self.run:
            return dict(zip(*self.run.found[self.name], strict=True))
        return {self.index.elements[i]: self.index.value(i, self.candidate.accessor) for i in self.candidate.members}

    @cached_property
    def elements(self) -> list[Element]:
        return list(self._found)

    @cached_property
    def values(self) -> list[str]:
        return list(self._found.values())

    @property
    def index(self) -> PageIndex:
        return self.sample.profiler.index

    @property
    def has_baseline(self) -> bool:
        return self.name in self.sample.visit.profiles

    @cached_property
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
    def is_computed(self) -> bool:
        return self.run is not None and is_computed(self.run.page.all_fields[self.name].selector)

    @cached_property
    def observed(self) -> Observation:
        run = self.run
        accessor = accessor_of(run.page.all_fields[self.name].selector) if run else self.candidate.accessor
        return Observation(self.sample, self.name, self.elements, self.values, accessor)

    @cached_property
    def old_labels(self) -> dict[str, str]:
        """A baseline that has no constants still knows a header, and a label that is plainly one."""
        old = self.old
        if old.constants:
            return old.labels
        known = {"column": old.column * (max(old.counts, default=0) > 1), "before": old.label * has_label(old)}
        return {place: text for place, text in known.items() if text and not any(text in each for each in old.values)}

    @cached_property
    def is_in_place(self) -> bool:
        """Whether the markup that leads to it is as it was."""
        classes = not self.sample.page.settings.private
        return bool(self.elements) and path(self.elements[0], classes=classes) in self.old.paths

    @property
    def goes_by_place(self) -> bool:
        """A selector that goes by names vouches for what it finds. One that counts does not, nor does a candidate."""
        return self.offered is not None or _BY_PLACE.search(self.query.field.selector.text) is not None

    @cached_property
    def is_redesigned(self) -> bool:
        """Whether the page's template has changed since this field was recorded."""
        if self.old.template:
            return is_redesigned(self.sample.document, self.old.template)
        others = self.sample.queries.keys() - {self.name}
        return len(others & self.sample.familiar) * 2 <= len(others) and not self.is_in_place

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
