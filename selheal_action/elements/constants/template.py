"""What a page's template looks like: enough to tell a redesign from an ordinary day, and a notice from content."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from selheal_action.elements.names import class_naming, is_passing
from selheal_action.files.digests import crc
from selheal_action.page.content import main_heading
from selheal_action.page.document import Document, Element
from selheal_action.page.memo import memoized
from selheal_action.page.text import is_unseen

_CLASSES = 16
_DIGEST_BITS = 0xFFFF
# Past this many texts, a part of a page is plainly no notice.
MANY_TEXTS = 60
_NOT_CONTENT = {"button", "select", "label", "svg", "nav", "footer"}
_CARDS, _CARD_ELEMENTS = 3, 60
_PARTS = 6


def class_sample(document: Document) -> list[int]:
    """Digests of a few of the page's classes and of its language. The lowest are a fair sample of them all."""
    return [_language(document), *sorted(_classes(document))[:_CLASSES]]


def is_redesigned(document: Document, sample: Sequence[int]) -> bool:
    language, *classes = sample
    return language != _language(document) or len(_classes(document).intersection(classes)) < 0.6 * len(classes)


def _language(document: Document) -> int:
    return _digest(document.root.get("lang", "")[:2].lower())


@memoized
def _classes(document: Document) -> set[int]:
    names = {name for value in set(document.root.xpath("//@class", smart_strings=False)) for name in value.split()}
    return {_digest(name) for name in names if not is_passing(name)}


class Content(NamedTuple):
    """What may now stand in the content's place."""

    texts: list[str]
    texts_before: int
    parts_kept: float
    """The share of the children that it had, by their tags and names."""


def way_to_content(fields: Sequence[Sequence[Element]], *, is_list: bool) -> list[list[int]]:
    """From the body down to what holds most of the fields. Each step is its digest, its texts and its children's."""
    ends = ((set(each[-1].iterancestors()), [*each[0].iterancestors()][-2::-1]) for each in fields if each)
    held = Counter(step for last, first in ends if first and first[0].tag == "body" for step in first if step in last)
    steps = [step for step, count in held.items() if count * 2 > max(held.values())]
    texts: dict[Element, list[str]] = {}
    for step in reversed(steps):
        texts[step] = _own_texts(step, is_list, texts)
    return [[_step(step), len(texts[step]), *sorted(_parts(step))[:_PARTS]] for step in steps]


def follow(document: Document, way: Sequence[Sequence[int]], to: Element | None = None) -> tuple[list[Element], int]:
    """As far as the way still leads, or leads `to` an element: the elements there, and the number of that step."""
    places, depth = document.root.findall("body"), 0
    above = None if to is None else set(to.iterancestors())
    for digest, *_ in way[1:]:
        children = (child for place in places for child in place.iterchildren("*") if above is None or child in above)
        if not (deeper := [child for child in children if _step(child) == digest]):
            break
        places, depth = deeper, depth + 1
    return places, depth


def content_today(document: Document, way: Sequence[Sequence[int]], *, is_list: bool) -> Iterator[Content]:
    places, depth = follow(document, way)
    if not places:
        return
    heading, parts = main_heading(document.root), way[depth][2:]
    # Nested tables offer many such ways. Where none leads to the old parts, the heading shows which is meant.
    if len(places) > 1 and not is_list and not any(len(_parts(each) & {*parts}) * 2 > len(parts) for each in places):
        places, depth = follow(document, way, heading)
    _, before, *parts = way[depth]
    texts, holder = max(((_own_texts(place, is_list), place) for place in places[:50]), key=lambda pair: len(pair[0]))
    # With no heading of its own on a page that has one, it is just an element that kept its name through a redesign.
    if heading is None or is_list or next(holder.iter("h1", "h2", "h3"), None) is not None:
        yield Content(texts, before, len(_parts(holder).intersection(parts)) / len(parts) if parts else 1)
    # The content's own element is gone, its neighbours are still there, and the heading is in a new one.
    if depth + 1 < len(way) and heading is not None and len(texts) <= before - way[depth + 1][1] / 2:
        newcomers = (each for each in heading.iterancestors() if each.getparent() is holder)
        # A heading that is alone in its box has only been moved.
        found = (Content(_own_texts(each, is_list), way[depth + 1][1], 0) for each in newcomers)
        yield from (content for content in found if len(content.texts) > 1)


def _parts(element: Element) -> set[int]:
    return {_step(child) for child in islice(element.iterchildren("*"), 40) if not is_unseen(child)}


def _own_texts(element: Element, is_list: bool, known: Mapping[Element, list[str]] | None = None) -> list[str]:
    """Controls don't count. Nor, unless the page is a list, do links, or cards that lead to other pages."""
    return list(
        islice(filter(None, (text and text.strip() for text in _texts(element, is_list, known or {}))), MANY_TEXTS)
    )


def _texts(root: Element, is_list: bool, known: Mapping[Element, list[str]]) -> Iterator[str | None]:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        if element in known:
            yield from known[element]
            continue
        yield element.text
        if not len(element):
            continue
        yield from [child.tail for child in element]
        children = [child for child in element.iterchildren("*") if not (child.tag in _NOT_CONTENT or is_unseen(child))]
        if not is_list:
            children = _without_cards([child for child in children if child.tag != "a"])
        waiting += reversed(children)


def _without_cards(siblings: list[Element]) -> list[Element]:
    if len(siblings) < _CARDS:
        return siblings
    alike = defaultdict(list)
    for each in siblings:
        alike[each.tag, each.get("class")].append(each)
    runs = (
        run
        for run in alike.values()
        if len(run) >= _CARDS and len(list(islice(filter(_is_card, run), _CARDS))) == _CARDS
    )
    cards = set(chain.from_iterable(runs))
    return [each for each in siblings if each not in cards]


def _is_card(element: Element) -> bool:
    if element.tag in ("p", "tr") or not element.get("class"):
        return False
    tags = [each.tag for each in islice(element.iter(), _CARD_ELEMENTS)]
    return len(tags) < _CARD_ELEMENTS and "a" in tags and "h1" not in tags


def _step(element: Element) -> int:
    lasting = class_naming(element.get("class", "")).lasting
    first = next((name for name in element.get("class", "").split() if name in lasting), "")
    own_id = element.get("id", "")
    return _digest(f"{element.tag!s}{own_id if own_id and not any(map(str.isdigit, own_id)) else first}")


def _digest(text: str) -> int:
    return crc(text) & _DIGEST_BITS
