"""From where each field was found to a page's first selectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from selheal_action.discover.described import described_options
from selheal_action.discover.described_weights import WEIGHTS
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Profiler
from selheal_action.files.profile import Profile
from selheal_action.files.spec import FieldSpec, Kind
from selheal_action.page.selector import Selector
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import options, rank
from selheal_action.ranking.ranked import Ranked
from selheal_action.repair.items import Column, owners, rank_records
from selheal_action.vocabulary.fields import PLURAL_ROLES
from selheal_action.writer.write import Selection, Style, write_selector

# How many sets of records, and of a field's candidates, are tried when no selector reaches the best.
_TRIED = 3

Findings = dict[str, list[Ranked]]


@dataclass(frozen=True)
class Sketch:
    """A page of a selector file. A field for which no selector could be written is left out."""

    kind: Kind
    item: Selector | None = None
    fields: dict[str, FieldSpec] = field(default_factory=dict)
    found: dict[str, Ranked] = field(default_factory=dict)


def find(profiler: Profiler, wanted: WantedField, *, least: float = 0.01) -> list[Ranked]:
    if wanted.examples:
        return rank(profiler, options(profiler, wanted), least=least)
    return rank(profiler, described_options(profiler, wanted), WEIGHTS, least=least)


def find_together(profiler: Profiler, wanted_fields: Sequence[WantedField], kind: Kind | None) -> Findings:
    """Each field alone, then in the light of the others: the columns of a list bear one another out."""
    wanted_fields = [
        replace(wanted, rivals=[example for other in wanted_fields for example in other.examples])
        for wanted in wanted_fields
    ]
    found = {
        wanted.name: find(profiler, replace(wanted, repeats=True if kind == "list" else None))
        for wanted in wanted_fields
    }
    if kind is None:
        found = {wanted.name: find(profiler, _among(wanted, found, None)) for wanted in wanted_fields}
        kind = kind_of(profiler, wanted_fields, found)
    return {wanted.name: find(profiler, _among(wanted, found, kind == "list"), least=0) for wanted in wanted_fields}


def kind_of(profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings) -> Kind:
    """A list, if two of the fields, or most, come row by row. A recipe's steps or a body's paragraphs make none."""
    voters = [wanted for wanted in wanted_fields if wanted.role != "next" and found[wanted.name]]
    rows = {wanted.name: found[wanted.name][0] for wanted in voters if wanted.role not in (*PLURAL_ROLES, "body")}
    records = next(iter(record_sets(profiler.index, rows)), ())
    filled = (set(within(profiler.index, records, each.candidate.members).values()) for each in rows.values())
    columns = sum(len(held) > 1 for held in filled)
    return "list" if columns > 1 or columns * 2 > len(voters) else "detail"


def sketch(
    profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings, kind: Kind, *, private: bool = False
) -> Sketch:
    best = {name: located[0] for name, located in found.items() if located}
    style, sketches = Style.for_item(private=private), []
    for records in record_sets(profiler.index, best)[:_TRIED] if kind == "list" else ():
        if item := write_selector([Selection(profiler.index, records)], style):
            sketches.append(_filled(Sketch(kind, item), profiler, wanted_fields, found, records, private))
            if sketches[-1].found == best:
                return sketches[-1]
    sketches.append(_filled(Sketch(kind), profiler, wanted_fields, found, (), private))
    return max(sketches, key=lambda each: sum(located.confidence for located in each.found.values()))


def _among(wanted: WantedField, found: Mapping[str, list[Ranked]], repeats: bool | None) -> WantedField:
    others = (located[0].candidate.members for name, located in found.items() if located and name != wanted.name)
    return replace(wanted, repeats=repeats, companions=[m for m in others if len(m) > 1 and repeats is not False])


def _filled(
    page: Sketch,
    profiler: Profiler,
    wanted_fields: Sequence[WantedField],
    found: Findings,
    records: Members,
    private: bool,
) -> Sketch:
    for wanted in wanted_fields:
        for located in found[wanted.name][:_TRIED]:
            if spec := _field(profiler, wanted, located, records, page.kind, private):
                page.fields[wanted.name], page.found[wanted.name] = spec, located
                break
    return page


def _field(
    profiler: Profiler, wanted: WantedField, located: Ranked, records: Members, kind: Kind, private: bool
) -> FieldSpec | None:
    members, accessor = located.candidate
    held = within(profiler.index, records, members)
    filled = len(set(held.values()))
    if held and len(held) < len(members):
        return None
    many = len(members) > (filled or 1)
    selection = Selection(profiler.index, members, records if held else None)
    selector = write_selector(
        [selection], Style(accessor=accessor, hints=words(wanted.name), many=many, private=private)
    )
    if selector is None:
        return None
    is_column = kind == "list" and not records and many
    return FieldSpec(
        wanted.name,
        selector,
        description=wanted.description,
        many=many and not is_column and wanted.role != "body",
        scope="page" if kind == "list" and not held and not is_column else "item",
        optional=0 < filled < len(records) or wanted.role == "next",
    )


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
