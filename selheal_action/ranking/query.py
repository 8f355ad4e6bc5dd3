"""A field that is being looked for, with what is known of it in the forms that evidence compares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from selheal_action.elements.backdrop import Backdrop
from selheal_action.elements.names import is_utility, stem, words
from selheal_action.elements.roles import role_of, roles_in
from selheal_action.elements.shapes import spread, squash
from selheal_action.files.profile import Profile
from selheal_action.files.spec import FieldSpec
from selheal_action.scrub import scrub
from selheal_action.vocabulary.fields import FILLER_WORDS

# Values are compared on their opening, which a baseline's shortened copy still holds.
KEY_LENGTH = 60
_REMEMBERED = 200
_TERM = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_NUMBER = re.compile(r"\d+")


class FieldQuery:
    def __init__(self, field: FieldSpec, profile: Profile, memory: Sequence[str] = ()) -> None:
        self.field, self.profile = field, profile
        self.name, self._memory = field.name, memory

    @cached_property
    def earlier(self) -> list[list[str]]:
        """Earlier values, one list for each page that they came from."""
        pages = (*self.profile.values, spread(self._memory, _REMEMBERED))
        return [[*map(scrub, values)] for values in pages if values]

    @cached_property
    def backdrop(self) -> Backdrop:
        return Backdrop(self.profile.backdrop)

    @cached_property
    def keys(self) -> list[set[str]]:
        return [{key(value) for value in values} for values in self.earlier]

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(value for values in self.earlier for value in values[:16])

    @cached_property
    def numbers(self) -> frozenset[str]:
        return numbers(self.earlier[0][0]) if self.earlier else frozenset()

    @cached_property
    def name_words(self) -> frozenset[str]:
        return words(self.field.name)

    @cached_property
    def described_words(self) -> frozenset[str]:
        return (words(self.field.description) - FILLER_WORDS) | self.name_words

    @cached_property
    def caption(self) -> frozenset[str]:
        return caption(self.profile)

    @cached_property
    def asked(self) -> frozenset[str]:
        """What the user calls the field, in the form of a caption."""
        return _stems(f"{self.field.name} {self.field.description}") - FILLER_WORDS

    @cached_property
    def lasting_names(self) -> frozenset[str]:
        return frozenset(filter(None, map(lasting_name, self.profile.names)))

    @cached_property
    def stated_as(self) -> list[str]:
        """The facts in the page's metadata that it agreed with, best first."""
        facts = self.profile.facts
        return sorted((fact for fact in facts if facts[fact] >= 0.6), key=lambda fact: (-facts[fact], fact))

    @cached_property
    def role(self) -> str | None:
        old = self.profile
        marked = (roles_in(found) for found in (words(old.column), frozenset(old.words)))
        stated = frozenset(self.stated_as[:1]) - {"site"}
        return role_of(self.field.name, self.field.description, (stated, *marked))


def caption(profile: Profile) -> frozenset[str]:
    """The words that say what a value is, whether they stand before it, after it, above it or in it."""
    first = profile.values[0][0] if profile.values else ""
    own = " ".join(_TERM.findall(first)) if len(first) < 40 and _NUMBER.search(first) else ""
    header = profile.column if max(profile.counts, default=0) > 1 else ""
    return _stems(f"{header or profile.beside or profile.label} {own}")


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    """`24 hrs` is not `48 hrs`, and `bedrooms` is `beds`."""
    return frozenset(token[:3] if token.isascii() else token[:4] for token in _TOKEN.findall(text.casefold()))


def lasting_name(name: str) -> str:
    """`.Card_title` for `.Card_title__x7Gq2`. A class that only styles says nothing."""
    return name if name[0] != "." else "" if is_utility(name[1:]) else stem(name[1:])


def key(value: str) -> str:
    return squash(scrub(value[: KEY_LENGTH * 8])[: KEY_LENGTH + 40])[:KEY_LENGTH]


def terms(values: Iterable[str]) -> frozenset[str]:
    return frozenset(_TERM.findall(" ".join(value[:100] for value in values).casefold()))


def numbers(value: str) -> frozenset[str]:
    return frozenset(number.lstrip("0") for number in _NUMBER.findall(value[:100]))
