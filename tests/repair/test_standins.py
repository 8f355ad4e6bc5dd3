"""A field is gone, or cut short, and something that looks just like it is in its place."""

import json
from dataclasses import asdict, replace

import pytest

from selheal_action.files.spec import Settings
from selheal_action.repair.baseline import record
from selheal_action.repair.sample import Visit
from tests.support import newsroom as site
from tests.support import shop
from tests.support.mending import documents, mend, mend_visit, page, statuses, visit

RECORDS = page(shop.FIELDS, "li.product", kind="list")
PRICE = '<span class="price">$price</span>'


def sheet(*rows):
    cells = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in rows)
    return shop.frame(f'<table class="sizes">{cells}</table>')


def league(*headers, day=0):
    cells = {"Team": "$name", "Wins": "$price", "Draws": "$was"}
    head, row = "".join(f"<th>{h}</th>" for h in headers), "".join(f"<td>{cells[h]}</td>" for h in headers)
    return shop.listing(f"<tr>{row}</tr>", day=day, holder=f"<table><tr>{head}</tr>$rows</table>").replace("$", "")


def assert_refused(mended, name):
    assert mended.diagnoses[name].status == "broken"
    assert name not in mended.adopted


@pytest.mark.parametrize(
    "other",
    [
        '<span class="shipping">$price</span>',
        '<span class="x1">送料 $price</span>',
        '<span class="price">Was $was</span>',
        '<span class="list-price">$was</span>',
    ],
)
def test_another_amount_does_not_stand_in_for_the_price(other):
    assert_refused(mend(RECORDS, shop.listing(), shop.listing(shop.CARD.replace(PRICE, other), day=3)), "price")


def test_the_updated_date_does_not_stand_in_for_the_published_one():
    before, after = '<p class="published">March 3, 2026</p>', '<p class="updated">April 9, 2026</p>'

    assert_refused(mend(page({"published": ".published"}), shop.frame(before), shop.frame(after)), "published")


def test_the_last_page_s_previous_link_is_not_its_next():
    spec = page({**shop.FIELDS, "next": {"selector": "a.next::attr(href)", "optional": True}})
    holder = '<ul class="products">$rows</ul><a class="%s" href="?page=2">%s</a>'

    first, last = shop.listing(holder=holder % ("next", "Next")), shop.listing(day=2, holder=holder % ("prev", "Back"))

    assert statuses(spec, first, last)["next"] == "ok"


@pytest.mark.parametrize("names", [str, lambda card: card.replace("product", "ware").replace('"price"', '"cost"')])
@pytest.mark.parametrize(
    "holder",
    [
        "<p>No products match your search.</p><ul>$rows</ul>",
        "<section><h2>You may also like</h2><ul>$rows</ul></section>",
        '<aside><ul class="products">$rows</ul></aside>',
    ],
)
def test_recommendations_that_come_with_an_empty_list_are_not_the_list(holder, names):
    mended = mend(RECORDS, shop.listing(), shop.listing(names(shop.CARD), day=3, holder=holder))

    assert_refused(mended, "name")
    assert mended.adopted == {}


def test_a_row_with_another_label_does_not_stand_in():
    spec = page({"width": "tr:nth-child(1) td", "height": "tr:nth-child(2) td"}, kind="detail")

    mended = mend(spec, sheet(("Width", "120 cm"), ("Height", "75 cm")), sheet(("Width", "140 cm"), ("Depth", "60 cm")))

    assert_refused(mended, "height")
    assert mended.diagnoses["height"].reasons == ('its label is "Depth", and was "Height"',)


@pytest.mark.parametrize("headers", [("Team", "Draws"), ("Team", "Draws", "Wins")])
def test_a_new_column_in_the_field_s_place_is_noticed_and_never_read(headers):
    spec = page({"team": "td:nth-child(1)", "wins": "td:nth-child(2)"}, kind="list")

    mended = mend(spec, league("Team", "Wins"), league(*headers, day=3))

    assert mended.diagnoses["wins"].status == "broken"
    assert "wins" not in mended.adopted or mended.values()["wins"] == [p[1:] for p in shop.column("price", day=3)]


