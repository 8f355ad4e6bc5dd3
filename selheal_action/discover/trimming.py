"""From the element around a body to a selector for its text alone, without the ads and links among it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from selheal_action.discover.prose import Prose
from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import is_generated, is_passing, is_utility
from selheal_action.page.selector import Selector
from selheal_action.writer.steps import Condition, Step, css

# Tomorrow's article may have what the sampled ones lack, so the usual tags stay in unless they showed noise.
_USUAL = {True: ("p", "h2", "h3", "ul", "ol", "blockquote"), False: ("p", "h2", "h3")}
_RARE = {True: ("h4", "h5", "h6", "pre", "table", "dl", "div"), False: ("h4", "h5", "h6", "li", "pre", "table")}
_BOXES = frozenset("aside nav footer header figure form blockquote li table".split())
_MOST_EXCLUSIONS = 4
# Leaving text out raises the expected F1 when less than about this share of it is body text.
_NOISE = 0.45
_PLAINLY_NOISE = 0.1

Part = tuple[Prose, int]


def trimmed(container: Selector, articles: Sequence[Prose], *, direct: bool) -> Iterator[str]:
    """Selectors for a container's children, or for its descendants."""
    kinds = _kinds(container, articles, direct)
    usual = [kind for kind in kinds if kind in _USUAL[direct] or _worth(kinds[kind]) > _NOISE * _size(kinds[kind])]
    for offered in dict.fromkeys([tuple(usual), tuple(kinds), ("p",)]):
        excluded: dict[Condition, set[Part]] = _exclusions({part for kind in offered for part in kinds[kind]})
        left = {kind: kinds[kind].difference(*excluded.values()) for kind in offered}
        kept = [
            k for k in offered if _worth(left[k]) > _NOISE * _size(left[k]) or (k in _USUAL[direct] and not kinds[k])
        ]
        if any(left[kind] for kind in kept):
            needed = tuple(c for c, parts in excluded.items() if any(parts & kinds[kind] for kind in kept))
            leaf = kept[0] if len(kept) == 1 else f":is({', '.join(kept)})"
            yield css([Step(container.text, direct=direct), Step(leaf, needed)])


def noise_within(body: Selector, articles: Sequence[Prose]) -> tuple[Selector, ...]:
    """Noise that no selector can leave out, since it lies inside an element that holds text of the body."""
    named: dict[str, set[Part]] = defaultdict(set)
    for prose in articles:
        index = prose.index
        for outer in index.members(body.elements(index.document.root)):
            for i in range(outer + 1, index.lasts[outer] + 1):
                for name in [*_BOXES & {index.tags[i]}, *map(_class, _lasting_classes(index, i))]:
                    named[name].add((prose, i))
    chosen: list[str] = []
    for name in sorted(named, key=lambda name: (-_size(named[name]), name)):
        left = {
            (p, i)
            for p, i in named[name]
            if not any((p, j) in named[c] for c in chosen for j in (i, *p.index.ancestors(i)))
        }
        # `exclude` is read on the whole page, and drops a value that lies inside one of its matches.
        around = (
            p.index.holds(i, p.core[0])
            for p in articles
            for i in p.index.members(Selector(name, False).elements(p.index.document.root))
        )
        if len(chosen) < _MOST_EXCLUSIONS and _worth(left) < _PLAINLY_NOISE * _size(left) and not any(around):
            chosen.append(name)
    return tuple(Selector(name, is_xpath=False) for name in chosen)


def _class(name: str) -> str:
    return css([Step(None, (Condition("class", name),))])


def _kinds(container: Selector, articles: Sequence[Prose], direct: bool) -> dict[str, set[Part]]:
    """The elements under the container, by tag. Where paragraphs are `div`s, their class is a kind too."""
    kinds: dict[str, set[Part]] = {tag: set() for tag in (*_USUAL[direct], *_RARE[direct])}
    for prose in articles:
        index, model = prose.index, prose.core[len(prose.core) // 2]
        own = _lasting_classes(index, model)[:1] if index.tags[model] == "div" and len(prose.core) > 1 else []
        for outer in index.members(container.elements(index.document.root)):
            for i in range(outer + 1, index.lasts[outer] + 1):
                if index.lengths[i] and (not direct or index.parents[i] == outer):
                    if own and own[0] in index.namings[i].classes:
                        kinds.setdefault(_class(own[0]), set()).add((prose, i))
                    elif index.tags[i] in kinds:
                        kinds[index.tags[i]].add((prose, i))
    return kinds


def _exclusions(parts: set[Part]) -> dict[Condition, set[Part]]:
    """The few conditions that rule out the most noise, each with what it rules out."""
    ruled_out: dict[Condition, set[Part]] = defaultdict(set)
    for prose, i in parts:
        for condition in _against(prose.index, i):
            ruled_out[condition].add((prose, i))
    chosen: dict[Condition, set[Part]] = {}
    while ruled_out and len(chosen) < _MOST_EXCLUSIONS:
        repeats = {(prose, i) for prose, i in parts if any((prose, j) in parts for j in prose.index.ancestors(i))}
        gains = {
            condition: _NOISE * _size(found & parts) - _worth((found & parts) - repeats)
            for condition, found in ruled_out.items()
        }
        best = max(gains, key=lambda c: (round(gains[c]), -len(c.name), c))
        if gains[best] <= 0:
            break
        chosen[best] = ruled_out.pop(best)
        parts = parts - chosen[best]
    return chosen


def _against(index: PageIndex, i: int) -> Iterator[Condition]:
    """What a selector could say that this element would fail."""
    yield from (Condition("not class", name) for name in _lasting_classes(index, i))
    for above in index.ancestors(i):
        if index.tags[above] in _BOXES:
            yield Condition("outside", index.tags[above])
        yield from (Condition("outside class", name) for name in _lasting_classes(index, above))


def _lasting_classes(index: PageIndex, i: int) -> list[str]:
    names = (name for name in index.namings[i].classes if name.isprintable())
    return [name for name in names if not (is_generated(name) or is_passing(name) or is_utility(name))]


def _worth(parts: set[Part]) -> float:
    return sum(prose.worth(i) for prose, i in parts)


def _size(parts: set[Part]) -> float:
    return sum(prose.size(i) for prose, i in parts)
