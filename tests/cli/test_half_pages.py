"""Part of a page, or part of a page's URLs, is never `ok` and never a ground for repair."""

import gzip
import json
import shutil

import pytest

from selheal_action.fetch.page_requests import JsonShape
from tests.support import newsroom, shop
from tests.support.server import Reply, Site
from tests.support.workspace import Workspace

PAGE = shop.listing(count=30)
FIELDS = "{name: .product-name, price: .price}"


@pytest.fixture
def site():
    with Site({"/": PAGE}) as site:
        yield site


def recorded(tmp_path, site, keys="", fields=FIELDS):
    return Workspace.recorded(tmp_path, f"pages: {{a: {{url: '{site.url()}', {keys} fields: {fields}}}}}")


def require_unchecked(work, words):
    before = work.contents()
    for command in ("check", "heal", "extract", "baseline"):
        outcome = work.run(command)
        assert (outcome.status, set(outcome.statuses.values())) == (3, {"unchecked"}), outcome.output
        assert words in outcome.output
    assert work.contents() == before


def chunked(text):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
    return Reply(head + b"%x\r\n%b\r\n0\r\n\r\n" % (len(text), text.encode()), status=None)


WAYS = {
    "closed": lambda text: Reply([text.encode()]),
    "chunked": chunked,
    "gzip": lambda text: Reply([gzip.compress(text.encode())], headers={"Content-Encoding": "gzip"}),
    "206": lambda text: Reply(text, 206, {"Content-Range": f"bytes 0-{len(text) - 1}/{len(PAGE)}"}),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_reply_that_is_cut_half_way_is_unchecked(site, tmp_path, way):
    site["/"] = WAYS[way](PAGE)
    work = recorded(tmp_path, site)
    site["/"] = WAYS[way](PAGE[: len(PAGE) // 2].replace('"price"', '"cost"'))
    require_unchecked(work, "cut short")


def test_data_that_is_sent_or_saved_as_html_is_unchecked(site, tmp_path):
    work = recorded(tmp_path, site)
    site["/"] = json.dumps({"html": PAGE.replace('"', "'")})
    require_unchecked(work, "JSON")
    work.save(site.pages["/"])
    assert work.run("check", "--page", "a=selectors/front.html").status == 3


@pytest.mark.parametrize("failing", [1, 4])
def test_written_urls_that_fail_keep_a_page_from_being_ok(site, tmp_path, failing):
    def publish(**changes):
        for n in range(100 + failing, 105):
            site[f"/{n}"] = newsroom.article_page(n, **changes)

    site.default = newsroom.article_page(99)
    publish()
    work = Workspace.recorded(tmp_path, newsroom.selector_file(articles=[site.url(f"/{n}") for n in range(100, 105)]))
    site.default = Reply(status=403)
    for command in ("check", "heal"):
        outcome = work.run(command)
        assert (outcome.status, set(outcome.statuses.values())) == (3, {"unchecked"})
        assert f"{site.url('/100')}: bot check" in outcome.why("article.title")
    assert [work.run(command).status for command in ("extract", "baseline")] == [3, 3]
    assert site.url("/104") in work.run("extract").output

    publish(rehash=True)
    assert work.run("check").status == (1 if failing == 1 else 3)
    healed = work.run("heal")
    assert (healed.status, healed.statuses["article.title"]) == (3, "repaired" if failing == 1 else "unchecked")


def in_a_browser(test):
    return pytest.mark.chromium(pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")(test))


def app(api, price='<p class="price">$10.00</p>', also=""):
    """The price is a stand-in until the data arrives."""
    fill = "r => r.ok && r.text().then(text => document.querySelector('#box p').textContent = text)"
    about = "<p class=about>" + "A kettle of hammered copper, with a handle that stays cool. " * 4
    script = f"<script>fetch('{api}').then({fill}); {also}</script>"
    return shop.frame(f"<h2 class=name>Copper kettle</h2><div id=box>{price}</div>{about}</p>{script}")


@in_a_browser
@pytest.mark.parametrize("own", [True, False])
def test_a_page_whose_data_did_not_arrive_is_neither_ok_nor_repaired(site, tmp_path, own):
    with Site() as other:
        api = site if own else other
        site["/"], api["/price"] = app(api.url("/price")), "$24.95"
        work = recorded(tmp_path, site, "render: true,", "{name: .name, price: .price}")
        api["/price"] = Reply(status=500 if own else 403)
        require_unchecked(work, "/price")
        site["/"] = app(api.url("/price"), '<p class="cost">$10.00</p>')
        assert work.run("heal").status == 3


@in_a_browser
def test_a_failed_request_that_the_fields_do_without_stops_nothing(site, tmp_path):
    site["/"], site["/price"] = app("/price"), "$24.95"
    work = recorded(tmp_path, site, "render: true,", "{name: .name, price: .price}")
    site["/"] = app("/price", also="fetch('/visits/1')")
    assert [work.run(command).status for command in ("check", "baseline")] == [0, 0]
    site["/"], site["/price"] = app("/price", '<p class="cost"></p>', "fetch('/visits/2')"), "$26.50"
    assert work.run("heal").statuses["a.price"] == "repaired"
    site["/price"] = "$27.50"
    assert work.run("check").status == 0


@in_a_browser
def test_a_first_baseline_takes_the_sites_own_failure_only_when_told_to(site, tmp_path):
    site["/"], work = app("/price"), Workspace(tmp_path)
    work.write(f"pages: {{a: {{url: '{site.url()}', render: true, fields: {{price: .price}}}}}}")
    refused = work.run("baseline")
    assert (refused.status, "--force --only a" in refused.output) == (3, True)
    assert work.run("baseline", "--force", "--only", "a").status == 0


@in_a_browser
def test_a_page_whose_data_is_an_error_with_status_200_is_not_ok(site, tmp_path):
    site["/"] = app("/price").replace("r.text().then(text =>", "r.json().then(({data: {price: text}}) =>")
    site["/price"] = '{"code": 0, "data": {"price": "$24.95"}}'
    work = recorded(tmp_path, site, "render: true,", "{name: .name, price: .price}")
    site["/price"] = '{"code": 0, "data": {"price": "$26.50"}, "took": 3}'
    assert work.run("check").status == 0
    site["/price"] = '{"code": 1001, "data": null}'
    assert work.run("heal").why("a.price").count("/price answered without its usual data") == 1


@pytest.mark.parametrize(
    ("usual", "today", "lacks"),
    [
        ('{"status": "ok", "price": 3}', '{"status": "error", "message": "Busy"}', True),
        ('{"data": {"a": 1}}', '{"data": null, "errors": [{}]}', True),
        ("[1]", "<h1>Log in</h1>", True),
        ('{"items": [1], "next": "/2"}', '{"items": []}', False),
        ('{"p101": {}}', '{"p102": {}}', False),
        ('{"items": [1]}', json.dumps({"results": list(range(500))}), False),
    ],
    ids=["status", "graphql", "no json", "empty list", "keyed by id", "new form"],
)
def test_an_error_is_told_from_other_data_by_its_keys(usual, today, lacks):
    assert JsonShape.of(today.encode()).lacks(list(JsonShape.of(usual.encode()).data_keys)) == lacks
