"""Selectors for a page whose earlier state will return: a second layout, or the usual price after a sale."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from selheal_action.elements.constants.template import is_redesigned
from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import is_generated, is_passing
from selheal_action.elements.privacy import spells_text
from selheal_action.elements.sales import is_reduced
from selheal_action.elements.shapes import spread
from selheal_action.elements.visibility import STRIKING_TAGS
from selheal_action.errors import SelectorError
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import accessor_of, inner, of_whole_elements
from selheal_action.page.selector import Selector
from selheal_action.repair.sample import Visit
from selheal_action.writer.selection import selects
from selheal_action.writer.steps import PLAIN_NAME, Condition, ConditionKind, narrowing
from selheal_action.writer.write import Selection, Style, either

_SUFFIX = re.compile(r"(?:\s*::(?:text|attr\(.*\))|/+(?:@[\w:-]+|text\(\)))?\s*$")
_LOOKED_AT = 12
_MOST_PRICES = 100


def both_layouts(visit: Visit, name: str, selections: Sequence[Selection], style: Style) -> str | None:
    """`current, earlier`, if the selector that the last repair replaced is right again today."""
    current = visit.page.all_fields[name].selector
    entry = visit.baseline.fields.get(name) if visit.baseline else None
    if entry is None or not entry.replaces or entry.replaces == current.text:
        return None
    try:
        earlier = Selector.parse(entry.replaces, xpath=current.is_xpath, dialect=current.dialect)
    except SelectorError:
        return None
    both = either([inner(current).text, inner(earlier).text], is_xpath=current.is_xpath)
    return both if accessor_of(earlier) == style.accessor and selects(both, selections, style) else None


def sale_began(visit: Visit, name: str, selections: Sequence[Selection], *, everywhere: bool) -> bool:
    """Whether a price that stood alone now has a former one beside it, on a page that is otherwise as it was."""
    old = visit.profiles.get(name)
    if old is None or name == ITEM or old.constants.get("amounts", 1) > 1:
        return False
    reduced = (is_reduced(each.index, i) for each in selections for i in spread(each.members, _MOST_PRICES))
    if not (all if everywhere else any)(reduced):
        return False
    return not (old.template and is_redesigned(selections[0].index.document, old.template))


def through_sales(old: Selector, was: Profile, new: str, selections: Sequence[Selection], style: Style) -> str | None:
    """The old selector, kept from the former prices that a sale brought, and with `new` beside it if that is needed.

    The sale's own markup goes when it ends, and the old selector is then right again.
    """
    if accessor_of(old) != style.accessor:
        return None
    text, found = inner(old).text, [(each.index, i) for each in selections for i in _unwanted(old, each)]
    usual = set(re.findall(r"[\w-]+", " ".join([text, *was.paths, *was.names])))
    marks = dict.fromkeys(mark for index, i in spread(found, _LOOKED_AT) for mark in _marks(index, i, style))
    path = _SUFFIX.sub("", text)
    narrowed = [
        path + narrowing(mark, is_xpath=old.is_xpath) + text[len(path) :] for mark in marks if mark.name not in usual
    ]
    olds = narrowed[:_LOOKED_AT] or [text]
    drafts = [*olds, *(either([each, new], is_xpath=old.is_xpath) for each in olds)]
    return next((draft for draft in drafts if selects(draft, selections, style)), None)


def _unwanted(old: Selector, selection: Selection) -> list[int]:
    index, whole = selection.index, of_whole_elements(inner(old))
    found = (each for context in selection.records or (0,) for each in whole.elements(index.elements[context]))
    wanted = {index.cores[i] for i in selection.members}
    return [i for i in index.members(found) if index.cores[i] not in wanted]


def _marks(index: PageIndex, i: int, style: Style) -> Iterator[Condition]:
    """Ways to leave out an element that is a former price, lies in one, or holds one."""
    above, below = list(index.ancestors(i))[:2], range(i + 1, min(index.lasts[i], i + _LOOKED_AT) + 1)
    yield from (Condition("outside", index.tags[j]) for j in above if index.tags[j] in STRIKING_TAGS)
    yield from (Condition("has no", index.tags[j]) for j in below if index.tags[j] in STRIKING_TAGS)
    places: dict[ConditionKind, Sequence[int]] = {"not class": [i], "outside class": above, "has no class": below}
    for kind, elements in places.items():
        for name in (name for j in elements for name in reversed(index.namings[j].classes)):
            is_secret = style.private and spells_text(index, name)
            if PLAIN_NAME.match(name.lower()) and not (is_generated(name) or is_passing(name) or is_secret):
                yield Condition(kind, name)
