"""A selector for given elements on one or more documents, checked by running it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from selheal_action.errors import LimitError, SelectorError
from selheal_action.page.selector import Selector
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.shapes import spread
from selheal_action.repair.ways import TEXT, of_whole_elements
from selheal_action.repair.writing import steps as spelling
from selheal_action.repair.writing.clues import PLACE, UTILITY, Clue, Style, clues
from selheal_action.repair.writing.reach import as_bits, reach_of
from selheal_action.repair.writing.search import covers
from selheal_action.repair.writing.steps import BY_PLACE, PLAIN_NAME, Step

__all__ = ["Style", "Target", "write_selector"]

_MOST_PARTS = 3
_ATTEMPTS = 6
# These say what they hold, so a selector may rest on the tag alone.
_SELF_EVIDENT = frozenset({"h1", "title"})
_TELLING = frozenset("h1 h2 h3 h4 h5 h6 time a p li td dd figcaption article".split())
_HOLDERS = frozenset("ul ol dl table tr b strong em i u font".split())
# Allowances: not clues to write, but rivals that the selector may match, at a price.
_ALLOW_NAMELESS, _ALLOW_BLANK, _ALLOW_LATER = (
    Clue(c, -1, Step(n)) for c, n in ((PLACE, "a"), (2, "b"), (UTILITY, "c"))
)


@dataclass(frozen=True)
class Target:
    """The elements wanted from one document. With `records`, the selector is read inside each of those."""

    index: PageIndex
    members: Members
    records: Members | None = None


class _Draft(NamedTuple):
    cost: float
    text: str


def write_selector(targets: Sequence[Target], style: Style) -> Selector | None:
    """None if no reasonable selector yields just these values on every one of the documents."""
    if style.way[0] == "@" and not PLAIN_NAME.match(style.way[1:]):
        return None
    draft = _whole(targets, style) or _in_parts(targets, style)
    return None if draft is None else Selector(draft.text, style.is_xpath)


def either(selectors: Iterable[str], *, is_xpath: bool) -> str:
    return (" | " if is_xpath else ", ").join(dict.fromkeys(selectors))


def _whole(targets: Sequence[Target], style: Style) -> _Draft | None:
    best = None
    for handicap, variant in sorted(_wrappings(targets, style), key=lambda pair: pair[0]):
        if best is not None and best.cost <= handicap + 1:
            break
        draft = _Writing(variant, style).best(None if best is None else best.cost - handicap)
        if draft is not None:
            best = _Draft(draft.cost + handicap, draft.text)
    return best


def _in_parts(targets: Sequence[Target], style: Style) -> _Draft | None:
    """Elements of a few different kinds, or pages in different layouts, each get a selector of their own."""
    for by_classes in (False, True):
        parts: dict[object, list[list[int]]] = defaultdict(lambda: [[] for _ in targets])
        for number, target in enumerate(targets):
            index = target.index
            for i in target.members:
                above = (index.namings[j].lasting for j in (i, index.parents[i]))
                parts[index.tags[i], *(above if by_classes else ())][number].append(i)
        if 1 < len(parts) <= _MOST_PARTS:
            split = ([replace(t, members=tuple(m)) for t, m in zip(targets, p, strict=True)] for p in parts.values())
            drafts = [draft for part in split if (draft := _whole(part, style))]
            text = either((draft.text for draft in drafts), is_xpath=style.is_xpath)
            if len(drafts) == len(parts) and _selects(text, targets, style):
                return _Draft(sum(draft.cost for draft in drafts), text)
    return None


def _wrappings(targets: Sequence[Target], style: Style) -> Iterator[tuple[float, Sequence[Target]]]:
    """The same values can be read from any of the elements that wrap them. Each choice comes with a handicap."""
    if style.way != TEXT or style.exact:
        yield 0, targets
        return
    shells = [[_shell(target, i) for i in target.members] for target in targets]
    first, index = next((found[0], t.index) for found, t in zip(shells, targets, strict=True) if found)
    choices = {tuple(target.members for target in targets): 0.0}
    for height, model in enumerate(first[:5]):
        alike = tuple(
            tuple(_like(t.index, shell, index, model) for shell in found)
            for t, found in zip(targets, shells, strict=True)
        )
        choices[alike] = 0.15 * height * (1 + 3 * style.many)
    for members, handicap in choices.items():
        tag = next(t.index.tags[found[0]] for t, found in zip(targets, members, strict=True) if found)
        handicap += 0 if tag in _TELLING else 2 if tag in _HOLDERS else 0.6
        yield handicap, [replace(target, members=found) for target, found in zip(targets, members, strict=True)]


def _shell(target: Target, i: int) -> list[int]:
    """A wrapper must not be the record itself or the page, which may hold more on another day."""
    index, shell = target.index, target.index.shell(i)
    limit = _record_of(target, i)
    return [j for j in shell if j == i or (j > limit and index.tags[j] not in ("html", "head", "body", "tbody"))]


def _like(index: PageIndex, shell: list[int], model_index: PageIndex, model: int) -> int:
    tag, classes = model_index.tags[model], model_index.namings[model].classes
    return max(shell, key=lambda j: (index.tags[j] == tag, index.namings[j].classes == classes))


def _record_of(target: Target, i: int) -> int:
    """The last record that starts at or before an element."""
    records = target.records or (-1,)
    return records[max(bisect_right(records, i) - 1, 0)]


class _Writing:
    """The search for one selector, over all the documents at once. Each has its own stretch of bits."""

    def __init__(self, targets: Sequence[Target], style: Style) -> None:
        self.given, self.style = targets, style
        self.opening = "" if targets[0].records is None else ":scope"
        self.next_tag = _following_row(targets)
        self.targets = [_moved_on(target) for target in targets] if self.next_tag else targets
        self.reaches = [reach_of(target.index) for target in targets]
        self.model = next(target for target in self.targets if target.members)
        leaf = self.model.members[len(self.model.members) // 2]
        top = _record_of(self.model, leaf)
        self.lineage = [leaf, *(i for i in self.model.index.ancestors(leaf) if i > top)]
        self.is_record = leaf == top
        tags = {target.index.tags[i] for target in targets for i in target.members}
        self.leaf = Step(tag if len(tags) == 1 and PLAIN_NAME.match(tag := tags.pop()) else None)

    def best(self, limit: float | None) -> _Draft | None:
        for cost, chosen in islice([(0.0, ())] if self.is_record else covers(*self._problem()), _ATTEMPTS):
            if limit is not None and cost >= limit:
                break
            for text in self._spellings(chosen):
                if _selects(text, self.given, self.style):
                    return _Draft(cost, text)
        return None

    def _problem(self) -> tuple[int, list[tuple[Clue, int]]]:
        """The rivals, and what each clue lets through. The lowest bit stands for the want of a meaningful name."""
        wanted = self._joined(as_bits(r.mask(t.members)) for r, t in zip(self.reaches, self.targets, strict=True))
        scope, blank, later = map(self._joined, zip(*map(self._ground, self.targets), strict=True))
        rivals = self._bits((self.leaf,)) & scope & ~wanted
        options = [(_ALLOW_NAMELESS, ~1), (_ALLOW_BLANK, ~blank), (_ALLOW_LATER, ~later)]
        for clue in clues(self.model.index, self.lineage, self._near_rivals(), self.style):
            if (passed := self._bits(self._steps([clue]))) & wanted == wanted:
                options.append((clue, passed | (not clue.names_it)))
        if self.opening and len(self.lineage) == 1:
            children = (r.children(r.mask(t.records or ())) for r, t in zip(self.reaches, self.targets, strict=True))
            options.append((Clue(PLACE, 1, Step(":scope", direct=True)), self._joined(map(as_bits, children)) | 1))
        needs_name = self.leaf.tag not in (_TELLING if self.opening else _SELF_EVIDENT)
        return rivals | needs_name, options

    def _ground(self, target: Target) -> tuple[int, int, int]:
        """Elements that a selector may match, those of them that are blank, and those that a first match hides."""
        index, reach, way = target.index, reach_of(target.index), self.style.way
        valued = reach.valued(way)
        scope = np.ones(index.size, dtype=np.bool_) if way == TEXT else valued
        later = np.zeros(index.size, dtype=np.bool_)
        if target.records is not None:
            records = reach.mask(target.records)
            scope = scope & (records | reach.under(records))
            for i in () if self.style.many else target.members:
                later[i + 1 : index.lasts[_record_of(target, i)] + 1] = True
        elif self.style.is_xpath and len(target.members) == 1 and not self.style.many:
            later[target.members[0] + 1 :] = True
        return as_bits(scope), as_bits(~valued), as_bits(later)

    def _near_rivals(self) -> Sequence[int]:
        """A few elements with the same tag among or beside the wanted ones, for clues of what they are not."""
        index, members = self.model.index, self.model.members
        holder = [members[0], *index.ancestors(members[0])][index.climb(members[0], members[-1])]
        holder = max(index.parents[holder], 0) if len(members) == 1 else holder
        own, tag, style = set(members), self.leaf.tag, index.styles[self.lineage[0]]
        inside = [i for i in range(holder, index.lasts[holder] + 1) if index.tags[i] == tag and i not in own]
        twins = [i for i, other in enumerate(index.styles) if other == style and i not in own]
        return [*spread(inside, 8), *spread(twins, 4)]

    def _bits(self, steps: tuple[Step, ...]) -> int:
        return self._joined(reach.bits(steps) for reach in self.reaches)

    def _joined(self, bits: Iterable[int]) -> int:
        joined, offset = 0, 1
        for target, part in zip(self.targets, bits, strict=True):
            joined |= part << offset
            offset += target.index.size
        return joined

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
        suffix = spelling.suffix(style.way, is_xpath=style.is_xpath, all_text_nodes=style.all_text_nodes)
        if style.is_xpath:
            yield from self._in_xpath(steps, suffix, first=_ALLOW_LATER in chosen and not self.opening)
            return
        row = f":scope + {self.next_tag}" if self.next_tag else ""
        if self.is_record:
            yield from [row + suffix] if row else [spelling.css(steps) + suffix, ":scope" + suffix]
            return
        # Without its tag, a selector outlasts a heading that changes its level.
        if (
            any(clue.level == 0 and clue.names_it for clue in chosen)
            and style.way[0] != "@"
            and not _needs_tag(steps[-1])
        ):
            yield _after(row, spelling.css((*steps[:-1], steps[-1]._replace(tag=None)))) + suffix
        yield _after(row, spelling.css(steps)) + suffix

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


def _following_row(targets: Sequence[Target]) -> str | None:
    """The tag of the element after each record, where that holds the values and the record does not."""
    target = next(target for target in targets if target.members)
    if not target.records or target.index.holds(record := _record_of(target, target.members[0]), target.members[0]):
        return None
    following = target.index.next_sibling(record)
    return tag if following is not None and PLAIN_NAME.match(tag := target.index.tags[following]) else None


def _moved_on(target: Target) -> Target:
    following = map(target.index.next_sibling, target.records or ())
    return replace(target, records=tuple(i for i in following if i is not None))


def _selects(text: str, targets: Sequence[Target], style: Style) -> bool:
    selector = of_whole_elements(Selector(text, style.is_xpath))
    try:
        return all(_found(selector, target, style) == _cores(target, target.members, style) for target in targets)
    except (SelectorError, LimitError):
        return False


def _found(selector: Selector, target: Target, style: Style) -> list[int]:
    index, found = target.index, []
    valued = reach_of(index).valued(style.way)
    for context in (0,) if target.records is None else target.records:
        members = [i for i in index.members(selector.elements(index.elements[context])) if valued[i]]
        found += members if target.records is None or style.many else members[:1]
    return _cores(target, found, style)


def _cores(target: Target, members: Iterable[int], style: Style) -> list[int]:
    return [target.index.cores[i] if style.way == TEXT and not style.exact else i for i in members]
