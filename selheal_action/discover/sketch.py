"""From where each field was found to a page's first selectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from selheal_action.discover.described import described_options
from selheal_action.discover.described_weights import WEIGHTS
from selheal_action.discover.rows import record_sets, within
from selheal_action.files.spec import FieldSpec, Kind
from selheal_action.page.selector import Selector
from selheal_action.repair.example_evidence import PLURAL_ROLES, Wish
from selheal_action.repair.examples import Located, options, rank
from selheal_action.repair.index import Members
from selheal_action.repair.names import words
from selheal_action.repair.survey import Survey
from selheal_action.repair.writing.writer import Style, Target, write_selector

# How many sets of records, and of a field's candidates, are tried when no selector reaches the best.
_TRIED = 3
_ITEM_HINTS = frozenset({"item", "card", "row", "result"})

Findings = dict[str, list[Located]]


@dataclass(frozen=True)
class Sketch:
    """A page of a selector file. A field for which no selector could be written is left out."""

    kind: Kind
    item: Selector | None = None
    fields: dict[str, FieldSpec] = field(default_factory=dict)
    found: dict[str, Located] = field(default_factory=dict)


def find(survey: Survey, wish: Wish, *, least: float = 0.01) -> list[Located]:
    if wish.examples:
        return rank(survey, options(survey, wish), least=least)
    return rank(survey, described_options(survey, wish), WEIGHTS, least=least)


def find_together(survey: Survey, wishes: Sequence[Wish], kind: Kind | None) -> Findings:
    """Each field alone, then in the light of the others: the columns of a list bear one another out."""
    wishes = [replace(wish, rivals=[example for other in wishes for example in other.examples]) for wish in wishes]
    found = {wish.name: find(survey, replace(wish, repeats=True if kind == "list" else None)) for wish in wishes}
    if kind is None:
        found = {wish.name: find(survey, _among(wish, found, None)) for wish in wishes}
        kind = kind_of(survey, wishes, found)
    return {wish.name: find(survey, _among(wish, found, kind == "list"), least=0) for wish in wishes}


def kind_of(survey: Survey, wishes: Sequence[Wish], found: Findings) -> Kind:
    """A list, if two of the fields, or most, come row by row. A recipe's steps or a body's paragraphs make none."""
    voters = [wish for wish in wishes if wish.role != "next" and found[wish.name]]
    rows = {wish.name: found[wish.name][0] for wish in voters if wish.role not in (*PLURAL_ROLES, "body")}
    records = next(iter(record_sets(survey.index, rows)), ())
    filled = (set(within(survey.index, records, each.candidate.members).values()) for each in rows.values())
    columns = sum(len(held) > 1 for held in filled)
    return "list" if columns > 1 or columns * 2 > len(voters) else "detail"


def sketch(survey: Survey, wishes: Sequence[Wish], found: Findings, kind: Kind, *, private: bool = False) -> Sketch:
    best = {name: located[0] for name, located in found.items() if located}
    style, sketches = Style(hints=_ITEM_HINTS, many=True, exact=True, private=private), []
    for records in record_sets(survey.index, best)[:_TRIED] if kind == "list" else ():
        if item := write_selector([Target(survey.index, records)], style):
            sketches.append(_filled(Sketch(kind, item), survey, wishes, found, records, private))
            if sketches[-1].found == best:
                return sketches[-1]
    sketches.append(_filled(Sketch(kind), survey, wishes, found, (), private))
    return max(sketches, key=lambda each: sum(located.confidence for located in each.found.values()))


def _among(wish: Wish, found: Mapping[str, list[Located]], repeats: bool | None) -> Wish:
    others = (located[0].candidate.members for name, located in found.items() if located and name != wish.name)
    return replace(wish, repeats=repeats, companions=[m for m in others if len(m) > 1 and repeats is not False])


def _filled(
    page: Sketch, survey: Survey, wishes: Sequence[Wish], found: Findings, records: Members, private: bool
) -> Sketch:
    for wish in wishes:
        for located in found[wish.name][:_TRIED]:
            if spec := _field(survey, wish, located, records, page.kind, private):
                page.fields[wish.name], page.found[wish.name] = spec, located
                break
    return page


def _field(
    survey: Survey, wish: Wish, located: Located, records: Members, kind: Kind, private: bool
) -> FieldSpec | None:
    members, way = located.candidate
    held = within(survey.index, records, members)
    filled = len(set(held.values()))
    if held and len(held) < len(members):
        return None
    many = len(members) > (filled or 1)
    target = Target(survey.index, members, records if held else None)
    selector = write_selector([target], Style(way=way, hints=words(wish.name), many=many, private=private))
    if selector is None:
        return None
    is_column = kind == "list" and not records and many
    return FieldSpec(
        wish.name,
        selector,
        description=wish.description,
        many=many and not is_column and wish.role != "body",
        scope="page" if kind == "list" and not held and not is_column else "item",
        optional=0 < filled < len(records) or wish.role == "next",
    )
