from itertools import product

import cssselect
import parsel
import pytest

from selheal_action.page.css import css_to_xpath
from selheal_action.page.xpath_text import by_attribute

PAGE = parsel.Selector(
    """<div id="top" class="a">one<p class="b" title="x, y)">two<b id="in" :v="1">three</b>four</p>five
    <p class="c,d" data-n="2" it's="3">six</p><a href="/x" xml:lang="en">seven<i></i></a></div><p>eight</p>"""
)
STARTS = ["", "*", "div", "P", ".b", "#top", "[title]", ":scope", "p:not(.b)", "div:has(> a)", "b, a", "b::text, p"]
STARTS += [".a", ".b, a", ":is(.b, a)", ":not(.b)", ".b:first-child", "[data-n='2']"]
STEPS = ["", " ", " *", " > *", " p", " > p", " + *", " ~ *", " * ", " > * *", " :first-child", " :is(a, b)"]
ENDS = ["", "::text", "::TEXT", "::attr(id)", "::attr(ID)", "::attr('data-n')", r"::attr(\:v)", '::attr("it\'s")']
BAD_ENDS = ["::before", "::text()", "::attr", "::attr()", "::attr(a b)", "::attr(1)", "::text b", ":not(", ")"]


def outcome(select, css):
    try:
        return [select(context, css).getall() for context in (PAGE, PAGE.css("div")[0], PAGE.css("p")[0])]
    except cssselect.SelectorError:
        return "invalid"


def ours(context, css):
    return context.xpath(by_attribute(css_to_xpath(css)))


@pytest.mark.parametrize("end", ENDS + BAD_ENDS)
def test_it_selects_and_refuses_what_parsel_does(end):
    selectors = [start + step + end for start, step in product(STARTS, STEPS)]
    expected = {css: outcome(parsel.Selector.css, css) for css in selectors}
    assert {css: outcome(ours, css) for css in selectors} == expected
    assert (expected[f"div{end}"] == "invalid") == (end in BAD_ENDS)


@pytest.mark.parametrize(
    ("css", "texts"),
    [
        ("div > :not(.b, a)", ["six"]),
        ("p:NOT( div > .b , [data-n] )", ["eight"]),
        ("div > :not(:is(a, i), [title='x, y)'])", ["six"]),
        (r"div > :not(.c\,d, /* , ) */ .b)", ["seven"]),
        ("b::text, p:not(.b, [data-n])", ["three", "eight"]),
    ],
)
def test_not_takes_a_list(css, texts):
    assert ours(PAGE, f"{css}::text").getall() == texts


@pytest.mark.parametrize("css", ["p:not(a,)", "p:not(,a)", "p:not(a, b"])
def test_a_list_in_not_must_be_whole(css):
    assert outcome(ours, css) == "invalid"
