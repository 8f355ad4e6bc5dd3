"""The shared pages break in the ways that other tests rely on."""

import pytest

from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from tests.support import newsroom


def values(html, selectors):
    root = parse(html).root
    return {name: [match.value for match in Selector.parse(text).matches(root)] for name, text in selectors.items()}


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        ({}, [13, 13, 13]),
        ({"rehash": True}, [0, 0, 0]),
        ({"extra_div": True}, [13, 26, 13]),
        ({"h3": True}, [0, 13, 13]),
    ],
)
def test_each_change_to_the_front_page_gives_its_counts(change, counts):
    assert [len(found) for found in values(newsroom.front_page(**change), newsroom.FRONT_SELECTORS).values()] == counts


@pytest.mark.parametrize("day", [0, 1, 5])
def test_the_stories_are_as_stated_and_are_not_in_the_ranking(day):
    found = values(newsroom.front_page(day=day), newsroom.RECORD_SELECTORS)
    assert found == newsroom.front_values(day)
    assert len({*found["headline"], *newsroom.ranking_headlines()}) == 21


def test_articles_differ_in_length_and_lose_their_date_to_a_span():
    found = [values(newsroom.article_page(number), newsroom.ARTICLE_SELECTORS) for number in range(3)]
    assert found == [newsroom.article_values(number) for number in range(3)]
    assert [len(article["body"]) for article in found] == [6, 9, 4]
    assert values(newsroom.article_page(date_span=True), newsroom.ARTICLE_SELECTORS)["date"] == []
