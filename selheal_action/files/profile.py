"""What a field looks like: as recorded in a baseline, or as measured on a candidate."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import nan

from selheal_action.page.accessor import Accessor


class Traits(dict[str, float]):
    """A measure that was not recorded is NaN. No comparison with it holds, and the ranker leaves it out."""

    def __missing__(self, name: str) -> float:
        return nan


@dataclass(frozen=True)
class Profile:
    """For a private page, the attributes from `values` to `backdrop` stay empty."""

    counts: list[int] = field(default_factory=list)
    """Values on each sampled page."""
    way: str = "text"
    """Its accessor: `text`, `own` (its own text nodes) or `@attribute`. For a field with a path, `json`."""
    values: list[list[str]] = field(default_factory=list)
    """A few shortened values from each sampled page."""
    addresses: list[str] = field(default_factory=list)
    """For a detail page, where each of those samples came from."""
    snippets: list[str] = field(default_factory=list)
    """Short stretches from across a long text."""
    label: str = ""
    """The text just before the value."""
    column: str = ""
    """The header of its table column."""
    beside: str = ""
    """The rest of the text in its parent, where that is short."""
    heading: str = ""
    """The nearest heading above it."""
    text_before: list[int] = field(default_factory=list)
    text_after: list[int] = field(default_factory=list)
    """Short digests of the words on either side of it, nearest first."""
    backdrop: str = ""
    """Which other texts and places the page had, as a Bloom filter in Base64."""
    masks: list[str] = field(default_factory=list)
    """Its commonest patterns of letters, digits and marks, such as `Aa 9, 9`."""
    paths: list[str] = field(default_factory=list)
    """The last few steps of tags and lasting classes that lead to it."""
    places: list[int] = field(default_factory=list)
    """For a candidate only: digests of such steps, to look up in a backdrop."""
    rarity: dict[str, float] = field(default_factory=dict)
    """For a candidate only: its share of the page's elements that have each of its names and words."""
    tags: list[str] = field(default_factory=list)
    """The tags of the elements that show exactly this text, innermost first."""
    ancestry: list[str] = field(default_factory=list)
    """The tags above those, nearest first."""
    slots: list[str] = field(default_factory=list)
    """Its place among its siblings, such as `2/5`, and that of each ancestor that has any."""
    attributes: list[str] = field(default_factory=list)
    """The names of its attributes, other than `class` and `id`."""
    names: list[str] = field(default_factory=list)
    """Its classes, id and naming attributes, whole."""
    words: list[str] = field(default_factory=list)
    """The words in those names."""
    near_words: list[str] = field(default_factory=list)
    far_words: list[str] = field(default_factory=list)
    inner_words: list[str] = field(default_factory=list)
    """The same for its nearest ancestors, the others, and its descendants."""
    traits: dict[str, float] = field(default_factory=dict)
    """Measures of its shape and its place."""
    facts: dict[str, float] = field(default_factory=dict)
    """How well it agrees with each thing that the page's metadata states."""
    relations: dict[str, list[float]] = field(default_factory=dict)
    """How it stands to each other field."""
    constants: dict[str, float] = field(default_factory=dict)
    """The most that each measure of something amiss came to while the field worked."""
    labels: dict[str, str] = field(default_factory=dict)
    """The texts `before` and `after` it, its `column` and its `opening`, where its values shared one. Or digests."""
    keys: list[str] = field(default_factory=list)
    """For a value that is JSON, its keys."""
    template: list[int] = field(default_factory=list)
    """Digests of the page's language and of a few of its classes."""
    noise: dict[str, list[str]] = field(default_factory=dict)
    """For each `exclude`, marks of what it took out."""
    kinds: list[str] = field(default_factory=list)
    """For a field with an `exclude`, digests of the tags and classes of what it kept."""
    in_rows: bool = False
    """Whether its list, with no `item`, made rows. Other lists are columns that a scraper reads apart."""

    @property
    def accessor(self) -> Accessor:
        return Accessor.parse(self.way)


UNKNOWN_FIELD = Profile(traits=Traits())
