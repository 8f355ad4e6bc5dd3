"""Each dialect matches what its library matches, and repairs are written for it."""

import re
from dataclasses import replace

import lxml.html
import pytest
from bs4 import BeautifulSoup

from selheal_action.errors import LimitError, SelectorError
from selheal_action.files.source import parse_source
from selheal_action.page.dialect import LXML, NOKOGIRI, SOUP
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from tests.support import mending
from tests.support.tool_pages import framed
from tests.support.tools import nokogiri
from tests.support.workspace import Workspace

PAGE = """<html class="js" id="0"><body id="1"><main id="2">
<div class="card" id="3"><p id="4">Price</p><p class="a" id="5">One <b id="6">bold</b></p><p class="a" id="7"></p>
<a id="8" href="/x">Link</a><div id="9"><a id="10">Inner</a></div></div><span id="11">Between</span>
<div class="card a" id="12"><p class="a" id="13">PRICE</p><a id="14" href="/y">Other</a></div></main></body></html>"""
COMMON = [
    "a", ".card", ".a", ".card a", "main a", "div a", "div > a", "p + p", "p ~ a", "p.a:nth-of-type(2)", ".js p",
    "p:first-of-type", "p.a:first-of-type", "p.a:last-of-type", "p:nth-of-type(odd)", "p:nth-child(2)", "p:has(b)",
    "p:not(.a)", "p:not(:has(b))", "a[href^='/x'], b", "p + p.a:first-of-type", "html",
]  # fmt: skip


def ours(css, dialect, item, html=PAGE):
    root = parse(html, parser=dialect.parser).root
    contexts = Selector.parse(item, dialect=dialect).elements(root) if item else [root]
    return [[each.get("id") for each in Selector.parse(css, dialect=dialect).elements(at)] for at in contexts]


@pytest.mark.parametrize("item", [None, ".card"])
@pytest.mark.parametrize("parser", SOUP)
def test_soup_matches_what_beautiful_soup_does(parser, item):
    soup = BeautifulSoup(PAGE, parser)
    own = [":scope > a", ":scope a", ":scope + span", ":scope"] if item else []
    own += [".a:nth-of-type(2)", ".a:last-of-type", "p:not(:first-of-type)", ".card > :nth-last-of-type(2n+1)"]
    for css in [*COMMON, *own, "p:-soup-contains(Price)", "p:-soup-contains-own(bold)", "p:not(.a, b)", "a:not(div *)"]:
        theirs = [[each["id"] for each in at.select(css)] for at in (soup.select(item) if item else [soup])]
        assert ours(css, SOUP[parser], item) == theirs, css


@pytest.mark.parametrize("parser", SOUP)
def test_loose_html_gets_the_tree_of_the_parser_that_is_named(parser):
    html = """<ul><li id=1>One<li id=2>Two</ul><table><tr id=3><td id=4>Cell</table><p id=5><div id=6>x<br>y</div>
    <b id=7><i id=8>z</b></i><span id=9 /><em id=10>e</em>"""
    for css in ("ul > li", "li li", "tbody > tr", "table > tr", "p > div", "b > i", "span > em"):
        theirs = [each["id"] for each in BeautifulSoup(html, parser).select(css)]
        assert ours(css, SOUP[parser], None, html) == [theirs], css


@pytest.mark.parametrize("item", [None, ".card"])
def test_lxml_matches_what_lxml_does(item):
    root = lxml.html.document_fromstring(PAGE)
    for css in [*COMMON, "p:contains(price)"]:
        theirs = [[each.get("id") for each in at.cssselect(css)] for at in (root.cssselect(item) if item else [root])]
        assert ours(css, LXML, item) == theirs, css


@pytest.mark.parametrize("item", [None, ".card"])
def test_nokogiri_matches_what_nokogiri_does(item):
    own = ["p:first", ".a:first", "p.a:last", "p:eq(2)", "p:gt(1)", ".a:first-of-type", "div:has(> a)", "p:empty"]
    selectors = [
        *COMMON,
        *own,
        'p:contains("Price")',
        "p:not(:first-of-type)",
        *(["> a", "+ span", "> div a", "~ div p"] if item else []),
    ]
    for css, theirs in zip(selectors, nokogiri(PAGE, selectors, item), strict=True):
        assert ours(css, NOKOGIRI, item) == [[found["id"] for _, found in record] for record in theirs], css


