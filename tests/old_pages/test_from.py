"""`baseline --from`, on recordings that the real tools write."""

import gzip
import json
import shutil
import subprocess
import sys
import zipfile

import brotli
import pytest

from selheal_action.old_pages import cassette, har, recordings
from tests.support import old_shop, shop
from tests.support.archives import Capture, write_warc
from tests.support.server import Reply, Site, redirect
from tests.support.workspace import Workspace

COOKIE = "session=oatmeal4711"
# The recordings lack the list's first products, as when a person clicked only on some.
VISITED = shop.products()[4:6]
PATHS = ["/start", *(item["link"] for item in VISITED)]
URL = "https://shop.example/new"

SCRAPY = """
import sys, scrapy
from scrapy.crawler import CrawlerProcess
class Shop(scrapy.Spider):
    name, start_urls = "shop", sys.argv[3:]
    def parse(self, response): pass
settings = dict(HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=sys.argv[1], HTTPCACHE_GZIP=sys.argv[2] == "gzip")
process = CrawlerProcess(dict(settings, COOKIES_ENABLED=False, TELNETCONSOLE_ENABLED=False))
process.crawl(Shop)
process.start()
"""
VCR = """
import sys, requests, vcr
kind = "json" if sys.argv[1].endswith("json") else "yaml"
with vcr.use_cassette(sys.argv[1], serializer=kind, decode_compressed_response=sys.argv[2] == "decoded"):
    for url in sys.argv[3:]: requests.get(url)
"""
WARCIO = """
import sys
from warcio.capture_http import capture_http
import requests
with capture_http(sys.argv[1], gzip=sys.argv[2] == "gzip"):
    for url in sys.argv[3:]: requests.get(url)
"""
CHROMIUM = """
import shutil, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    context = browser.new_context(record_har_path=sys.argv[1], record_har_content=sys.argv[2])
    for url in sys.argv[3:]: context.new_page().goto(url)
    context.close()
"""
needs_chromium = [pytest.mark.chromium, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]


@pytest.fixture
def site():
    def packed(html, coding, pack):
        headers = {"Content-Encoding": coding, "Set-Cookie": COOKIE, "Content-Type": "text/html; charset=windows-1252"}
        return Reply(pack(html.encode("cp1252")), headers=headers)

    pages = {"/start": redirect("/shop/new"), "/shop/new": packed(old_shop.front(), "br", brotli.compress)}
    with Site(pages | {p["link"]: packed(old_shop.product(p), "gzip", gzip.compress) for p in VISITED}) as site:
        yield site


@pytest.fixture
def work(tmp_path):
    work = Workspace(tmp_path)
    work.write(old_shop.selectors(URL))
    return work


@pytest.mark.parametrize(
    ("script", "name", "option"),
    [
        pytest.param(SCRAPY, "httpcache", "plain", id="scrapy"),
        pytest.param(SCRAPY, "httpcache", "gzip", id="scrapy-gzip"),
        pytest.param(VCR, "shop.yaml", "plain", id="vcrpy"),
        pytest.param(VCR, "shop.yaml", "decoded", id="vcrpy-decoded"),
        pytest.param(WARCIO, "shop.warc.gz", "gzip", id="warc-gz"),
        pytest.param(WARCIO, "shop.warc", "plain", id="warc"),
        pytest.param(CHROMIUM, "shop.har", "embed", id="har", marks=needs_chromium),
        pytest.param(CHROMIUM, "shop.har", "attach", id="har-attached", marks=needs_chromium),
        pytest.param(CHROMIUM, "shop.zip", "attach", id="har-zip", marks=needs_chromium),
    ],
)
def test_a_recording_gives_the_baseline_that_heals_the_site(tmp_path, work, site, script, name, option):
    subprocess.run([sys.executable, "-c", script, tmp_path / name, option, *map(site.url, PATHS)], check=True)
    site.requests.clear()
    work.write(old_shop.selectors(site.url("/start"), "follow: front.link"))

    outcome = work.run("baseline", "--from", tmp_path / name)

    assert (outcome.status, site.requests) == (0, []), outcome.output
    assert work.entries()["price"]["profile"]["values"] == [shop.column("price")]
    assert work.entries("product")["title"]["profile"]["values"] == [[f"{p['name']} – café"] for p in VISITED]
    assert "oatmeal" not in outcome.output + work.baseline.read_text("utf-8")
    site["/shop/new"] = old_shop.front(day=1, redesigned=True)
    healed = work.run("heal", "--only", "front")
    assert healed.rows["front.price"]["status"] == "repaired"
    assert healed.rows["front.price"]["after_values"][0] == shop.column("price", day=1)[0]


