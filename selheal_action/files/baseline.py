"""The baseline: what each page and field of a selector file looked like when it last worked."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from selheal_action.files.profile import Profile
from selheal_action.files.spec import Kind, ValueKeys
from selheal_action.page.outline import Outline


@dataclass(frozen=True)
class FieldBaseline:
    selector: str
    profile: Profile
    replaces: str | None = None
    """The selector that a repair replaced. While the selector file still holds it, that repair is unfinished."""
    exclude: tuple[str, ...] = ()
    """The field's whole `exclude`, if that repair changed it."""
    value_keys: ValueKeys = ()
    """The `json` or `regex` that it set."""


@dataclass(frozen=True)
class PageBaseline:
    kind: Kind
    outline: Outline
    fields: dict[str, FieldBaseline]
    content: list[list[int]] = field(default_factory=list)
    """Each step down to what holds the fields: its digest, how many texts it had, and its children's digests."""
    failed_requests: list[str] = field(default_factory=list)
    """For a rendered page, digests of the requests that failed while its fields worked."""
    data_requests: dict[str, list[list[str]]] = field(default_factory=dict)
    """For a rendered page, by digest of each URL that gave JSON, the digests of each answer's main keys."""


@dataclass(frozen=True)
class Baseline:
    pages: dict[str, PageBaseline] = field(default_factory=dict)

    def with_entry(self, page: str, name: str, recorded: PageBaseline) -> Baseline:
        """With the page's kind and outline, and one field's entry, taken from `recorded`."""
        kept = self.pages[page].fields if page in self.pages else {}
        return Baseline(self.pages | {page: replace(recorded, fields=kept | {name: recorded.fields[name]})})
