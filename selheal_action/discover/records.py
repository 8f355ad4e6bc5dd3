"""A list's records, from where its examples are seen and where its fields seem to be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from statistics import fmean, median_high

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.profiler import Profiler
from selheal_action.files.profile import Profile
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.sightings import sightings
from selheal_action.ranking.ranked import Ranked
from selheal_action.repair.items import Column, owners, rank_records

# The surest few fields propose records, each from its likeliest few candidates.
_PROPOSERS, _PROPOSALS = 4, 3
# A field whose repeated candidates are together this unlikely has half a say.
_UNLIKELY = 0.1
# Records of which fewer are filled are likely the parts of rows, or rows mixed with other things.
_MOSTLY = 0.7
# Support this close to the best is no reason to take a part of each row for the whole.
_AS_GOOD = 0.05
# An element is compared with this many kinds of record.
_MODELS = 8
# A table needs so many rows and columns before an odd row stands out.
_FEWEST_ROWS, _WIDE = 5, 3


def record_sets(
    index: PageIndex, wanted_fields: Sequence[WantedField], found: Mapping[str, Sequence[Ranked]]
) -> list[Members]:
    """Best first: those that hold the most examples, and then those that the fields' candidates fill best.

    A field's likeliest candidate may be wrong, so none has to fit. A lone value may be the whole page's.
    """
    voters = [wanted for wanted in wanted_fields if found.get(wanted.name) and wanted.role != "next"]
    repeated = [wanted for wanted in voters if len(found[wanted.name][0].candidate.members) > 1]
    seen, seen_once = (
        [places for wanted in voters if (wanted in repeated) == repeats for places in _seen(index, wanted, found)]
        for repeats in (True, False)
    )
    columns = [[x for x in found[w.name] if len(x.candidate.members) > 1][:_PROPOSALS] for w in voters]
    columns = sorted(filter(None, columns), key=lambda column: -column[0].confidence)
    proposed = (
        records.candidate.members
        for column in columns[:_PROPOSERS]
        for each in column
        for records in rank_records(index, {"": Column(each.candidate.members, 1, False)}, Profile())
    )
    sets = [records for records in dict.fromkeys(proposed) if len(records) > 1]
    rated = {records: (*_held(index, records, seen), *_support(index, records, columns)) for records in sets}
    enough = max(((held, support) for held, _, support, _ in rated.values()), default=(0, 0.0))[1] - _AS_GOOD

    def merit(records: Members) -> tuple[object, ...]:
        held, inside, support, filled = rated[records]
        are_siblings = len({index.parents[i] for i in records}) * 2 <= len(records)
        return held, min(support, enough), _held(index, records, seen_once), inside, filled > _MOSTLY, are_siblings

    return sorted(sets, key=merit, reverse=True)


def within(index: PageIndex, records: Members, members: Members) -> dict[int, int]:
    """Those of the members that lie in a record, each with its record."""
    return {i: record for i, record in zip(members, owners(index, records, members), strict=True) if record is not None}


def _seen(index: PageIndex, wanted: WantedField, found: Mapping[str, Sequence[Ranked]]) -> list[Members]:
    """For each example, the elements that show it. Of a described field, its likeliest."""
    shown = [tuple(sorted({i for i, _ in sightings(index, example)[0]})) for example in wanted.examples]
    return shown or [found[wanted.name][0].candidate.members]


def _held(index: PageIndex, records: Members, seen: Sequence[Members]) -> tuple[int, int]:
    """How many of the examples the records hold, with their second rows and without."""
    found = list(filter(None, (within(index, records, members) for members in seen)))
    inside = sum(any(index.holds(record, i) for i, record in held.items()) for held in found)
    return len(found) if has_second_rows(index, records) else inside, inside


def has_second_rows(index: PageIndex, records: Members) -> bool:
    """Whether most records go on in their next sibling, as a `dt` does in its `dd`.

    Where such a sibling comes before the first record, and none after the last, each belongs to the record after it.
    """
    starts = set(records)
    following = [i for i in map(index.next_sibling, records) if i is not None and i not in starts]
    if len(following) * 2 <= len(records):
        return False
    kind, last = index.signatures[following[0]], index.next_sibling(records[-1])
    before = next(index.elements[records[0]].itersiblings("*", preceding=True), None)
    leads = before is not None and index.signatures[index.numbers[before]] == kind
    return not leads or (last is not None and index.signatures[last] == kind)


def _support(index: PageIndex, records: Members, columns: Sequence[Sequence[Ranked]]) -> tuple[float, float]:
    """How much of the fields the records hold, one value to each and side by side; and the share that hold any.

    An empty record counts against them unless it is the sibling of a full one: it may be in another list.
    """
    second_rows = has_second_rows(index, records)

    def filled(each: Ranked) -> set[int]:
        held = within(index, records, each.candidate.members)
        return {record for i, record in held.items() if second_rows or index.holds(record, i)}

    fullest = max((filled(column[0]) for column in columns), key=len)
    support = 0.0
    for column in columns:
        shares = (x.confidence * len(filled(x) & fullest) / len(x.candidate.members) for x in column)
        support += sum(shares) / (sum(each.confidence for each in column) + _UNLIKELY)
    parents = {index.parents[record] for record in fullest}
    return support * fmean(index.parents[record] in parents for record in records), len(fullest) / len(records)


def like_siblings(index: PageIndex, i: int) -> Iterator[Members]:
    """For an element and each of its ancestors, all of its siblings that have its tag and most of its classes."""
    for step in (i, *index.ancestors(i)):
        if index.of_type[step] > 2:
            siblings = map(index.numbers.get, index.elements[index.parents[step]])
            yield tuple(j for j in siblings if j and _are_alike(index, j, step))


def look_alikes(profiler: Profiler, records: Members) -> Members:
    """The records, and the elements that are like one of them: in their classes, and in the way down to them."""
    index, marks, own = profiler.index, profiler.landmarks, set(records)

    def way(i: int) -> tuple[int, int, int]:
        is_in_section = index.tags[index.parents[i]] in ("thead", "tbody", "tfoot")
        holder = index.parents[index.parents[i]] if is_in_section else index.parents[i]
        return index.tag_paths[holder], marks.regions[i] & HIDDEN, marks.asides[i]

    models: dict[object, dict[int, int]] = defaultdict(dict)
    for i in records:
        models[way(i)].setdefault(index.signatures[i], i)
    found: list[int] = []
    for i in range(index.size):
        like = (_are_alike(index, i, model) for model in islice(models.get(way(i), {}).values(), _MODELS))
        if i in own or (index.lengths[i] and any(like)):
            found.append(i)
    return records if any(index.holds(a, b) for a, b in pairwise(found)) else tuple(found)


def _are_alike(index: PageIndex, i: int, j: int) -> bool:
    one, other = set(index.namings[i].lasting), set(index.namings[j].lasting)
    return (
        index.tags[i] == index.tags[j]
        and len(one & other) * 2 >= min(len(one), len(other))
        and bool(one) == bool(other)
    )


def without_margins(index: PageIndex, records: Members) -> Members:
    """A table's records without the rows around them: a title or pager in one wide cell, and a header."""
    if len(records) < _FEWEST_ROWS or any(index.tags[i] != "tr" for i in records):
        return records
    cells = {i: [index.numbers[cell] for cell in index.elements[i].iterchildren("td", "th")] for i in records}
    figures = {i: {n for n, j in enumerate(cells[i]) if any(map(str.isdigit, index.value(j)))} for i in records}
    width = median_high(map(len, cells.values()))
    rows = [i for i in records if len(cells[i]) > 1 or width < _WIDE]
    if len(rows) < _FEWEST_ROWS:
        return records
    first, *others = rows
    is_header = (
        not figures[first]
        and len(set(range(width)).intersection(*(figures[i] for i in others if len(cells[i]) == width))) > 1
        and all(_build(index, first) != _build(index, i) for i in others)
    )
    return tuple(i for i in records if rows[is_header] <= i <= rows[-1])


def _build(index: PageIndex, i: int) -> list[int]:
    return index.signatures[i : index.lasts[i] + 1]
