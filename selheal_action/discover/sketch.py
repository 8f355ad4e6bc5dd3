"""From where each field was found to a page's first selectors: a list's records first, then the fields within them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from selheal_action.discover import described_weights
from selheal_action.discover.described import described_options
from selheal_action.discover.layouts import FEWEST_ROWS, FINER, Findings, Layout, layouts
from selheal_action.discover.places import shared_wording
from selheal_action.discover.records import like_siblings, record_sets, within
from selheal_action.discover.rows import articles_of, in_records, strays
from selheal_action.elements.index import Members
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Profiler
from selheal_action.files.spec import FieldSpec, Kind
from selheal_action.page.selector import Selector
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import options, rank
from selheal_action.ranking.ranked import Ranked
from selheal_action.vocabulary.fields import PLURAL_ROLES
from selheal_action.writer.write import Selection, Style, write_selector

# How many sets of records, and of a field's candidates, are tried when no selector reaches the best.
_TRIED = 3
# So many fields are enough to tell a page's kind and its records. Each of them is compared with all the others.
_LEADING = 10


@dataclass(frozen=True)
class Sketch:
    """A page of a selector file. A field for which no selector could be written is left out."""

    kind: Kind
    item: Selector | None = None
    fields: dict[str, FieldSpec] = field(default_factory=dict)
    found: dict[str, Ranked] = field(default_factory=dict)
    strays: Sequence[str] = ()
    """The fields that are left out because their values repeat, but not row by row with the others'."""


def find(profiler: Profiler, wanted: WantedField, *, least: float = 0.01) -> list[Ranked]:
    if wanted.examples:
        return rank(profiler, options(profiler, wanted), least=least)
    return rank(profiler, described_options(profiler, wanted), described_weights.WEIGHTS, least=least)


def find_together(profiler: Profiler, wanted_fields: Sequence[WantedField], kind: Kind | None) -> Findings:
    """Each field alone, then in the light of the others: the columns of a list bear one another out.

    Of many fields with examples, only those with the longest are looked for yet.
    """
    wanted_fields = _with_rivals(wanted_fields)
    longest = sorted(wanted_fields, key=lambda wanted: -sum(map(len, wanted.examples)))[:_LEADING]
    wanted_fields = [wanted for wanted in wanted_fields if wanted in longest or not wanted.examples]
    found = {
        wanted.name: find(profiler, replace(wanted, repeats=True if kind == "list" else None))
        for wanted in wanted_fields
    }
    if kind is None:
        found = {wanted.name: find(profiler, _among(wanted, found, None)) for wanted in wanted_fields}
        kind = kind_of(profiler, wanted_fields, found)
    return {wanted.name: find(profiler, _among(wanted, found, kind == "list"), least=0) for wanted in wanted_fields}


def kind_of(profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings) -> Kind:
    """A list, if most fields come row by row, or two do in three rows. Steps or paragraphs make none."""
    voters = [wanted for wanted in _with_rivals(wanted_fields) if wanted.role != "next" and found.get(wanted.name)]
    rows = {wanted.name: found[wanted.name][:1] for wanted in voters if wanted.role not in (*PLURAL_ROLES, "body")}
    records = next(iter(record_sets(profiler.index, wanted_fields, rows)), ())
    filled = (set(within(profiler.index, records, each[0].candidate.members).values()) for each in rows.values())
    columns = sum(len(held) > 1 for held in filled)
    articles = articles_of(profiler.index, (each[0].candidate.members[0] for each in rows.values()))
    are_apart = len(articles) > max(len(voters) / 2, 1)
    is_list = (columns > 1 and len(records) > 2) or columns * 2 > len(voters) or are_apart
    return "list" if is_list or _lie_in_like_rows(profiler, voters, found) else "detail"


def _lie_in_like_rows(profiler: Profiler, voters: Sequence[WantedField], found: Findings) -> bool:
    """Whether the examples lie in some of a run of like elements, many of which have values in the same places."""
    best = {wanted.name: found[wanted.name][0].candidate.members for wanted in voters if wanted.examples}
    runs = (run for members in best.values() for run in like_siblings(profiler.index, members[0]))
    for run in dict.fromkeys(run for run in runs if len(run) >= FEWEST_ROWS):
        inside = [w for w in voters if w.name in best and within(profiler.index, run, best[w.name])]
        if len(inside) > max(len(voters) / 2, 1):
            layout = Layout(profiler, inside, found, run)
            full = sum(len(filled) > max(len(run) / 3, 2) for filled in layout.filled.values())
            is_full = full > max(len(voters) / 2, 1) and layout.lines_up
            if is_full or layout.turns >= FEWEST_ROWS:
                return True
    return False


def sketch(
    profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings, kind: Kind, *, private: bool = False
) -> Sketch:
    """The first sketch that has every field, or else the one that has most."""
    index, wanted_fields, sketches = profiler.index, _with_rivals(wanted_fields), list[Sketch]()
    rows, unboxed = 0, list[Layout]()
    for layout in layouts(profiler, wanted_fields, found) if kind == "list" else ():
        records, placed = layout.records, layout.placed
        if not layout.lines_up:
            unboxed += [layout] * (layout.turns >= FEWEST_ROWS)
            continue
        rows = rows or len(records)
        if len(records) > rows * FINER:
            continue
        if item := write_selector([Selection(index, records)], Style.for_item(private=private)):
            sketches.append(_filled(Sketch(kind, item), profiler, wanted_fields, placed, records, private))
            if len(sketches[-1].fields) == sum(map(bool, placed.values())):
                return sketches[-1]
            if len(sketches) == _TRIED:
                break
    later = (wanted for wanted in wanted_fields if wanted.name not in found)
    found = found | {wanted.name: find(profiler, _among(wanted, found, kind == "list")) for wanted in later}
    choices = [found, *(layout.placed for layout in unboxed[:1])]
    longest = max((len(each[0].candidate.members) for each in found.values() if each), default=0)
    if unboxed and unboxed[0].turns > longest * FINER:
        choices.remove(found)
    sketches += [_filled(Sketch(kind), profiler, wanted_fields, each, (), private) for each in choices]
    return max(sketches, key=lambda each: len(each.fields))


def _with_rivals(wanted_fields: Sequence[WantedField]) -> list[WantedField]:
    examples = [example for wanted in wanted_fields for example in wanted.examples]
    return [replace(wanted, rivals=examples) for wanted in wanted_fields]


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
    if page.kind != "list":
        return page
    apart = strays(profiler.index, records, wanted_fields, {name: x.candidate for name, x in page.found.items()})
    return replace(page, fields={name: x for name, x in page.fields.items() if name not in apart}, strays=apart)


def _field(
    profiler: Profiler, wanted: WantedField, located: Ranked, records: Members, kind: Kind, private: bool
) -> FieldSpec | None:
    members, accessor = located.candidate
    held = in_records(profiler.index, records, members)
    filled = len(set(held.values()))
    if held and len(held) < len(members):
        return None
    many = len(members) > (filled or 1)
    selection = Selection(profiler.index, members, records if held else None)
    captions = shared_wording(profiler.index, members) if kind == "list" and len(members) > 2 else ()
    style = Style(accessor=accessor, hints=words(wanted.name), many=many, private=private, captions=captions)
    # A selector that only finds a value first would find something else in a record that lacks it.
    exact = write_selector([selection], replace(style, many=True)) if held and not many else None
    if (selector := exact or write_selector([selection], style)) is None:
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
