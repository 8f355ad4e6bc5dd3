import parsel
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from selheal_action.elements.candidates import candidate_sets
from selheal_action.elements.index import PageIndex
from selheal_action.elements.names import is_generated, stem
from selheal_action.page.document import parse
from selheal_action.writer.write import Selection, Style, write, write_selector
from tests.support import shop
from tests.support.mending import mend, page


def written(html, **style):
    """The selector for the elements marked `wanted`."""
    document = parse(html)
    wanted = document.root.xpath("//*[@wanted]")
    index = PageIndex(document)
    return write_selector([Selection(index, index.members(wanted))], Style(**style)).text


@pytest.mark.parametrize(
    ("html", "selector"),
    [
        ('<p class="css-1q2w3e mt-4 byline" wanted>A</p><p>B</p>', ".byline"),
        ('<p class="Card_title__x7Gq2" wanted>A</p><p>B</p>', '[class*="Card_title"]'),
        ('<article id="post-48211"><h2>T</h2><p wanted>A</p></article><p>B</p>', "article p"),
        ('<div class="bio"><a class="jane-doe" wanted>Jane Doe</a></div><a>B</a>', ".bio a"),
        ('<ul class="tags"><li wanted>A</li><li wanted>B</li><li class="more">C</li></ul>', ".tags li:not(.more)"),
        ('<table id="cases"><tbody><tr><td>A</td><td wanted>B</td></tr></tbody></table>', "#cases td:nth-of-type(2)"),
        (
            '<p class="w-1/2" wanted>A</p><p class="">B</p><p class="w-1/2" wanted>C</p><p>D</p>',
            r"p.w-1\/2",
        ),
        ('<h2 class="step" wanted>A</h2><h2>B</h2><p class="tip" wanted>C</p><p>D</p>', ".step, .tip"),
    ],
)
def test_it_writes_what_a_careful_person_would(html, selector):
    assert written(html) == selector


@pytest.mark.parametrize(
    "name", ["sc-1t7ra5j-7", "jYbJVt", "css-1q2w3e", "Card_title__x7Gq2", "_2Xk9a", "svelte-x1y2z3"]
)
def test_generated_names_are_recognised(name):
    assert is_generated(name)


@pytest.mark.parametrize(
    "name", ["card__title", "pubDate", "h2", "col-md-6", "byLine", "post--image", "見出し", "heading2"]
)
def test_a_person_s_names_are_kept_whole(name):
    assert stem(name) == name


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (".price", ".cost"),
        (".price::text", ".cost::text"),
        (".price ::text", ".cost ::text"),
        ("//span[@class='price']", "//span[contains(@class, 'cost')]"),
        ("//span[@class='price']/text()", "//span[contains(@class, 'cost')]/text()"),
        ("//span[@class='price']//text()", "//span[contains(@class, 'cost')]//text()"),
    ],
)
def test_a_repair_keeps_the_dialect(old, new):
    after = shop.listing(shop.CARD.replace('"price"', '"cost"'))

    assert mend(page({**shop.FIELDS, "price": old}), shop.listing(), after).adopted["price"].text == new


AWKWARD = [
    "a",
    "b",
    "item",
    "md:flex",
    "w-1/2",
    "1st",
    "-",
    "x'y",
    'x"y',
    "a,b",
    "日本",
    "a\\b",
    "x]",
    "sc-9f8e7d",
    "*",
]
TAGS = ["div", "section", "span", "article", "b"]
trees = st.recursive(
    st.just([]),
    lambda children: st.lists(
        st.tuples(st.sampled_from(TAGS), st.lists(st.sampled_from(AWKWARD), max_size=2), children),
        min_size=1,
        max_size=4,
    ),
    max_leaves=14,
)


def markup(tree, numbers):
    parts = []
    for tag, classes, children in tree:
        number, names = next(numbers), " ".join(classes).replace('"', "&quot;")
        parts.append(f'<{tag} n="{number}" class="{names}">t{number} {markup(children, numbers)}</{tag}>')
    return "".join(parts)


@settings(max_examples=150)
@given(trees.filter(bool), st.booleans(), st.data())
def test_a_written_selector_selects_exactly_its_elements_in_parsel_and_beautiful_soup(tree, is_xpath, data):
    html = f"<!DOCTYPE html><html><body><main>.{markup(tree, iter(range(1000)))}</main></body></html>"
    index = PageIndex(parse(html))
    members = data.draw(st.sampled_from([m for m in candidate_sets(index) if index.tags[m[0]] != "main"]))

    selector = write_selector([Selection(index, members)], Style(is_xpath, many=len(members) > 1))

    wanted = [index.elements[i].get("n") for i in members]
    assert selector or len(members) > 1
    if selector:
        found = (parsel.Selector(html).xpath if is_xpath else parsel.Selector(html).css)(selector.text)
        assert [each.attrib["n"] for each in found] == wanted
    if selector and not is_xpath:
        assert [each["n"] for each in BeautifulSoup(html, "html.parser").select(selector.text)] == wanted


def test_a_risk_that_arises_in_two_ways_is_named_once():
    index = PageIndex(parse("<main><p><span>Tea</span><span>Assam</span><span>Loose</span></p></main>"))

    draft = write([Selection(index, (index.tagged("span")[1],))], Style())

    assert draft.risks == ("an inserted row or badge",)
