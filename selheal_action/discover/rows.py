"""Whether a list's fields line up: each record must be one row of the page, with that row's own values."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

from selheal_action.discover.records import has_second_rows, within
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.ranking.examples.evidence import WantedField

# A card may have a few links or images on both sides of its title.
_GROUP = 5
_FEW = 0.25


def in_records(index: PageIndex, records: Members, members: Members) -> dict[int, int]:
    """As `within`, but a lone value after a record, as a pager's link is, belongs to the page."""
    held, goes_on = within(index, records, members), len(members) > 1 and has_second_rows(index, records)
    return {i: record for i, record in held.items() if goes_on or index.holds(record, i)}


def strays(
    index: PageIndex, records: Members, wanted_fields: Sequence[WantedField], picks: Mapping[str, Candidate]
) -> list[str]:
    """The fields that are neither a column of the list nor a value of the whole page. With no column, all of them."""
    wanted_fields = [wanted for wanted in wanted_fields if wanted.name in picks]
    if not records:
        columns = {name: pick.members for name, pick in picks.items() if len(pick.members) > 1}
        first = next(iter(columns.values()), ())
        apart = [name for name, members in columns.items() if not take_turns(first, members)]
        apart += [name for name, pick in picks.items() if name not in columns and _is_in_a_row(index, first, pick)]
        return apart + _repeated(wanted_fields, picks) if columns else list(picks)
    filled = {name: set(in_records(index, records, pick.members).values()) for name, pick in picks.items()}
    fullest = max(filled.values(), key=len, default=set())
    single = sorted(i for wanted in wanted_fields if not wanted.is_plural for i in picks[wanted.name].members)
    mixed = sum(len(articles_of(index, values)) > 1 for values in _by_record(index, records, tuple(single)).values())
    if len(fullest) < 2 or mixed > len(fullest) * _FEW:
        return list(picks)

    def is_stray(wanted: WantedField) -> bool:
        if filled[wanted.name]:
            return fullest.isdisjoint(filled[wanted.name]) or (
                not wanted.is_plural and _is_one_of_a_group(index, records, wanted.name, picks)
            )
        if len(picks[wanted.name].members) > 1:
            return not wanted.is_plural and wanted.role != "body"
        return _is_in_a_row(index, records, picks[wanted.name])

    return [wanted.name for wanted in filter(is_stray, wanted_fields)] + _repeated(wanted_fields, picks)


def _is_one_of_a_group(index: PageIndex, records: Members, name: str, picks: Mapping[str, Candidate]) -> bool:
    """Whether each record is a group of rows: this field has one value there, amid another's many."""
    own = _by_record(index, records, picks[name].members)
    for other in (_by_record(index, records, pick.members) for each, pick in picks.items() if each != name):
        groups = {record: values for record, values in other.items() if len(values) >= _GROUP and record in own}
        amid = sum(len(own[record]) == 1 and row[0] < own[record][0] < row[-1] for record, row in groups.items())
        if amid * 2 > len(own):
            return True
    return False


def articles_of(index: PageIndex, members: Iterable[int]) -> set[int]:
    """The outermost of the `article` elements that are nearest to them. HTML means each to be an item of its own."""
    lineages = (chain([i], index.ancestors(i)) for i in map(index.cores.__getitem__, members))
    nearest = {next((j for j in lineage if index.tags[j] == "article"), -1) for lineage in lineages} - {-1}
    return {i for i in nearest if nearest.isdisjoint(index.ancestors(i))}


def _by_record(index: PageIndex, records: Members, members: Members) -> dict[int, list[int]]:
    values = defaultdict(list)
    for i, record in in_records(index, records, members).items():
        values[record].append(i)
    return values


def _repeated(wanted_fields: Sequence[WantedField], picks: Mapping[str, Candidate]) -> list[str]:
    """Fields with different examples that came out as the same elements, which are then cells and no column."""
    examples: dict[Candidate, Sequence[str]] = {}
    return [
        w.name for w in wanted_fields if w.examples and examples.setdefault(picks[w.name], w.examples) != w.examples
    ]


def _is_in_a_row(index: PageIndex, rows: Members, pick: Candidate) -> bool:
    """Whether a lone value lies among the rows, with just one of them or in another article, so it is not theirs."""
    if rows and rows[0] < pick.members[0] < rows[-1]:
        return True
    own = articles_of(index, pick.members)
    if rows and any(not index.holds(article, rows[0]) for article in own) and len(index.tagged("article")) > _GROUP:
        return True
    around = (bisect_right(rows, index.lasts[i]) - bisect_left(rows, i) for i in index.ancestors(pick.members[0]))
    return next(filter(None, around), 0) == 1


def take_turns(one: Members, other: Members) -> bool:
    rows = list(zip(one, other, strict=False))
    return len(one) == len(other) and all(max(row) < min(following) for row, following in pairwise(rows))
