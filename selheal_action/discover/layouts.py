"""A list's records together with each field's place in them. Each bears on the other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from selheal_action.discover import place_weights
from selheal_action.discover.place_evidence import place_options
from selheal_action.discover.places import Places
from selheal_action.discover.records import look_alikes, record_sets, within, without_margins
from selheal_action.discover.rows import in_records, strays, take_turns
from selheal_action.elements.index import Members, identity
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import options, rank
from selheal_action.ranking.ranked import Ranked

# How many sets of records are tried when the fields don't line up in them.
_RECORD_SETS = 12
# A field is usual if this share of the records have it, and a record is full with this share of the usual fields.
_MOST = 0.75
# Fewer like elements are as often the sections of one item.
FEWEST_ROWS = 4
# A set of records this many times as large as another cuts each of those in pieces.
FINER = 1.5

Findings = dict[str, list[Ranked]]


@dataclass(frozen=True)
class Layout:
    profiler: Profiler
    wanted_fields: Sequence[WantedField]
    found: Findings
    """Where the fields seem to be, when the page is taken as a whole."""
    records: Members

    @cached_property
    def placed(self) -> Findings:
        """Each field's places in the records, or else on the page."""
        profiler, places, placed = self.profiler, Places(self.profiler, self.records, self.wanted_fields), Findings()
        for wanted in self.wanted_fields:
            inside = [] if wanted.role == "next" else place_options(places, wanted)
            ranked = rank(profiler, inside, place_weights.WEIGHTS)
            if ranked and not (len(ranked[0].candidate.members) == 1 and places.is_shown_outside(wanted)):
                placed[wanted.name] = ranked
            else:
                placed[wanted.name] = _on_the_page(profiler, wanted) if wanted.examples else self.found[wanted.name]
        return _shared_out(profiler, placed)

    @cached_property
    def picks(self) -> dict[str, Candidate]:
        return {name: each[0].candidate for name, each in self.placed.items() if each}

    @cached_property
    def filled(self) -> dict[str, set[int]]:
        """The records that have each field."""
        index = self.profiler.index
        return {name: set(in_records(index, self.records, x.members).values()) for name, x in self.picks.items()}

    @cached_property
    def lines_up(self) -> bool:
        return not strays(self.profiler.index, self.records, self.wanted_fields, self.picks)

    @cached_property
    def turns(self) -> int:
        """How many times most of the fields take turns. Rows may have no element of their own, and still do that."""
        columns = {pick.members for pick in self.picks.values()}
        led = (one for one in columns if sum(take_turns(one, x) for x in columns) > max(len(self.picks) / 2, 1))
        return max(map(len, led), default=0)

    def of(self, records: Members) -> Layout:
        return self if records == self.records else Layout(self.profiler, self.wanted_fields, self.found, records)


def layouts(profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings) -> Iterator[Layout]:
    """Best first, and without those whose records each hold several rows. Few records are the likeliest to."""
    proposals, turns = _proposals(profiler, wanted_fields, found), 0
    while layout := next(proposals, None):
        if len(layout.records) < FEWEST_ROWS:
            later = list(proposals)
            proposals = iter(later)
            turns = max(turns, *(each.turns for each in (layout, *later) if each.turns >= FEWEST_ROWS), 0)
        holds_them_all = layout.turns >= turns and len(layout.records) >= FEWEST_ROWS
        if not layout.lines_up:
            turns = max(turns, layout.turns)
            yield layout
        elif holds_them_all or turns <= len(layout.records) * FINER:
            yield layout


def _proposals(profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings) -> Iterator[Layout]:
    sets, tried = record_sets(profiler.index, wanted_fields, found)[:_RECORD_SETS], set[Members]()
    for records in sets:
        proposed = Layout(profiler, wanted_fields, found, records)
        whole = _joined(proposed, sets)
        wider = [*_widened(whole), whole]
        for layout in (wider[0].of(without_margins(profiler.index, wider[0].records)), *wider, proposed):
            if layout.records not in tried:
                tried.add(layout.records)
                yield layout


def _on_the_page(profiler: Profiler, wanted: WantedField) -> list[Ranked]:
    """Outside the records only a lone value lines up, so a likely one goes first."""
    ranked = rank(profiler, options(profiler, wanted))
    likely = (x for x in ranked if x.confidence >= ranked[0].confidence / 2 and not wanted.is_plural)
    lone = [x for x in likely if len(x.candidate.members) == 1]
    return [*lone, *(x for x in ranked if x not in lone)]


def _shared_out(profiler: Profiler, placed: Findings) -> Findings:
    """Of two fields that want one place, the surer gets it. The other takes a likely place, or a column apart."""
    taken: dict[object, set[int]] = {}

    def mark(each: Ranked) -> object:
        return identity(profiler.index, *each.candidate), each.candidate.accessor

    for name in sorted(filter(placed.get, placed), key=lambda name: -placed[name][0].confidence):
        best = placed[name][0]
        if held := taken.get(mark(best)):
            free = [x for x in placed[name] if mark(x) not in taken]
            likely = [x for x in free if x.confidence >= best.confidence / 2]
            apart = [x for x in free if len(x.candidate.members) > 1 and held.isdisjoint(x.candidate.members)]
            best = [*likely, *apart, best][0]
        placed[name] = [best, *(each for each in placed[name] if each is not best)]
        taken[mark(best)] = set(best.candidate.members)
    return placed


def _joined(layout: Layout, sets: Sequence[Members]) -> Layout:
    """Whole cards in place of their halves: fewer elements that hold all the records, and still one value to each."""
    index, records = layout.profiler.index, layout.records
    sizes = sorted(filter(None, map(len, layout.filled.values())))
    for fewer in sets:
        if sizes and sizes[len(sizes) // 2] <= len(fewer) < len(records) * _MOST:
            is_around = len(within(index, fewer, records)) == len(records)
            if is_around and (whole := layout.of(fewer)).lines_up:
                return whole
    return layout


def _widened(layout: Layout) -> list[Layout]:
    """With the like elements that have the records' usual fields: promoted cards, other sections, other states."""
    usual = [name for name, filled in layout.filled.items() if len(filled) >= _MOST * len(layout.records)]
    pool = layout.of(look_alikes(layout.profiler, layout.records))
    if pool is layout or not usual:
        return []
    counts, own = Counter(record for name in usual for record in pool.filled[name]), set(layout.records)
    full = tuple(i for i in pool.records if i in own or counts[i] >= _MOST * len(usual))
    if len(full) == len(own):
        return []
    # A few cards that lack fields are records too, unless they are a table's header or pager.
    takes_all = len(full) - len(own) >= _MOST * (len(pool.records) - len(own))
    is_table = layout.profiler.index.tags[full[0]] == "tr"
    return [pool] * (takes_all and not is_table) + [pool.of(full)]