def days(*redesigned):
    return [Capture(URL, f"202601{1 + n:02}", old_shop.front(n, redesigned=new)) for n, new in enumerate(redesigned)]


def test_the_newest_copy_that_works_is_taken_and_named(tmp_path, work):
    outcome = work.run("baseline", "--from", write_warc(tmp_path / "a.warc", days(*[False] * 4, *[True] * 6)))
    assert "front: read from the copy of 2026-01-04" in outcome.output
    assert work.entries()["name"]["profile"]["values"] == [shop.column("name", day=3)]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_is_read_and_a_revisit_finds_its_page(tmp_path, work, compression):
    pages = {"first": "<p>Another page", "other": old_shop.front()}
    captures = [Capture(f"https://shop.example/{name}", "20260101", html) for name, html in pages.items()]
    with zipfile.ZipFile(tmp_path / "crawl.wacz", "w", compression) as wacz:
        wacz.writestr("datapackage.json", "{}")
        with wacz.open("archive/data.warc.gz", "w", force_zip64=True) as member:
            member.write(write_warc(tmp_path / "data.warc.gz", [*captures, *days(False)]).read_bytes())
    assert work.run("baseline", "--from", tmp_path / "crawl.wacz").status == 0


def test_a_url_is_matched_as_people_vary_it(tmp_path, work):
    work.write(old_shop.selectors("http://shop.example/new?b=2&a=é#top"))
    capture = Capture("https://www.shop.example/new/?a=%C3%A9&b=2", "20260101", old_shop.front())
    assert work.run("baseline", "--from", write_warc(tmp_path / "a.warc", [capture])).status == 0


def test_a_feeds_entries_come_from_before_the_break(tmp_path, work):
    origin, captures = "https://shop.example", []
    for day, redesigned in enumerate([False, True]):
        captures.append(Capture(f"{origin}/feed", f"2026010{1 + day}", old_shop.feed(origin, day)))
        for item in shop.products(3, day):
            captures.append(Capture(origin + item["link"], "20260102", old_shop.product(item, redesigned=redesigned)))
    work.write(old_shop.selectors(URL, f"feed: {origin}/feed"))
    assert work.run("baseline", "--only", "product", "--from", write_warc(tmp_path / "a.warc", captures)).status == 0
    assert work.entries("product")["price"]["profile"]["values"] == [[price] for price in shop.column("price", 2)]


@pytest.mark.parametrize(
    ("captures", "said"),
    [
        ([Capture("https://shop.example/old", "20260101", old_shop.front())], "there is no copy of it in"),
        ([Capture(URL, "20260101", old_shop.front(), warc_headers={"WARC-Truncated": "length"})], "cut short"),
        ([Capture(URL, "20260101", gzip.compress(b" " * 30_000_000))], "past the limit of 20 MB"),
        ([Capture(URL, "20260101", b"\x1f\x8b\x08 damaged" * 9)], "damaged"),
        ([Capture(URL, "20260101", "<title>Just a moment...</title><h1>Checking your browser</h1>")], "bot check"),
        (
            [
                Capture(URL, "20260101", status=302, headers={"Location": "/"}),
                Capture("https://shop.example/", "20260101", old_shop.front()),
            ],
            "home page",
        ),
    ],
)
def test_a_copy_that_is_not_the_page_is_not_recorded(tmp_path, work, captures, said):
    outcome = work.run("baseline", "--from", write_warc(tmp_path / "a.warc", captures))
    assert (outcome.status, work.baseline.exists()) == (3, False)
    assert said in outcome.why("front.name")


