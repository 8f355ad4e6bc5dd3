"""Each rule stops something that no other rule does."""

import re
from dataclasses import replace

import pytest

from selheal_action.files.spec import CountRange, Settings
from selheal_action.page.accessor import is_computed
from selheal_action.page.selector import Selector
from selheal_action.repair.known_rows import KnownRows
from selheal_action.repair.known_visit import with_known
from selheal_action.repair.results import ONLY_ORDER
from selheal_action.repair.rules import table
from selheal_action.repair.rules.trial import Trial
from tests.support import league, shop
from tests.support.mending import page, visit

PRICE = '<span class="price">$price</span>'
NAME = '<h3 class="product-name">$name</h3>'
PHOTO = '<img class="photo" src="/photos$link.jpg">'
LIST = page(shop.FIELDS, kind="list")
PARAGRAPHS = "".join(
    f"<p>{name}, and a good deal more to say about it than fits on a line.</p>" for name in shop.column("name")
)


def cards(old, new, day=3):
    return shop.listing(shop.CARD.replace(old, new), day=day)


def held(holder):
    return LIST, shop.listing(), shop.listing(day=3, holder=holder), "name", ".product-name"


def detail(selector, before, after, new, name="field"):
    return page({name: selector}, kind="detail"), shop.frame(before), shop.frame(after), name, new


def names(day):
    return "".join(f"<li>{name}</li>" for name in shop.column("name", day=day))


def rows(*pairs):
    return "".join(f"<p><b>{label}:</b> <i>{value}</i></p>" for label, value in pairs)


def threads(people):
    lines = ("".join(f"<p><b>{person} {thing}</b></p>" for person in people) for thing in shop.THINGS)
    return "".join(f"<div>{line}</div>" for line in lines)


TOTAL = '(concat(//b[@class="sum"], " EUR"))'
# The page, its markup before and after, the field, and the selector that is put forward for it.
CASES = {
    "count and pattern": (
        page({"price": {"selector": ".price", "count": CountRange(9, 9)}}),
        shop.listing(),
        shop.listing(count=11),
        "price",
        ".price",
    ),
    "content gone": (
        page({"title": "h2.title", "text": ".text p"}, kind="detail"),
        shop.frame(f'<div><h2 class="title">Copper kettle</h2><div class="text">{PARAGRAPHS}</div></div>'),
        shop.frame("<div><h2>Ei saatavilla</h2><p>Tuote on poistunut valikoimastamme.</p></div>"),
        "title",
        "main h2",
    ),
    "lost input": detail(TOTAL, '<b class="sum">12</b>', '<b class="total">12</b>', TOTAL),
    "changed": (LIST, shop.listing(), cards("$name", "{{ name }} $added"), "name", ".product-name"),
    "underfilled": (
        page(shop.FIELDS, "li.product"),
        shop.listing(),
        shop.listing().replace('<span class="added">2026', "<span>In 2026", 4),
        "added",
        ".added",
    ),
    "out of step": (LIST, shop.listing(), re.sub(r"2026[-\d]+", "", shop.listing(), count=6), "added", ".added"),
    "nested": (LIST, shop.listing(), cards(NAME, "<b><b>$name</b> new</b>"), "name", "main b"),
    "unclosed": detail(
        ".parts > li",
        f'<ul class="parts">{names(0)}</ul>',
        '<ul class="parts">' + names(3).removesuffix("</li>") + "<span> <li>A spare fuse</ul>",
        ".parts > li",
    ),
    "placeholder URLs": (
        LIST,
        shop.listing(),
        cards("$link", "/products/none"),
        "link",
        "main a::attr(href)",
    ),
    "struck out": (LIST, shop.listing(), cards(PRICE, '<s class="price">$was</s>'), "price", ".price"),
    "two prices": (LIST, shop.listing(), cards("$price", "$price or $was"), "price", ".price"),
    "no amount": detail(".price", '<p class="price">$19.50</p>', '<p class="price-note">Our price</p>', ".price-note"),
    "moved away": (LIST, shop.listing(), cards("$link", "javascript:go($added)"), "link", "main a::attr(href)"),
    "other rows": (
        page({"team": ".team", "won": ".won"}, kind="list"),
        None,
        shop.frame(league.table()),
        "won",
        "td:nth-child(2)",
        league.COLUMNS,
    ),
    "another field": (LIST, shop.listing(), cards("$name", ""), "name", ".added"),
    "cut short": (
        page({"name": ".product-name::text"}),
        shop.listing(),
        cards("$name", "$name <b>in blue</b>"),
        "name",
        ".product-name::text",
    ),
    "a piece": (
        page({"name": ".product-name::text"}),
        shop.listing(),
        cards("$name", "New <b>$name</b>"),
        "name",
        ".product-name b::text",
    ),
    "a box": (
        page({"name": ".product-name span"}),
        cards(">$name", "><span>$name</span>", day=0),
        cards(">$name", "><span>$name</span>").replace('name"><span>', 'name"><i>Uusi</i> <span>', 2),
        "name",
        ".product-name",
    ),
    "in a sentence": detail(
        ".code", '<p><b class="code">Stoneware</b></p>', "<p>Made of Stoneware, and glazed by hand</p>", "main p"
    ),
    "opposite": detail(
        ".on", '<p class="on">May 3, 2026</p>', '<p class="updated">May 9, 2026</p>', ".updated", "date"
    ),
    "in a sidebar": held("<aside><ul>$rows</ul></aside>"),
    "recommendations": held("<h2>You may also like</h2><ul>$rows</ul>"),
    "another list": (
        page({"name": "#new li"}, kind="list"),
        shop.frame(f"<h2>Tents</h2><ul>{names(1)}</ul><h2>Stoves</h2><ul id='new'>{names(2)}</ul>"),
        shop.frame(f"<h2>Tents</h2><ul>{names(3)}</ul><h2>Stoves</h2>"),
        "name",
        "main li",
    ),
    "no results": held("<p>No products match your search.</p><ul>$rows</ul>"),
    "named otherwise": (LIST, shop.listing(), cards('"price"', '"shipping"'), "price", ".shipping"),
    "on a card": (page({"title": "h1"}, kind="detail"), shop.frame(""), shop.listing(), "title", "li:first-child h3"),
    "page title": detail(".name", '<p class="name">Copper kettle</p>', "<b>Oiled tarp</b>", "title"),
    "another attribute": (
        page({"photo": "main img::attr(src)"}, kind="list"),
        cards("$badge", '<img src="/photos/none.jpg">'),
        cards("$badge", '<img src="/photos$link.jpg" data-fallback="/photos/none.jpg">'),
        "photo",
        "main img::attr(data-fallback)",
    ),
    "another link": (
        page({"manual": 'main a:contains("HTML")::attr(href)'}, kind="list"),
        cards("$badge", '<a href="/html$link">HTML</a>', day=0),
        cards("$badge", '<a class="file" href="/pdf$link">PDF</a>'),
        "manual",
        ".file::attr(href)",
    ),
    "one of two": (
        page({"by": "main p:first-child b"}, kind="list"),
        shop.frame(threads(("Ash", "Elm"))),
        shop.frame(threads(("Yew",))),
        "by",
        "main b",
    ),
    "an explanation": detail(
        ".cover",
        '<p class="cover">Extended</p>',
        '<div class="cover-help">Cover says for how long we mend a fault for free. '
        "Longer cover lasts for five years, and basic cover for two.</div>",
        ".cover-help",
    ),
    "swallows the headline": detail(".text", f'<div class="text">{PARAGRAPHS}</div>', PARAGRAPHS, "main"),
    "swallows sections": detail(
        "main div p",
        f"<div>{PARAGRAPHS.partition('</p>')[0]}</div>",
        f"<div><h3>About</h3>{PARAGRAPHS}<h3>Care</h3></div>",
        "main div",
    ),
    "drops neighbours": detail("main a", "<p><a>Sport</a></p>", "<p><a>Sport</a> <a>Ski</a></p>", "main a:first-child"),
    "drops rows": (
        page({"photo": "main img::attr(src)"}, kind="list"),
        cards("$badge", PHOTO, day=0),
        re.sub('<img class="photo"[^>]+>', '<figure><img src="/no.gif"></figure>', cards("$badge", PHOTO), count=4),
        "photo",
        ".photo::attr(src)",
    ),
    "split strings": (
        page({"name": ".product-name::text"}),
        shop.listing(),
        cards("$name", "$name<!-- -->!"),
        "name",
        ".product-name::text",
    ),
    "only order": detail(
        ".a",
        '<p class="a">Ashcombe</p><p class="b">Kestwick</p>',
        "<div><b>Millbeck</b> <b>Farrowby</b></div>",
        "main b:first-child",
    ),
}


