"""What diagnosis and repair conclude about a field."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from selheal_action.files.spec import ValueKeys, with_keys
from selheal_action.page.selector import Selector

ONLY_ORDER = "the element beside it looks just the same, and only their order tells them apart"


@dataclass(frozen=True)
class Diagnosis:
    status: Literal["ok", "broken", "new"]
    count: int
    """Values on a page today: the median over the sampled pages."""
    values: tuple[str, ...] = ()
    """The first few, shortened. Empty for a private page."""
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    """A candidate with a selector written for it, in the old selector's dialect."""

    selector: Selector
    confidence: float
    count: int
    values: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    objection: str | None = None
    """Why it failed verification. No chooser may adopt a suggestion that has one."""
    exclude: tuple[Selector, ...] = ()
    """The field's whole `exclude`, if that is to change too."""
    value_keys: ValueKeys = ()
    """The `json` or `regex` that goes with it, where that changes."""
    is_new_step: bool = False
    """Whether the field had no such key, so that the scraper must do more. Only a person adopts it."""

    @property
    def label(self) -> str:
        return with_keys(self.selector.text, self.value_keys)

    @property
    def is_pickable(self) -> bool:
        """Which of two look-alikes is the field is just what a person can say, and a chooser can't."""
        return self.objection in (None, ONLY_ORDER)


@dataclass(frozen=True)
class Proposal:
    """A broken field's suggestions, best first. There may be none."""

    suggestions: tuple[Suggestion, ...]
    threshold: float
    """The confidence at which a suggestion is adopted: the page's `min_confidence`, or else the ranker's own."""
    doubts: tuple[str, ...] = ()
    """What speaks against the best suggestion, or why there is none, for when it is not adopted."""
    same_values: bool = False
    """Whether earlier values may be expected today: a list, or the same item again."""
    needs: Selector | None = None
    """The new `item` selector that these are written for. They are adopted only together with it."""