def test_a_warc_that_ends_in_the_middle_of_the_page_is_not_recorded(tmp_path, work):
    path = write_warc(tmp_path / "a.warc", days(False))
    path.write_bytes(path.read_bytes()[:-1200])
    assert "cut short" in work.run("baseline", "--from", path).why("front.name")


def test_a_har_saved_without_content_says_so(tmp_path, work):
    response = {"status": 200, "headers": [], "content": {"mimeType": "text/html"}}
    entry = {"startedDateTime": "2026-01-01T00:00:00Z", "request": {"method": "GET", "url": URL}, "response": response}
    (tmp_path / "a.har").write_text(json.dumps({"log": {"entries": [entry]}}), "utf-8-sig")
    assert "save it with content" in work.run("baseline", "--from", tmp_path / "a.har").why("front.name")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("<html>One page</html>", "use --page NAME=FILE"),
        ('{"log": {"entries": [{"cookie": "oatmeal", ', "damaged"),
        ("interactions: !!python/object/apply:print [oatmeal]", "not in its usual form"),
        ("PK oatmeal", "damaged"),
    ],
)
def test_a_file_that_is_no_recording_is_an_error_that_quotes_none_of_it(tmp_path, work, content, said):
    (tmp_path / "file").write_text(content)
    outcome = work.run("baseline", "--from", tmp_path / "file")
    assert outcome.status == 2
    assert said in outcome.output and "oatmeal" not in outcome.output


def test_a_har_may_be_larger_than_the_limit_for_one_response(tmp_path, work, monkeypatch):
    def baseline_from(*texts):
        responses = ({"status": 200, "content": {"mimeType": "text/html", "text": text}} for text in texts)
        entry = {"startedDateTime": "2026-01-01T00:00:00Z", "request": {"method": "GET", "url": URL}}
        entries = [entry | {"response": response} for response in responses]
        (tmp_path / "a.har").write_text(json.dumps({"log": {"entries": entries}}))
        return work.run("baseline", "--from", tmp_path / "a.har")

    monkeypatch.setattr(har, "MAX_ENTRY_BYTES", 1_000_000)
    monkeypatch.setattr(har, "_CHUNK", 100_000)
    assert baseline_from(*["x" * 800_000] * 3, old_shop.front()).status == 0
    assert "one response in it is past the limit of 1 MB" in baseline_from("x" * 1_300_000).output


def test_a_recording_past_the_limit_is_refused_by_its_unpacked_size(tmp_path, work, monkeypatch):
    warc = write_warc(tmp_path / "a.warc", days(False))
    with zipfile.ZipFile(tmp_path / "a.wacz", "w", zipfile.ZIP_DEFLATED) as wacz:
        wacz.write(warc, "archive/a.warc")
    monkeypatch.setattr(recordings, "MAX_FILE_BYTES", warc.stat().st_size - 1)
    for path in (warc, tmp_path / "a.wacz"):
        assert "GB for a recording" in work.run("baseline", "--from", path).output


def test_input_past_a_limit_is_refused(tmp_path, work, monkeypatch):
    monkeypatch.setattr(recordings, "MAX_PAGES", 2)
    assert (
        "limit of 2 recorded" in work.run("baseline", "--from", write_warc(tmp_path / "a.warc", days(0, 0, 0))).output
    )
    with (tmp_path / "a.yaml").open("w") as file:
        file.write("interactions:\n")
        file.truncate(cassette.MAX_CASSETTE_BYTES + 1)
    assert "limit of 30 MB" in work.run("baseline", "--from", tmp_path / "a.yaml").output
