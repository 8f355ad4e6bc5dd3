"""A page with several addresses, and the sources of known values."""

import json
from dataclasses import asdict

import pytest

from selheal_action.files.spec import Settings
from selheal_action.repair.baseline import record, remembered_addresses
from selheal_action.repair.sample import Visit
from tests.support import newsroom as site
from tests.support import shop
from tests.support.mending import documents, mend, page, statuses

ARTICLE = page(site.ARTICLE_SELECTORS, kind="detail")
FEED = page(site.ARTICLE_SELECTORS, kind="detail", feed="feed.xml")
OLD = [site.article_page(number) for number in range(3)]
VIDEO = shop.frame('<video src="/clip.mp4"></video>')


def redesigned(*numbers):
    return [site.article_page(number, rehash=True, extra_div=True) for number in numbers]


def test_one_selector_serves_every_address():
    mended = mend(ARTICLE, OLD, redesigned(3, 4, 5))

    assert mended.values(*redesigned(6)) == site.article_values(6)
    assert "it holds on 3 sampled pages" in mended.decisions["body"].reasons


@pytest.mark.parametrize("spec", [ARTICLE, FEED], ids=["urls", "feed"])
def test_two_layouts_side_by_side_get_old_and_new(spec):
    def story(number, name):
        return site.article_page(number).replace(site.ARTICLE_SELECTORS["date"][5:], name)

    spec = spec.with_selectors({"date": page({"date": "time.stamp"}).fields["date"].selector})
    before = [story(number, "stamp") for number in range(3)]

    mended = mend(spec, before, [story(3, "stamp"), story(4, "published"), story(5, "stamp")])

    assert mended.adopted["date"].text == "time.stamp, .published"


def test_a_video_among_sampled_articles_is_not_a_redesign():
    assert set(statuses(FEED, OLD, [site.article_page(3), VIDEO, site.article_page(4)]).values()) == {"ok"}


def test_a_video_among_sampled_articles_does_not_stop_a_repair():
    mended = mend(FEED, OLD, [*redesigned(3, 4), VIDEO])

    assert mended.values()["body"] == site.article_values(3)["body"]


def test_an_address_that_the_user_listed_must_work():
    mended = mend(ARTICLE, OLD, [site.article_page(3), VIDEO, site.article_page(4)])

    assert mended.diagnoses["body"].status == "broken"
    assert "body" not in mended.adopted


def profile_card(number, shown):
    """Two lines of one shape, which only known values tell apart."""
    towns = ["Northmere", "Ashcombe", "Farrowby", "Kestwick", "Dunhollow", "Millbeck"]
    lines = {"from": towns[number], "to": towns[number + 3]}
    return shop.frame("<article>" + "".join(markup % lines[name] for name, markup in shown) + "</article>")


def test_a_remembered_address_settles_what_fresh_ones_cannot():
    spec = page({"origin": ".a"}, kind="detail")
    old = [("from", '<p class="a">%s</p>'), ("to", '<p class="b">%s</p>')]
    new = [("to", '<div class="left">%s</div>'), ("from", '<div class="right">%s</div>')]

    alone = mend(spec, profile_card(0, old), profile_card(1, new))
    helped = mend(spec, profile_card(0, old), profile_card(1, new), revisited=[profile_card(0, new)])

    assert alone.adopted == {}
    assert helped.values()["origin"] == ["Ashcombe"]


def test_memory_tells_apart_two_columns_that_an_old_baseline_cannot():
    def board(markup, day):
        rows = (
            markup.format(a["name"], b["name"])
            for a, b in zip(shop.products(9, day), shop.products(9, day + 2), strict=True)
        )
        return shop.frame(f"<ul>{''.join(rows)}</ul>")

    spec = page({"given": ".a"}, kind="list")
    before = board('<li><p class="a">{0}</p><p class="b">{1}</p></li>', 0)
    after = board('<li><div class="left">{1}</div><div class="right">{0}</div></li>', 3)

    alone = mend(spec, before, after).decisions["given"]
    helped = mend(spec, before, after, memory={"given": shop.column("name", day=3)}).decisions["given"]

    assert alone.suggestion.values != helped.suggestion.values
    assert not alone.adopted
    assert helped.confidence > max(alone.confidence, 0.7)
    assert list(helped.suggestion.values) == shop.column("name", 3, day=3)
    assert "9 of 9 earlier values found again" in helped.suggestion.reasons


def test_examples_mend_a_field_that_never_had_a_baseline():
    spec = page({"name": ".product-name", "price": {"selector": ".cost", "examples": tuple(shop.column("price")[1:3])}})

    assert mend(spec, None, shop.listing()).values()["price"] == shop.column("price")


def test_a_baseline_remembers_detail_addresses_only():
    detail, listed = record(Visit(ARTICLE, documents(OLD))), record(Visit(page(shop.FIELDS), documents(shop.listing())))

    assert remembered_addresses(detail, ["body"]) == ["0.html", "1.html", "2.html"]
    assert (listed.kind, remembered_addresses(listed, ["name"])) == ("list", [])


def test_a_private_page_leaves_no_text_in_its_baseline_and_is_still_repaired():
    spec = page(shop.FIELDS, kind="list", settings=Settings(private=True))
    before = shop.listing(holder='<h2>Picked for Zanzibar</h2><ul id="zanzibar" class="for-zanzibar">$rows</ul>')

    stored = json.dumps(asdict(record(Visit(spec, documents(before))))).lower()
    mended = mend(spec, before, before.replace('"price"', '"price-tag"'))

    assert not [text for text in ("zanzibar", "kettle", "/products/", "2026-", "0.html") if text in stored]
    assert mended.values()["price"] == shop.column("price")
    assert mended.decisions["price"].suggestion.values == ()
