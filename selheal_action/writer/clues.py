"""What a selector could say about an element and its ancestors, and how likely each is to outlast the next change.

A cost of 1 is a meaningful name. Anything that a routine change breaks costs several times that.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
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
from selheal_action.writer.steps import BY_LABEL, BY_PLACE, BY_SIBLING, PLAIN_NAME, Condition, Step

NAMED, DESCRIPTIVE, PLAIN, UTILITY, PLACE, LABEL, GENERATED = 1.0, 1.8, 2.6, 4.0, 3.2, 7.0, 15.0
SIMPLE = PLAIN
STATE = 5.5
_SHIFTING_PLACE = 6.5
_DIRECT = 3.0
_LEVELS = 14
_ROWS = 40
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
# A word such as "by" is part of a sentence, and turns up inside other words.
_SLIGHT = re.compile(r"[a-z]{2,3}")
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
    is_item: bool = False
    """A scraper loops over all that an item matches, so a match with no text counts too."""
    labels: frozenset[str] = frozenset()
    """Texts that stood before the value when it last worked. One that still does is constant."""
    by_label: bool = False
    """Whether the old selector found the value by its label."""
    scoped: bool = False
    """Whether the old selector looked in one part of the page. Its author may have seen look-alikes elsewhere."""

    @classmethod
    def for_item(cls, *, private: bool, is_xpath: bool = False) -> Style:
        return cls(is_xpath, hints=ITEM_WORDS, many=True, private=private, exact=True, is_item=True)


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
            found += _neighbours(index, i, lineage[0], style)
        if level < 3 and rivals is not None:
            found += _exclusions(index, i, level, [_above(index, rival, level) for rival in rivals])
            found += _longer_labels(index, i, style) if level else ()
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
        names_it = condition.kind == "starts" or (condition.kind in BY_LABEL and cost < STATE)
    cost += 0.25 * bool(level) + 0.08 * level
    if level and by_name:
        yield Clue(cost, level, Step(None, conditions), names_it)
        cost += 0.2
    yield Clue(cost, level, Step(tag, conditions), names_it)
    # Browsers put a tbody between a table and its rows, and other parsers don't.
    between = [index.tags[i] for i in lineage[1 : level + 1]]
    if 0 < level <= 3 and not {"table", "tbody"} & set(between) and all(map(PLAIN_NAME.match, between)):
        loose = sum(between_tag not in FIXED_IN_PLACE for between_tag in between[:-1])
        yield Clue(cost + 0.1 * level + _DIRECT * loose, level, Step(tag, conditions, direct=True), names_it)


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


def _class_cost(name: str, classes: Sequence[str], style: Style) -> float:
    """A state, as in `has-thumbnail` or `price price--now`, picks some elements today and others tomorrow."""
    if _STATE.match(name):
        return STATE
    if is_utility(name):
        return UTILITY
    bases = (other for other in classes if name.startswith((f"{other}--", f"{other}_", f"{other}-")))
    base = next((other for other in bases if not name.startswith(f"{other}__")), None)
    if base and _suggests(words(base), style.hints) and not _suggests(words(name) - words(base), style.hints):
        return STATE
    return NAMED + 0.2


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


def _neighbours(index: PageIndex, i: int, leaf: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """The sibling before it, and a label there or at its own start."""
    label_cost = NAMED - 0.4 if style.by_label else PLACE if style.is_xpath else LABEL
    previous = next(index.elements[i].itersiblings("*", preceding=True), None)
    if previous is not None and PLAIN_NAME.match(tag := str(previous.tag)) and tag != "tbody":
        yield (PLAIN if tag == "h1" else PLACE + 1) + _DIRECT * (i != leaf), Condition("after", tag)
        text, is_pair = index.value(index.numbers[previous]), _is_pair(index, i)
        if label := _label(text, tag, style, is_pair=is_pair):
            yield min(label_cost, _known(text, style)), Condition("after label", tag, label)
            # Of `Price` then and `Our Price:` now, the part that has stayed is the likelier to stay.
            for known in sorted(map(_bare, style.labels)):
                if known != _bare(label) and f" {known} " in f" {_bare(label)} " and not _SLIGHT.fullmatch(known):
                    yield min(label_cost, PLAIN) - 0.1, Condition("after label", tag, known)
    if i == leaf:
        opening = index.value(i)[: index.value(i).find(":") + 1]
    else:
        opening = index.text[index.starts[i] : index.starts[leaf]]
    leads_in = leaf == i + 1 and not re.search(r"\d", opening)
    # A long text may open with `Material:` today, and with anything tomorrow.
    if index.lengths[leaf] <= 2 * LABEL_LENGTH and (label := _label(opening.strip(), "", style, is_pair=leads_in)):
        yield min(label_cost, _known(opening, style)) + 0.3, Condition("contains", value=label)


def _longer_labels(index: PageIndex, row: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """`Price:` is found in `List Price:` too. That row is told by its own words, as it may not be there tomorrow."""
    if index.lasts[row] > row and (own := _label(index.value(row + 1), index.tags[row + 1], style, is_pair=True)):
        for other in islice(index.elements[index.parents[row]].iterchildren("*"), _ROWS):
            if index.lasts[j := index.numbers[other]] > j and own in (text := index.value(j + 1)):
                label = _label(text, index.tags[j + 1], style)
                if label and label != own:
                    yield PLAIN, Condition("lacks", value=label)


def _is_pair(index: PageIndex, i: int) -> bool:
    """Whether an element is the value in a row of particulars: it follows the first cell, or its box's other half."""
    parent = index.parents[i]
    if index.next_sibling(parent + 1) != i or index.tags[parent + 1] in ("h1", "a"):
        return False
    has_like_rows = index.of_type[parent] > 1 and index.lengths[i] <= LABEL_LENGTH
    return index.tags[i] == "td" or (has_like_rows and index.next_sibling(i) is None)


