"""Cheap measures of every candidate at once, which cut a page's thousand down to the few worth describing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from selheal_action.elements.candidates import build_sets, valued_elements
from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import header_text
from selheal_action.elements.landmarks import HIDDEN, REGIONS
from selheal_action.elements.profiler import Profiler
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import KINDS, mask, squash
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor, attribute
from selheal_action.page.memo import memoized
from selheal_action.ranking.model import Numbers, Table
from selheal_action.ranking.query import KEY_LENGTH, FieldQuery
from selheal_action.scrub import scrub
from selheal_action.vocabulary.fields import ROLE_WORDS, ROLES

_TAGS = (("h1",), ("h2", "h3", "h4", "h5", "h6"), ("p",), ("a",), ("li",), ("time",), ("td",), ("img",), ("meta",))
_TAG_GROUPS = {tag: number for number, group in enumerate(_TAGS) for tag in group}
_IN_GROUP = np.eye(len(_TAGS) + 1, len(_TAGS), dtype=np.float32)
_SHOWN_IN = (CONTENT, DATETIME, OWN)
_ADDRESSES_IN = (HREF, SRC, CONTENT)
_SHAPES = ("digits", "spaces", "capitals", "has_year")
_OPENING = 20
# No squashed value has a space, so these keep masks and digits apart from openings.
_MASK, _DIGITS = "mask ", "digits "


class Pool:
    """All of a document's candidates that are read in one way."""

    def __init__(self, profiler: Profiler, accessor: Accessor) -> None:
        self.profiler, self.accessor = profiler, accessor
        index = profiler.index
        self.sets = build_sets(index, accessor)
        self._cores = np.array(index.cores) if accessor in (TEXT, OWN) else np.arange(index.size)
        self._holders: dict[str, list[int]] = defaultdict(list)
        """The elements that have each value, or its opening."""
        self.lengths = np.zeros(index.size, dtype=np.float32)
        for i in valued_elements(index, accessor):
            value = index.value(i, accessor)
            self._holders[value[:60]].append(i)
            self.lengths[i] = len(value)
        self._marked: dict[str, list[int]] = defaultdict(list)
        self._shapes = np.zeros((index.size, 4), dtype=np.float32)
        self._read_values()
        if self.sets:
            self._compared, self._plain = self._measure()

    def measures(self, query: FieldQuery, own: Table, around: Table) -> Table:
        """One row a candidate, given the field's signs."""
        old = query.profile
        stated = self.profiler.index.metadata.statements
        facts = (fact for fact in {query.role, *query.stated_as[:2]} if fact in stated)
        marks = {
            "known": [value[:_OPENING] for keys in query.keys for value in keys],
            "stated": [value[:_OPENING] for fact in facts for statement in stated[fact] for value in statement],
            "same_mask": [_MASK + mask for mask in old.masks],
            "same_digits": [_DIGITS + _digits(values[0]) for values in query.earlier],
        }
        having = {name: self._having(each) for name, each in marks.items()}
        marked = Table.of_columns(having | {"same_column": self._under(old.column)})
        signs = Table.joined(marked, Table(own.names, self._anywhere_in_shell(own.rows)), around)
        change = self._compared.rows - np.array([old.traits[name] for name in self._compared.names], dtype=np.float32)
        constant = {
            **{f"old_{name}": old.traits[name] for name in (*self._compared.names, "dated")},
            "same_way": self.accessor == old.accessor,
            "reads_attribute": bool(self.accessor.attribute),
            **{f"for_{role}": role == query.role for role in ROLES},
        }
        return Table.joined(
            Table(signs.names, self._mean(signs.rows)),
            self._compared.derived("_gain", change),
            self._compared.derived("_change", np.abs(change)),
            self._compared,
            self._plain,
            Table.of_rows([constant]),
        )

    def _read_values(self) -> None:
        shapes = []
        for value, holders in self._holders.items():
            kinds = value.translate(KINDS)
            digits, upper, size = kinds.count("9"), kinds.count("A"), len(kinds)
            capitals = upper / (upper + kinds.count("a") or 1)
            shapes += [(digits / size, kinds.count(" ") / size, capitals, "9999" in kinds)] * len(holders)
            self._marked[squash(scrub(value[: KEY_LENGTH * 8])[: _OPENING * 2])[:_OPENING]] += holders
            if digits and size < 60:
                self._marked[_MASK + mask(value)] += holders
                self._marked[_DIGITS + _digits(value)] += holders
        if shapes:
            self._shapes[list(chain.from_iterable(self._holders.values()))] = shapes

    def _having(self, marks: Iterable[str]) -> Numbers:
        found = np.zeros(self.profiler.index.size, dtype=np.float32)
        found[[i for mark in set(marks) for i in self._marked.get(mark, ())]] = 1
        return found

    def _under(self, header: str) -> Numbers:
        """In a wide table, the header is all that marks a column out."""
        index, found = self.profiler.index, np.zeros(self.profiler.index.size, dtype=np.float32)
        cells = [i for i, tag in enumerate(index.tags) if tag in ("td", "th")] if header else []
        headers = [i for i in cells if index.tags[i] == "th" and header_text(index.elements[i]) == header]
        places = {index.elements[index.parents[i]].index(index.elements[i]) for i in headers[:4]}
        for row in {index.parents[i] for i in cells} if places else ():
            for cell in (index.elements[row][place] for place in places if place < len(index.elements[row])):
                i = index.numbers.get(cell, 0)
                found[i : index.lasts[i] + 1] = i > 0
        return found

    def _anywhere_in_shell(self, signs: Numbers) -> Numbers:
        strongest = np.zeros_like(signs)
        rows, columns = np.nonzero(signs)
        np.maximum.at(strongest, (self._cores[rows], columns), signs[rows, columns])
        return strongest[self._cores]

    def _mean(self, columns: Numbers) -> Numbers:
        sums = np.add.reduceat(columns[self.sets.members], self.sets.offsets, axis=0)
        return np.divide(sums, self.sets.sizes[:, None], dtype=np.float32)

    def _measure(self) -> tuple[Table, Table]:
        """The measures that a baseline has too, and those that stand alone. No field changes either."""
        index, marks = self.profiler.index, self.profiler.landmarks
        lengths, starts, lasts = np.array(index.lengths), np.array(index.starts), np.array(index.lasts)
        prose = np.zeros(index.size + 1)
        prose[[index.cores[i] + 1 for i in marks.prose]] = lengths[marks.prose] / (marks.prose_length or 1)
        prose = np.cumsum(prose)
        regions, styles, size = np.array(marks.regions), np.array(index.styles), np.log1p(self.lengths)
        tags = self._anywhere_in_shell(_IN_GROUP[[_TAG_GROUPS.get(tag, -1) for tag in index.tags]])
        each = Table.of_columns(
            {
                "length": self.lengths,
                **dict(zip(_SHAPES, self._shapes.T, strict=True)),
                "link_share": np.array(marks.linked) / np.maximum(lengths, 1),
                "prose_recall": prose[lasts + 1] - prose[:-1],
                "style_share": 1 / np.bincount(styles)[styles],
                "asides": np.minimum(marks.asides, 3),
                "hidden": (regions & HIDDEN) > 0,
                "noise_share": np.array(marks.noise) / np.maximum(lengths, 1),
                **{f"in_{region}": regions >> bit & 1 for bit, region in enumerate(REGIONS)},
                **{f"is_{group[0]}": column for group, column in zip(_TAGS, tags.T, strict=True)},
                "size": size,
                "square": size**2,
            }
        )
        mean = dict(zip(each.names, self._mean(each.rows).T, strict=True))
        sizes, firsts, length = self.sets.sizes, self.sets.members[self.sets.offsets], mean.pop("length")
        compared = {
            "count": np.log1p(sizes),
            "length": np.log1p(length),
            "total": np.log1p(length * sizes),
            **{name: mean.pop(name) for name in ("digits", "spaces", "capitals", "link_share")},
            "position": starts[firsts] / (len(index.text) or 1),
            "prose_recall": mean.pop("prose_recall") * sizes,
        }
        distances = {
            "headline": firsts - marks.headline,
            "headline_text": starts[firsts] - starts[marks.headline],
            "prose": firsts - (marks.prose or [0])[0],
        }
        plain = {
            "has_year": mean.pop("has_year"),
            "style_share": mean.pop("style_share") * sizes,
            "unevenness": np.sqrt(np.maximum(mean.pop("square") - mean.pop("size") ** 2, 0)),
            **mean,
            **{f"from_{name}": np.log1p(abs(distance)) for name, distance in distances.items()},
            **{f"after_{name}": distance > 0 for name, distance in distances.items()},
        }
        return Table.of_columns(compared), Table.of_columns(plain)


