import pytest

from selheal_action.fetch.feeds import entries
from selheal_action.fetch.links import links, sample
from selheal_action.fetch.results import Fetched
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import FieldSpec, Settings
from selheal_action.page.selector import Selector

RSS = """<?xml version="1.0" encoding="{}"?><rss version="2.0"><channel>
<item><title>橋 &amp; river</title><link> /a/1 </link><description><![CDATA[<p>One</p><p>two</p>]]></description></item>
<item><title>No link</title><guid isPermaLink="false">7</guid></item>
<item><title>By guid</title><guid>https://news.test/a/2</guid></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><entry><title>a &lt;b&gt; tag</title>
<link rel="edit" href="edit/1"/><link href="1"/><content type="html">&lt;p&gt;Body&lt;/p&gt;</content></entry></feed>"""


def fetched(content):
    return Fetched(Target("https://news.test/old"), content, None, "https://news.test/list/today")


def followed(html, css):
    source, selector = fetched(html.encode()), Selector.parse(css)
    document = source.document()
    return [
        target.address
        for target in links(source, document, FieldSpec("link", selector), selector.matches(document.root), Settings())
    ]


def test_links_start_from_where_the_page_was_found_and_skip_what_is_no_other_page():
    hrefs = ["1", " 1#more\n", "//cdn.test/2", "#top", "today", "javascript:go()", "mailto:a@news.test", "http://[bad"]
    html = "".join(f"<a href='{href}'>x</a>" for href in hrefs)
    assert followed(html, "a::attr(href)") == ["https://news.test/list/1", "https://cdn.test/2"]


def test_links_start_from_the_base():
    html = "<base target=_top><base href='/v2/'><a href=1>x</a>"
    assert followed(html, "a::attr(href)") == ["https://news.test/v2/1"]


def test_a_bare_selector_follows_the_link_at_around_or_inside_its_element():
    html = "<a class=t href=/1>x</a><a href=/2><b class=t>x</b></a><h3 class=t><a href=/3>x</a></h3><p class=t>None</p>"
    assert followed(html, ".t") == [f"https://news.test/{number}" for number in (1, 2, 3)]


def test_a_sample_comes_from_one_site():
    targets = [Target(f"https://{host}/") for host in ("ads.test", "news.test", "www.news.test", "news.test/3")]
    assert (sample(targets, 2), sample([], 2)) == (targets[1:3], [])


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis", "utf-16"])
def test_rss_gives_addresses_titles_and_plain_summaries(encoding):
    found = entries(fetched(RSS.format(encoding).encode(encoding)))
    assert [(entry.target.address, entry.title, entry.summary) for entry in found] == [
        ("https://news.test/a/1", "橋 & river", "One two"),
        ("https://news.test/a/2", "By guid", ""),
    ]


def test_atom_gives_the_entrys_own_page():
    [entry] = entries(fetched(ATOM.encode()))
    assert (entry.target.address, entry.title, entry.summary) == ("https://news.test/blog/1", "a <b> tag", "Body")


def test_a_web_page_is_no_feed_but_may_name_one():
    page = b"<link rel=alternate type=application/rss+xml href=/rss><h1>News</h1>"
    assert entries(fetched(page)).message.endswith("https://news.test/rss")


def test_a_wall_in_place_of_a_feed_is_named():
    assert entries(fetched(b"<title>Just a moment...</title>")).kind == "bot check"


@pytest.mark.parametrize("damage", ["&#xD800;", "&#99999999999;"])
def test_a_feed_that_feedparser_fails_on_is_unchecked(damage):
    assert "damaged" in entries(fetched(f"<rss><item><title>{damage}</title></item></rss>".encode())).message


def test_a_feed_cannot_read_a_file(tmp_path):
    (path := tmp_path / "feed.xml").write_text(RSS.format("utf-8"), encoding="utf-8")
    assert entries(fetched(str(path).encode())).kind == "not a page"
    (path := tmp_path / "note.txt").write_text("Private")
    feed = (
        f'<!DOCTYPE r [<!ENTITY x SYSTEM "{path.as_uri()}">]><rss><item><title>&x;</title><link>/1</link></item></rss>'
    )
    assert "Private" not in repr(entries(fetched(feed.encode())))


def test_a_feed_that_would_fill_the_memory_is_refused():
    feed = f'<!DOCTYPE r [\n<!ENTITY x "{"a" * 100_000}">\n]><rss><item><title>{"&x;" * 100}</title></item></rss>'
    assert entries(fetched(feed.encode())).kind == "limit"
