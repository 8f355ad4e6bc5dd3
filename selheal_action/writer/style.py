"""What is asked of a new selector, and the scale on which its parts are priced."""

from __future__ import annotations

from dataclasses import dataclass

from selheal_action.elements.roles import roles_in
from selheal_action.page.accessor import TEXT, Accessor
from selheal_action.page.dialect import PARSEL, Dialect
from selheal_action.vocabulary.fields import ITEM_WORDS

# A cost of 1 is a meaningful name. Anything that a routine change breaks costs several times that.
NAMED, DESCRIPTIVE, PLAIN, UTILITY, PLACE, LABEL, GENERATED = 1.0, 1.8, 2.6, 4.0, 3.2, 7.0, 15.0
# For each element that a wrapper or a banner could come before.
DIRECT = 3.0
_ANY = 99


@dataclass(frozen=True)
class Style:
    """The dialect to write in, and what the field is."""

    is_xpath: bool = False
    accessor: Accessor = TEXT
    all_text_nodes: bool = False
    hints: frozenset[str] = frozenset()
    """Words that describe the field. A name that has one is preferred."""
    dialect: Dialect = PARSEL
    index: int | None = None
    """Which one of the matches the scraper reads."""
    many: bool = False
    """Whether another day's page may have more values than this one, or, in a record, all matches count."""
    private: bool = False
    exact: bool = False
    """Whether just these elements are wanted, and not others that wrap the same text."""
    is_item: bool = False
    """A scraper loops over all that an item matches, so a match with no text counts too."""
    labels: frozenset[str] = frozenset()
    """Texts that stood before the value when it last worked. One that still does is constant."""
    captions: tuple[str, ...] = ()
    """Words that every value has in it or beside it, such as a unit."""
    by_label: bool = False
    """Whether the old selector found the value by its label."""
    tag_alone: bool = True
    """Whether the old selector was only a tag. If it said more, some pages may have that tag twice."""
    scoped: bool = False
    """Whether the old selector looked in one part of the page. Its author may have seen look-alikes elsewhere."""
    wrappers: int = _ANY
    """How many elements showed just the value on the baseline's page. The next one up held something else there."""

    @classmethod
    def for_item(cls, *, private: bool, is_xpath: bool = False) -> Style:
        return cls(is_xpath, hints=ITEM_WORDS, many=True, private=private, exact=True, is_item=True)


def is_spellable(text: str) -> bool:
    """CSS parsers disagree on an escaped backslash."""
    return text.isprintable() and "\\" not in text


def suggests(found: frozenset[str], hints: frozenset[str]) -> bool:
    return bool(found & hints or roles_in(found) & roles_in(hints))