def _digits(value: str) -> str:
    return "".join(filter(str.isdigit, value[:60]))


class Pools:
    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler
        self._signs = Signs(profiler.index)
        self._pools: dict[Accessor, Pool] = {}

    def measures(self, query: FieldQuery) -> list[tuple[Pool, Table]]:
        """A row of measures for every candidate that the field's dialect can express."""
        for accessor in (accessors := self._accessors(query)):
            if accessor not in self._pools:
                self._pools[accessor] = Pool(self.profiler, accessor)
        signs = self._signs.of(query)
        return [(pool, pool.measures(query, *signs)) for accessor in accessors if (pool := self._pools[accessor]).sets]

    def _accessors(self, query: FieldQuery) -> list[Accessor]:
        """A bare selector stays bare. One that reads strings may move to another attribute that holds their kind."""
        old = query.profile
        if old.accessor == TEXT:
            return [TEXT]
        is_address = old.traits["address"] > 0.5
        known = {value[:KEY_LENGTH] for values in query.earlier for value in values}
        holders = Counter(
            attribute(name)
            for name, having in self.profiler.index.attributes.items()
            for _, value in having
            if scrub(value)[:KEY_LENGTH] in known
            or (is_address and name[:5] == "data-" and value.startswith(("http", "/")))
        )
        usual = _ADDRESSES_IN if is_address else _SHOWN_IN
        return list(dict.fromkeys([old.accessor, *usual, *(accessor for accessor, _ in holders.most_common(3))]))


