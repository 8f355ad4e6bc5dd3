"""The search for one selector of one kind of element, and its spelling."""

from __future__ import annotations

import heapq
from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np

from selheal_action.elements.shapes import spread
from selheal_action.page.accessor import TEXT
from selheal_action.page.dialect_css import spelled
from selheal_action.writer import steps as spelling
from selheal_action.writer.clues import ALLOW_BLANK, ALLOW_LATER, ALLOW_NAMELESS, Clue, clues, compatible
from selheal_action.writer.reach import as_bits, reach_of
from selheal_action.writer.risks import Hardener, Tried, likely_risks
from selheal_action.writer.selection import Selection, record_of, selects
from selheal_action.writer.steps import BY_NAME, BY_PLACE, PLAIN_NAME, Step
from selheal_action.writer.style import DESCRIPTIVE, PLACE, Style

_ATTEMPTS = 20
# The cost of two names and a small risk. No selector with a dearer clue is much better than that.
_GOOD = 6.5
# These say what they hold, so a selector may rest on the tag alone.
_SELF_EVIDENT = frozenset({"h1", "title"})


class Written(NamedTuple):
    cost: float
    text: str
    risks: tuple[str, ...] = ()
    """The likely changes that it would not survive."""
    is_portable: bool = True
    """Whether it selects the same in an HTML5 parser's tree."""


