"""What a selector could say about an element and its ancestors, and how likely each is to outlast the next change."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.names import HOOKS, is_generated, is_passing, is_utility, stem, words
from selheal_action.elements.privacy import spells_text
from selheal_action.elements.roles import is_aside, roles_in
from selheal_action.scrub import scrub
from selheal_action.writer.labels import longer_labels, neighbours
from selheal_action.writer.steps import BY_LABEL, BY_PLACE, BY_SIBLING, PLAIN_NAME, Condition, Step
from selheal_action.writer.style import (
    DESCRIPTIVE,
    DIRECT,
    GENERATED,
    LABEL,
    NAMED,
    PLACE,
    PLAIN,
    UTILITY,
    Style,
    is_spellable,
    suggests,
)

SIMPLE = PLAIN
STATE = 5.5
_SHIFTING_PLACE = 6.5
_LEVELS = 14
_MEANINGFUL_TAGS = frozenset(
    "article main header footer aside nav figure figcaption table thead ol ul dl h1 h2 h3 h4 h5 h6 time address "
    "blockquote picture head li tr td th dd a p".split()
)
# A wrapper or a banner can't go between these and their parents.
FIXED_IN_PLACE = frozenset({"td", "th", "tr", "li", "dt", "dd"})
# These hold the whole page, and so say nothing.
_PAGE_IDS = frozenset({"root", "app", "page", "wrapper", "container"})
_DESCRIBING = re.compile(r"data-.*(?:type|name|role|component|test|module|block|kind|slot|element|area|zone)")
_STATE = re.compile(r"(?:.*--)?(?:is|has|no|not|with|without|on)(?:[-_]|[A-Z][a-z])")
_FOLDER = re.compile(r"/[A-Za-z_-]{3,20}/")


class Clue(NamedTuple):
    cost: float
    level: int
    """0 for the element itself, 1 for its parent, and so on."""
    step: Step
    names_it: bool = False


# Allowances: not clues to write, but rivals that the selector may match, at a price.
ALLOW_NAMELESS, ALLOW_BLANK, ALLOW_LATER = (Clue(c, -1, Step(n)) for c, n in ((PLACE, "a"), (2, "b"), (UTILITY, "c")))


def clues(index: PageIndex, lineage: Sequence[int], rivals: Sequence[int] | None, style: Style) -> Iterator[Clue]:
    """For the first of `lineage`, which goes on up its ancestors. `rivals` are a few that it must be told from.

    Without them, only the parent's tag and the clues that cost less than SIMPLE are given.
    """
    content = words(index.value(lineage[0], style.accessor)[:200])
    for level, i in enumerate(lineage[:_LEVELS]):
        tag = index.tags[i]
        if tag in ("html", "body", "tbody") or not PLAIN_NAME.match(tag):
            continue
        found: list[tuple[float, Condition | None]] = [
            *_names(index, i, style, content),
            *_marks(index, i, level, style),
        ]
        if level < 3 and (rivals is not None or style.by_label):
            found += neighbours(index, i, lineage[0], style)
        if level < 3 and rivals is not None:
            found += _exclusions(index, i, level, [_above(index, rival, level) for rival in rivals])
            found += longer_labels(index, i, style) if level else ()
        if level < 2 and rivals is not None and not style.private:
            quotable = (text for text in style.captions if is_spellable(text) and scrub(text) == text)
            found += [(LABEL, Condition("contains", value=text)) for text in quotable]
        if level:
            found.append((DESCRIPTIVE if tag in _MEANINGFUL_TAGS else PLAIN, None))
        elif rivals is not None:
            found += [*_regions(index, rivals), *_currency(index, lineage, style)]
        for cost, condition in found:
            secret = style.private and condition is not None and _spells_text(index, condition)
            if (rivals is not None or cost < SIMPLE or (level == 1 and condition is None)) and not secret:
                yield from _variants(index, lineage, level, cost, condition)


def _spells_text(index: PageIndex, condition: Condition) -> bool:
    return spells_text(index, condition.value or (condition.name if "class" in condition.kind else ""))


def _variants(
    index: PageIndex, lineage: Sequence[int], level: int, cost: float, condition: Condition | None
) -> Iterator[Clue]:
    tag, conditions = index.tags[lineage[level]], (condition,) if condition else ()
    by_name = condition is not None and condition.kind in ("class", "stem", "equals")
    if condition is None:
        names_it = tag in ("main", "article")
    elif by_name:
        names_it = cost < PLAIN or cost >= GENERATED
    else:
        is_landmark = condition.kind == "starts" or condition[:2] == ("after", "h1")
        names_it = is_landmark or (condition.kind in BY_LABEL and cost < STATE)
    cost += 0.25 * bool(level) + 0.08 * level
    if level and by_name:
        yield Clue(cost, level, Step(None, conditions), names_it)
        cost += 0.2
    yield Clue(cost, level, Step(tag, conditions), names_it)
    # Browsers put a tbody between a table and its rows, and other parsers don't.
    between = [index.tags[i] for i in lineage[1 : level + 1]]
    if 0 < level <= 3 and not {"table", "tbody"} & set(between) and all(map(PLAIN_NAME.match, between)):
        loose = sum(between_tag not in FIXED_IN_PLACE for between_tag in between[:-1])
        yield Clue(cost + 0.1 * level + DIRECT * loose, level, Step(tag, conditions, direct=True), names_it)


def _names(index: PageIndex, i: int, style: Style, content: frozenset[str]) -> Iterator[tuple[float, Condition]]:
    named = index.namings[i]
    options = [(name, _class_cost(name, named.classes, style), Condition("class", name)) for name in named.classes]
    for key, value in named.hooks:
        if PLAIN_NAME.match(key) and (key in HOOKS or key == "id" or _DESCRIBING.match(key)):
            numbered = key == "id" and (style.many or any(map(str.isdigit, value)))
            cost = UTILITY if numbered or value in _PAGE_IDS else NAMED if key in HOOKS or key == "id" else DESCRIPTIVE
            options.append((value, cost, Condition("equals", key, value)))
    for name, cost, condition in options[:12]:
        lasting = stem(name)
        found = words(lasting)
        spells_content = found and found <= content and not found & style.hints and not roles_in(found)
        if spells_content or is_passing(lasting) or not is_spellable(name):
            continue
        cost += len(lasting) / 60 - 0.45 * suggests(found, style.hints)
        if lasting == name:
            yield cost, condition
        elif condition.kind == "class":
            yield GENERATED, condition
            if lasting:
                yield cost + 0.4, Condition("stem", value=lasting)
        elif not re.search(r"\d{3}", name):
            yield GENERATED, condition


def _class_cost(name: str, classes: Sequence[str], style: Style) -> float:
    """A state, as in `has-thumbnail` or `price price--now`, picks some elements today and others tomorrow."""
    if _STATE.match(name):
        return STATE
    if is_utility(name):
        return UTILITY
    bases = (other for other in classes if name.startswith((f"{other}--", f"{other}_", f"{other}-")))
    base = next((other for other in bases if not name.startswith(f"{other}__")), None)
    if base and suggests(words(base), style.hints) and not suggests(words(name) - words(base), style.hints):
        return STATE
    return NAMED + 0.2


def _marks(index: PageIndex, i: int, level: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """Attributes that it has, tags that it holds, and its place among its siblings."""
    element, tag = index.elements[i], index.tags[i]
    for key in element.keys()[:8]:
        if key.startswith(("data-", "datetime")) and PLAIN_NAME.match(key) and not is_generated(key):
            yield UTILITY - suggests(words(key), style.hints), Condition("with", key)
    if folder := _FOLDER.match(element.get("href", "")):
        yield (
            (DESCRIPTIVE if suggests(words(folder[0]), style.hints) else UTILITY + 1),
            Condition("starts", "href", folder[0]),
        )
    if level < 4:
        inside = dict.fromkeys(index.tags[i + 1 : min(index.lasts[i], i + 30) + 1])
        for held in [held for held in inside if held in _MEANINGFUL_TAGS or held in ("img", "svg")][:3]:
            yield UTILITY + (0.5 if held in ("h1", "td", "time") else 1.5), Condition("has", held)
    cost = PLACE if level == 0 or tag in FIXED_IN_PLACE else _SHIFTING_PLACE if tag == "div" else PLACE + 1.5
    cost = DESCRIPTIVE if tag in ("td", "th") else cost + 0.5 * (level > 0)
    place, total = index.places[i], index.of_type[i]
    # A pager has another number of links on each page, so its next link is not to be counted from the front.
    counted = PLACE * ("next" in roles_in(style.hints))
    yield cost + counted + 0.03 * min(place, 20), Condition("place", str(place))
    if place == total > 1:
        yield cost + 0.3, Condition("last")
    if place > 1:
        yield cost + 0.4 + 3 * (not style.many), Condition("not first")
    if place < total:
        yield cost + 0.6 + 3 * (not style.many), Condition("not last")


def _currency(index: PageIndex, lineage: Sequence[int], style: Style) -> Iterator[tuple[float, Condition]]:
    """Inside a record, the sign is what tells a price with no name from a badge, or from "Sold out"."""
    value = index.value(lineage[0])
    if index.parents[lineage[-1]] >= 0 and len(value) <= LABEL_LENGTH and not style.private and not style.is_item:
        signs = [char for char in value if unicodedata.category(char) == "Sc"]
        yield from ((UTILITY + 0.8, Condition("contains", value=sign)) for sign in signs[:1])


def _exclusions(index: PageIndex, i: int, level: int, rivals: Sequence[int]) -> Iterator[tuple[float, Condition]]:
    own = index.namings[i].classes
    names = dict.fromkeys(name for rival in rivals for name in index.namings[rival].classes[:4] if name not in own)
    for name in [name for name in names if is_spellable(name) and not is_generated(name) and not is_passing(name)][:8]:
        yield PLACE + is_utility(name), Condition("not class", name)
    if not own:
        # A paragraph or a row is likelier to gain a class than a span is.
        stays_bare = level == 0 and index.tags[i] == "span"
        yield NAMED + 0.5 if stays_bare else PLACE, Condition("without", "class")
    for tag in dict.fromkeys(index.tags[rival + 1] for rival in rivals if index.lasts[rival] > rival):
        if PLAIN_NAME.match(tag) and tag != "tbody":
            yield UTILITY + 1.5, Condition("has no", tag)


def _regions(index: PageIndex, rivals: Sequence[int]) -> Iterator[tuple[float, Condition]]:
    above = dict.fromkeys(i for rival in rivals for i in list(index.ancestors(rival))[:6])
    for tag in dict.fromkeys(index.tags[i] for i in above):
        if tag in (
            "aside",
            "nav",
            "footer",
            "header",
            "figure",
            "thead",
            "tfoot",
            "noscript",
            "template",
            "blockquote",
        ):
            yield UTILITY, Condition("outside", tag)
    for name in dict.fromkeys(name for i in above for name in index.namings[i].classes):
        if is_aside(words(name)) and is_spellable(name) and not is_generated(name) and not is_passing(name):
            yield UTILITY + 0.5, Condition("outside class", name)


def _above(index: PageIndex, i: int, levels: int) -> int:
    for _ in range(levels):
        i = max(index.parents[i], 0)
    return i


def compatible(chosen: Sequence[Clue], clue: Clue) -> bool:
    """One step has room for one place and one sibling."""
    return not any(other.level == clue.level and _rooms(other.step) & _rooms(clue.step) for other in chosen)


@lru_cache(maxsize=1024)
def _rooms(step: Step) -> set[frozenset[str]]:
    return {group for group in (BY_PLACE, BY_SIBLING) if any(each.kind in group for each in step.conditions)}
