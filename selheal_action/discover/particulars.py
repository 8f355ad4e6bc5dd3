"""The title, author and date of a site's articles, where they can be told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean

from selheal_action.discover.articles import Article
from selheal_action.discover.sketch import find
from selheal_action.elements.names import words
from selheal_action.files.spec import FieldSpec
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.ranked import Ranked
from selheal_action.writer.write import Selection, Style, write_selector

_DESCRIPTIONS = {"title": "The headline", "author": "Who wrote the article", "date": "When it was published"}
# More likely right than not, over the articles on which it matches.
_LIKELY = 0.5
_TRIED = 3


def particulars(articles: Sequence[Article], *, private: bool) -> Iterator[FieldSpec]:
    for name, description in _DESCRIPTIONS.items():
        found = {a: find(a.profiler, WantedField(name, (), description, repeats=False)) for a in articles}
        judged = [(_confidences(each, found), each) for each in dict.fromkeys(_selectors(name, found, private))]
        confidences, selector = max(judged, key=lambda pair: sum(pair[0]), default=([], None))
        if selector and len(confidences) * 2 >= len(articles) and fmean(confidences) >= _LIKELY:
            many = any(len(selector.matches(article.document.root)) > 1 for article in articles)
            yield FieldSpec(
                name, selector, description=description, many=many, optional=len(confidences) < len(articles)
            )


def _selectors(name: str, found: dict[Article, list[Ranked]], private: bool) -> Iterator[Selector]:
    """For the best candidates of all the articles at once, and of each alone."""
    best = [(article, located[0]) for article, located in found.items() if located]
    alone = ([(article, each)] for article in list(found)[:_TRIED] for each in found[article][:_TRIED])
    for picks in (best, *alone):
        if len(accessors := {each.candidate.accessor for _, each in picks}) == 1:
            selections = [Selection(article.profiler.index, each.candidate.members) for article, each in picks]
            many = any(len(selection.members) > 1 for selection in selections)
            if selector := write_selector(
                selections, Style(accessor=accessors.pop(), hints=words(name), many=many, private=private)
            ):
                yield selector


def _confidences(selector: Selector, found: dict[Article, list[Ranked]]) -> list[float]:
    """For each article on which it matches, the chance that its values are the field's."""
    confidences = []
    for article, located in found.items():
        if values := [tidy(match.value) for match in selector.matches(article.document.root)]:
            confidences.append(sum(x.confidence for x in located if article.profiler.values(x.candidate) == values))
    return confidences
