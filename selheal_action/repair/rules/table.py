"""The one table of rules. Diagnosis, the shortlist and verification all ask it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from selheal_action.repair.rules import faults, standins, weighing
from selheal_action.repair.rules.trial import Trial


class Rule(NamedTuple):
    name: str
    check: Callable[[Trial], str | None]
    """Says what is wrong, in words for a report."""
    quick: bool = False
    """Whether it reads only the elements and their neighbours. A field that looks as it did faces just these."""
    disowns: bool = False
    """Whether failing it shows that the elements are not the field at all, so that their rivals gain by it."""


RULES = (
    Rule("count and pattern", faults.fails_checks, quick=True),
    Rule("content gone", standins.content_gone, quick=True),
    Rule("lost input", faults.lost_inputs, quick=True),
    Rule("changed", weighing.changed, quick=True),
    Rule("underfilled", faults.underfilled, quick=True),
    Rule("out of step", faults.out_of_step, quick=True),
    Rule("nested", faults.nested, disowns=True),
    Rule("unclosed", faults.unclosed, quick=True),
    Rule("placeholder URLs", faults.placeholder_urls, disowns=True),
    Rule("struck out", faults.struck_out, quick=True, disowns=True),
    Rule("two prices", faults.two_prices, disowns=True),
    Rule("no amount", faults.no_amount, disowns=True),
    Rule("moved away", weighing.moved_away, disowns=True),
    Rule("other rows", standins.other_rows, disowns=True),
    Rule("another field", faults.another_field),
    Rule("cut short", faults.cut_short),
    Rule("a piece", faults.a_piece),
    Rule("a box", faults.a_box),
    Rule("in a sentence", faults.in_a_sentence),
    Rule("opposite", standins.opposite),
    Rule("in a sidebar", standins.in_a_sidebar),
    Rule("recommendations", standins.recommendations),
    Rule("another list", standins.another_list),
    Rule("no results", standins.no_results),
    Rule("named otherwise", standins.named_otherwise),
    Rule("on a card", standins.on_a_card, disowns=True),
    Rule("page title", standins.page_title, disowns=True),
    Rule("another attribute", standins.another_attribute, disowns=True),
    Rule("another link", standins.another_link, disowns=True),
    Rule("one of two", standins.one_of_two),
    Rule("an explanation", standins.an_explanation),
    Rule("swallows the headline", faults.swallows_headline, disowns=True),
    Rule("swallows sections", faults.swallows_sections),
    Rule("drops neighbours", faults.drops_neighbours),
    Rule("drops rows", faults.drops_rows),
    Rule("split strings", faults.split_strings),
    # Last, because a person may overrule it, and it must then hide no other.
    Rule("only order", standins.only_order),
)


def objection(trial: Trial, *, quick: bool = False) -> str | None:
    """What the first rule that fails has to say."""
    return next(filter(None, (rule.check(trial) for rule in RULES if rule.quick or not quick)), None)


def rules_out(trial: Trial) -> bool:
    return any(rule.check(trial) for rule in RULES if rule.disowns)
