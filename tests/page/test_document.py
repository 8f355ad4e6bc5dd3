import codecs

import parsel
import pytest

from selheal_action.errors import LimitError
from selheal_action.page import document
from selheal_action.page.document import MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, parse
from selheal_action.page.selector import Selector

TEXTS = {"shift_jis": "日本語の本①", "euc-jp": "日本語の本", "gbk": "中文书籍", "windows-1252": "“Café” – 5 €"}


def values(css, *page, **options):
    return [match.value for match in Selector.parse(css).matches(parse(*page, **options).root)]


def encoded(text, label):
    return text.encode("cp932" if label == "shift_jis" else label)


@pytest.mark.parametrize("label", TEXTS)
@pytest.mark.parametrize(
    "declaration",
    [
        "<meta charset={}>",
        "<meta http-equiv=Content-Type content='text/html; charset={}'>",
        '<?xml version="1.0" encoding="{}"?>\n<html xmlns="http://www.w3.org/1999/xhtml">',
    ],
)
def test_an_encoding_declared_in_the_page_is_used(label, declaration):
    assert values("p", encoded(f"{declaration.format(label)}<p>{TEXTS[label]}</p>", label)) == [TEXTS[label]]


@pytest.mark.parametrize("label", TEXTS)
def test_the_header_beats_the_page_and_the_setting_beats_the_header(label):
    page = encoded(f"<meta charset=utf-8><p>{TEXTS[label]}</p>", label)
    assert values("p", page, content_type=f"text/html; charset={label}") == [TEXTS[label]]
    assert values("p", page, content_type="text/html; charset=koi8-r", encoding=label) == [TEXTS[label]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_beats_the_header(encoding):
    assert values("p", "\ufeff<p>本</p>".encode(encoding), content_type="text/html; charset=latin1") == ["本"]


def test_text_may_keep_its_byte_order_mark_and_xml_declaration():
    assert values("p", codecs.BOM_UTF8.decode() + '<?xml version="1.0" encoding="gbk"?><p>本</p>') == ["本"]


@pytest.mark.parametrize("label", ["utf-8", "shift_jis", "euc-jp", "gbk"])
def test_invalid_bytes_cut_nothing_short(label):
    page = f"<meta charset={label}><p>本</p><p>".encode(label) + b"\xff\x81" + "</p><p>本</p>".encode(label)
    assert values("p", page)[::2] == ["本", "本"]


def test_nuls_are_dropped_as_parsel_drops_them():
    page = "<p class='a\0'>on\0e</p>\0<p>two</p>"
    assert values("p::text", page.encode()) == parsel.Selector(page).css("p::text").getall() == ["one", "two"]


def test_unclosed_tags_are_kept():
    assert values("body > p", "<p>1<p>2<p>3") == ["1", "2", "3"]


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><p>1</p></body></html><p>2</p></html><!-- cached --><p>3</p>",
        "<html><body><p>1</p></body></html><html><head></head><body><p>2</p><p>3</p></body></html>",
        "<html><head></head></html><body><p>1</p><p>2</p><p>3</p></body>",
        "<body><p>1</p></body><p>2</p></html>text<p>3</p>",
    ],
)
def test_content_after_the_end_is_reached_just_where_parsel_reaches_it(page):
    theirs = parsel.Selector(page)
    for css in ("p::text", "body > p::text", "html p::text"):
        assert values(css, page) == theirs.css(css).getall()
    for xpath in ("//p/text()", "./body/p/text()", "//body/p/text()", "/html/body/p/text()", "(//p)[last()]/text()"):
        assert values(xpath, page) == theirs.xpath(xpath).getall()
    assert values("//p", page) == ["1", "2", "3"]


@pytest.mark.parametrize("page", [b"", b" \n", b"<!-- nothing -->"])
def test_an_empty_page_is_an_empty_tree(page):
    assert values("p", page) == []


def test_deep_nesting_and_long_text_are_read_whole():
    assert values("p", "<div>" * (MAX_DEPTH - 10) + "<p>deep</p>") == ["deep"]
    assert list(map(len, values("p::text", f"<p>{'x' * 11_000_000}</p><p>end</p>"))) == [11_000_000, 3]


@pytest.mark.parametrize(
    ("piece", "times", "limit"),
    [
        (b" ", MAX_BYTES + 1, "20 MB"),
        (b"<div>", MAX_DEPTH + 1, "2,048 levels"),
        (b"<div>", 1_000_000, "2,048 levels"),
        (b"<br>", MAX_ELEMENTS + 1, "300,000 elements"),
        (b"<!-- comment -->", MAX_ELEMENTS + 1, "300,000 elements"),
        (b"<br a b c d e f g h i j>", MAX_ATTRIBUTES // 10 + 1, "1,000,000 attributes"),
    ],
)
def test_a_page_past_a_limit_is_refused(piece, times, limit):
    with pytest.raises(LimitError, match=limit):
        parse(piece * times)


def test_a_page_that_is_slow_to_parse_is_refused(monkeypatch):
    monkeypatch.setattr(document, "MAX_PARSE_SECONDS", 0.001)
    with pytest.raises(LimitError, match="parsing"):
        parse("<p " + " ".join(f"attribute-{number:040}" for number in range(15_000)) + ">")
