"""A selector for given elements on one or more documents, checked by running it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from selheal_action.elements.index import PageIndex
from selheal_action.page.accessor import TEXT
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Selector
from selheal_action.writer.html5 import in_html5
from selheal_action.writer.nth import lists_around
from selheal_action.writer.search import Drafting, Written
from selheal_action.writer.selection import Selection, record_of, selects
from selheal_action.writer.steps import PLAIN_NAME
from selheal_action.writer.style import Style

__all__ = ["Selection", "Style", "Written", "either", "write", "write_selector"]

_MOST_PARTS = 3
# It says nothing of where an element is, so it selects the same in any parser's tree.
_ONE_NAME = re.compile(r"[\w.#-]*(?:\[[^\]]*\])?(?: ?::[\w()-]+)?")
# A box around the value may hold a note or a former price too tomorrow.
_ROOM_FOR_MORE = 4.0
# In lxml's tree these hold whatever follows them, and in a browser's nothing.
_VOID = frozenset({"wbr", "embed", "source", "track", "keygen"})
_NO_WRAPPERS = _VOID | {"html", "head", "body", "tbody"}
_TELLING = frozenset("h1 h2 h3 h4 h5 h6 time a p li td dd figcaption article".split())
_HOLDERS = frozenset("ul ol dl table tr b strong em i u font".split())


def write(selections: Sequence[Selection], style: Style) -> Written | None:
    """None if no reasonable selector yields just these values on every one of the documents."""
    return _write(selections[0].index, tuple(selections), style)


@memoized
def _write(_first: PageIndex, selections: Sequence[Selection], style: Style) -> Written | None:
    """Each round of a repair asks again for the fields that are still open."""
    if style.accessor.attribute and not PLAIN_NAME.match(style.accessor.attribute):
        return None
    if style.index:
        of_all = replace(style, index=None, many=True, exact=True)
        drafts = (write(around, of_all) for around in lists_around(selections, style.index))
        return next((draft for draft in drafts if draft and selects(draft.text, selections, style)), None)
    if style.accessor == TEXT:
        selections = [_past_voids(selection) for selection in selections]
    draft = _whole(selections, style) or _in_parts(selections, style)
    if draft is None or _ONE_NAME.fullmatch(draft.text):
        return draft
    twins = [twin for selection in selections if (twin := in_html5(selection))]
    if selects(draft.text, twins, style):
        return draft
    both = [*selections, *twins]
    return _whole(both, style) or _in_parts(both, style) or draft._replace(is_portable=False)


def write_selector(selections: Sequence[Selection], style: Style) -> Selector | None:
    draft = write(selections, style)
    return None if draft is None else Selector(draft.text, style.is_xpath)


def either(selectors: Iterable[str], *, is_xpath: bool) -> str:
    return (" | " if is_xpath else ", ").join(dict.fromkeys(selectors))


def _past_voids(selection: Selection) -> Selection:
    tags, cores = selection.index.tags, selection.index.cores
    return replace(selection, members=tuple(cores[i] if tags[i] in _VOID else i for i in selection.members))


def _whole(selections: Sequence[Selection], style: Style) -> Written | None:
    best = None
    for handicap, variant in sorted(_wrappings(selections, style), key=lambda pair: pair[0]):
        if best is not None and best.cost <= handicap + 1:
            break
        draft = Drafting(variant, style).best(None if best is None else best.cost - handicap)
        if draft is not None:
            best = draft._replace(cost=draft.cost + handicap)
    return best


def _in_parts(selections: Sequence[Selection], style: Style) -> Written | None:
    """Elements of a few different kinds, or pages in different layouts, each get a selector of their own."""
    for by_classes in (False, True):
        parts: dict[object, list[list[int]]] = defaultdict(lambda: [[] for _ in selections])
        for number, selection in enumerate(selections):
            index = selection.index
            for i in selection.members:
                above = (index.namings[j].lasting for j in (i, index.parents[i]))
                parts[index.tags[i], *(above if by_classes else ())][number].append(i)
        if 1 < len(parts) <= _MOST_PARTS:
            split = ([replace(t, members=tuple(m)) for t, m in zip(selections, p, strict=True)] for p in parts.values())
            drafts = [draft for part in split if (draft := _whole(part, style))]
            text = either((draft.text for draft in drafts), is_xpath=style.is_xpath)
            if len(drafts) == len(parts) and selects(text, selections, style):
                risks = dict.fromkeys(risk for draft in drafts for risk in draft.risks)
                return Written(sum(draft.cost for draft in drafts), text, tuple(risks))
    return None


def _wrappings(selections: Sequence[Selection], style: Style) -> Iterator[tuple[float, Sequence[Selection]]]:
    """The same values can be read from any of the elements that wrap them. Each choice comes with a handicap."""
    if style.accessor != TEXT or style.exact:
        yield 0, selections
        return
    shells = [[_shell(selection, i) for i in selection.members] for selection in selections]
    first, index = next((found[0], t.index) for found, t in zip(shells, selections, strict=True) if found)
    choices = {tuple(selection.members for selection in selections): 0.0}
    for height, model in enumerate(first[:5]):
        alike = tuple(
            tuple(_like(t.index, shell, index, model) for shell in found)
            for t, found in zip(selections, shells, strict=True)
        )
        is_box = height > 0 and index.tags[model] not in _TELLING
        room = _ROOM_FOR_MORE * (2 if height >= style.wrappers else 1)
        choices[alike] = 0.15 * height * (1 + 3 * style.many) + room * is_box
    for members, handicap in choices.items():
        tag = next(t.index.tags[found[0]] for t, found in zip(selections, members, strict=True) if found)
        handicap += 0 if tag in _TELLING else 2 if tag in _HOLDERS else 0.6
        yield (
            handicap,
            [replace(selection, members=found) for selection, found in zip(selections, members, strict=True)],
        )


def _shell(selection: Selection, i: int) -> list[int]:
    """A wrapper must not be the record itself or the page, which may hold more on another day."""
    index, shell = selection.index, selection.index.shell(i)
    limit = record_of(selection, i)
    return [j for j in shell if j == i or (j > limit and index.tags[j] not in _NO_WRAPPERS)]


def _like(index: PageIndex, shell: list[int], model_index: PageIndex, model: int) -> int:
    tag, classes = model_index.tags[model], model_index.namings[model].classes
    return max(shell, key=lambda j: (index.tags[j] == tag, index.namings[j].classes == classes))
