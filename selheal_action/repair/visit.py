"""Everything known about one page during one run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from selheal_action.files.baseline import PageBaseline
from selheal_action.files.profile import Profile
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.repair.looking import Look
from selheal_action.repair.reading import Reading
from selheal_action.repair.relations import Relation


@dataclass(frozen=True)
class Visit:
    page: PageSpec
    documents: Sequence[Document]
    """Today's pages, at least one, none of them a wall."""
    baseline: PageBaseline | None = None
    revisited: Sequence[Document] = ()
    """Detail pages fetched again from addresses that the baseline remembers. Evidence only."""
    memory: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each field's values on the last healthy run. Evidence only."""
    ranker: Path | None = None
    """A trained ranker to use in place of the one that ships."""

    @cached_property
    def looks(self) -> list[Look]:
        return [Look(self, document) for document in self.documents]

    @property
    def readings(self) -> list[Reading]:
        return [look.reading for look in self.looks]

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The baseline's profile of each field that had a value when it was recorded."""
        known = self.baseline.fields if self.baseline else {}
        recorded = {name: known[name].profile for name in self.page.all_fields if name in known}
        return {name: _complete(p) for name, p in recorded.items() if p.traits and p.tags and p.masks and any(p.counts)}

    @property
    def is_sampled(self) -> bool:
        """Whether links chose the addresses, so that one of them may be another kind of page."""
        return not self.page.urls


def _complete(profile: Profile) -> Profile:
    """A stored profile may lack a trait that came later, or sample values that a person took out."""
    return replace(
        profile,
        traits=defaultdict(float, profile.traits),
        values=[kept for values in profile.values if (kept := [value for value in values if value.strip()])],
        relations={
            name: numbers for name, numbers in profile.relations.items() if len(numbers) == len(Relation._fields)
        },
    )
