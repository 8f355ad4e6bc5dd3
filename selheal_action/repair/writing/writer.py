"""A selector for given elements on one or more documents, checked by running it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from selheal_action.page.selector import Selector
from selheal_action.repair.index import PageIndex
from selheal_action.repair.ways import TEXT
from selheal_action.repair.writing.clues import Style
from selheal_action.repair.writing.drafting import Draft, Drafting
from selheal_action.repair.writing.steps import PLAIN_NAME
from selheal_action.repair.writing.targets import Target, record_of, selects

__all__ = ["Style", "Target", "write_beside", "write_selector"]

_MOST_PARTS = 3
_TELLING = frozenset("h1 h2 h3 h4 h5 h6 time a p li td dd figcaption article".split())
_HOLDERS = frozenset("ul ol dl table tr b strong em i u font".split())


def write_selector(targets: Sequence[Target], style: Style) -> Selector | None:
    """None if no reasonable selector yields just these values on every one of the documents."""
    if style.way[0] == "@" and not PLAIN_NAME.match(style.way[1:]):
        return None
    draft = _whole(targets, style) or _in_parts(targets, style)
    return None if draft is None else Selector(draft.text, style.is_xpath)


def write_beside(old: Selector, targets: Sequence[Target], style: Style) -> Selector | None:
    """`old, new`, for a site that serves two layouts. Documents in the old one are given as targets with no members."""
    new = write_selector(targets, style)
    return new and Selector(either([old.text, new.text], is_xpath=old.is_xpath), old.is_xpath)


def either(selectors: Iterable[str], *, is_xpath: bool) -> str:
    return (" | " if is_xpath else ", ").join(dict.fromkeys(selectors))


def _whole(targets: Sequence[Target], style: Style) -> Draft | None:
    best = None
    for handicap, variant in sorted(_wrappings(targets, style), key=lambda pair: pair[0]):
        if best is not None and best.cost <= handicap + 1:
            break
        draft = Drafting(variant, style).best(None if best is None else best.cost - handicap)
        if draft is not None:
            best = Draft(draft.cost + handicap, draft.text)
    return best


def _in_parts(targets: Sequence[Target], style: Style) -> Draft | None:
    """Elements of a few different kinds, or pages in different layouts, each get a selector of their own."""
    for by_classes in (False, True):
        parts: dict[object, list[list[int]]] = defaultdict(lambda: [[] for _ in targets])
        for number, target in enumerate(targets):
            index = target.index
            for i in target.members:
                above = (index.namings[j].lasting for j in (i, index.parents[i]))
                parts[index.tags[i], *(above if by_classes else ())][number].append(i)
        if 1 < len(parts) <= _MOST_PARTS:
            split = ([replace(t, members=tuple(m)) for t, m in zip(targets, p, strict=True)] for p in parts.values())
            drafts = [draft for part in split if (draft := _whole(part, style))]
            text = either((draft.text for draft in drafts), is_xpath=style.is_xpath)
            if len(drafts) == len(parts) and selects(text, targets, style):
                return Draft(sum(draft.cost for draft in drafts), text)
    return None


def _wrappings(targets: Sequence[Target], style: Style) -> Iterator[tuple[float, Sequence[Target]]]:
    """The same values can be read from any of the elements that wrap them. Each choice comes with a handicap."""
    if style.way != TEXT or style.exact:
        yield 0, targets
        return
    shells = [[_shell(target, i) for i in target.members] for target in targets]
    first, index = next((found[0], t.index) for found, t in zip(shells, targets, strict=True) if found)
    choices = {tuple(target.members for target in targets): 0.0}
    for height, model in enumerate(first[:5]):
        alike = tuple(
            tuple(_like(t.index, shell, index, model) for shell in found)
            for t, found in zip(targets, shells, strict=True)
        )
        choices[alike] = 0.15 * height * (1 + 3 * style.many)
    for members, handicap in choices.items():
        tag = next(t.index.tags[found[0]] for t, found in zip(targets, members, strict=True) if found)
        handicap += 0 if tag in _TELLING else 2 if tag in _HOLDERS else 0.6
        yield handicap, [replace(target, members=found) for target, found in zip(targets, members, strict=True)]


def _shell(target: Target, i: int) -> list[int]:
    """A wrapper must not be the record itself or the page, which may hold more on another day."""
    index, shell = target.index, target.index.shell(i)
    limit = record_of(target, i)
    return [j for j in shell if j == i or (j > limit and index.tags[j] not in ("html", "head", "body", "tbody"))]


def _like(index: PageIndex, shell: list[int], model_index: PageIndex, model: int) -> int:
    tag, classes = model_index.tags[model], model_index.namings[model].classes
    return max(shell, key=lambda j: (index.tags[j] == tag, index.namings[j].classes == classes))
