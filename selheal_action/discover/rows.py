"""Whether some fields are the columns of a list, and its records if they are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from selheal_action.files.profile import Profile
from selheal_action.repair.examples import Located
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.records import Column, _ancestor_sets, _rating, fits, owners


def record_sets(index: PageIndex, fields: Mapping[str, Located]) -> Iterator[Members]:
    """Elements that each hold one value of some field, and with it as many of the others as can be. Best first."""
    columns = {name: Column(each.candidate.members, each.confidence + 1, True) for name, each in fields.items()}
    rated = {}
    for spine in columns.values():
        for records in dict.fromkeys(_ancestor_sets(index, spine.members) if len(spine.members) > 1 else ()):
            if records not in rated and fits(index, records, spine._replace(many=False)):
                held = {name: column for name, column in columns.items() if fits(index, records, column)}
                rated[records] = _rating(index, records, held, Profile())
    yield from sorted(rated, key=rated.__getitem__, reverse=True)


def within(index: PageIndex, records: Members, members: Members) -> dict[int, int]:
    """Those of the members that lie in a record, each with its record."""
    return {i: record for i, record in zip(members, owners(index, records, members), strict=True) if record is not None}