@pytest.mark.parametrize("name", ["price", "cost"])
def test_text_that_moved_into_a_child_is_not_cut_off_in_silence(name):
    spec = page({**shop.FIELDS, "price": ".price::text"}, "li.product")
    split = shop.CARD.replace(PRICE, f'<span class="{name}">$price<sup>99</sup></span>')

    assert_refused(mend(spec, shop.listing(), shop.listing(split, day=2)), "price")


def test_a_highlighted_word_is_not_the_whole_name():
    spec = page({**shop.FIELDS, "name": ".product-name::text"}, "li.product")
    marked = shop.listing(day=2).replace('"product-name">', '"product-name">New <b>').replace("</h3>", "</b></h3>")

    assert_refused(mend(spec, shop.listing(), marked), "name")


def test_a_required_field_that_left_a_third_of_its_records_is_broken():
    after = shop.listing(count=12, day=1).replace('"price"', '"reduced"', 4)

    assert statuses(RECORDS, shop.listing(count=12), after)["price"] == "broken"


@pytest.mark.parametrize("videos", [1, 2])
def test_a_video_s_credit_and_caption_are_not_a_second_layout(videos):
    spec = page({name: site.ARTICLE_SELECTORS[name] for name in ("body", "publisher")}, kind="detail", feed="feed.xml")
    video = shop.frame(f'<video></video><p class="cap">{site.SENTENCES[0] * 3}</p><p><a href="/c">港町テレビ局</a></p>')
    today = [site.article_page(3), video, video if videos == 2 else site.article_page(4)]

    assert mend(spec, [site.article_page(number) for number in range(3)], today).adopted == {}


@pytest.mark.parametrize("function", ["string", "normalize-space"])
def test_a_function_around_a_path_is_kept(function):
    spec = page({"title": "//h2"}, kind="detail")
    old = replace(spec.fields["title"].selector, text=f"{function}(//h2[@class='t'])")
    before, after = '<h2 class="t">A walk along the coast</h2>', '<h2 class="headline">A review of <em>Dune</em></h2>'

    mended = mend(spec.with_selectors({"title": old}), shop.frame(before), shop.frame(after))

    assert mended.values()["title"] == ["A review of Dune"]
    assert mended.adopted["title"].text.startswith(function + "(")


def test_names_that_spell_a_private_page_s_text_reach_no_baseline_or_selector():
    spec = page({"holder": "dd.holder"}, kind="detail", settings=Settings(private=True))
    account = (
        '<dl id="user-janedoe"><dt>Name</dt><dd class="%s janedoe">Jane Doe</dd><dd class="zurich">Zürich</dd></dl>'
    )
    before, after = (shop.frame(account % name) for name in ("holder", "jane-doe"))

    stored = json.dumps(asdict(record(Visit(spec, documents(before)))))
    suggested = mend(spec, before, after).decisions["holder"].suggestion.selector.text

    assert not [name for name in ("jane", "zurich") if name in stored + suggested]


@pytest.mark.parametrize(
    "damage", [{"values": [[]]}, {"values": [[""]]}, {"traits": {"count": 2.3}}, {"backdrop": "a"}]
)
def test_a_profile_with_parts_missing_is_still_used(damage):
    today = visit(RECORDS, shop.listing(), shop.listing(shop.CARD.replace('"price"', '"cost"')))
    known = today.baseline.fields
    known["price"] = replace(known["price"], profile=replace(known["price"].profile, **damage))

    assert mend_visit(today).decisions["price"].suggestion.selector.text == ".cost"


def test_a_list_that_was_always_of_popular_things_is_still_repaired():
    holder = '<h2>Most popular</h2><ul class="products">$rows</ul>'
    renamed = shop.CARD.replace('"price"', '"cost"')

    mended = mend(RECORDS, shop.listing(holder=holder), shop.listing(renamed, day=3, holder=holder))

    assert mended.values()["price"] == shop.column("price", day=3)


def test_one_tag_that_became_three_is_never_cut_back_to_one():
    def tagged(*tags):
        return shop.frame('<div class="tags">' + "".join(f'<a href="/t/{tag}">{tag}</a>' for tag in tags) + "</div>")

    assert (
        mend(page({"topic": ".tags a"}, kind="detail"), tagged("Sport"), tagged("Sport", "Ski", "Alps")).adopted == {}
    )
