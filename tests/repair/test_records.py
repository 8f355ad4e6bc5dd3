import re

import pytest

from selheal_action.files.spec import Settings
from selheal_action.repair.diagnose import diagnose
from tests.support import shop
from tests.support.mending import mend, page, statuses, visit

FIELDS = {**shop.FIELDS, "badge": {"selector": ".badge", "optional": True}}
SPEC = page(FIELDS, "li.product", kind="list")
TILE = (
    '<article class="tile"><div class="tile-top"><h2 class="tile-title"><a href="$link">$name</a></h2>$badge</div>'
    '<p class="tile-cost">$price</p><time>$added</time></article>'
)
GRID = '<section class="grid">$rows</section>'


def expected(names, count=9, day=0):
    rows = [{**p, "badge": "Only a few left" if p["badge"] else None} for p in shop.products(count, day)]
    return [{name: [row[name]] if row[name] else [] for name in names} for row in rows]


@pytest.mark.parametrize("day", [0, 2])
def test_an_item_and_its_fields_are_repaired_together_and_stay_aligned(day):
    after = shop.listing(TILE, 12, day, GRID).replace('"badge"', '"stock-badge"')

    mended = mend(SPEC, shop.listing(), after)

    assert mended.adopted["item"].text == ".tile"
    assert mended.records() == expected(FIELDS, 12, day)


def test_fields_that_still_work_keep_their_selectors_when_only_the_item_is_renamed():
    mended = mend(SPEC, shop.listing(), shop.listing(shop.CARD.replace('"product"', '"card"')))

    assert mended.page.fields == SPEC.fields
    assert mended.records() == expected(FIELDS)


def test_the_item_is_kept_when_all_of_its_fields_are_renamed():
    card = TILE.replace("article", "li").replace('"tile"', '"product"').replace("$badge", "")
    spec = page(shop.FIELDS, "li.product", kind="list")

    mended = mend(spec, shop.listing(), shop.listing(card))

    assert mended.diagnoses["item"].status == "ok"
    assert mended.records() == expected(shop.FIELDS)


def test_an_item_that_now_matches_the_sidebar_too_is_narrowed():
    spec = page({"name": "a", "link": "a::attr(href)"}, "li.product", kind="list")

    mended = mend(spec, shop.listing(), shop.listing().replace('"pick"', '"product"'))

    assert mended.records() == expected(["name", "link"])


def test_an_item_that_matches_each_record_twice_is_repaired():
    spec = page(shop.FIELDS, ".product", kind="list")
    doubled = shop.CARD.replace('"product">', '"product"><div class="product">').replace("</li>", "</div></li>")

    assert mend(spec, shop.listing(), shop.listing(doubled)).records() == expected(shop.FIELDS)


def test_a_field_may_be_the_item_s_own_attribute():
    card = '<a class="tile" href="$link"><h3>$name</h3><p class="cost">$price</p><time>$added</time></a>'

    mended = mend(page(shop.FIELDS, "li.product"), shop.listing(), shop.listing(card, holder=GRID))

    assert mended.records() == expected(shop.FIELDS)


@pytest.mark.parametrize("item", ["tr.entry", "//tr[@class='entry']"])
def test_a_field_may_be_in_the_row_after_its_record(item):
    rows = (
        '<tr class="entry"><td><a href="$link">$name</a></td></tr><tr><td><span class="%s">$price</span> each</td></tr>'
    )
    price = ":scope + tr .price" if item[0] == "t" else "./following-sibling::tr[1]//span[@class='price']"
    before, after = (shop.listing(rows % name, holder="<table>$rows</table>") for name in ("price", "cost"))

    mended = mend(page({"name": "a", "price": price}, item), before, after)

    assert list(mended.adopted) == ["price"]
    assert mended.records() == expected(["name", "price"])


def test_an_optional_field_that_filled_most_records_and_now_fills_none_is_broken():
    assert statuses(SPEC, shop.listing(), shop.listing(shop.CARD.replace("$badge", "")))["badge"] == "broken"


def test_a_rare_optional_field_may_be_absent():
    plain = shop.listing(shop.CARD.replace("$badge", ""), day=1)
    once = plain.replace("</span></li>", '</span><em class="badge">Only a few left</em></li>', 1)

    assert set(statuses(SPEC, once, plain).values()) == {"ok"}


def test_an_optional_item_may_be_an_empty_list_but_does_not_hide_a_redesign():
    spec = page(shop.FIELDS, {"selector": "li.product", "optional": True}, kind="list")

    assert set(statuses(spec, shop.listing(), shop.listing(count=0)).values()) == {"ok"}
    assert mend(spec, shop.listing(), shop.listing(TILE, holder=GRID)).records() == expected(shop.FIELDS)


def test_a_page_scoped_field_is_repaired_outside_the_records():
    spec = page({**shop.FIELDS, "next": {"selector": "a.next::attr(href)", "scope": "page"}}, "li.product")
    pager = '<ul class="products">$rows</ul><div class="pager"><a %s href="/shop?page=2">Next</a></div>'

    mended = mend(spec, shop.listing(holder=pager % 'class="next"'), shop.listing(holder=pager % 'rel="next"'))

    assert mended.values()["next"] == ["/shop?page=2"]


def test_an_optional_field_is_judged_even_when_the_item_has_no_baseline():
    today = visit(SPEC, shop.listing(), shop.listing(shop.CARD.replace("$badge", "")))
    del today.baseline.fields["item"]

    assert diagnose(today)["badge"].status == "broken"


def orders(row, day=0):
    return shop.listing(row, day=day, holder='<div class="orders">$rows</div>')


ORDER = '<li class="order"><span class="what">$name</span><span class="total">$price</span></li>'


def test_an_item_is_the_element_around_its_fields_and_never_the_fields_themselves():
    spec = page({"name": ".what", "price": ".total"}, "li.order")
    entry = ORDER.replace('li class="order"', 'div class="entry"').replace("</li>", "</div>")

    mended = mend(spec, orders(ORDER), orders(entry))

    assert mended.adopted["item"].text == ".entry"
    assert mended.records()[0] == {"name": shop.column("name")[:1], "price": shop.column("price")[:1]}


def test_a_private_page_s_item_is_not_written_on_a_name_that_spells_its_text():
    spec = page({"name": ".what", "price": ".total"}, "li.order", settings=Settings(private=True))
    before, after = (
        orders(ORDER.replace("order", name)) + "<p>Signed in as Jane Doe</p>" for name in ("order", "janedoe")
    )

    mended = mend(spec, before, after)

    assert "jane" not in mended.adopted["item"].text
    assert len(mended.records()) == 9


def test_a_field_that_still_fills_the_new_records_is_not_narrowed_to_some_of_them():
    card = shop.CARD.replace("$badge", '<figure><img class="photo" src="/photos$link.jpg"></figure>')
    after = shop.listing(card.replace('"product"', '"card"'), 12, 2)
    after = re.sub(r'<img class="photo" src="[^"]+">', '<img class="none" src="/no-icon.gif">', after, count=5)
    spec = page({**shop.FIELDS, "photo": "figure img::attr(src)"}, "li.product", kind="list")

    mended = mend(spec, shop.listing(card), after)

    assert mended.adopted["item"].text == ".card"
    assert mended.decisions["photo"].suggestion.selector == spec.fields["photo"].selector
