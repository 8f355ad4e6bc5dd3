import pickle
import subprocess
import sys

import parsel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selheal_action.errors import LimitError, SelectorError
from selheal_action.page.document import heavy_among, parse
from selheal_action.page.selector import Selector

PAGE = """<div id=main class="card  md:flex w-1/2"><!-- sku 7 -->
<h1> Kettle <b>Pro</b> </h1><a href=" /buy/12 " data-x:y=z>Buy</a><a href=/help>HELP</a>
<dl><dt>Price</dt><dd>1,200</dd></dl><p id=1a class="top-[3px]">Note</p></div>"""
ROOT = parse(PAGE).root


def values(text, xpath=False, root=ROOT):
    return [match.value for match in Selector.parse(text, xpath=xpath).matches(root)]


@pytest.mark.parametrize(
    "css",
    [
        "h1::text",
        "h1 ::text",
        "a::attr(href)",
        "a::attr('data-x:y')",
        "dt:contains(Price) + dd::text",
        "a::text, dd::text",
        "div ::attr(id)",
    ],
)
def test_css_strings_are_parsels(css):
    assert values(css) == [value for value in parsel.Selector(PAGE).css(css).getall() if value.strip()] != []
    assert Selector.parse(css).reads_strings


@pytest.mark.parametrize(
    "xpath",
    [
        "//div[has-class('card')]/@id",
        r"//a[re:test(@href, '\d+')]/@href",
        "//a[re:test(., 'help', 'i')]/text()",
        "re:replace(//dd, '[,0]', 'g', '')",
        "re:replace(//dd/text(), '0', '', 'x')",
        r"re:match(//a/@href, '/(\w+)/(\d+)')/text()",
        r"re:match(//dd, '\d+', 'g')/text()",
        "set:difference(//a, //a[1])/@href",
        "id('main')/a/attribute::href",
        "//h1/text()[normalize-space()]",
        "(//a/@href)[last()]",
        "//p/@*",
        "//comment()",
        "count(//a)",
        "boolean(//a)",
        "boolean(//table)",
        "normalize-space(//h1)",
        "substring-after(//comment(), 'sku ')",
    ],
)
def test_xpath_strings_are_parsels(xpath):
    assert (
        values(xpath, True) == [value for value in parsel.Selector(PAGE).xpath(xpath).getall() if value.strip()] != []
    )
    assert Selector.parse(xpath, xpath=True).reads_strings


@pytest.mark.parametrize(
    ("xpath", "tag", "attribute"),
    [
        ("//comment()", "div", None),
        ("//b/following-sibling::text()", "h1", None),
        ("string(//a/@href)", "a", "href"),
        ("//a[@href]", "a", None),
    ],
)
def test_a_match_knows_its_element(xpath, tag, attribute):
    selector = Selector.parse(xpath, xpath=True)
    assert (selector.elements(ROOT)[0].tag, selector.attribute) == (tag, attribute)


