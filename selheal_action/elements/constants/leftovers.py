"""Measures of what a field's selector leaves unmatched beside it, and of rows that are not like the rest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import chain, compress, filterfalse, islice, takewhile
from statistics import median_low

from selheal_action.elements.names import class_naming
from selheal_action.elements.roles import is_aside
from selheal_action.elements.shapes import mask, spread
from selheal_action.elements.visibility import is_hidden, is_struck
from selheal_action.page import bulk
from selheal_action.page.accessor import Accessor
from selheal_action.page.document import Element
from selheal_action.page.text import visible_text
from selheal_action.vocabulary.money import AMOUNT
from selheal_action.vocabulary.regions import ASIDE_TAGS

_LEFT_OVER = ("same_left", "numbers_left", "texts_left")
_LOOKED_AT = 12
_RECORD_TEXTS = 3
_ROW_ELEMENTS = 300
_PARAGRAPH, _LINE = 60, 8
_HOST = re.compile(r"(?:https?:)?//([^/?#]+)")
_FOLDER = re.compile(r"(?:(?:https?:)?//[^/?#]+)?+/[^/?#]+/(?=[^?#])")
_HEADINGS = ("h1", "h2", "h3", "h4")

_Step = tuple[object, str | None]


def rows_of(elements: Sequence[Element]) -> list[Element]:
    """For each of several values, the largest element that holds it and not its neighbour."""
    middle = len(elements) // 2
    shared = set(elements[middle - 1].iterancestors())
    lineage = [elements[middle], *elements[middle].iterancestors()]
    height = next(place for place, each in enumerate(lineage[1:]) if each in shared) if shared & {*lineage[1:]} else 0
    if not height:
        return list(elements)
    *_, below, rows = bulk.generations(elements, height)
    return [element if row is under else row for element, under, row in zip(elements, below, rows, strict=True)]


def row_measures(
    rows: Sequence[Element],
    elements: Sequence[Element],
    values: Sequence[str],
    accessor: Accessor,
    is_taken: Callable[[Element], bool],
) -> dict[str, float]:
    """`rows` has each element's row, and `is_taken` knows the elements of the page's other fields."""
    numbered = [] if accessor.attribute else list(map(_has_digit, values))
    numeric = sum(numbered) * 2 > len(values)
    filled = set(compress(rows, numbered) if numeric else rows)
    lacking = list(filterfalse(filled.__contains__, neighbours(rows)))
    if lacking and _texts_in(rows[len(rows) // 2]) >= _RECORD_TEXTS:
        lacking = [row for row in lacking[:_ROW_ELEMENTS] if _texts_in(row) > 1]  # the rest are headings
    if lacking:
        lacking = [row for row in lacking[:_ROW_ELEMENTS] if not _leads_elsewhere(row, rows)]
    # The row itself may be of another class. Whatever a whole row has too is another column, and not this field.
    model = len(elements) // 2
    missed: dict[str | None, int] = dict.fromkeys((*_LEFT_OVER, None), 0)
    if lacking and (own := _steps(elements[model], rows[model])):
        kinds = {_kind(value) for value in spread(values, _LOOKED_AT) if _has_digit(value)} if numeric else None

        @cache
        def columns() -> set[tuple[_Step, ...]]:
            """Seldom needed, and dear in a wide table."""
            parts = ((each, row) for row in spread(rows, 4) for each in _parts(row))
            return {tuple(_steps(each, row)) for each, row in parts if each not in elements}

        looked_at = spread(lacking, _LOOKED_AT)
        for row in looked_at:
            found = next(_look_alikes(row, own, kinds, accessor, columns, is_taken), None)
            missed[found] += len(lacking) // len(looked_at)
    measures = {name: missed[name] / (missed[name] + len(filled) or 1) for name in _LEFT_OVER}
    return measures | {"records_left": _records_left(rows, is_taken) / len(rows)}


def _records_left(rows: Sequence[Element], is_taken: Callable[[Element], bool]) -> int:
    """Neighbours in wholly other markup, which no field reads, and which show and link to what the rows do."""
    model = rows[len(rows) // 2]
    if (holder := model.getparent()) is None or len(holder) <= len(rows) or not (folders := _folders(model)):
        return 0
    own, names = set(rows), set(model.get("class", "").split())
    others = (each for each in holder.iterchildren("*") if each not in own)
    unlike = (each for each in others if each.tag != model.tag or names.isdisjoint(each.get("class", "").split()))
    return sum(
        0.6 <= _texts_in(each) / (_texts_in(model) or 1) <= 2
        and not _folders(each).isdisjoint(folders)
        and not (is_hidden(each) or any(map(is_taken, _parts(each))))
        for each in islice(unlike, 2 * _LOOKED_AT)
    )


def _leads_elsewhere(row: Element, rows: Sequence[Element]) -> bool:
    """A promotion among the records has a class of its own, and its link is not like theirs."""
    model = rows[len(rows) // 2]
    if not set(row.get("class", "").split()).isdisjoint(model.get("class", "").split()):
        return False
    usual = _folders(model)
    return bool(usual) and row.find(".//a") is not None and usual.isdisjoint(_folders(row))


def _folders(row: Element) -> set[str]:
    return {found[0] for link in islice(row.iter("a"), 8) if (found := _FOLDER.match(link.get("href", "")))}


def neighbours(rows: Sequence[Element]) -> Iterator[Element]:
    """The rows, and whatever stands beside them with their tag."""
    holders = {holder: None for holder in map(Element.getparent, rows) if holder is not None}
    if len(holders) == 1:
        holder = next(iter(holders))
        beside = holder.itersiblings(str(holder.tag)) if holder.get("class") else ()
        holders |= {each: None for each in beside if each.get("class") == holder.get("class")}
    tag = str(rows[len(rows) // 2].tag)
    return chain.from_iterable(holder.iterchildren(tag) for holder in holders)


def _look_alikes(
    row: Element,
    own: list[_Step],
    kinds: Collection[str] | None,
    accessor: Accessor,
    columns: Callable[[], Collection[tuple[_Step, ...]]],
    is_taken: Callable[[Element], bool],
) -> Iterator[str]:
    """A number is known by its form. A text needs the field's own class, or its place among the same tags."""
    for each in () if is_hidden(row) else _parts(row):
        if (kinds is None and each.tag != own[0][0]) or not (value := accessor.read(each)):
            continue
        if (kinds is not None and (len(each) > 2 or _kind(value) not in kinds or is_struck(each))) or is_taken(each):
            continue
        steps = _steps(each, row)
        if steps == own:
            yield "same_left"
        elif tuple(steps) not in columns() and (kinds or [s[0] for s in steps] == [s[0] for s in own]):
            yield "numbers_left" if kinds else "texts_left"


