"""A styled-components news site, and the changes that defeat choosing by path and count."""

import pytest

from selheal_action.repair.diagnose import diagnose
from tests.support import newsroom as site
from tests.support.mending import mend, page, statuses, visit

FRONT = page(site.FRONT_SELECTORS, kind="list")
RECORDS = page(site.RECORD_SELECTORS, site.ITEM_SELECTOR, kind="list")
ARTICLE = page(site.ARTICLE_SELECTORS, kind="detail")
CHANGES = [{"rehash": True}, {"extra_div": True}, {"h3": True}, {"rehash": True, "extra_div": True, "h3": True}]


@pytest.mark.parametrize("day", [0, 1, 9])
@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("spec", [FRONT, RECORDS], ids=["fields", "records"])
def test_each_change_ends_with_the_13_stories_and_none_of_the_sidebar(spec, change, day):
    mended = mend(spec, site.front_page(), site.front_page(**change, day=day))

    assert mended.values() == {name: site.front_values(day)[name] for name in spec.fields}


def test_a_selector_that_goes_from_13_matches_to_26_is_broken():
    publisher = diagnose(visit(FRONT, site.front_page(), site.front_page(extra_div=True)))["publisher"]

    assert (publisher.status, publisher.count) == ("broken", 26)


def test_another_day_s_stories_and_articles_are_healthy():
    assert set(statuses(FRONT, site.front_page(), site.front_page(day=9)).values()) == {"ok"}
    assert set(statuses(ARTICLE, site.article_page(2), site.article_page(3)).values()) == {"ok"}


@pytest.mark.parametrize("number", [0, 1, 2, 3])
def test_the_publisher_is_not_the_site_s_name_and_the_body_may_have_any_length(number):
    mended = mend(ARTICLE, site.article_page(0), site.article_page(number, rehash=True))

    assert mended.values() == site.article_values(number)


def test_a_date_that_became_one_of_two_spans_is_found_alone():
    mended = mend(ARTICLE, site.article_page(0), site.article_page(1, date_span=True))

    assert list(mended.adopted) == ["date"]
    assert mended.values(site.article_page(2, date_span=True))["date"] == site.article_values(2)["date"]


def test_a_repaired_headline_survives_new_hashes_and_an_extra_div():
    mended = mend(FRONT, site.front_page(rehash=False), site.front_page(rehash=True))

    assert mended.values(site.front_page(extra_div=True, day=5))["headline"] == site.front_values(5)["headline"]


def test_the_reason_counts_the_earlier_values_found_again():
    mended = mend(FRONT, site.front_page(), site.front_page(rehash=True, day=1))

    assert "9 of 13 earlier values found again" in mended.decisions["headline"].reasons
