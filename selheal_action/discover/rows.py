"""Whether some fields are the columns of a list, and its records if they are."""

from __future__ import annotations

from collections.abc import Mapping

from selheal_action.elements.index import Members, PageIndex
from selheal_action.files.profile import Profile
from selheal_action.ranking.ranked import Ranked
from selheal_action.repair.items import Column, owners, rank_records


def record_sets(index: PageIndex, fields: Mapping[str, Ranked]) -> list[Members]:
    """Elements that each hold one value of some field, and with it as many of the others as can be. Best first."""
    rankings = []
    for spine in (name for name, each in fields.items() if len(each.candidate.members) > 1):
        columns = {name: Column(x.candidate.members, x.confidence, many=name != spine) for name, x in fields.items()}
        rankings.append(rank_records(index, columns, Profile()))
    best = max(filter(None, rankings), key=lambda r: (len(r[0].holding), len(r[0].candidate.members)), default=[])
    return [records.candidate.members for records in best]


def within(index: PageIndex, records: Members, members: Members) -> dict[int, int]:
    """Those of the members that lie in a record, each with its record."""
    return {i: record for i, record in zip(members, owners(index, records, members), strict=True) if record is not None}
