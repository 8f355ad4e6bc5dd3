import parsel
import pytest
from bs4 import BeautifulSoup

from selheal_action.errors import SelectorError
from selheal_action.files.yaml.scalars import scalar
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from selheal_action.run.lint.weaknesses import weaknesses
from tests.support.yaml_files import loaded, with_fields


def warnings(selector, item="", scope="item"):
    text = with_fields(f"a:\n  selector: {scalar(selector)}\n  scope: {scope}", item and f"item: {item}")
    page = loaded(text).pages["shop"]
    return list(weaknesses(page, page.fields["a"]))


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("p.sc-8ymzcm-7.jYbJVt::text", "generated sc-8ymzcm-7 and jYbJVt."),
        ("h3.Card_title__x7Gq2", "generated Card_title__x7Gq2."),
        ("div[class='card css-1q2w3e']", "generated css-1q2w3e."),
        ("p[data-v-7ba5bd90]", "generated data-v-7ba5bd90."),
        ("//p[@class='css-1q2w3e']", "generated css-1q2w3e."),
        ("//p[contains(@class, 'css-1q2w3e')]", "generated css-1q2w3e."),
        ("//p[contains(concat(' ', normalize-space(@class), ' '), ' css-1q2w3e ')]", "generated css-1q2w3e."),
        ("#main > div:nth-child(2) > div:nth-child(1) > p:first-child", "3 positions"),
        ("//*[@id='main']/div[2]/div[1]/p[3]", "3 positions"),
        ("body > div > div > main > div > p", "5 direct-child steps"),
        ("/html/body/div/main/p/text()", "5 direct-child steps"),
    ],
)
def test_a_selector_that_will_not_last(selector, words):
    [warning] = warnings(selector)
    assert words in warning


@pytest.mark.parametrize(
    "selector",
    [
        "article.product_pod h3 > a::attr(href)",
        "#productTitle, .col-md-6 .price--sale",
        "h3[class*='Card_title']",
        r"div.md\:w-1\/2.text-2xl",
        "a[href$='.x7Gq2z']",
        "p:contains('a > b > c > d > e > f')",
        "tr:nth-child(2) td:nth-child(3), tr:nth-child(4) td:nth-child(1)",
        "//th[text()='x7Gq2z']/following-sibling::td[1]/a/@href",
    ],
)
def test_a_sound_selector(selector):
    assert warnings(selector) == []


def test_an_xpath_that_leaves_its_record():
    assert "reads the whole page" in warnings("//h3", item="li")[0]
    assert warnings(".//h3", item="li") == warnings("//h3", item="li", scope="page") == warnings("//h3") == []


LIST = '<ul><li class="ad"><a href="/p/1">1</a><li class="new"><i><a href="/p/2">2</a></i><li><b>3</b></ul>'


@pytest.mark.parametrize(
    ("css", "is_portable", "texts"),
    [
        ("li:not(.ad, .new)", False, ["3"]),
        ("li:has(a:not([href='/p/1'],[title='a, b']))", False, ["2"]),
        ("li:not(:is(.ad, .new))", True, ["3"]),
        ("li:has(i, b)", True, ["2", "3"]),
        ("li:is(.ad, .new)", True, ["1", "2"]),
        ("li:has(> a[href^='/p/'])", True, ["1"]),
    ],
)
def test_a_selector_works_in_parsel_and_beautiful_soup_or_gets_a_spelling_that_does(css, is_portable, texts):
    assert [match.value for match in Selector.parse(css).matches(parse(LIST).root)] == texts
    found = warnings(css)
    assert bool(found) != is_portable
    spelling = found[0].partition("everywhere: ")[2] if found else css
    assert parsel.Selector(LIST).css(spelling).xpath("string()").getall() == texts
    assert [each.get_text() for each in BeautifulSoup(LIST, "lxml").select(spelling)] == texts


@pytest.mark.parametrize("css", [":is(ul li, p) b", "li:is(:not(.ad))"])
def test_what_parsel_refuses_in_is_gets_advice(css):
    with pytest.raises(SelectorError, match="Write each out in full"):
        Selector.parse(css)
