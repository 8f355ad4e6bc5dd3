"""What a selector file says, once it is loaded and its defaults are applied."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from selheal_action.page.dialect import PARSEL, Dialect
from selheal_action.page.document import Element
from selheal_action.page.selector import XPATH_OPENINGS, Selector

ITEM = "item"
Kind = Literal["list", "detail"]
FieldKey = tuple[str, str]
"""A page's name and its field's."""
Excludes = Mapping[FieldKey, tuple[Selector, ...]]
"""For some fields, a selector for each that its `exclude` has."""


class ValueKey(NamedTuple):
    """A field's `json` or `regex`, as a repair sets it."""

    key: str
    text: str


ValueKeys = tuple[ValueKey, ...]


def with_keys(selector: str, keys: ValueKeys) -> str:
    """What stands for a repair, in a report and in a tick box."""
    return selector + "".join(f" ({key}: {text})" for key, text in keys)


@dataclass(frozen=True)
class CountRange:
    low: int
    high: int | None

    def __contains__(self, count: int) -> bool:
        return self.low <= count and (self.high is None or count <= self.high)

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low}..{'' if self.high is None else self.high}"


class CodePlace(NamedTuple):
    """Where a selector stands in Python."""

    file: str
    """Relative to the selector file."""
    name: str
    """The classes and functions around the string, then what it is assigned to. `#2` is the second of that name."""

    def __str__(self) -> str:
        return f"{self.file}:{self.name}"


@dataclass(frozen=True)
class FieldSpec:
    name: str
    selector: Selector
    line: int = 0
    description: str = ""
    many: bool = False
    scope: Literal["item", "page"] = "item"
    exclude: tuple[Selector, ...] = ()
    optional: bool = False
    count: CountRange | None = None
    pattern: str | None = None
    examples: tuple[str, ...] = ()
    heal: bool = True
    json: str | None = None
    regex: str | None = None
    type: Literal["number", "price", "date", "url"] | None = None
    fallbacks: tuple[Selector, ...] | None = None
    """Tried in order where the selector finds nothing. None where the file has no way to say so."""
    contains: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By URL, texts that its value must hold there."""
    source: tuple[CodePlace, ...] = ()
    """Where its string stands in Python. A chain of calls has one for each, outermost first."""
    extras: Mapping[str, Any] = field(default_factory=dict)

    @property
    def exclude_texts(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.exclude)

    @property
    def value_keys(self) -> ValueKeys:
        return tuple(ValueKey(key, text) for key, text in (("json", self.json), ("regex", self.regex)) if text)

    def lacks(self, keys: ValueKeys) -> ValueKeys:
        return tuple(each for each in keys if each.key in ("json", "regex") and each not in self.value_keys)

    def with_value_keys(self, keys: ValueKeys) -> FieldSpec:
        given = dict((*self.value_keys, *keys))
        return replace(self, json=given.get("json"), regex=given.get("regex"))

    def in_dialect(self, dialect: Dialect) -> FieldSpec:
        return replace(self, selector=replace(self.selector, dialect=dialect))

    def selector_from(self, text: str) -> Selector:
        """A repair's selector, from its text. In Python, CSS may replace XPath that stood for calls and steps."""
        is_css = self.source and self.selector.text.startswith("(") and not text.startswith(XPATH_OPENINGS)
        return replace(self.selector, text=text, is_xpath=self.selector.is_xpath and not is_css)

    def with_selector(self, new: Selector) -> FieldSpec:
        """The new selector is read under the old one's rules. Where there can be fallbacks, the old one becomes one."""
        selector, fallbacks = replace(self.selector, text=new.text, is_xpath=new.is_xpath), self.fallbacks
        if fallbacks is not None and selector != self.selector:
            fallbacks = (self.selector, *fallbacks)
        return replace(self, selector=selector, fallbacks=fallbacks)

    def on(self, root: Element) -> FieldSpec:
        """With the one selector that applies to this page."""
        chain = (self.selector, *(self.fallbacks or ()))
        selector = next((each for each in chain if each.matches(root, self.exclude)), self.selector)
        return replace(self, selector=selector, fallbacks=None)


@dataclass(frozen=True)
class Settings:
    """The keys that a page inherits from its file and from `_defaults.yml`. Secrets are not filled in."""

    headers: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    render: bool = False
    robots: bool = True
    private: bool = False
    min_confidence: float | None = None
    locale: str | None = None
    replacements: tuple[tuple[str, str], ...] = ()
    """Texts that the scraper replaces in a page before it parses it."""


@dataclass(frozen=True)
class PageSpec:
    """Exactly one of `urls`, `feed` and `follow` (a page's name and its field's) is set."""

    name: str
    fields: Mapping[str, FieldSpec]
    item: FieldSpec | None = None
    kind: Kind | None = None
    urls: tuple[str, ...] = ()
    feed: str | None = None
    follow: tuple[str, str] | None = None
    sample: int = 3
    next: str | None = None
    """The field that links to the list's next page."""
    settings: Settings = field(default_factory=Settings)
    line: int = 0
    extras: Mapping[str, Any] = field(default_factory=dict)
    dialect: Dialect = PARSEL
    """Its fields' selectors are given it, whatever they came with."""

    def __post_init__(self) -> None:
        if not self.dialect.is_parsel:
            object.__setattr__(self, "item", self.item and self.item.in_dialect(self.dialect))
            object.__setattr__(self, "fields", {name: f.in_dialect(self.dialect) for name, f in self.fields.items()})

    @property
    def all_fields(self) -> dict[str, FieldSpec]:
        """One entry for each row of a report: the item, if there is one, and then the fields."""
        return {**({ITEM: self.item} if self.item else {}), **self.fields}

    def shown(self, url: str) -> str:
        """The URL, if it may be shown. A private page's links are part of its text."""
        is_written = url in (*self.urls, self.feed, ".".join(self.follow or ()))
        return url if is_written or not self.settings.private else "one of its links"

    def in_records(self, name: str) -> bool:
        return self.item is not None and name != ITEM and self.fields[name].scope == "item"

    def with_excludes(self, excludes: Mapping[str, tuple[Selector, ...]]) -> PageSpec:
        fields = {name: replace(f, exclude=excludes.get(name, f.exclude)) for name, f in self.all_fields.items()}
        return replace(self, item=fields.pop(ITEM) if self.item else None, fields=fields)

    def on(self, root: Element) -> PageSpec:
        """With each field's fallbacks settled for one document."""
        settled = {name: f.on(root) for name, f in self.fields.items() if f.fallbacks}
        return replace(self, fields={**self.fields, **settled}) if settled else self

    def with_value_keys(self, keys: Mapping[str, ValueKeys]) -> PageSpec:
        fields = {name: f.with_value_keys(keys[name]) if keys.get(name) else f for name, f in self.fields.items()}
        return replace(self, fields=fields)

    def with_selectors(self, selectors: Mapping[str, Selector]) -> PageSpec:
        fields = {
            name: f.with_selector(selectors[name]) if name in selectors else f for name, f in self.all_fields.items()
        }
        item = fields.pop(ITEM) if self.item else None
        return replace(self, item=item, fields=fields)


class Skipped(NamedTuple):
    """A part of another tool's file that selheal can't read as that tool does."""

    line: int | None
    name: str
    reason: str

    def __str__(self) -> str:
        return f"skipped {self.name}: {self.reason}"


class EditResult(NamedTuple):
    content: bytes
    refused: dict[FieldKey, str]
    """The changes that were left out, each with its reason."""
