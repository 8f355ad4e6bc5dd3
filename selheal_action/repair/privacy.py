"""A class or id can spell out a private page's text, as `user-janedoe` does, and is then as secret as the text."""

from __future__ import annotations

import re
import unicodedata

from selheal_action.repair.derived import derived
from selheal_action.repair.index import PageIndex
from selheal_action.repair.names import words
from selheal_action.repair.roles import vocabulary_has


class _Letters(str):
    """A page's text without case, accents, spaces or marks."""


def spells_text(index: PageIndex, name: str) -> bool:
    letters = derived(index.document, _Letters, lambda: _Letters(_bare(index.text)))
    own = [_bare(word) for word in words(name) if len(word) > 2 and not vocabulary_has(word)]
    return any(part in letters for part in (*own, *re.findall(r"\d{2,}", name)))


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))
