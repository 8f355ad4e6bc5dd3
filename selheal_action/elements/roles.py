"""Which common kind of field, such as a title or a price, some words name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from selheal_action.elements.names import words
from selheal_action.vocabulary.fields import BROAD_ROLES, ROLE_WORDS, ROLES
from selheal_action.vocabulary.regions import ASIDE_WORD

_ROLE_OF = {word: tuple(r for r in ROLES if word in ROLE_WORDS[r]) for found in ROLE_WORDS.values() for word in found}
# Short Latin words hide inside others ("date" in "candidate"), so only long ones count as part of a compound.
_COMPOUND = re.compile(
    "|".join(sorted((w for w in _ROLE_OF if len(w) > 4 or not w.isascii()), key=lambda w: (-len(w), w)))
    + r"|^(?:date|body|tag|prep|cook|step)(?=\w{3})|(?<=\w{3})(?:body|text)$"
)


@lru_cache(maxsize=16_384)
def roles_in(found: frozenset[str]) -> frozenset[str]:
    """The roles that these words name."""
    roles = set[str]().union(*map(_roles_of, found))
    if "sub" in found and "title" in roles:
        roles = roles - {"title"} | {"summary"}
    return frozenset(roles)


@lru_cache(maxsize=16_384)
def _roles_of(word: str) -> tuple[str, ...]:
    return _ROLE_OF.get(word) or tuple(role for part in _COMPOUND.findall(word) for role in _ROLE_OF[part])


@lru_cache(maxsize=16_384)
def is_aside(found: frozenset[str]) -> bool:
    """Whether these words name something beside a page's own content."""
    return any(map(_is_aside_word, found))


@lru_cache(maxsize=16_384)
def _is_aside_word(word: str) -> bool:
    return ASIDE_WORD.search(word) is not None


def vocabulary_has(word: str) -> bool:
    return word in _ROLE_OF


def role_of(name: str, description: str, hints: Iterable[frozenset[str]]) -> str | None:
    """A field's role: by its name, or else by the first hint that names just one, or else by its description."""
    named = roles_in(words(name))
    if named >= {"price", "former"} and "regular" not in words(name):
        return "former"
    if named:
        # The description settles a word with two senses.
        meant = roles_in(words(description))
        return min(named, key=lambda role: (role != "link", role in BROAD_ROLES, role not in meant, ROLES.index(role)))
    described = (roles_in(words(word)) for word in description.split())
    return next((next(iter(roles)) for roles in (*hints, *described) if len(roles) == 1), None)