_OCCURRENCES = 60
_INHERITED = 5
# In characters: how soon after its label a value follows, and how soon after its heading.
_AFTER_LABEL = 25
_AFTER_HEADING = 600


pools_of = memoized(Pools)


class Signs:
    """Each sign is an array with a number from 0 to 1 for every element."""

    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._parents = np.maximum(index.parents, 0)
        self._starts, self._ends = np.array(index.starts), np.array(index.ends)
        self._text = index.text.replace("İ", "I").lower()
        self._having: dict[str, list[int]] = defaultdict(list)
        for i, named in enumerate(index.namings):
            self._having["<" + index.tags[i]].append(i)
            if named.words:
                for word in named.words:
                    self._having[word].append(i)
                for role in roles_in(named.words):
                    self._having["=" + role].append(i)

    def of(self, query: FieldQuery) -> tuple[Table, Table]:
        """A column for each sign: those on the element itself, and those around or inside it."""
        old = query.profile
        named = {
            "words": self._share(old.words),
            "near_words": self._share(old.near_words),
            "named": self._share(query.name_words),
            "role": self._share([f"={query.role}"]),
        }
        own = Table.of_columns({"tags": self._share(["<" + tag for tag in old.tags[:2]]), **named})
        labels = self._positions(
            [
                old.label.rstrip(":： "),
                old.beside,
                old.column,
                old.heading,
                *ROLE_WORDS.get(query.role or "", ()),
                *query.name_words,
            ]
        )
        first = query.earlier[0][0] if query.earlier else ""
        around = {
            **{f"{name}_above": self._inherited(sign) for name, sign in named.items()},
            "after_label": self._following(labels, _AFTER_LABEL),
            "after_heading": self._following(labels, _AFTER_HEADING),
            "before_label": self._preceding(labels),
            "holds_label": self._holding(labels),
            "holds_terms": self._holding(
                self._positions(sorted(query.terms)[:6] if old.traits["length"] < 3.5 else [])
            ),
            "holds_value": self._holding(self._positions([first[:30]]), len(first)),
        }
        return own, Table.of_columns(around)

    def _share(self, wanted: Iterable[str]) -> Numbers:
        share = np.zeros(self._index.size, dtype=np.float32)
        wanted = list(wanted)
        for word in wanted:
            share[self._having.get(word, [])] += 1 / len(wanted)
        return np.sqrt(share)

    def _inherited(self, signs: Numbers) -> Numbers:
        """The same signs on an element's ancestors, fading with distance."""
        strongest = np.zeros_like(signs)
        for _ in range(_INHERITED):
            signs = signs[self._parents] * 0.8
            np.maximum(strongest, signs, out=strongest)
        return strongest

    def _positions(self, texts: Iterable[str]) -> Numbers:
        """Where any of them occurs in the page's text, after a place far before its start."""
        wanted = {text.lower() for text in texts if len(text) > 2 or not text.isascii()}
        found = [at for text in wanted for at in islice(self._occurrences(text), _OCCURRENCES)]
        return np.sort(np.array([-1e6, *found], dtype=np.float32))

    def _occurrences(self, text: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(text, at + 1)) >= 0:
            yield at

    def _following(self, positions: Numbers, reach: int) -> Numbers:
        gaps = self._starts - positions[np.searchsorted(positions, self._starts) - 1]
        return np.asarray(1 / (1 + (gaps / reach) ** 2), dtype=np.float32)

    def _preceding(self, positions: Numbers) -> Numbers:
        following = np.append(positions, np.float32(1e9))
        gaps = following[np.searchsorted(following, self._ends)] - self._ends
        return np.asarray(1 / (1 + (gaps / _AFTER_LABEL) ** 2), dtype=np.float32)

    def _holding(self, positions: Numbers, length: int = _AFTER_LABEL) -> Numbers:
        """Strongest for an element that holds one and little else."""
        held = np.searchsorted(positions, self._ends) > np.searchsorted(positions, self._starts)
        return (held * np.minimum(length / np.maximum(self._ends - self._starts, 1), 1)).astype(np.float32)  # type: ignore[no-any-return]
