"""A repair changes a selector's own characters in Python, and a selector stays a string."""

import ast

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from selheal_action.files.python import chains
from selheal_action.files.python.edit import edit
from selheal_action.files.python.finds import css_of
from selheal_action.files.python.module import Module
from selheal_action.page.selector import Selector


def edited(code, new, name="x", encoding="utf-8"):
    content = edit(Module(code.encode(encoding)), {name: new})
    return content and content.decode(encoding)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x = r.css('h1')  # keep", "h2", "x = r.css('h2')  # keep"),
        ('x = r.css(u"h1")', '[a="b"]', "x = r.css(u\"[a='b']\")"),
        ("x = r.css(r'h1')", r".md\:flex", r"x = r.css(r'.md\:flex')"),
        ("x = r.css('h1')", r".md\:flex", r"x = r.css('.md\\:flex')"),
        ("x = r.css(f'h1')", "[a='{b}']", "x = r.css(f'[a=\"{{b}}\"]')"),
        ('x = r.xpath("""\n  //h1\n""")', "//h2", 'x = r.xpath("""//h2""")'),
        ("x = r.css(\n  'div '  # box\n  'h1'\n)", "h2", "x = r.css(\n  'h2'  # box\n  \n)"),
        ("é = 'ü'; x = r.css(query='h1')\r\ny = 1\r\n", "h2", "é = 'ü'; x = r.css(query='h2')\r\ny = 1\r\n"),
        ("\ufeffx = 'h1'", "h2", "\ufeffx = 'h2'"),
        ("x = f\"{r.css('h1').get()}!\"", "h2", "x = f\"{r.css('h2').get()}!\""),
        ("x = s.find('b', class_='a')", "i.c", "x = s.find('i', class_='c')"),
        ("x = s.find(\n  'b',  # tag\n  {'class': 'a'},\n)", "i.c", "x = s.find(\n  'i',  # tag\n  {'class': 'c'},\n)"),
        ("x = s.find('b', 'a')", ".c", "x = s.find(class_='c')"),
        ("x = s.find('b', {'class': 'a'})", "[itemprop=c]", "x = s.find(attrs={'itemprop': 'c'})"),
        ("x = s.find('b', id='a')", "i[data-k=c][name]", "x = s.find('i', {'data-k': 'c', 'name': True})"),
        ("x = s.find_all('b', recursive=False)", ":scope > i", "x = s.find_all('i', recursive=False)"),
        ("x = s.find('b', class_='a').text", "p > .c", "x = s.select_one('p > .c').text"),
        ("x = s.findAll('b')", ".c.d", "x = s.select('.c.d')"),
        ("x = s.find('b')", "[rel=next]", "x = s.select_one('[rel=next]')"),
    ],
)
def test_only_the_selector_changes(old, new, expected):
    assert edited(old, new) == expected


def test_a_file_keeps_its_encoding():
    code = "# coding: latin-1\nx = r.css('.é')"
    assert edited(code, ".è價", encoding="latin-1") == "# coding: latin-1\nx = r.css('.è\\u50f9')"


@pytest.mark.parametrize(
    "code", ["x = r.css('a')", 'x = r.css(r"a")', "x = r.css(f'''a''')", "x = s.find('a')", "x = f\"{r.css('a')}\""]
)
@given(text=st.lists(st.sampled_from([*"'\"\\\n\r{}#()+, a\0\u2028", "'''", "exit()"]), max_size=8).map("".join))
def test_a_pages_text_never_becomes_code(code, text):
    selector = f"p:contains({text})"
    if (new := edited(code, selector)) is None:
        assert code.startswith('x = f"')
        return
    (call,) = (node for node in ast.walk(ast.parse(new)) if isinstance(node, ast.Call))
    (argument,) = call.args
    (constant,) = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
    assert constant.value.replace("'", '"') == selector.replace("'", '"')


def test_a_place_outlasts_edits_around_it():
    code = "class A:\n def b(s):\n  %s\n  return r.css('h1')"
    for line in ("pass", "log('hello')", "y = r.css('p')"):
        assert Module((code % line).encode()).spots["A.b"].text == "h1"


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        (["p"], {}),
        (["p", {"class", "a"}], {}),
        (["p", "a"], {}),
        (["p"], {"class_": "a b"}),
        ([["p", "a"]], {"id": ["x", "1"]}),
        ([], {"rel": "next"}),
        ([True, {"data-k": 'say "hi"'}], {}),
        (["p"], {"id": False}),
        (["a"], {"href": True, "recursive": False}),
    ],
)
def test_a_find_matches_what_its_css_does(arguments, keywords):
    html = """<div><p class="a b" id=1></p><p class="b a" data-k='say "hi"'><a href=/ id=x></a></p>
    <a href=/ rel="next nofollow"></a><a></a></div>"""
    box = BeautifulSoup(html, "html.parser").div
    assert box.select(css_of(arguments, keywords)) == box.find_all(*arguments, **keywords) != []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["div.a", "b"], "div.a p i", ["div.a", "p i"]),
        (["div.a", "b"], "main > .c p i", ["main > .c", "p i"]),
        (["div.a", "b"], "div.a > i, div.a > u", ["div.a", ":scope > i, :scope > u"]),
        (["div.a", "b"], "[title='x y'] i", ["[title='x y']", "i"]),
        (["main", "ul", "li"], "main ol li", ["main", "ol", "li"]),
        (["//div", "./b/text()"], "//main[@id='a/b']//i/text()", ["//main[@id='a/b']", ".//i/text()"]),
        (["ul, ol", "b"], "ul i, ol i", ["ul, ol", "i"]),
        (["div.a", "b"], "i", None),
    ],
)
def test_a_selector_is_spread_over_a_chain_of_calls(old, new, expected):
    links = chains.split(Selector.parse(new), list(map(Selector.parse, old)))
    assert (links and [link.text for link in links]) == expected