def test_has_class_works_in_a_program_that_never_imports_parsel():
    script = """
from selheal_action.page import document, selector
print(selector.Selector.parse("//p[has-class('a')]").matches(document.parse("<p class=a>Found").root)[0].value)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "Found"


def test_a_bare_selector_gives_visible_text_without_what_is_excluded():
    assert values("h1") == ["Kettle Pro"]
    for css in ("h1", "h1 ::text"):
        assert [m.value.strip() for m in Selector.parse(css).matches(ROOT, (Selector.parse("b"),))] == ["Kettle"]


@pytest.mark.parametrize(
    "pasted",
    [
        r".md\:flex.w-1\/2 > p",
        r"p.top-\[3px\]",
        r"#\31 a",
        "#main > p:nth-child(5)",
        "html body div#main.card P",
        '//*[@id="main"]/p',
        " /html/body/div/p[1]",
    ],
)
def test_selectors_work_as_browsers_copy_them(pasted):
    assert values(pasted) == ["Note"]
    assert pickle.loads(pickle.dumps(Selector.parse(pasted))) == Selector.parse(pasted)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('document.querySelector("#main")', "JavaScript"),
        (".md:flex", "backslash"),
        ("div.w-1/2", "backslash"),
        ("p.top-[3px]", "backslash"),
        ("> li", ":scope"),
        ("following-sibling::dd[1]", "`xpath`"),
        ("string(//a)", "`xpath`"),
        ("//a[ends-with(@href, 'x')]", r"no function ends-with\(\)"),
        ("//fb:like", "no namespace fb"),
        ("svg|a", "no namespace svg"),
        ("//a[@id=$id]", "variable"),
        ("//a[", "not valid XPath"),
        ("", "not valid CSS"),
        (":is(" * 2000, "not valid CSS"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_a_bad_selector_is_refused_with_its_cause(text, said):
    with pytest.raises(SelectorError, match=said):
        Selector.parse(text)


@pytest.mark.parametrize("xpath", ["//a[re:test(., '(')]", "//a[has-class()]", "//a[re:test(.)]", "//a[count(1)]"])
def test_a_fault_that_only_a_page_shows_is_a_selector_error(xpath):
    with pytest.raises(SelectorError):
        values(xpath)


@pytest.mark.parametrize(
    "xpath", ["//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0]", "//p[re:test(., '^(a|aa)+$')]"]
)
def test_a_slow_selector_is_refused(monkeypatch, xpath):
    monkeypatch.setattr("selheal_action.page.xpath.MAX_SECONDS", 0.1)
    with pytest.raises(LimitError, match="seconds"):
        values(xpath, root=parse(f"<p>{'a' * 80}!</p>" * 500).root)


def test_descents_on_a_deep_and_large_page_stay_within_the_limit():
    root = parse("<div>" * 1000 + "<p>x</p>" * 30_000).root
    assert [len(Selector.parse(text).elements(root)) for text in ("div div p", "//div//p", "p + p")] == [
        30_000,
        30_000,
        29_999,
    ]


def test_matches_that_repeat_a_huge_text_are_refused():
    with pytest.raises(LimitError, match="characters"):
        values("div", root=parse("<div>" * 100 + "x" * 1_000_000).root)


TAGS = st.sampled_from(["div", "span", "b"])
TREES = st.recursive(
    st.just("t"),
    lambda inner: st.builds(
        "<{0} class={1}>{2}</{0}>".format,
        TAGS,
        st.sampled_from("xy"),
        st.lists(inner, min_size=1, max_size=4).map("".join),
    ),
    max_leaves=40,
)


def paths(steps, joints, endings):
    later = st.builds("{}{}".format, st.sampled_from(joints), st.sampled_from(steps))
    return st.builds(
        "{}{}{}".format, st.sampled_from(steps), st.lists(later, max_size=3).map("".join), st.sampled_from(endings)
    )


CSS = paths(
    ["*", "*", "div", "span", ".x", ":nth-child(2)", ":has(b)"],
    [" ", " ", " > ", " + ", " ~ "],
    ["", "::text", " ::text", " ::attr(class)", ", b"],
)
XPATH = paths(
    ["*", "div", "*[1]", "*[last()]", "*[@class='x']", "*[*[@class]]", ".."], ["/", "//"], ["", "//text()", "/@class"]
).map("//{}".format)


@settings(max_examples=40)
@given(st.lists(TREES, min_size=3, max_size=6).map("".join), st.lists(CSS | XPATH, min_size=10, max_size=10))
def test_a_large_page_gives_the_matches_that_a_small_one_does(html, texts):
    root, selectors = parse(f"<div>{html}</div>").root, [Selector.parse(text) for text in texts]
    expected = [selector.matches(root) for selector in selectors]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("selheal_action.page.xpath.heavy_among", lambda elements, **_: elements)
        assert [selector.matches(root) for selector in selectors] == expected


def test_only_the_large_records_of_a_large_page_are_timed():
    small, large, deep = (
        "<li><b>1</b></li>",
        f"<li>{'<b>1</b>' * 4000}</li>",
        f"<li>{'<div>' * 70}1{'</div>' * 70}</li>",
    )
    for lists, places in (([small + large, small], {1}), ([small * 2, small + deep], {3}), ([small * 3000], set())):
        rows = parse("".join(f"<ul>{each}</ul>" for each in lists)).root.findall(".//li")
        assert set(map(rows.index, heavy_among(rows))) == places