def _parts(row: Element) -> Iterator[Element]:
    return islice(row.iterdescendants("*"), _ROW_ELEMENTS)


def _steps(element: Element, row: Element) -> list[_Step]:
    steps: list[_Step] = []
    for each in (element, *element.iterancestors()):
        if each is row:
            return steps
        place = len(list(each.itersiblings(preceding=True))) if each.tag in ("td", "th") else None
        steps.append((each.tag, each.get("class") if place is None else str(place)))
    return []


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value[:24]))


def _kind(value: str) -> str:
    return "amount" if AMOUNT.fullmatch(value) else mask(value)


def odd_rows(rows: Sequence[Element]) -> dict[str, float]:
    """A heading among records has far fewer parts, and an advert leads to another site. Both have other markup."""
    each_kind = bulk.kinds(list(map(len, rows)), bulk.attributes(rows, "class"))
    kinds = dict(zip(each_kind, rows, strict=True))
    if len(kinds) == 1:
        return {"bare_rows": 0, "offsite_rows": 0}
    usual, *rare = (kinds[kind] for kind, _ in Counter(each_kind).most_common(_LOOKED_AT))
    size, hosts = median_low(map(_texts_in, spread(rows, 5))), _hosts(usual)
    return {
        "bare_rows": size >= _RECORD_TEXTS and any(_texts_in(row) == 1 for row in rare),
        "offsite_rows": len(hosts) == 1 and any((own := _hosts(row)) and hosts.isdisjoint(own) for row in rare),
    }


def _texts_in(row: Element) -> int:
    return sum(not text.isspace() for text in islice(row.itertext(), _ROW_ELEMENTS))


def _hosts(row: Element) -> set[str]:
    urls = (link.get("href", "") for link in islice(row.iter("a"), 8))
    return {found[1] if (found := _HOST.match(url)) else "" for url in urls}


def lead_measures(rows: Sequence[Element]) -> dict[str, float]:
    """The few blocks that lead up to a list. Recommendations for an empty search come with a line and a heading."""
    blocks: list[Element] = []
    for level in (rows[0], *islice(rows[0].iterancestors(), 3)):
        if level.tag in ("main", "body"):
            break
        before = islice(level.itersiblings("*", preceding=True), 4)
        blocks += (block for block in before if not _is_another_row(block, level))
    parts = [each for block in blocks if block.tag not in ASIDE_TAGS for each in islice(block.iter("*"), 12)]
    lines = [each for each in parts if each.tag in ("p", "div") and len((each.text or "").strip()) > _LINE]
    return {"headings": sum(each.tag in _HEADINGS for each in parts), "lines": len(lines)}


def _is_another_row(block: Element, row: Element) -> bool:
    """The first rows may lack the field."""
    return block.tag == row.tag and block.get("class", "").split()[:1] == (row.get("class", "").split()[:1] or None)


def prose_measures(elements: Sequence[Element], values: Sequence[str]) -> dict[str, float]:
    """For a long text: what prose lies unmatched before and after it, and whether a box with a link cuts it off."""
    last, own = elements[-1], set(elements)
    levels = [last, *islice(last.iterancestors(), 2 if last.tag == "p" else 1)]
    blocks = [block for level in levels if level.tag not in ("main", "article", "body") for block in _after(level)]
    paragraphs = (each for block in blocks if not _is_beside(block) for each in islice(block.iter("p"), 60))
    texts = (visible_text(each) for each in paragraphs if each not in own and not _is_beside(each))
    left = sum(len(text) for text in texts if len(text) >= _PARAGRAPH)
    first = next((block for block in blocks if visible_text(block)), None)
    earlier = islice(elements[0].itersiblings("*", preceding=True), _LOOKED_AT)
    return {
        "prose_before": any(len(visible_text(each)) >= _PARAGRAPH and not _is_beside(each) for each in earlier),
        "prose_left": left / (left + sum(map(len, values))),
        "gated": first is not None and next(first.iter("a", "button", "form"), None) is not None and not left,
    }


def _after(element: Element) -> Iterator[Element]:
    """What follows a heading of its own is another section."""
    return takewhile(lambda block: block.tag not in _HEADINGS, islice(element.itersiblings("*"), _LOOKED_AT))


def _is_beside(element: Element) -> bool:
    return (
        element.tag in ASIDE_TAGS
        or is_aside(class_naming(element.get("class", "")).words - {"more"})
        or is_hidden(element)
    )
