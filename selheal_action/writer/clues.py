"""What a selector could say about an element and its ancestors, and how likely each is to outlast the next change.

A cost of 1 is a meaningful name. Anything that a routine change breaks costs several times that.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.names import HOOKS, is_generated, is_passing, is_utility, stem, words
from selheal_action.elements.privacy import spells_text
from selheal_action.elements.roles import is_aside, roles_in
from selheal_action.page.accessor import TEXT, Accessor
from selheal_action.page.dialect import PARSEL, Dialect
from selheal_action.scrub import scrub
from selheal_action.vocabulary.fields import ITEM_WORDS
from selheal_action.writer.steps import BY_PLACE, BY_SIBLING, PLAIN_NAME, Condition, Step

NAMED, DESCRIPTIVE, PLAIN, UTILITY, PLACE, LABEL, GENERATED = 1.0, 1.8, 2.6, 4.0, 3.2, 7.0, 11.0
SIMPLE = PLAIN
_SHIFTING_PLACE = 6.5
_DIRECT = 3.0
_LEVELS = 14
_MEANINGFUL_TAGS = frozenset(
    "article main header footer aside nav figure figcaption table thead ol ul dl h1 h2 h3 h4 h5 h6 time address "
    "blockquote picture head li tr td th dd a p".split()
)
# A wrapper or a banner can't go between these and their parents.
_FIXED_IN_PLACE = frozenset({"td", "th", "tr", "li", "dt", "dd"})
# These hold the whole page, and so say nothing.
_PAGE_IDS = frozenset({"root", "app", "page", "wrapper", "container"})
_DESCRIBING = re.compile(r"data-.*(?:type|name|role|component|test|module|block|kind|slot|element|area|zone)")
_FOLDER = re.compile(r"/[A-Za-z_-]{3,20}/")


@dataclass(frozen=True)
class Style:
    """The dialect to write in, and what the field is."""

    is_xpath: bool = False
    accessor: Accessor = TEXT
    all_text_nodes: bool = False
    hints: frozenset[str] = frozenset()
    """Words that describe the field. A name that has one is preferred."""
    dialect: Dialect = PARSEL
    index: int | None = None
    """Which one of the matches the scraper reads."""
    many: bool = False
    """Whether another day's page may have more values than this one, or, in a record, all matches count."""
    private: bool = False
    exact: bool = False
    """Whether just these elements are wanted, and not others that wrap the same text."""

    @classmethod
    def for_item(cls, *, private: bool, is_xpath: bool = False) -> Style:
        return cls(is_xpath, hints=ITEM_WORDS, many=True, private=private, exact=True)


class Clue(NamedTuple):
    cost: float
    level: int
    """0 for the element itself, 1 for its parent, and so on."""
    step: Step
    names_it: bool = False


