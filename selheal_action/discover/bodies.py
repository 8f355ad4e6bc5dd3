"""Selectors for the body of a site's articles, each judged on all of them."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from statistics import fmean

from selheal_action.discover.articles import Article
from selheal_action.discover.prose import Prose
from selheal_action.discover.trimming import noise_within, trimmed
from selheal_action.elements.candidates import candidate_sets
from selheal_action.elements.index import Members
from selheal_action.page.selector import Selector
from selheal_action.vocabulary.fields import BODY_WORDS
from selheal_action.writer.write import Selection, Style, either, write_selector

LISTED = 10
# Sets of elements that get a selector, for each of the first few articles. The rest only judge.
_SEEDS, _SEEDING_ARTICLES = 8, 3
_LEVELS_ABOVE = 2
# What a selector's score loses for the risk that it fails on other articles. One that names the text's own tags
# under a container takes in tomorrow's subheading and leaves out tomorrow's ad, so it pays nothing.
_UNTRIMMED, _BY_PLACE, _EACH_NAME = 0.005, 0.015, 0.001
# Tomorrow's ad comes in a `div` too, so where two selectors yield the same text, the one without it wins.
_ANY_DIV = 0.001
_PLACE = re.compile(r"-of-type|:has\(| \+ |^\w+(?: >|:not|$)")
_NAME = re.compile(r"[.#\[]")
# A selector hits an article when its text there is more body than not.
_HIT = 0.5
_WORTH_LISTING = 0.05


@dataclass(frozen=True)
class Body:
    selector: Selector
    score: float
    texts: tuple[str, ...]
    """What it yields on each article."""
    fits: tuple[float, ...]
    """The F1 that each text is expected to have against the true body, less the selector's risk. From 0 to 1."""
    noise: tuple[Selector, ...] = ()
    """For the field's `exclude`."""
    mark: float | None = None
    """A model's mean mark, from 1 to 10."""

    @property
    def hits(self) -> list[bool]:
        return [fit >= _HIT for fit in self.fits]


def find_bodies(articles: Sequence[Article]) -> list[Body]:
    """The best few, best first. No two yield the same texts."""
    everyone = [Prose(article, [other for other in articles if other is not article]) for article in articles]
    with_text = [prose for prose in everyone if prose.core]
    if not with_text:
        return []
    around = _around(with_text)
    tidy = (text for each in around for direct in (True, False) for text in trimmed(each, with_text, direct=direct))
    found = _judged(tidy, everyone, 0) + _judged([*map(str, around), *_plain(with_text)], everyone, _UNTRIMMED)
    found += _judged(_two_layouts(found), everyone, 0)
    distinct: dict[tuple[str, ...], Body] = {}
    for body in sorted(found, key=lambda body: -body.score):
        if body.score >= _WORTH_LISTING:
            distinct.setdefault(body.texts, body)
    return [replace(body, noise=noise_within(body.selector, with_text)) for body in islice(distinct.values(), LISTED)]


def _plain(articles: Sequence[Prose]) -> Iterator[str]:
    """The candidates that `heal` would consider, where they hold an article's body well."""
    for prose in articles[:_SEEDING_ARTICLES]:
        for members in heapq.nlargest(_SEEDS, candidate_sets(prose.index), key=prose.score):
            style = Style(hints=BODY_WORDS, many=len(members) > 1)
            if selector := write_selector([Selection(prose.index, members)], style):
                yield selector.text


def _around(articles: Sequence[Prose]) -> list[Selector]:
    """Selectors for the elements around the bodies: one for all the articles where it can be written."""
    containers: dict[Selector, None] = {}
    for places in zip(*map(_containers, articles), strict=True):
        selections = [Selection(prose.index, members) for prose, members in zip(articles, places, strict=True)]
        for group in (selections, *([selection] for selection in selections[:_SEEDING_ARTICLES])):
            style = Style(hints=BODY_WORDS, many=any(len(selection.members) > 1 for selection in group), exact=True)
            if (selector := write_selector(group, style)) and ", " not in selector.text:
                containers[selector] = None
                if group is selections:
                    break
    return list(containers)


def _containers(prose: Prose) -> Iterator[Members]:
    """The parents of the main paragraphs, then the element around them all, and its ancestors."""
    parents, around = prose.index.parents, prose.root
    yield tuple(sorted({max(parents[i], 0) for i in prose.core}))
    for _ in range(_LEVELS_ABOVE + 1):
        yield (around,)
        around = max(parents[around], 0)


def _two_layouts(found: Sequence[Body]) -> Iterator[str]:
    """Pairs of selectors, each the best for an article on which the other finds nothing."""
    numbers = range(len(found[0].fits)) if found else ()
    best = [max(found, key=lambda body: body.fits[number]) for number in numbers]
    for (first, one), (second, other) in combinations(enumerate(best), 2):
        if not one.texts[second] or not other.texts[first]:
            yield either([one.selector.text, other.selector.text], is_xpath=False)


def _judged(selectors: Iterable[str], articles: Sequence[Prose], risk: float) -> list[Body]:
    bodies = []
    for text in dict.fromkeys(selectors):
        selector = Selector(text, is_xpath=False)
        found = [(prose, prose.index.members(selector.elements(prose.index.document.root))) for prose in articles]
        texts = tuple(" ".join(filter(None, map(prose.index.value, members))) for prose, members in found)
        fragility = _BY_PLACE * len(_PLACE.findall(text)) + _EACH_NAME * len(_NAME.findall(text))
        fragility += _ANY_DIV * (", div" in text)
        fits = tuple(max(prose.score(members) - risk - fragility, 0) for prose, members in found)
        bodies.append(Body(selector, fmean(fits), texts, fits))
    return bodies
