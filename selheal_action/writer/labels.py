"""Clues from what stands before an element: a sibling, or a label that will be there on other days too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.names import words
from selheal_action.scrub import scrub
from selheal_action.writer.steps import PLAIN_NAME, Condition
from selheal_action.writer.style import (
    DIRECT,
    LABEL,
    NAMED,
    PLACE,
    PLAIN,
    UTILITY,
    Style,
    is_spellable,
    suggests,
)

_ROWS = 40
# A word such as "by" is part of a sentence, and turns up inside other words.
_SLIGHT = re.compile(r"[a-z]{2,3}")


def neighbours(index: PageIndex, i: int, leaf: int, style: Style) -> Iterator[tuple[float, Condition]]:
    """The sibling before it, and a label there or at its own start."""
    label_cost = NAMED - 0.4 if style.by_label else PLACE if style.is_xpath else LABEL
    previous = next(index.elements[i].itersiblings("*", preceding=True), None)
    if previous is not None and PLAIN_NAME.match(tag := str(previous.tag)) and tag != "tbody":
        yield (PLAIN if tag == "h1" else PLACE + 1) + DIRECT * (i != leaf), Condition("after", tag)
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


def longer_labels(index: PageIndex, row: int, style: Style) -> Iterator[tuple[float, Condition]]:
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
    if style.private or not 1 < len(text) <= LABEL_LENGTH or not is_spellable(text) or scrub(text) != text:
        return ""
    if _SLIGHT.fullmatch(text) and not style.by_label:
        return ""
    if (is_pair or style.by_label) and _known(text, style) == PLAIN and re.search(r"[^\W\d]{2}", text):
        return _quoted(text)
    if re.search(r"\d", text):
        return ""
    is_label = (
        text[-1] in ":：" or tag in ("dt", "th", "label") or (len(text) < 24 and suggests(words(text), style.hints))
    )
    return _quoted(text) if is_label or (is_pair and style.by_label) else ""
