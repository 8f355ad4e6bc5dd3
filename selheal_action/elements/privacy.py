"""What may be kept of a private page. A class or id can spell out its text, as `user-janedoe` does."""

from __future__ import annotations

import re
import unicodedata
import zlib

from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import words
from selheal_action.elements.roles import vocabulary_has
from selheal_action.elements.shapes import squash
from selheal_action.page.memo import memoized

# One label in 256 has a given digest: enough to notice a change, and far too little to read one back.
_DIGEST_BITS = 0xFF
_DIGEST = re.compile(r"#[0-9a-f]{2}")


def is_digest(text: str) -> bool:
    return _DIGEST.fullmatch(text) is not None


def label_digest(text: str) -> str:
    """A digest stays as it is."""
    if is_digest(text):
        return text
    return f"#{zlib.crc32(squash(text).rstrip(':：').encode('utf-8', 'replace')) & _DIGEST_BITS:02x}"


def spells_text(index: PageIndex, name: str) -> bool:
    letters = _letters(index)
    own = [_bare(word) for word in words(name) if len(word) > 2 and not vocabulary_has(word)]
    return any(part in letters for part in (*own, *re.findall(r"\d{2,}", name)))


@memoized
def _letters(index: PageIndex) -> str:
    return _bare(index.text)


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))
