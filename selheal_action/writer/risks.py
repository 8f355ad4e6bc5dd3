"""The ordinary changes that a page is likely to see next, and which of them a draft would not survive.

A price is on the scale of a clue's cost, so a draft takes on a further clue where that is cheaper than the risk. The
prices were tuned on pairs of real pages of one template, written for on one page and run on the other.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from selheal_action.elements.sales import is_reduced
from selheal_action.writer.clues import ALLOW_LATER, FIXED_IN_PLACE, Clue, compatible
from selheal_action.writer.selection import Selection
from selheal_action.writer.steps import BY_LABEL, BY_NAME, BY_PLACE
from selheal_action.writer.style import Style

Clues = tuple[Clue, ...]
Claims = frozenset[tuple[int, str]]
"""What a draft relies on at each level: kinds of condition, a meaningful `name`, and having the next as a `child`."""

# Pages put anything in these, so the tag says nothing of what one holds.
_ANY_USE = frozenset("span div p b strong em i small font".split())
# A page has these only where it means them.
_RESERVED = frozenset("h1 h2 h3 h4 h5 h6 title time address figcaption article main meta link".split())
_GUARDS = 3


def _at(levels: Iterable[int], *kinds: str) -> Claims:
    return frozenset(product(levels, kinds))


# Something that the value has, and a newcomer would not.
_KNOWN = _at([0], *BY_NAME) | _at(range(3), *BY_LABEL)
_PINNED = _KNOWN | _at([0, 1], *BY_PLACE) | _at([1], *BY_NAME, "name") | _at(range(1, 4), "child")
_FIRST_MATCH = _at([-1], "first match")


class Risk(NamedTuple):
    change: str
    """In words for a report."""
    price: float
    needs: Claims = frozenset()
    """If the change brings a newcomer, a draft needs one of these to keep it out."""
    upsets: Claims = frozenset()
    is_serious: bool = True
    """Whether failing it gives wrong values, so often that the draft should be trusted less."""

    def spares(self, claims: Claims) -> bool:
        return self.upsets.isdisjoint(claims) and not (self.needs and self.needs.isdisjoint(claims))


def likely_risks(selection: Selection, lineage: Sequence[int], style: Style) -> Iterator[Risk]:
    """Those that could befall the first of `lineage`, which goes on up its ancestors within the record."""
    index, members, leaf = selection.index, selection.members, lineage[0]
    tags, parent, in_record = [index.tags[i] for i in lineage], index.parents[leaf], selection.records is not None

    rows = (level for level, tag in enumerate(tags) if tag not in ("td", "th"))
    yield Risk("an inserted row or badge", 2.0, upsets=_at(rows, "place", "after"))
    if block := next((level for level, tag in enumerate(tags) if level and tag not in FIXED_IN_PLACE), None):
        moved = _at([block], *BY_PLACE, "after") | _at(range(block + 1, 4), "child")
        yield Risk("a new wrapper", 6.0, upsets=moved, is_serious=False)
    if in_record:
        yield Risk("a record that lacks the value", 4.0, upsets=_FIRST_MATCH)
    if is_reduced(index, leaf):
        yield Risk("the end of the sale", 4.0, upsets=_at([0, 1], "place", "not first", "after"))
    if tags[0] in _ANY_USE and sum(index.parents[i] == parent for i in members) == 1:
        shares_box = index.cores[parent] != index.cores[leaf]
        # Most badges have a class.
        yield Risk("a badge", 3.0 if shares_box else 2.4, _KNOWN | _at([0], "without"), is_serious=False)
        if shares_box:
            yield Risk("an inserted row or badge", 2.0 if in_record else 0.5, _KNOWN)
    if tags[0] not in _RESERVED or (tags[0] == "h1" and not style.tag_alone):
        yield Risk("another element of its tag nearby", 3.3, _PINNED, is_serious=False)
    if tags[0] in _ANY_USE and tags[1:2] == tags[:1]:
        # `span > span` takes in a span that the value gains.
        anchored = _KNOWN | _at([1], *BY_NAME) | _at([2, 3], "child")
        yield Risk("markup inside the value", 4.0, anchored, is_serious=False)
    if style.scoped and not in_record:
        holder = max(index.climb(leaf, members[0]), index.climb(leaf, members[-1]), 1)
        confined = _at(range(holder, holder + 4), "name", "child") | _at(range(3), *BY_LABEL)
        yield Risk("a look-alike elsewhere on the page", 3.2, confined, is_serious=False)
        if "main" in tags[1:]:
            inside = _at(range(1, tags.index("main", 1) + 1), "name") | _at(range(3), *BY_LABEL)
            yield Risk("a look-alike in a dialog or a menu", 3.0, inside, is_serious=False)


@lru_cache(maxsize=4096)
def _claims(clue: Clue) -> Claims:
    if clue == ALLOW_LATER:
        return _FIRST_MATCH
    kinds = [condition.kind for condition in clue.step.conditions]
    return _at([clue.level], *kinds, *["name"] * clue.names_it, *["child"] * clue.step.direct)


class Tried(NamedTuple):
    cost: float
    """Of its clues, and of the changes that it fails."""
    clues: Clues
    fails: tuple[Risk, ...]


class Hardener:
    """Some risks, and for each that brings a newcomer, the cheapest of the true clues that keep it out."""

    def __init__(self, likely: Sequence[Risk], clues: Iterable[Clue]) -> None:
        self.likely = likely
        self._spare = sorted(clues, key=lambda clue: clue.cost)
        self._guards: dict[Risk, list[Clue]] = {}

    def hardened(self, draft: Clues) -> Tried:
        """The draft, with those further clues that are worth their cost."""
        best = self._tried(draft)
        for risk in best.fails:
            if risk.needs and risk in best.fails:
                guarded = (_with(best.clues, each) for each in self._against(risk) if compatible(best.clues, each))
                best = min([best, *map(self._tried, guarded)], key=lambda tried: tried.cost)
        return best

    def _against(self, risk: Risk) -> list[Clue]:
        if risk not in self._guards:
            guards = (clue for clue in self._spare if risk.spares(_claims(clue)))
            self._guards[risk] = list(islice(guards, _GUARDS))
        return self._guards[risk]

    def _tried(self, draft: Clues) -> Tried:
        claims = frozenset().union(*map(_claims, draft))
        fails = tuple(risk for risk in self.likely if not risk.spares(claims))
        return Tried(sum(clue.cost for clue in draft) + sum(risk.price for risk in fails), draft, fails)


def _with(draft: Clues, clue: Clue) -> Clues:
    """`a > b` takes the place of `a b`."""
    kept = (each for each in draft if (each.level, each.step.conditions) != (clue.level, clue.step.conditions))
    return (*kept, clue)
