"""Everything known about one page during one run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from selheal_action.files.baseline import PageBaseline
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.repair.reading import Reading, read
from selheal_action.repair.survey import Survey
from selheal_action.repair.ways import of_whole_elements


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
    def readings(self) -> list[Reading]:
        return [read(self.page, document) for document in self.documents]

    @cached_property
    def whole_readings(self) -> list[Reading]:
        """The same, but with whole elements where a selector such as `div ::text` yields their text in pieces."""
        page = self.page.with_selectors({n: of_whole_elements(f.selector) for n, f in self.page.all_fields.items()})
        return self.readings if page == self.page else [read(page, document) for document in self.documents]

    @cached_property
    def surveys(self) -> list[Survey]:
        return [Survey(document) for document in self.documents]
