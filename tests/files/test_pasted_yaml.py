"""Selectors and other text as people paste them into YAML."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selheal_action.errors import FileError
from tests.support.yaml_files import loaded, refusal, selectors, with_fields


@pytest.mark.parametrize(
    "pasted",
    [
        "#price",
        "#main > div:nth-child(2) > p",
        "div #main p",
        "div  #main",
        "div > #main",
        "div #本文",
        'a:contains("No #1")',
        '//a[text()="No #1"]',
        'a:contains("Price: ")',
        "[itemprop=name]",
        '[itemprop="name"] span',
        "* > a",
    ],
)
@pytest.mark.parametrize("comment", ["", "  # a real comment"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_selector_that_yaml_would_misread_is_refused_with_a_fix_that_works(pasted, comment, ending):
    error = refusal(with_fields(f"price: {pasted}{comment}").replace("\n", ending).encode())
    fix = re.search(r"""write (".*"|'.*')\.""", error.problem)[1]
    assert error.line == 5
    assert selectors(with_fields(f"price: {fix}")) == {("shop", "price"): pasted}


def test_the_message_for_an_unquoted_id():
    expected = 'price: the selector is empty. YAML reads an unquoted # as a comment: write "#price".'
    assert refusal(with_fields("price: #price")).problem == expected


@pytest.mark.parametrize(
    ("written", "selector"),
    [
        ("div # main p", "div"),
        ("div  ## main", "div"),
        ("div    #TODO: was it h2?", "div"),
        ("div #", "div"),
        ('"div" #main', "div"),
        ("div#main p", "div#main p"),
        (r"a.md\:flex.w-1\/2", r"a.md\:flex.w-1\/2"),
        ("body > div:nth-child(3) > table > tbody > tr", "body > div:nth-child(3) > table > tbody > tr"),
        ('a[title="“x”\u00a0"]', 'a[title="“x”\u00a0"]'),
        ("{selector: a::attr(href)}", "a::attr(href)"),
        (">\n  ul\n  #main a", "ul #main a"),
    ],
)
def test_a_real_comment_is_a_comment_and_a_good_selector_is_kept(written, selector):
    assert selectors(with_fields(f"a: {written}")) == {("shop", "a"): selector}


@pytest.mark.parametrize(
    ("written", "line", "words"),
    [
        ("div #main .md:flex", 5, "cut short"),
        ("  # to do", 5, "the selector is empty."),
        ("{selector: #x}", 5, "unquoted # as a comment"),
        ("{selector: div #x, optional: true}", 5, "unquoted # as a comment"),
        ("{selector: h1, h2}", 5, "a comma ends an unquoted value"),
        ("{selector: a[href]}", 5, "Quote it"),
        ("{xpath: @href}", 5, "Quote it"),
        ("{selector:h1}", 5, "Put a space after the colon"),
        (r'"a.md\:flex"', 5, "Use single quotes"),
        (r'"a.w-1\/2"', 5, "Use single quotes"),
        ('"a[href="x"]"', 5, """Write 'a[href="x"]'"""),
        ("“h1”", 5, "curly quote"),
        ("ul\u00a0li", 5, "U+00A0"),
        ("\n  selector: p\n  exclude:\n    - #ad", 8, 'write "#ad"'),
        ("\n  selector: p\n  exclude: #ad", 7, 'write "#ad"'),
        ("\n  selector: p\n  examples: Order #12", 7, 'write "Order #12"'),
        ("\n  selector: p\n  examples: [1,299]", 7, 'Write "1,299"'),
        ("\n  selector: p\n  description: Price: now", 7, 'write "Price: now"'),
        ("\n  selector: p\n  description: The #1 story", 7, 'write "The #1 story"'),
        ("\n  selector: p\n  pattern: No #\\d", 7, r"write 'No #\d'"),
        ("\n  selector: p\n  pattern: [0-9]+", 7, 'write "[0-9]+"'),
        ('\n  selector: p\n  pattern: "\\bEUR"', 7, "backspace"),
    ],
)
def test_other_slips_name_their_cause(written, line, words):
    error = refusal(with_fields(f"a: {written}"))
    assert (error.line, words in error.problem) == (line, True), error


def test_a_comma_in_a_flow_mapping_of_fields():
    assert "a comma ends" in refusal("pages: {a: {url: a.html, fields: {title: h1, h2}}}").problem


PIECES = [*"#:,-?&*!|>'\"%@`[]{}\\\t\n\r ~\ufeff\x85\u2028é0", "<<", "---", ": ", "\n  ", "&a ", "*a", "!!str ", "\\U9"]
SOUND = with_fields(
    "a: {selector: b, count: 1.., exclude: [c]}\nd:\n  xpath: e\n  pattern: f", "headers:\n  G: h\nx-i: j"
)


def outcome(text):
    try:
        return loaded(text.encode()).pages
    except FileError as error:
        assert error.problem.endswith(".")
        return None


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(1, len(SOUND)), st.integers(0, 3), st.sampled_from(PIECES)), max_size=4))
def test_any_slip_of_the_hand_loads_or_is_a_file_error_with_either_parser(slips):
    text = SOUND
    for place, lost, piece in slips:
        text = text[:place] + piece + text[place + lost :]
    quick, pure = outcome(text), outcome("\ufeff" + text)  # a BOM keeps the C parser out
    # Only the C parser takes a tab between words, as YAML allows.
    assert quick == pure or (pure is None and "\t" in text)
