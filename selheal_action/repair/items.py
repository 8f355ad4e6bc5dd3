"""A list's records: the elements that each hold one row of its fields."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.elements.shapes import spread
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import TEXT, accessor_of
from selheal_action.page.memo import memoized
from selheal_action.ranking.evidence import overlap
from selheal_action.repair.reading import item_elements
from selheal_action.repair.rules.table import objection
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample
from selheal_action.repair.search import search

# A field this likely to be found helps to place the records.
_TRUSTED = 0.6
_HEIGHT = 12
_MODELS = 6


class Column(NamedTuple):
    """Where one of the records' fields is believed to be."""

    members: Members
    confidence: float
    many: bool
    is_own_attribute: bool = False
    """Whether the field's selector reads an attribute of the record itself."""


def columns(sample: Sample, broken: Collection[str]) -> dict[str, Column]:
    found = {}
    for name in filter(sample.page.in_records, sample.page.fields):
        many = sample.page.fields[name].many
        is_own_attribute = sample.page.fields[name].selector.text.startswith("./@")
        if name not in broken and name in sample.current:
            found[name] = Column(sample.current[name].members, 1.0, many)
            continue
        for best in search(sample, name)[:1]:
            if best.confidence >= _TRUSTED and not objection(Trial(sample, name, best.candidate)):
                found[name] = Column(best.candidate.members, best.confidence, many, is_own_attribute)
    if any(column.is_own_attribute for column in found.values()):
        # The element with that attribute may lie inside one that shows the same text.
        cores = sample.profiler.index.cores
        texts = (name for name in found if accessor_of(sample.page.fields[name].selector) == TEXT)
        found |= {name: found[name]._replace(members=tuple(cores[i] for i in found[name].members)) for name in texts}
    return found


@memoized
def owners(index: PageIndex, records: Members, members: Members) -> list[int | None]:
    """The record of each element: the one that holds it, or whose next sibling does."""
    found: list[int | None] = []
    for i in members:
        record = records[place - 1] if (place := bisect_right(records, i)) else None
        if record is not None and not index.holds(record, i):
            following = index.next_sibling(record)
            record = record if following is not None and index.holds(following, i) else None
        found.append(record)
    return found


def fits(index: PageIndex, records: Members, column: Column) -> bool:
    """Whether every value has a record, and, unless there may be many, one to itself."""
    held = owners(index, records, column.members)
    return None not in held and (column.many or len(set(held)) == len(held))


def matched_records(sample: Sample) -> Members:
    item = sample.page.item
    return sample.profiler.index.members(item_elements(item, sample.document)) if item else ()


def misfit(sample: Sample, broken: Collection[str]) -> str | None:
    """Why the item's matches are not the records of the broken fields, now that the ranker has found those again."""
    index, records = sample.profiler.index, matched_records(sample)
    found = columns(sample, broken)
    surest = max(found, key=lambda name: (name in broken, found[name].confidence), default=None)
    if surest is None:
        return (
            None
            if len(broken) < sum(map(sample.page.in_records, sample.page.fields))
            else "no field is found in its matches"
        )
    if not fits(index, records, found[surest]):
        return f"its matches don't each hold one {surest}"
    filled = {record for column in found.values() for record in owners(index, records, column.members)}
    strays = [r for r in index.members(record.element for record in sample.reading.records) if r not in filled]
    return f"{len(strays)} of its matches are not records of this list" if strays else None


class Records(NamedTuple):
    candidate: Candidate
    confidence: float
    holding: list[str]


def find_records(sample: Sample, broken: Collection[str]) -> list[Records]:
    return rank_records(sample.profiler.index, columns(sample, broken), sample.visit.profiles.get(ITEM, Profile()))