def test_what_nokogiri_refuses_is_refused():
    refused = [":scope > a", "a:not(div *)", "a:is(b)", "a, > b", "a::text", "p:not(a, b)"]
    assert nokogiri(PAGE, refused) == [None] * len(refused)
    for css in refused:
        with pytest.raises(SelectorError, match="Nokogiri's CSS"):
            Selector.parse(css, dialect=NOKOGIRI)


def test_a_page_that_an_html5_parser_would_blow_up_is_refused():
    page = "<p>" + "".join(f"<b id={n}>" for n in range(1500)) + "</p>" + "<p>x</p>" * 3000
    with pytest.raises(LimitError, match="formatting tags"):
        parse(page, parser="html5")


def test_an_index_counts_elements_before_their_attribute_is_read():
    root, links = parse(PAGE).root, Selector.parse("a::attr(href)", dialect=SOUP["lxml"])
    values = [[match.value for match in replace(links, index=index).matches(root)] for index in (0, 1, 2, 3, None)]
    assert values == [["/x"], [], ["/y"], [], ["/x", "/y"]]
    assert links.native == "a"


def test_a_selector_file_names_its_dialect(tmp_path):
    text = "pages: {p: {url: a.html, dialect: nokogiri, item: .card, fields: {a: {selector: '> p:first', index: 0}}}}"
    selector = parse_source(text.encode(), tmp_path / "a.yml").pages["p"].fields["a"].selector
    assert selector == Selector("> p:first", False, NOKOGIRI, 0)


def shop(card):
    names = ["Copper kettle", "Oak chopping board", "Linen apron", "Cast iron pan", "Glass storage jar", "Bread knife"]
    cards = "".join(card.format(name=name, n=number + 11) for number, name in enumerate(names))
    return f"<html><body><h1>Kitchen goods</h1><main>{cards}</main></body></html>"


BEFORE = shop('<div class="card"><a class="more" href="/p/{n}"><h2>{name}</h2></a><b class="price">${n}.00</b></div>')


@pytest.mark.parametrize("dialect", [NOKOGIRI, SOUP["lxml"]])
def test_a_field_is_never_repaired_to_the_item_itself(dialect):
    after = shop('<a class="card" href="/p/{n}"><h2>{name}</h2><b class="cost">${n}.00</b></a>')
    fields = {"name": "h2", "link": "a.more::attr(href)", "price": ".price"}
    assert set(mending.mend(mending.page(fields, ".card"), BEFORE, after).adopted) == {"link", "price"}
    assert set(mending.mend(mending.page(fields, ".card", dialect=dialect), BEFORE, after).adopted) == {"price"}


def test_a_value_that_moved_to_another_attribute_goes_to_review():
    before = shop('<div class="card"><h2>{name}</h2><img src="/photos/{n}.jpg"></div>')
    after = before.replace("src=", "data-src=")
    fields = {"name": "h2", "photo": "img::attr(src)"}
    assert set(mending.mend(mending.page(fields, ".card"), before, after).adopted) == {"photo"}
    mended = mending.mend(mending.page(fields, ".card", dialect=SOUP["lxml"]), before, after)
    assert not mended.adopted
    assert "read in another way" in mended.decisions["photo"].suggestion.objection


@pytest.mark.parametrize("parser", SOUP)
def test_a_repair_holds_in_the_tree_of_each_parser(tmp_path, parser):
    rows = {"Weight": "2.4 kg", "Price": "$48.00", "Height": "31 cm", "Finish": "Brushed copper"}
    before = "<h1>Kettle</h1><table>" + "".join(f"<tr><th>{k}</th><td class={k}>{v}</td></tr>" for k, v in rows.items())
    after = re.sub(r" class=\w+", "", before)
    page = f"{{url: front.html, dialect: soup-{parser}, fields: {{price: {{selector: .Price, index: 0}}}}}}"
    work = Workspace.recorded(tmp_path, f"pages: {{p: {page}}}", framed("Kettle", before + "</table>"))
    work.save(after := framed("Kettle", after + "</table>"))
    row = work.run("heal").rows["p.price"]
    assert row["status"] == "repaired"
    assert BeautifulSoup(after, parser).select_one(row["new_selector"]).text == "$48.00"
