"""Partial profiles of a page's fields, from a scraper's earlier output in place of a baseline.

They hold what the values and the old selectors tell. Every other trait is unknown, and `partial` is 1.
For a list's column `listed` is 1 too, and its count is only a usual one.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import expm1, log1p, nan
from statistics import fmean

from selheal_action.elements.landmarks import HEADINGS
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Profiler, profiler_of
from selheal_action.elements.relations import Relation
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import masks, most_prices, shape, spread, squash
from selheal_action.files.profile import Profile, Traits
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.accessor import TEXT, accessor_of
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.repair.baseline import VALUE_LENGTH, snippets
from selheal_action.repair.known_rows import BARE_NUMBER, ORIGIN, KnownRows, Row, mark, places
from selheal_action.repair.old_selector import markup_of

# Output does not say how long one page's list was. This many rows stand for it, as they do in a baseline.
_ROWS = 16
_PAGES = 3
# A person types no more examples than this, and means each one.
_TYPED = 5
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?")
# What is still true of a value that a scraper may have parsed.
_SURVIVES_CLEANING = ("distinct", "dated", "numbered", "address", "picture", "icon", "sentence", "colon")
# A value this short is inside another by chance.
_PART = 8


def profile_from_values(
    field: FieldSpec, values: Sequence[str], *, count: int | None = None, item: Selector | None = None
) -> Profile:
    """From one page's values, none of them blank. `count` is how many the page had, if these are only some."""
    markup, count = markup_of(field.selector, item), count or len(values)
    traits = shape(values) | {"total": log1p(fmean(map(len, values)) * count), "prices": most_prices(values)}
    if _is_parsed(field, markup, values):
        traits = {name: traits[name] for name in _SURVIVES_CLEANING}
    if markup.tags[:1] and markup.tags[0] in HEADINGS:
        traits["heading_level"] = 7 - HEADINGS[markup.tags[0]]
    return replace(
        markup,
        counts=[count],
        values=[[value[:VALUE_LENGTH] for value in values]],
        snippets=snippets(values),
        masks=[each for each, _ in masks(values).most_common(4)],
        traits=Traits(traits, count=log1p(count), partial=1),
    )


def telling_examples(page: PageSpec, field: FieldSpec, profiler: Profiler) -> Sequence[str]:
    """More than a few examples are pasted output, mostly stale. Those that the page shows in one way stand for all."""
    if len(field.examples) <= _TYPED or not (known := KnownRows({field.name: field.examples})).columns:
        return field.examples
    kinds: dict[int, list[str]] = {}
    for row in known.shown(profiler, frozenset(), is_list=shows_a_list(page, known, profiler)):
        kinds.setdefault(profiler.index.tag_paths[row.anchor], []).extend(row.values[field.name])
    most = max(map(len, kinds.values()), default=0)
    # A second kind of element that shows nearly as many is a doubt, which the ranking of examples must see.
    kept = [value for values in kinds.values() if len(values) * 2 > most for value in spread(values, _ROWS)]
    return list(dict.fromkeys(kept)) or spread(field.examples, _TYPED)


class PickedRows:
    """However many rows there are, profiles rest on those that today's documents show, and on a few of the others."""

    def __init__(self, page: PageSpec, known: KnownRows, documents: Sequence[Document]) -> None:
        self.page, self.profilers = page, [profiler_of(document) for document in documents]
        self.is_list = is_list = shows_a_list(page, known, self.profilers[0])
        several = frozenset(n for n, field in page.fields.items() if not is_list or _may_hold_several(page, field))
        self.shown = [known.shown(profiler, several, is_list=is_list) for profiler in self.profilers]
        shown = sorted(([row.values for row in each] for each in self.shown), key=len, reverse=True)
        self.others = [
            _as_linked(known.row(n, several), self.profilers[0]) for n in known.others(self.profilers, _ROWS)
        ]
        if is_list:
            self.rows = shown[0] + self.others[: max(min(known.size, _ROWS) - len(shown[0]), 0)]
            self.further = shown[1:]
        else:
            self.rows = [row for each in shown for row in each] + ([] if all(shown) else self.others)

    def profiles(self) -> dict[str, Profile]:
        profiles = {name: found for name, field in self.page.fields.items() if (found := self._profile(field))}
        return {name: _related(name, profiles, self.rows, self.is_list) for name in profiles}

    def _profile(self, field: FieldSpec) -> Profile | None:
        page, name = self.page, field.name
        if not (cells := _cells(self.rows, name) or _cells(self.others, name)):
            return None
        item = page.item.selector if page.item and page.in_records(name) else None
        if not (self.is_list and _fills_rows(page, name, cells, self.profilers[0])):
            return _of_pages([profile_from_values(field, cell, item=item) for cell in cells[:_PAGES]])
        values = [value for cell in cells for value in cell]
        count = max(round(len(values) * max(_ROWS / len(self.rows), 1)), 2)
        profile = profile_from_values(field, values, count=count, item=item)
        further = [[value for cell in _cells(rows, name) for value in cell] for rows in self.further]
        further = [values for values in further if len(values) >= _ROWS / 2]
        return replace(profile, values=profile.values + further, traits=Traits(profile.traits, listed=1))