def trial(spec, before, after, name, selector, known=None):
    today = with_known(visit(spec, before, after), KnownRows(known or {}))
    tried = replace(today, page=spec.with_selectors({name: Selector.parse(selector)}))
    return Trial(today.samples[0], name, None if is_computed(Selector.parse(selector)) else tried.samples[0])


def fails(rule, case):
    return (rule.quick or not case.is_computed) and rule.check(case)


def test_every_rule_has_a_case():
    assert [rule.name for rule in table.RULES] == list(CASES)


@pytest.mark.parametrize("name", CASES)
def test_a_rule_stops_what_the_others_let_through(name):
    case = trial(*CASES[name])

    assert table.objection(case)
    # What disowns a candidate is enough for the shortlist to drop it, though another rule would refuse it later.
    rule = next(rule for rule in table.RULES if rule.name == name)
    peers = [other for other in table.RULES if other.disowns or not rule.disowns]
    assert [other.name for other in peers if fails(other, case)] == [name]


def test_the_first_row_s_title_is_no_headline_that_a_list_swallows():
    def titles(heading, name):
        rows = (f'<div><h2 class="{name}">{each}</h2><p>In stock</p></div>' for each in shop.column("name"))
        return f"<html><body>{heading}{''.join(rows)}</body></html>"

    before, after = titles("<h1>New in</h1>", "name"), titles("", "title")

    assert table.objection(trial(page({"name": ".name"}), before, after, "name", ".title")) is None


def test_a_private_page_does_not_go_by_order_either():
    spec, *rest = CASES["only order"]

    assert table.objection(trial(replace(spec, settings=Settings(private=True)), *rest)) == ONLY_ORDER


@pytest.mark.parametrize("name", shop.FIELDS)
@pytest.mark.parametrize("before", [shop.listing(), None])
def test_no_rule_stops_a_field_on_an_ordinary_day(name, before):
    assert table.objection(trial(LIST, before, shop.listing(day=3), name, shop.FIELDS[name])) is None
