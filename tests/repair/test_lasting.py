"""A repair is tried on the days that follow it."""

from dataclasses import replace

import parsel
import pytest
from selectolax.lexbor import LexborHTMLParser

from selheal_action.files.baseline import FieldBaseline
from selheal_action.repair.baseline import record
from selheal_action.repair.rewriting import PARSERS_DIFFER
from selheal_action.repair.sample import Visit
from tests.support.mending import documents, mend, mend_visit, page

TEAS = ["Assam Bold", "Jasmine Pearls", "Sencha Spring", "Earl Grey Blue", "Rooibos Red", "Oolong Milk", "White Peony"]
PRICES = [f"€{4 + 3 * n}.{20 + 7 * n}" for n in range(len(TEAS))]
PLAIN = '<span class="price">{price}</span>'
FIELDS = {"name": "h3", "price": ".price"}


def site(main):
    return (
        '<!DOCTYPE html><html lang="en"><head><title>Leaf</title></head><body><nav class="menu"><a href="/">Home</a>'
        f'</nav><main class="page"><h1 class="heading">Loose tea</h1>{main}</main>'
        '<footer class="legal"><p>Leaf, by post</p></footer></body></html>'
    )


def shelf(price=PLAIN, odd=None, card="tea", after=""):
    """`odd` is the price's markup in the second and fifth cards."""
    cards = (
        f'<li class="{card}"><h3>{name}</h3>'
        + (odd if odd is not None and n in (1, 4) else price).format(price=PRICES[n], was=f"€{50 + n}.00")
        + f'<a class="more" href="/tea/{n}">Details</a></li>{after}'
        for n, name in enumerate(TEAS)
    )
    return site(f'<ul class="shelf">{"".join(cards)}</ul>')


def repaired(after, fields=FIELDS):
    mended = mend(page(fields, "li.tea"), shelf(), after)
    assert mended.values()["price"] == PRICES
    assert "price" in mended.adopted
    return mended


@pytest.mark.parametrize("badged", ["<span>Neu</span><span>{price}</span>", "<span>{price}</span><span>新品</span>"])
def test_a_price_with_no_name_outlasts_a_badge(badged):
    bare = "<span>{price}</span>"

    assert (
        repaired(shelf(bare), {**FIELDS, "price": {"selector": ".price", "many": True}}).values(shelf(bare, badged))[
            "price"
        ]
        == PRICES
    )
    assert repaired(shelf(bare)).values(shelf(bare, badged))["price"] == PRICES


def test_a_sold_out_item_gives_no_price_and_not_the_next_thing_with_its_tag():
    rest = "<p>or 3 payments of <span>€1.50</span></p>"
    priced = '<div class="flex"><span class="font-bold">{price}</span></div>' + rest

    values = repaired(shelf(priced)).values(shelf(priced, "<span>Agotado</span>" + rest))

    assert values["price"] == [price for n, price in enumerate(PRICES) if n not in (1, 4)]


@pytest.mark.parametrize("selector", [".price", ".//span[contains(@class, 'price')]"])
@pytest.mark.parametrize(
    "sale",
    [
        '<span class="price price--was">{was}</span> <span class="price price--now">{price}</span>',
        '<del><span class="price">{was}</span></del> <ins><span class="price">{price}</span></ins>',
        '<span class="price"><del>{was}</del> <ins>{price}</ins></span>',
        '<s>{was}</s> <b class="deal">{price}</b>',
    ],
)
def test_a_repair_made_during_a_sale_outlasts_it(sale, selector):
    mended = mend(page({**FIELDS, "price": selector}, "li.tea"), shelf(), shelf(sale))

    for day in (shelf(sale), shelf(), shelf(PLAIN, sale)):
        assert mended.values(day, suggested=True)["price"] == PRICES


def test_a_state_class_is_not_taken_for_a_name():
    def grid(states):
        cards = "".join(
            f'<li class="box {state}"><h3>{name}</h3></li>' for name, state in zip(TEAS, states, strict=True)
        )
        return site(f'<ul>{cards}<li class="box advert"><h3>Join our club</h3></li></ul>')

    before = site("<ul>" + "".join(f'<li><h3 class="name">{name}</h3></li>' for name in TEAS) + "</ul>")
    mended = mend(page({"name": ".name"}), before, grid(["has-photo"] * 7))

    assert mended.values(grid(["has-photo", ""] * 3 + [""]), suggested=True)["name"] == TEAS


ROWS = {"Herkunft": "Indien", "Ziehzeit": "4 min", "Gewicht": "250 g", "Ernte": "Mai"}


def particulars(row, box, rows=ROWS):
    return site(box.format("".join(row.format(*pair) for pair in rows.items())))


