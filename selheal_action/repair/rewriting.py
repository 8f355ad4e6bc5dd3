"""A broken selector's successor, for given elements, with what is known of how long it will last."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from selheal_action.page.accessor import called_like, inner
from selheal_action.page.selector import Selector
from selheal_action.repair.results import Suggestion
from selheal_action.repair.returning import both_layouts, sale_began, through_sales
from selheal_action.repair.sample import Visit
from selheal_action.writer.selection import selects
from selheal_action.writer.write import Selection, Style, Written, either, write

TWO_LAYOUTS = "the site serves two layouts, so the old selector is kept beside the new"
CAME_BACK = "the layout from before the last repair is back, so the selectors of both are kept"
SALE = "a sale is on, so the old selector is kept for when it ends"
PARSERS_DIFFER = "lxml and a browser build different trees here, and no selector was found that reads the same in both"
# The ranker does not see what verification does, so its figure is no longer the chance of being right.
_OBJECTED = 0.5


class Successor(NamedTuple):
    selector: Selector
    remarks: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    objection: str | None = None

    def weighed(self, suggestion: Suggestion, threshold: float) -> Suggestion:
        """A selector that is right today is still a fix, so a risk halves its margin and never takes it all."""
        confidence, objection = suggestion.confidence, suggestion.objection or self.objection
        if self.risks:
            confidence = min(confidence, (confidence + threshold) / 2)
        risks = [f"every possible selector would fail after {' or '.join(self.risks)}"] * bool(self.risks)
        return replace(
            suggestion,
            confidence=round(min(confidence, _OBJECTED) if objection else confidence, 3),
            reasons=(*suggestion.reasons, *self.remarks, *risks),
            objection=objection,
        )


def successor(
    visit: Visit,
    name: str,
    wanted: Sequence[Selection],
    kept: Sequence[Selection],
    style: Style,
    *,
    finds_nothing: bool,
) -> Successor | None:
    """`wanted` is from documents on which the old selector fails, and `kept` is what it finds on the others."""
    old, everywhere = visit.page.all_fields[name].selector, [*wanted, *kept]
    silent = [replace(each, members=()) for each in kept]
    if visit.page.all_fields[name].fallbacks is not None:
        # The old selector stays behind the new one, and serves wherever that finds nothing.
        new = write([*wanted, *silent], style) or write([*wanted, *(each for each in kept if each.members)], style)
        return new and _from(old, new)
    if both := both_layouts(visit, name, everywhere, style):
        return _from(old, Written(0, both), CAME_BACK)
    if kept and finds_nothing and (new := write([*wanted, *silent], style)):
        joined = either([inner(old).text, new.text], is_xpath=old.is_xpath)
        # Nokogiri takes `> a` only at the start of a list.
        if old.dialect.is_parsel or selects(joined, wanted, style):
            return _from(old, new._replace(text=joined), TWO_LAYOUTS)
    new = write([*wanted, *(each for each in kept if each.members)], style)
    if new is None:
        return None
    if sale_began(visit, name, wanted, everywhere=finds_nothing) and (
        lasting := through_sales(old, visit.profiles[name], new.text, everywhere, style)
    ):
        return _from(old, new._replace(text=lasting, risks=()), SALE)
    return _from(old, new)


def _from(old: Selector, new: Written, *remarks: str) -> Successor:
    selector = called_like(old, Selector(new.text, old.is_xpath))
    return Successor(selector, remarks, new.risks, None if new.is_portable else PARSERS_DIFFER)
