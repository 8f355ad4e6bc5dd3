"""What may be kept of a private page. A class or id can spell out its text, as `user-janedoe` does."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import chain

from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import words
from selheal_action.elements.roles import vocabulary_has
from selheal_action.elements.shapes import squash
from selheal_action.files.digests import crc
from selheal_action.files.profile import Profile
from selheal_action.page.memo import memoized

# One label in 256 has a given digest: enough to notice a change, and far too little to read one back.
_DIGEST_BITS = 0xFF
_DIGEST = re.compile(r"#[0-9a-f]{2}")
_TEXT_MARKS = ("text", "opening", "word")


def is_digest(text: str) -> bool:
    return _DIGEST.fullmatch(text) is not None


def label_digest(text: str) -> str:
    """A digest stays as it is."""
    if is_digest(text):
        return text
    return f"#{crc(squash(text).rstrip(':：')) & _DIGEST_BITS:02x}"


def as_private(profile: Profile, index: PageIndex | None = None) -> Profile:
    """Without its text. Its names are compared with the page's text, or with no page at hand, with its own."""
    labels = {place: label_digest(text) for place, text in profile.labels.items()}
    bare = replace(profile, values=[], addresses=[], labels=labels, keys=list(map(label_digest, profile.keys)))
    if profile.way == "json":
        tags, ancestry = (list(map(label_digest, texts)) for texts in (profile.tags, profile.ancestry))
        return replace(bare, tags=tags, ancestry=ancestry, words=[])
    own = [*chain(*profile.values), profile.label, profile.column, profile.beside, profile.heading]
    letters = _letters(index) if index else _bare("".join(own))

    def safe(names: list[str]) -> list[str]:
        return [name for name in names if not _spells(letters, name)]

    return replace(
        bare,
        snippets=[],
        label="",
        column="",
        beside="",
        heading="",
        text_before=[],
        text_after=[],
        backdrop="",
        attributes=safe(profile.attributes),
        paths=sorted({re.sub(r"\.\S+", "", path) for path in profile.paths}),
        noise={text: [m for m in marks if not m.startswith(_TEXT_MARKS)] for text, marks in profile.noise.items()},
        names=safe([name for name in profile.names if name[0] == "." and not any(map(str.isdigit, name))]),
        words=safe(profile.words),
        near_words=safe(profile.near_words),
        far_words=safe(profile.far_words),
        inner_words=safe(profile.inner_words),
    )


def spells_text(index: PageIndex, name: str) -> bool:
    return _spells(_letters(index), name)


def _spells(letters: str, name: str) -> bool:
    own = [_bare(word) for word in words(name) if len(word) > 2 and not vocabulary_has(word)]
    return any(part in letters for part in (*own, *re.findall(r"\d{2,}", name)))


@memoized
def _letters(index: PageIndex) -> str:
    return _bare(index.text)


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))