@pytest.mark.parametrize("old", ['th:contains("Gewicht") + td', "//tr[th='Gewicht']/td", "tr:nth-child(3) td"])
@pytest.mark.parametrize(
    ("row", "box"),
    [
        ("<dt>{}</dt><dd>{}</dd>", "<dl>{}</dl>"),
        ("<div><span>{}</span> <span>{}</span></div>", '<section class="facts">{}</section>'),
        ("<li><b>{}:</b> <i>{}</i></li>", "<ul>{}</ul>"),
    ],
)
def test_a_labelled_value_outlasts_an_inserted_row(old, row, box):
    before = particulars("<tr><th>{}</th><td>{}</td></tr>", "<table>{}</table>")

    mended = mend(page({"weight": old}), before, particulars(row, box))

    tomorrow = particulars(row, box, {"Koffein": "40 mg", **ROWS, "Lager": "kühl"})
    assert mended.values(tomorrow, suggested=True) == {"weight": ["250 g"]}


def test_a_selector_that_can_only_go_by_place_is_adopted_with_less_confidence():
    def redesigned(tag):
        after = shelf().replace("<h3>", tag).replace("</h3>", "</div><div>Organic</div>")
        return mend(page(FIELDS, "li.tea"), shelf(), after)

    named, placed = redesigned('<div class="name">'), redesigned("<div>")

    assert placed.values()["name"] == TEAS
    assert placed.decisions["name"].confidence < 0.95 < named.decisions["name"].confidence
    assert "every possible selector would fail after" in placed.decisions["name"].reasons[-1]


def test_a_repair_that_would_undo_the_last_keeps_both_layouts():
    first, second = shelf(), shelf('<b class="cost">{price}</b>', card="tile")
    spec = mend(page(FIELDS, "li.tea"), first, second).page
    baseline = record(Visit(spec, documents(second)))
    replaced = {"item": "li.tea", "price": ".price"}
    entries = {n: FieldBaseline(e.selector, e.profile, replaced.get(n)) for n, e in baseline.fields.items()}

    mended = mend_visit(Visit(spec, documents(first), replace(baseline, fields=entries)))

    assert mended.adopted["price"].text == ".cost, .price"
    assert mended.values(first) == mended.values(second) == {"name": TEAS, "price": PRICES}


@pytest.mark.parametrize("loose", ["<wbr>", '<source src="a.webp">', "<embed>", "<span/>"])
def test_a_selector_selects_the_same_in_a_browser_s_tree(loose):
    after = shelf(f"<div>{loose}<i>{{price}}</i></div><p><i>from €1.00 a cup</i></p>")

    selector = mend(page(FIELDS), shelf(), after).decisions["price"].suggestion.selector.text

    assert [node.text() for node in LexborHTMLParser(after).css(selector)] == PRICES
    assert parsel.Selector(after).css(f"{selector} ::text").getall() == PRICES


@pytest.mark.parametrize("more", [0, 20_000])
def test_a_repair_that_only_lxml_would_read_rightly_goes_to_review(more):
    before = shelf('<span class="price">{price}</span>').replace("€", "")
    after = shelf("<div><i>Organic</i><wbr><i>{price}</i></div>").replace("€", "")
    after = after.replace("</body>", f"<footer>{'<br>' * more}</footer></body>")

    decision = mend(page(FIELDS), before, after).decisions["price"]

    in_browser = [node.text() for node in LexborHTMLParser(after).css(decision.suggestion.selector.text)]
    assert in_browser != [price[1:] for price in PRICES]
    assert decision.suggestion.objection == PARSERS_DIFFER
    assert not decision.adopted


def table(*, tbody=False):
    rows = "".join(f"<tr><td>{name}</td><td>{price}</td></tr>" for name, price in zip(TEAS, PRICES, strict=True))
    return site(f'<table id="t">{f"<tbody>{rows}</tbody>" if tbody else rows}</table>')


@pytest.mark.parametrize("before", [None, table(tbody=True)])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("#t > tbody > tr:nth-child(2) > td:nth-child(2)", "#t tr:nth-child(2) > td:nth-child(2)"),
        ("//table/tbody/tr[2]/td[2]/text()", "//table//tr[2]/td[2]/text()"),
    ],
)
def test_a_browser_s_tbody_is_dropped(before, old, new):
    mended = mend(page({"price": old}), before, table())

    assert mended.adopted["price"].text == new
    assert mended.values() == {"price": [PRICES[1]]}


@pytest.mark.parametrize("before", [None, table(tbody=True)])
def test_a_browser_s_tbody_is_dropped_from_an_item(before):
    mended = mend(page({"name": "td:nth-child(1)", "price": "td:nth-child(2)"}, "#t > tbody > tr"), before, table())

    assert mended.adopted["item"].text == "#t tr"
    assert mended.values() == {"name": TEAS, "price": PRICES}


@pytest.mark.parametrize(
    "spacer",
    ['<li class="tile"></li>', '<li class="tile"><img src="/line.png"></li>', '<li class="tile">Sponsored</li>'],
)
def test_a_repaired_item_matches_nothing_but_records(spacer):
    after = shelf(card="tile", after=spacer)

    mended = mend(page(FIELDS, "li.tea"), shelf(), after)

    found = parsel.Selector(after).css(mended.adopted["item"].text)
    assert [each.css("h3::text").get() for each in found] == TEAS
    assert mended.decisions["item"].suggestion.count == len(TEAS)