def rank_records(index: PageIndex, found: Mapping[str, Column], old: Profile) -> list[Records]:
    """Sets of elements that the fields fill one value each. Best first."""
    if not found:
        return []
    spine = max(found.values(), key=lambda column: (not column.many, column.confidence * len(column.members)))
    rated = {}
    for records in dict.fromkeys(_ancestor_sets(index, spine.members)):
        if fits(index, records, spine):
            holding = [name for name, column in found.items() if _joins(index, records, column, spine)]
            held = {name: found[name] for name in holding}
            kept = _without_strays(index, records, held.values())
            rated[kept] = _rating(index, kept, held, old), holding
    best_first = sorted(rated.items(), key=lambda entry: entry[1][0], reverse=True)
    return [
        Records(Candidate(records, TEXT), max(found[name].confidence for name in holding), holding)
        for records, (_, holding) in best_first
        if len(holding) == len(best_first[0][1][1])
    ]


def _without_strays(index: PageIndex, records: Members, held: Iterable[Column]) -> Members:
    """An element that holds no field is a record only if it is built like one, and is not a header or a spacer."""
    filled = {record for column in held for record in owners(index, records, column.members) if record is not None}
    models = [(index.signatures[i], _parts(index, i)) for i in spread(sorted(filled), _MODELS)]

    def is_alike(i: int) -> bool:
        parts = _parts(index, i)
        return any(index.signatures[i] == kind and len(parts & own) * 2 > len(own) for kind, own in models)

    return tuple(i for i in records if i in filled or (index.lengths[i] and is_alike(i)))


def _parts(index: PageIndex, i: int) -> set[int]:
    return set(index.signatures[i + 1 : index.lasts[i] + 1])


def _joins(index: PageIndex, records: Members, column: Column, spine: Column) -> bool:
    """Fields that take turns in a run of like elements are in different records, and those are not the list's."""
    shared = set(owners(index, records, spine.members)).intersection(owners(index, records, column.members))
    return bool(shared) and fits(index, records, column)


def _ancestor_sets(index: PageIndex, members: Members) -> Iterator[Members]:
    """Ancestors that are alike, alone and with the like elements that lack this field."""
    for keys in (index.paths, index.tag_paths, index.signatures, index.styles):
        groups: dict[Hashable, set[int]] = defaultdict(set)
        for member in members:
            for i in (member, *islice(index.ancestors(member), _HEIGHT)):
                groups[keys[i]].add(i)
        for key, group in groups.items():
            parents = {index.parents[i] for i in group}
            alike = [i for i in range(index.size) if keys[i] == key] if len(group) * 8 > len(members) else []
            for records in (sorted(group), [i for i in alike if index.parents[i] in parents], alike):
                if records and not any(index.holds(a, b) for a, b in pairwise(records)):
                    yield tuple(records)
    for height in range(_HEIGHT):
        above = [next(islice(index.ancestors(member), height, None), 0) for member in members]
        if not any(index.holds(a, b) for a, b in pairwise(above)):
            yield tuple(above)


def _rating(index: PageIndex, records: Members, held: Mapping[str, Column], old: Profile) -> tuple[float, ...]:
    """Most fields, then most of them inside, then likeness to the old item and being one of a row of siblings."""
    inside = sum(
        index.holds(r, c.members[0]) for c in held.values() for r in owners(index, records, c.members[:1]) if r
    )
    filled = {record for column in held.values() for record in owners(index, records, column.members)}
    first = records[0]
    likeness = (
        max(overlap(old.words, index.namings[first].words), 0)
        + 0.5 * (index.tags[first] in old.tags)
        + 0.5 * (index.tags[first] in ("li", "tr", "article"))
        + (max(Counter(index.parents[i] for i in records).values()) > 1)
    )
    sibling_rows = len({index.parents[i] for i in records}) == len({index.parents[i or 0] for i in filled})
    unchanged = sum(column.is_own_attribute and column.members[0] in records for column in held.values())
    return sum(column.confidence for column in held.values()), inside, unchanged, likeness, sibling_rows, len(records)