class Drafting:
    """The search for one selector, over all the documents at once. Each has its own stretch of bits."""

    def __init__(self, selections: Sequence[Selection], style: Style) -> None:
        self.given, self.style = selections, style
        self.opening = "" if selections[0].records is None else ":scope"
        self.next_tag = _following_row(selections)
        self.selections = [_moved_on(selection) for selection in selections] if self.next_tag else selections
        self.reaches = [reach_of(selection.index) for selection in selections]
        self.model = next(selection for selection in self.selections if selection.members)
        leaf = self.model.members[len(self.model.members) // 2]
        top = record_of(self.model, leaf)
        self.lineage = [leaf, *(i for i in self.model.index.ancestors(leaf) if i > top)]
        self.is_record = leaf == top
        tags = {selection.index.tags[i] for selection in selections for i in selection.members}
        self.leaf = Step(tag if len(tags) == 1 and PLAIN_NAME.match(tag := tags.pop()) else None)
        self.risks = [] if self.is_record else list(likely_risks(self.model, self.lineage, style))

    def best(self, limit: float | None) -> Written | None:
        """Most selectors need only a name or two, so the dearer clues are not worked out unless they could win."""
        simple = self._cheapest(min(limit or _GOOD, _GOOD), thorough=False)
        return simple if simple or (limit and limit <= _GOOD) else self._cheapest(limit, thorough=True)

    def _cheapest(self, limit: float | None, *, thorough: bool) -> Written | None:
        for cost, chosen, fails in [Tried(0.0, (), ())] if self.is_record else self._drafts(limit or inf, thorough):
            for text in (spelled(each, self.style.dialect) for each in self._spellings(chosen)):
                if selects(text, self.given, self.style):
                    return Written(cost, text, tuple(dict.fromkeys(each.change for each in fails if each.is_serious)))
        return None

    def _drafts(self, limit: float, thorough: bool) -> Iterator[Tried]:
        """Best first, once each has been tried on the likely changes. That never makes one cheaper."""
        rivals, options = self._problem(limit, thorough)
        hardener = Hardener(self.risks, (clue for clue, _ in options if clue.level >= 0))
        waiting: list[Tried] = []
        for cost, chosen in islice(covers(rivals, options, limit), _ATTEMPTS):
            while waiting and waiting[0].cost <= cost:
                yield waiting.pop(0)
            if (tried := hardener.hardened(chosen)).cost < limit:
                insort(waiting, tried, key=lambda each: each.cost)
        yield from waiting

    def _problem(self, limit: float, thorough: bool) -> tuple[int, list[tuple[Clue, int]]]:
        """The rivals, and what each clue lets through. The lowest bit stands for the want of a meaningful name."""
        wanted = self._joined(as_bits(r.mask(t.members)) for r, t in zip(self.reaches, self.selections, strict=True))
        scope, blank, later = map(self._joined, zip(*map(self._ground, self.selections), strict=True))
        rivals = self._bits((self.leaf,)) & scope & ~wanted
        nameless = ALLOW_NAMELESS._replace(cost=DESCRIPTIVE) if self.opening else ALLOW_NAMELESS
        options = [(nameless, ~1), (ALLOW_LATER, ~later)]
        options += [] if self.style.is_item else [(ALLOW_BLANK, ~blank)]
        for clue in clues(self.model.index, self.lineage, self._near_rivals() if thorough else None, self.style):
            if clue.cost < limit and (passed := self._bits(self._alone(clue))) & wanted == wanted:
                options.append((clue, passed | (not clue.names_it)))
        if self.opening and len(self.lineage) == 1:
            children = (r.children(r.mask(t.records or ())) for r, t in zip(self.reaches, self.selections, strict=True))
            options.append((Clue(PLACE, 1, Step(":scope", direct=True)), self._joined(map(as_bits, children)) | 1))
        return rivals | (self.leaf.tag not in _SELF_EVIDENT), options

    def _ground(self, selection: Selection) -> tuple[int, int, int]:
        """Elements that a selector may match, those of them that are blank, and those that a first match hides."""
        index, reach, accessor = selection.index, reach_of(selection.index), self.style.accessor
        valued = reach.valued(accessor)
        scope = np.ones(index.size, dtype=np.bool_) if accessor == TEXT else valued
        later = np.zeros(index.size, dtype=np.bool_)
        if selection.records is not None:
            records = reach.mask(selection.records)
            scope = scope & (records | reach.under(records))
            for i in () if self.style.many else selection.members:
                later[i + 1 : index.lasts[record_of(selection, i)] + 1] = True
        elif (self.style.is_xpath or self.style.index == 0) and len(selection.members) == 1 and not self.style.many:
            later[selection.members[0] + 1 :] = True
        return as_bits(scope), as_bits(~valued), as_bits(later)

    def _near_rivals(self) -> Sequence[int]:
        """A few elements with the same tag among or beside the wanted ones, for clues of what they are not."""
        index, members = self.model.index, self.model.members
        holder = [members[0], *index.ancestors(members[0])][index.climb(members[0], members[-1])]
        holder = max(index.parents[holder], 0) if len(members) == 1 else holder
        own, tag, style = set(members), self.leaf.tag, index.styles[self.lineage[0]]
        inside = [i for i in index.tagged(tag or "") if index.holds(holder, i) and i not in own]
        twins = [i for i in index.tagged(index.tags[self.lineage[0]]) if index.styles[i] == style and i not in own]
        return [*spread(inside, 8), *spread(twins, 4)]

    def _bits(self, steps: tuple[Step, ...]) -> int:
        return self._joined([reach.bits(steps) for reach in self.reaches])

    def _joined(self, bits: Iterable[int]) -> int:
        joined, offset = 0, 1
        for selection, part in zip(self.selections, bits, strict=True):
            joined |= part << offset
            offset += selection.index.size
        return joined

    def _alone(self, clue: Clue) -> tuple[Step, ...]:
        """A short cut for the commonest clue, of which there are hundreds."""
        return (
            (clue.step, self.leaf) if clue.level == 1 or (clue.level and not clue.step.direct) else self._steps([clue])
        )

    def _steps(self, chosen: Sequence[Clue]) -> tuple[Step, ...]:
        tags = self.model.index.tags
        direct = max((clue.level for clue in chosen if clue.step.direct), default=0)
        levels = {0: self.leaf} | {level: Step(tags[self.lineage[level]]) for level in range(1, direct)}
        for clue in chosen:
            if clue.level >= 0:
                so_far = levels.get(clue.level, Step(None))
                tag = so_far.tag or (clue.step.tag if clue.level or _needs_tag(clue.step) else None)
                levels[clue.level] = Step(tag, so_far.conditions + clue.step.conditions)
        return tuple(levels[level]._replace(direct=0 < level <= direct) for level in sorted(levels, reverse=True))

    def _spellings(self, chosen: Sequence[Clue]) -> Iterator[str]:
        """The better spelling first."""
        style, steps = self.style, self._steps(chosen)
        suffix = spelling.suffix(style.accessor, is_xpath=style.is_xpath, all_text_nodes=style.all_text_nodes)
        if style.is_xpath:
            yield from self._in_xpath(steps, suffix, first=ALLOW_LATER in chosen and not self.opening)
            return
        row = f":scope + {self.next_tag}" if self.next_tag else ""
        if self.is_record:
            yield from [row + suffix] if row else [spelling.css(steps) + suffix, ":scope" + suffix]
            return
        # Without its tag, a selector outlasts a heading that changes its level.
        if (
            any(clue.level == 0 and clue.names_it for clue in chosen)
            and not style.accessor.attribute
            and not _needs_tag(steps[-1])
            and any(condition.kind in BY_NAME for condition in steps[-1].conditions)
            and not self._takes_more(bare := (*steps[:-1], steps[-1]._replace(tag=None)), steps)
        ):
            yield _after(row, spelling.css(bare)) + suffix
        yield _after(row, spelling.css(steps)) + suffix

    def _takes_more(self, loose: tuple[Step, ...], steps: tuple[Step, ...]) -> bool:
        """Whether it plainly finds further values on the page, which spares running it."""
        if self.opening or self.style.index is not None:
            return False
        valued = self._joined(as_bits(reach.valued(self.style.accessor)) for reach in self.reaches)
        return bool(self._bits(loose) & ~self._bits(steps) & valued)

    def _in_xpath(self, steps: tuple[Step, ...], suffix: str, *, first: bool) -> Iterator[str]:
        start = "" if not self.opening else f"./following-sibling::{self.next_tag}[1]" if self.next_tag else "."
        if self.is_record:
            yield start + (suffix if suffix.count("/") == 1 else "/self::*" + suffix)
            return
        start, steps = (start + "/", steps[1:]) if steps[0].tag == ":scope" else (start + "//", steps)
        for whole_classes in (False, True):
            text = start + spelling.xpath(steps, whole_classes=whole_classes)
            yield (f"({text})[1]" if first else text) + suffix


def _after(row: str, text: str) -> str:
    return f"{row} {text.removeprefix(':scope ')}" if row else text


def _needs_tag(step: Step) -> bool:
    return any(condition.kind in BY_PLACE for condition in step.conditions)


def _following_row(selections: Sequence[Selection]) -> str | None:
    """The tag of the element after each record, where that holds the values and the record does not."""
    selection = next(selection for selection in selections if selection.members)
    if not selection.records or selection.index.holds(
        record := record_of(selection, selection.members[0]), selection.members[0]
    ):
        return None
    following = selection.index.next_sibling(record)
    return tag if following is not None and PLAIN_NAME.match(tag := selection.index.tags[following]) else None


def _moved_on(selection: Selection) -> Selection:
    following = map(selection.index.next_sibling, selection.records or ())
    return replace(selection, records=tuple(i for i in following if i is not None))


_MOST_CLUES = 6
# Ordinary selectors turn up within twenty tries. This bounds the time spent on one that doesn't exist.
_TRIES = 400


def covers(rivals: int, options: Sequence[tuple[Clue, int]], limit: float) -> Iterator[tuple[float, tuple[Clue, ...]]]:
    """Cheapest first. `rivals` has a bit for each, and each option a bit for those that its clue lets through."""
    useful: dict[int, list[Clue]] = {}
    hopeless = rivals
    for clue, passed in sorted(options, key=lambda option: option[0].cost):
        hopeless &= passed
        if (left := passed & rivals) != rivals and len(useful.setdefault(left, [])) < 2:
            useful[left].append(clue)
    if hopeless:
        return
    queue: list[tuple[float, int, int, tuple[Clue, ...]]] = [(0.0, 0, rivals, ())]
    done: set[int] = set()
    order = 0
    while queue and len(done) < _TRIES:
        cost, _, left, chosen = heapq.heappop(queue)
        if not left:
            yield cost, chosen
        elif left not in done and len(chosen) < _MOST_CLUES:
            done.add(left)
            first = left & -left
            for passed, alike in useful.items():
                if not passed & first:
                    for clue in alike:
                        if cost + clue.cost < limit and left & passed not in done and compatible(chosen, clue):
                            order += 1
                            heapq.heappush(queue, (cost + clue.cost, order, left & passed, (*chosen, clue)))