def _cells(rows: Sequence[Row], name: str) -> list[list[str]]:
    return [row[name] for row in rows if name in row]


def shows_a_list(page: PageSpec, known: KnownRows, profiler: Profiler) -> bool:
    """Whether a page gives many rows, or one."""
    if page.kind or page.item or not page.urls:
        return page.kind == "list" or page.item is not None
    headline = mark(profiler.index.value(profiler.landmarks.headline)) if profiler.landmarks.headline else None
    items = max(known.variety[name] for name in known.keys)
    is_an_item = any(known.variety[name] == items and hash(headline) in known.marks[name] for name in known.keys)
    return items > len(page.urls) and not is_an_item


def _may_hold_several(page: PageSpec, field: FieldSpec) -> bool:
    return field.many or (page.item is not None and not page.in_records(field.name))


def _fills_rows(page: PageSpec, name: str, cells: Sequence[Sequence[str]], profiler: Profiler) -> bool:
    """A list's heading is written into each of its rows, and is on the page once."""
    if page.item:
        return page.in_records(name)
    if len({cell[0] for cell in cells}) > 1:
        return True
    reads = (TEXT, accessor_of(page.fields[name].selector))
    showing = {place.element for place in places(profiler).get(mark(cells[0][0]), ()) if place.accessor in reads}
    # A day's stories may all have one date, which is gone by the next day.
    return len(cells) > 1 and (len(showing) > 2 if showing else shape(cells[0])["dated"] > 0)


def _is_parsed(field: FieldSpec, markup: Profile, values: Sequence[str]) -> bool:
    """Whether these may be no text of the page: a price as a number, or a date as a computer writes it."""
    if markup.accessor.attribute:
        return False
    is_price = "price" in roles_in(words(field.name))
    return all(map(_ISO_DATE.fullmatch, values)) or (is_price and all(map(BARE_NUMBER.fullmatch, values)))


def _as_linked(row: Row, profiler: Profiler) -> Row:
    """A scraper makes links absolute. Where the page's own are not, the site's name is taken off again."""
    written = [value for name in ("href", "src") for value in profiler.index.attributes.get(name, {}).values()]

    def as_written(value: str) -> str:
        if not (origin := ORIGIN.match(value)) or len(path := value[origin.end() :]) < 2:
            return value
        folder = path[: path.find("/", 1) + 1 or 1]
        relative = sum(each.startswith(folder) and each[:2] != "//" for each in written)
        return path if relative > sum(each.startswith(origin[0] + folder) for each in written) else value

    return {name: list(map(as_written, values)) for name, values in row.items()}


def _of_pages(profiles: Sequence[Profile]) -> Profile:
    shared = [name for name in profiles[0].traits if all(name in profile.traits for profile in profiles)]
    return replace(
        profiles[0],
        counts=[profile.counts[0] for profile in profiles],
        values=[list(spread(profile.values[0], _ROWS)) for profile in profiles],
        masks=list(dict.fromkeys(mask for profile in profiles for mask in profile.masks)),
        traits=Traits({name: fmean(profile.traits[name] for profile in profiles) for name in shared}),
    )


def _related(name: str, profiles: Mapping[str, Profile], rows: Sequence[Row], is_list: bool) -> Profile:
    """Rows tell which fields take turns down a list, and which lies in another. They don't tell how far apart."""
    relations = {}
    for other in profiles.keys() - {name}:
        counts = [expm1(profiles[each].traits["count"]) for each in (name, other)]
        interleaved = min(counts[1] / counts[0], 1) if is_list and min(counts) > 1.5 else 0
        relations[other] = list(Relation(_inside(rows, name, other), _inside(rows, other, name), nan, nan, interleaved))
    return replace(profiles[name], relations=dict(sorted(relations.items())))


def _inside(rows: Sequence[Row], name: str, other: str) -> float:
    pairs = [(squash(row[name][0]), squash("".join(row[other]))) for row in rows[:_ROWS] if {name, other} <= row.keys()]
    return float(bool(pairs) and all(own == theirs or (len(own) > _PART and own in theirs) for own, theirs in pairs))
