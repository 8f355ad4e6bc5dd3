import gzip

import pytest

from selheal_action.fetch.results import Fetched, examine
from selheal_action.fetch.targets import Target
from selheal_action.page.document import Document
from tests.support import shop
from tests.support.server import Reply

PAGE = shop.listing()
FEED = '<?xml version="1.0"?><rss><channel><item><link>/a</link><title><![CDATA[</head><b>]]></title></item>'


@pytest.mark.parametrize(
    "text",
    [
        PAGE[: PAGE.index("</li>") + 5],
        PAGE[: PAGE.index("<aside")],
        PAGE[: PAGE.index("<aside") + 3],
        "<head><script>write('</body></html>')</script><!-- </html> --></head><p>One",
        "<title>A</title><ul><li>One",
        "<p>One<script>let a =",
        "<p>One<!-- a",
        "<html><body><div><html><body>An advert</body></html></div><div>Two",
        FEED,
    ],
    ids=lambda text: text[-25:],
)
def test_with_no_length_a_page_that_is_left_open_is_cut(site, fetcher, text):
    site["/"], site["/whole"] = Reply([text.encode()]), text
    assert "cut short" in fetcher.fetch(Target(site.url())).message
    assert fetcher.fetch(Target(site.url("/whole"))).content == text.encode()


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode(),
        PAGE.encode("utf-16"),
        PAGE.replace("<main>", "<html><body><main>").encode(),
        PAGE.replace("</main>", "<div>").removesuffix("</html>").encode(),
        f"{PAGE}<script>{'a;' * 9000}</script><div>".encode(),
        b"<!doctype html><title>A</title><ul><li>One<li>Two</ul><p>End",
        f"{FEED}</channel></rss><!-- cached -->".encode(),
    ],
    ids=range(7),
)
def test_a_whole_page_needs_no_length(site, fetcher, content):
    site["/"] = Reply([content])
    assert fetcher.fetch(Target(site.url())).content == content


def examined(content):
    return examine(Fetched(Target("page.html"), content, "text/html", "page.html"))


@pytest.mark.parametrize(
    "content",
    [
        f'\ufeff [{{"html": "{PAGE}'.encode(),
        f'{{"a": 1}}\n{{"html": {PAGE!r}}}'.encode("utf-16"),
        f")]}}'\n[[1, {PAGE!r}]]".encode(),
        f'show({{"html": {PAGE!r}}});'.encode(),
        b"%PDF-1.7\n" + PAGE.encode(),
        b"\x89PNG\r\n\x1a\n" + PAGE.encode(),
        gzip.compress(PAGE.encode(), 0),
        b"name,price\n" + b"Copper kettle,24.95\n" * 200,
    ],
    ids="json json-lines guarded jsonp pdf png gzip csv".split(),
)
def test_data_is_not_a_page_whatever_its_type_says(content):
    assert examined(content).kind == "not a page"


@pytest.mark.parametrize("before", ["Warning: undefined index\n", '{"debug": true}', "[Notice] ", "\0\0"])
def test_stray_output_before_a_page_leaves_it_a_page(before):
    assert isinstance(examined((before + PAGE).encode()), Document)