def _known(text: str, style: Style) -> float:
    """The most that a label costs, by how sure it is to be one."""
    if _bare(text) in map(_bare, style.labels):
        return PLAIN
    return UTILITY if text.rstrip().endswith((":", "：")) and not style.many else LABEL


def _bare(label: str) -> str:
    return label.strip().rstrip(":： ")


def _quoted(label: str) -> str:
    """Its colon tells `Area:` from `Area of plot:`. A space before a colon may be of any kind, so that ends it."""
    return label if len(label) == len(_bare(label)) + 1 else _bare(label)


def _label(text: str, tag: str, style: Style, *, is_pair: bool = False) -> str:
    """The text, if it plainly is a constant label and not content."""
    if style.private or not 1 < len(text) <= LABEL_LENGTH or not _is_spellable(text) or scrub(text) != text:
        return ""
    if _SLIGHT.fullmatch(text) and not style.by_label:
        return ""
    if (is_pair or style.by_label) and _known(text, style) == PLAIN and re.search(r"[^\W\d]{2}", text):
        return _quoted(text)
    if re.search(r"\d", text):
        return ""
    is_label = (
        text[-1] in ":：" or tag in ("dt", "th", "label") or (len(text) < 24 and _suggests(words(text), style.hints))
    )
    return _quoted(text) if is_label or (is_pair and style.by_label) else ""


def _currency(index: PageIndex, lineage: Sequence[int], style: Style) -> Iterator[tuple[float, Condition]]:
    """Inside a record, the sign is what tells a price with no name from a badge, or from "Sold out"."""
    value = index.value(lineage[0])
    if index.parents[lineage[-1]] >= 0 and len(value) <= LABEL_LENGTH and not style.private and not style.is_item:
        signs = [char for char in value if unicodedata.category(char) == "Sc"]
        yield from ((UTILITY + 0.8, Condition("contains", value=sign)) for sign in signs[:1])


def _exclusions(index: PageIndex, i: int, level: int, rivals: Sequence[int]) -> Iterator[tuple[float, Condition]]:
    own = index.namings[i].classes
    names = dict.fromkeys(name for rival in rivals for name in index.namings[rival].classes[:4] if name not in own)
    for name in [name for name in names if _is_spellable(name) and not is_generated(name) and not is_passing(name)][:8]:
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
        if is_aside(words(name)) and _is_spellable(name) and not is_generated(name) and not is_passing(name):
            yield UTILITY + 0.5, Condition("outside class", name)


def _above(index: PageIndex, i: int, levels: int) -> int:
    for _ in range(levels):
        i = max(index.parents[i], 0)
    return i


def compatible(chosen: Sequence[Clue], clue: Clue) -> bool:
    """One step has room for one place and one sibling."""
    for other in chosen:
        if other.level == clue.level:
            kinds = {condition.kind for condition in clue.step.conditions}
            held = {condition.kind for condition in other.step.conditions}
            if any(kinds & group and held & group for group in (BY_PLACE, BY_SIBLING)):
                return False
    return True
