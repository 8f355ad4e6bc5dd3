import pytest
from scrapy.responsetypes import responsetypes

from selheal_action.errors import LimitError
from selheal_action.fetch.secrets import redact_tree
from selheal_action.page.advice import advice
from selheal_action.page.document import MAX_DEPTH, MAX_ELEMENTS, is_xml, parse
from selheal_action.page.selector import Selector
from selheal_action.page.walls import wall
from tests.support.server import Site

DECLARATION = '<?xml version="1.0"?>'
FEED = """<rss xmlns:dc="urn:dc"><channel><item><title><![CDATA[Tea & <b>cake</b>]]></title><link>/tea</link>
<pubDate>Monday</pubDate><dc:creator>Desk</dc:creator><guid isPermaLink="no">7</guid><style>Plain</style>
<box xmlns="urn:box"><Size>4</Size></box></item></channel></rss>"""
XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Tea</p></body></html>'


def values(selector, *page, **options):
    return [match.value for match in Selector.parse(selector).matches(parse(*page, **options).root)]


def response(page, content_type):
    url, body, headers = "http://shop.invalid/feed", page.encode(), {b"Content-Type": content_type.encode()}
    return responsetypes.from_args(headers, url, body=body)(url, body=body, headers=headers)


@pytest.mark.parametrize("page", [FEED, DECLARATION + FEED, XHTML, DECLARATION + XHTML])
@pytest.mark.parametrize(
    "content_type",
    ["text/xml", "Application/RSS+xml; charset=utf-8", "application/xhtml+xml", "text/html", "text/plain"],
)
def test_a_response_is_xml_when_it_is_for_scrapy(page, content_type):
    assert is_xml(parse(page, "", content_type).root) == (response(page, content_type).selector.type == "xml")


@pytest.mark.parametrize(
    ("page", "name", "expected"),
    [
        (f"\ufeff\n{DECLARATION}<!-- made today -->{FEED}", "saved.html", True),
        (FEED, "saved.html", True),
        ("<table><row>1</row></table>", "rates.XML", True),
        (DECLARATION + XHTML, "saved.html", False),
        (f"{DECLARATION}<!DOCTYPE HTML><p>Tea", "feed.xml", False),
        ("<main><p>Tea</p></main>", "", False),
        ("<shop-app><p>Tea</p></shop-app>", "", False),
    ],
)
def test_a_saved_page_is_known_by_its_content(page, name, expected):
    assert is_xml(parse(page.encode(), name).root) == expected


@pytest.mark.parametrize("page", [FEED, FEED.replace("Monday", "Mon &amp; Tue"), FEED[:-30]])
def test_selectors_give_scrapys_strings(page):
    theirs = response(page, "text/xml")
    for css in ("title::text", "link::text", "pubDate::text", "pubdate::text", "Size::text", "*|Size::text"):
        assert values(css, page, content_type="text/xml") == theirs.css(css).getall()
    for xpath in ("//creator/text()", "//*[name()='dc:creator']/text()", "//guid/@isPermaLink", "//body//text()"):
        assert values(xpath, page, content_type="text/xml") == theirs.xpath(xpath).getall()


def test_a_tag_that_html_hides_is_text():
    assert "Plain" in values("item", FEED)[0]


def test_the_declared_encoding_is_used():
    assert values("name", '<?xml version="1.0" encoding="gbk"?><a><name>本</name></a>'.encode("gbk")) == ["本"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("//item/pubdate/text()", "//item/pubDate/text()"),
        ("//guid[. != 'size']/@ispermalink", "//guid[. != 'size']/@isPermaLink"),
        ("//box/size", "//*[local-name()='box']/*[local-name()='Size']"),
        ("item:not(.box) box > size::text", "item:not(.box) *|box > *|Size::text"),
        ("guid[ispermalink=no]::attr(ispermalink)", "guid[isPermaLink=no]::attr(isPermaLink)"),
    ],
)
def test_a_name_as_html_spells_it_gets_the_spelling_that_works(old, new):
    assert not values(old, FEED) and values(new, FEED)
    assert advice(Selector.parse(old), parse(FEED)).endswith(f"it would be {new}")


def test_entities_are_expanded_but_never_fetched(tmp_path):
    (own := tmp_path / "own.txt").write_text("from a file", "utf-8")
    with Site({"/a": "from a site"}) as site:
        entities = f'<!ENTITY i "inner"><!ENTITY f SYSTEM "{own.as_uri()}"><!ENTITY s SYSTEM "{site.url("/a")}">'
        page = f'{DECLARATION}<!DOCTYPE a SYSTEM "{site.url("/a")}" [{entities}]><a><b>1&i;&f;&s;&amp;2</b></a>'
        assert values("b", page) == ["".join(values("//b/text()", page))] == ["1inner&f;&s;&2"]
        assert not site.requests


def test_a_stray_ampersand_or_an_html_entity_loses_no_text():
    page = "<a><b>Caf&eacute; & bar</b><b>/list?x=1&y=2&amp;z=3</b><b><![CDATA[&eacute; &]]> &odd;</b></a>"
    assert values("b", DECLARATION + page) == ["Café & bar", "/list?x=1&y=2&z=3", "&eacute; & &odd;"]


NESTED = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    "page",
    [
        f'<!DOCTYPE a [<!ENTITY e0 "text">{NESTED}]><a b="&e9;">&e9;</a>',
        "<a>" * (MAX_DEPTH + 2),
        f"<a>{'<b/>' * MAX_ELEMENTS}</a>",
        f"<a>{'<b/>' * 2 * MAX_ELEMENTS}</a>",
    ],
    ids=["entities", "depth", "elements", "counted first"],
)
def test_xml_past_a_limit_is_refused(page):
    with pytest.raises(LimitError):
        parse(DECLARATION + page)


def test_a_services_error_is_a_wall_and_a_headline_about_one_is_not():
    assert wall(parse(f"{DECLARATION}<Error><Code>AccessDenied</Code></Error>")).kind == "error page"
    assert wall(parse("<rss><item><title>Access denied: please log in</title></item></rss>")) is None


def test_a_secret_is_taken_out_of_an_attribute_in_a_namespace(monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "k3y-of-our-own")
    root = parse('<feed xmlns:x="urn:x" x:href="/?k=k3y-of-our-own"></feed>').root
    redact_tree(root)
    assert dict(root.attrib) == {"{urn:x}href": "/?k=${SELHEAL_KEY}"}