def clues(index: PageIndex, lineage: Sequence[int], rivals: Sequence[int] | None, style: Style) -> Iterator[Clue]:
    """For the first of `lineage`, which goes on up its ancestors. `rivals` are a few that it must be told from.

    Without them, only the clues that cost less than SIMPLE are given.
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
        if level < 3 and rivals is not None:
            found += _neighbours(index, i, lineage[0], style)
            found += _exclusions(index, i, [_above(index, rival, level) for rival in rivals])
        if level:
            found.append((DESCRIPTIVE if tag in _MEANINGFUL_TAGS else PLAIN, None))
        elif rivals is not None:
            found += _regions(index, rivals)
        for cost, condition in found:
            secret = style.private and condition is not None and _spells_text(index, condition)
            if (rivals is not None or cost < SIMPLE) and not secret:
                yield from _variants(index, lineage, level, cost, condition)


def _spells_text(index: PageIndex, condition: Condition) -> bool:
    return spells_text(index, condition.value or (condition.name if "class" in condition.kind else ""))


def _variants(
    index: PageIndex, lineage: Sequence[int], level: int, cost: float, condition: Condition | None
) -> Iterator[Clue]:
    tag, conditions = index.tags[lineage[level]], (condition,) if condition else ()
    by_name = condition is not None and condition.kind in ("class", "stem", "equals")
    names_it = (by_name and cost < PLAIN) or (condition.kind == "starts" if condition else tag in ("main", "article"))
    cost += 0.25 * bool(level) + 0.08 * level
    if level and by_name:
        yield Clue(cost, level, Step(None, conditions), names_it)
        cost += 0.2
    yield Clue(cost, level, Step(tag, conditions), names_it)
    # Browsers put a tbody between a table and its rows, and other parsers don't.
    between = [index.tags[i] for i in lineage[1 : level + 1]]
    if 0 < level <= 3 and not {"table", "tbody"} & set(between) and all(map(PLAIN_NAME.match, between)):
        loose = sum(between_tag not in _FIXED_IN_PLACE for between_tag in between[:-1])
        yield Clue(cost + 0.1 * level + _DIRECT * loose, level, Step(tag, conditions, direct=True), names_it)


def _names(index: PageIndex, i: int, style: Style, content: frozenset[str]) -> Iterator[tuple[float, Condition]]:
    named = index.namings[i]
    options = [(name, UTILITY if is_utility(name) else NAMED + 0.2, Condition("class", name)) for name in named.classes]
    for key, value in named.hooks:
        if PLAIN_NAME.match(key) and (key in HOOKS or key == "id" or _DESCRIBING.match(key)):
            numbered = key == "id" and (style.many or any(map(str.isdigit, value)))
            cost = UTILITY if numbered or value in _PAGE_IDS else NAMED if key in HOOKS or key == "id" else DESCRIPTIVE
            options.append((value, cost, Condition("equals", key, value)))
    for name, cost, condition in options[:12]:
        lasting = stem(name)
        found = words(lasting)
        spells_content = found and found <= content and not found & style.hints and not roles_in(found)
        if spells_content or is_passing(lasting) or not _is_spellable(name):
            continue
        cost += len(lasting) / 60 - 0.45 * _suggests(found, style.hints)
        if lasting == name:
            yield cost, condition
        elif condition.kind == "class":
            yield GENERATED, condition
            if lasting:
                yield cost + 0.4, Condition("stem", value=lasting)
        elif not re.search(r"\d{3}", name):
            yield GENERATED, condition


def _is_spellable(text: str) -> bool:
    """CSS parsers disagree on an escaped backslash."""
    return text.isprintable() and "\\" not in text


def _suggests(found: frozenset[str], hints: frozenset[str]) -> bool:
    return bool(found & hints or roles_in(found) & roles_in(hints))


def _marks(index: PageIndex, i: int, level: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """Attributes that it has, tags that it holds, and its place among its siblings."""
    element, tag = index.elements[i], index.tags[i]
    for key in element.keys()[:8]:
        if key.startswith(("data-", "datetime")) and PLAIN_NAME.match(key) and not is_generated(key):
            yield UTILITY - _suggests(words(key), style.hints), Condition("with", key)
    if folder := _FOLDER.match(element.get("href", "")):
        yield (
            (DESCRIPTIVE if _suggests(words(folder[0]), style.hints) else UTILITY + 1),
            Condition("starts", "href", folder[0]),
        )
    if level < 4:
        inside = dict.fromkeys(index.tags[i + 1 : min(index.lasts[i], i + 30) + 1])
        for held in [held for held in inside if held in _MEANINGFUL_TAGS or held in ("img", "svg")][:3]:
            yield UTILITY + (0.5 if held in ("h1", "td", "time") else 1.5), Condition("has", held)
    cost = PLACE if level == 0 or tag in _FIXED_IN_PLACE else _SHIFTING_PLACE if tag == "div" else PLACE + 1.5
    cost = DESCRIPTIVE if tag in ("td", "th") else cost + 0.5 * (level > 0)
    place, total = index.places[i], index.of_type[i]
    yield cost + 0.03 * min(place, 20), Condition("place", str(place))
    if place == total > 1:
        yield cost + 0.3, Condition("last")
    if place > 1:
        yield cost + 0.4 + (not style.many), Condition("not first")
    if place < total:
        yield cost + 0.6 + (not style.many), Condition("not last")


def _neighbours(index: PageIndex, i: int, leaf: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """The sibling before it, and a label there or at its own start."""
    label_cost = PLACE if style.is_xpath else LABEL
    previous = next(index.elements[i].itersiblings("*", preceding=True), None)
    if previous is not None and PLAIN_NAME.match(tag := str(previous.tag)) and tag != "tbody":
        yield (PLAIN if tag == "h1" else PLACE + 1) + _DIRECT * (i != leaf), Condition("after", tag)
        if label := _label(index.value(index.numbers[previous]), tag, style):
            yield label_cost, Condition("after label", tag, label)
    opening = (
        index.text[index.starts[i] : index.starts[leaf]] if i != leaf else "".join(index.value(i).partition(":")[:2])
    )
    if label := _label(opening.strip(), "", style):
        yield label_cost + 0.3, Condition("contains", value=label)


def _label(text: str, tag: str, style: Style) -> str:
    """The text, if it plainly is a constant label and not content."""
    if style.private or not 1 < len(text) <= LABEL_LENGTH or re.search(r"\d", text) or not _is_spellable(text):
        return ""
    if scrub(text) != text:
        return ""
    is_label = (
        text[-1] in ":：" or tag in ("dt", "th", "label") or (len(text) < 24 and _suggests(words(text), style.hints))
    )
    return text.rstrip(":： ") if is_label else ""


def _exclusions(index: PageIndex, i: int, rivals: Sequence[int]) -> Iterator[tuple[float, Condition]]:
    own = index.namings[i].classes
    names = dict.fromkeys(name for rival in rivals for name in index.namings[rival].classes[:4] if name not in own)
    for name in [name for name in names if _is_spellable(name) and not is_generated(name) and not is_passing(name)][:8]:
        yield PLACE + is_utility(name), Condition("not class", name)
    if not own:
        yield PLACE, Condition("without", "class")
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
        if is_aside(words(name)) and _is_spellable(name) and not is_generated(name) and not is_passing(name):
            yield UTILITY + 0.5, Condition("outside class", name)


def _above(index: PageIndex, i: int, levels: int) -> int:
    for _ in range(levels):
        i = max(index.parents[i], 0)
    return i


def compatible(chosen: Sequence[Clue], clue: Clue) -> bool:
    """One step has room for one place and one sibling."""
    kinds = {condition.kind for condition in clue.step.conditions}
    for other in chosen:
        if other.level == clue.level:
            held = {condition.kind for condition in other.step.conditions}
            if any(kinds & group and held & group for group in (BY_PLACE, BY_SIBLING)):
                return False
    return True
