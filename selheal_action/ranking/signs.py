"""Signs of one field on all of a page's elements at once: its old names, its label and its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from selheal_action.elements.arrays import Integers, Mask, arrays_of
from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import header_text
from selheal_action.elements.roles import roles_in
from selheal_action.ranking.model import Numbers, Table
from selheal_action.ranking.query import FieldQuery
from selheal_action.vocabulary.fields import ROLE_WORDS

_OCCURRENCES = 60
_INHERITED = 5
_HEADERS = 4
# In characters: how soon after its label a value follows, and how soon after its heading.
_AFTER_LABEL = 25
_AFTER_HEADING = 600


class _Sightings(NamedTuple):
    """Where some texts occur in the page's, as each element sees them."""

    since: Integers
    """The characters from the last before it to its start."""
    until: Integers
    """From its end to the next."""
    held: Mask


class Signs:
    """Each sign is an array with a number from 0 to 1 for every element."""

    def __init__(self, index: PageIndex) -> None:
        self._index, self._arrays = index, arrays_of(index)
        self._lengths = np.maximum(self._arrays.ends - self._arrays.starts, 1)
        self._text = index.text.replace("İ", "I").lower()
        self._having: dict[str, list[int]] = defaultdict(list)
        """The markups that have each tag, word and role."""
        for markup, i in enumerate(index.models):
            self._having["<" + index.tags[i]].append(markup)
            for word in (words := index.namings[i].words):
                self._having[word].append(markup)
            for role in roles_in(words):
                self._having["=" + role].append(markup)

    def of(self, query: FieldQuery) -> tuple[Table, Table, Table]:
        """A column for each sign: that of a table's column, those on the element, and those around or inside it."""
        old = query.profile
        wanted = {
            "tags": ["<" + tag for tag in old.tags[:2]],
            "words": old.words,
            "near_words": old.near_words,
            "named": query.name_words,
            "role": [f"={query.role}"],
        }
        own = np.sqrt(list(map(self._share, wanted.values()))).take(self._arrays.markups, axis=1)
        captions = [old.label.rstrip(":： "), old.beside, old.column, old.heading]
        labels = self._sightings([*captions, *ROLE_WORDS.get(query.role or "", ()), *query.name_words])
        first = query.earlier[0][0] if query.earlier else ""
        around = {
            **{f"{name}_above": sign for name, sign in zip([*wanted][1:], self._inherited(own[1:]), strict=True)},
            "after_label": _fading(labels.since, _AFTER_LABEL),
            "after_heading": _fading(labels.since, _AFTER_HEADING),
            "before_label": _fading(labels.until, _AFTER_LABEL),
            "holds_label": self._holding(labels),
            "holds_terms": self._holding(
                self._sightings(sorted(query.terms)[:6] if old.traits["length"] < 3.5 else [])
            ),
            "holds_value": self._holding(self._sightings([first[:30]]), len(first)),
        }
        column = {"same_column": self._under(old.column)}
        return Table.of_columns(column), Table(tuple(wanted), own.T), Table.of_columns(around)

    def _share(self, wanted: Collection[str]) -> Numbers:
        """For each markup."""
        share = np.zeros(len(self._index.models), dtype=np.float32)
        for word in wanted:
            if word in self._having:
                share[self._having[word]] += 1 / len(wanted)
        return share

    def _inherited(self, signs: Numbers) -> Numbers:
        """The same signs on an element's ancestors, fading with distance."""
        strongest = np.zeros_like(signs)
        for _ in range(_INHERITED):
            signs = signs.take(self._arrays.parents, axis=1) * 0.8
            np.maximum(strongest, signs, out=strongest)
        return strongest

    def _under(self, header: str) -> Numbers:
        """In a wide table, the header is all that marks a column out."""
        index, found = self._index, np.zeros(self._index.size, dtype=np.float32)
        headers = self._headers.get(header, [])[:_HEADERS] if header else []
        for place in {index.elements[index.parents[i]].index(index.elements[i]) for i in headers}:
            for cell in (row[place] for row in self._rows if place < len(row)):
                found[cell : index.lasts[cell] + 1] = cell > 0
        return found

    @cached_property
    def _headers(self) -> dict[str, list[int]]:
        headers = defaultdict(list)
        for i in self._index.tagged("th"):
            headers[header_text(self._index.elements[i])].append(i)
        return headers

    @cached_property
    def _rows(self) -> list[list[int]]:
        """The children of each row. A comment is 0."""
        index = self._index
        rows = {index.parents[i] for i in index.tagged("td", "th")}
        return [[index.numbers.get(cell, 0) for cell in index.elements[row]] for row in rows]

    def _sightings(self, texts: Iterable[str]) -> _Sightings:
        wanted = {text.lower() for text in texts if len(text) > 2 or not text.isascii()}
        found = [at for text in wanted for at in islice(self._occurrences(text), _OCCURRENCES)]
        positions = np.array([-(10**6), *sorted(found), 10**9])
        starts, ends = self._arrays.starts, self._arrays.ends
        first, last = positions.searchsorted(starts), positions.searchsorted(ends)
        return _Sightings(starts - positions[first - 1], positions[last] - ends, last > first)

    def _occurrences(self, text: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(text, at + 1)) >= 0:
            yield at

    def _holding(self, seen: _Sightings, length: int = _AFTER_LABEL) -> Numbers:
        """Strongest for an element that holds one and little else."""
        return np.asarray(seen.held * np.minimum(length / self._lengths, 1), dtype=np.float32)


def _fading(gaps: Integers, reach: int) -> Numbers:
    return np.asarray(1 / (1 + (gaps / reach) ** 2), dtype=np.float32)
