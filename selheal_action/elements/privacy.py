"""A class or id can spell out a private page's text, as `user-janedoe` does, and is then as secret as the text."""

from __future__ import annotations

import re
import unicodedata

from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import words
from selheal_action.elements.roles import vocabulary_has
from selheal_action.page.memo import memoized


def spells_text(index: PageIndex, name: str) -> bool:
    letters = _letters(index)
    own = [_bare(word) for word in words(name) if len(word) > 2 and not vocabulary_has(word)]
    return any(part in letters for part in (*own, *re.findall(r"\d{2,}", name)))


@memoized
def _letters(index: PageIndex) -> str:
    return _bare(index.text)


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))
