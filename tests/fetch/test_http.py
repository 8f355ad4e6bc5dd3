import gzip
import pickle
import ssl
import threading
import time
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpcore
import pytest
import trustme

from selheal_action.fetch.certificates import CA_VARIABLES
from selheal_action.fetch.results import examine
from selheal_action.fetch.targets import Target
from selheal_action.fetch.throttle import PER_HOST
from selheal_action.files.spec import Settings
from selheal_action.page.document import MAX_BYTES
from tests.support.network import FakeInternet, hasty_fetcher
from tests.support.server import Reply, Site, redirect

PAGE = b"<h1>Hello</h1><p>A page.</p>"
NO_ROBOTS = Settings(robots=False)


def test_a_page_comes_with_an_honest_user_agent_and_can_go_to_another_process(site, fetcher):
    site["/"] = PAGE
    result = pickle.loads(pickle.dumps(fetcher.fetch(Target(site.url()))))
    assert examine(result).root.findtext(".//h1") == "Hello"
    assert all(request.headers["User-Agent"].startswith("selheal") for request in site.requests)


def test_headers_pasted_from_a_browser_are_sent_but_for_those_that_would_spoil_the_answer(site, fetcher):
    site["/"] = PAGE
    headers = {"User-Agent": "Mine", "Accept-Encoding": "br, zstd", "If-None-Match": "x", "X-Town": "Zürich"}
    fetcher.fetch(Target(site.url(), Settings(headers)))
    sent = site.requests[-1].headers
    assert (sent.get_all("User-Agent"), sent["Accept-Encoding"], sent["If-None-Match"]) == (["Mine"], "gzip", None)
    assert sent["X-Town"].encode("latin-1").decode() == "Zürich"


def test_an_address_may_hold_spaces_and_other_scripts(site, fetcher):
    site["/%E6%9C%AC%20a"] = PAGE
    assert fetcher.fetch(Target(site.url("/本 a#top"))).content == PAGE


def test_a_shared_address_is_fetched_once_and_once_more_to_confirm(site, fetcher):
    site["/"] = [Reply(b"first", delay=0.05), b"second", b"third"]
    with ThreadPoolExecutor(8) as pool:
        first = set(pool.map(lambda _: fetcher.fetch(Target(site.url())).content, range(8)))
        second = set(pool.map(lambda _: fetcher.fetch(Target(site.url()), again=True).content, range(8)))
    assert (first, second, site.hits("/"), site.hits("/robots.txt")) == ({b"first"}, {b"second"}, 2, 1)


def test_pages_that_share_an_address_keep_their_own_encodings(site, fetcher):
    site["/"] = "<p>é</p>".encode("cp1252")
    pages = [fetcher.fetch(Target(site.url(), Settings(encoding=name))) for name in ("cp1252", "cp1251")]
    assert ([page.document().root.findtext(".//p") for page in pages], site.hits("/")) == (["é", "й"], 1)


def test_fetched_pages_are_not_kept_in_memory(site, fetcher):
    site.default = b"x" * 1_000_000
    fetcher.fetch(Target(site.url(), NO_ROBOTS))
    tracemalloc.start()
    try:
        for number in range(30):
            fetcher.fetch(Target(site.url(f"/{number}"), NO_ROBOTS))
        assert tracemalloc.get_traced_memory()[0] < 4_000_000
    finally:
        tracemalloc.stop()


def test_a_host_gets_only_a_few_requests_at_once(site, fetcher):
    under_way, seen, together = [], [], threading.Barrier(PER_HOST, timeout=10)

    def slow(request):
        under_way.append(request)
        together.wait()
        time.sleep(0.02)
        seen.append(len(under_way))
        under_way.pop()
        return PAGE

    site.default = slow
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: fetcher.fetch(Target(site.url(f"/{n}"), NO_ROBOTS)), range(3 * PER_HOST)))
    assert max(seen) == PER_HOST


def test_a_cookie_set_on_a_redirect_joins_the_users_own(site, fetcher):
    site["/"] = redirect("/in", **{"Set-Cookie": "visit=1"})
    site["/in"] = lambda request: request.headers["Cookie"]
    assert fetcher.fetch(Target(site.url(), Settings({"Cookie": "lang=en"}))).content == b"lang=en; visit=1"


def test_a_redirect_loop_is_past_a_limit(site, fetcher):
    site["/"] = redirect("/")
    assert (fetcher.fetch(Target(site.url())).kind, site.hits("/")) == ("limit", 11)


@pytest.mark.parametrize(
    "fault", [Reply(status=502), Reply(b"", None), Reply(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<p>", None)]
)
def test_a_passing_fault_is_tried_again(site, fetcher, fault):
    site["/"] = [fault, fault, PAGE]
    assert fetcher.fetch(Target(site.url())).content == PAGE


@pytest.mark.parametrize(("status", "tries"), [(500, 3), (404, 1), (403, 1)])
def test_tries_are_few(site, fetcher, status, tries):
    site["/"] = Reply(status=status)
    assert (f"HTTP {status}" in fetcher.fetch(Target(site.url())).message, site.hits("/")) == (True, tries)


def test_retry_after_is_waited_for(site, fetcher):
    site["/"] = [Reply(status=429, headers={"Retry-After": "1"}), PAGE]
    start = time.monotonic()
    assert fetcher.fetch(Target(site.url())).content == PAGE
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize("when", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_a_long_retry_after_spares_the_whole_host(site, fetcher, when):
    site["/a"] = Reply(status=503, headers={"Retry-After": when})
    kinds = [fetcher.fetch(Target(site.url(path))).kind for path in ("/a", "/b")]
    assert (kinds, site.hits("/a"), site.hits("/b")) == (["maintenance"] * 2, 1, 0)


def trickle(opening):
    yield opening
    for _ in range(400):
        time.sleep(0.05)
        yield b"x"


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"])
def test_the_time_out_is_on_the_whole_response(site, opening):
    site["/"] = lambda _: Reply(trickle(opening), None)
    with hasty_fetcher(response=0.3, tries=1) as fetcher:
        assert "timed out" in fetcher.fetch(Target(site.url(), NO_ROBOTS)).message


def test_closing_ends_a_fetch_that_is_under_way(site, fetcher):
    site["/"] = Reply(PAGE, delay=25)
    with ThreadPoolExecutor(1) as pool:
        fetching = pool.submit(fetcher.fetch, Target(site.url()))
        while not site.hits("/"):
            time.sleep(0.01)
        fetcher.close()
        assert fetching.result(timeout=15).kind == "network"


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(PAGE)),
        ("gzip", gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]) + b"\n"),
        ("deflate", zlib.compress(PAGE)),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("UTF-8", PAGE),
    ],
    ids=["gzip", "two members", "zlib", "raw deflate", "no coding"],
)
def test_compressed_pages_are_read_whole(site, fetcher, coding, body):
    site["/"] = Reply(body, headers={"Content-Encoding": coding})
    assert fetcher.fetch(Target(site.url())).content == PAGE


def test_a_compressed_page_that_is_cut_short_is_no_page(site, fetcher):
    site["/"] = Reply(gzip.compress(PAGE * 99)[:-12], headers={"Content-Encoding": "gzip"})
    assert "cut short" in fetcher.fetch(Target(site.url())).message


def test_the_size_limit_holds_before_and_after_decompression(site, fetcher):
    site["/packed"] = Reply(gzip.compress(b" " * MAX_BYTES, 1) * 100, headers={"Content-Encoding": "gzip"})
    site["/endless"] = Reply(iter(lambda: b" " * 65536, None))
    assert [fetcher.fetch(Target(site.url(path))).kind for path in ("/packed", "/endless")] == ["limit", "limit"]


@pytest.mark.parametrize(
    "address",
    [
        "http://",
        "http://[bad/",
        "http://a:port/",
        "ftp://a.test/",
        "http://a b.test/",
        "http://a..test/",
        "http://site.test/\x00",
        "http://unknown.test/",
    ],
)
def test_a_bad_address_is_unchecked(site, address):
    with hasty_fetcher(FakeInternet(site, {"site.test": [["8.0.0.1"]]})) as fetcher:
        assert fetcher.fetch(Target(address, NO_ROBOTS)).kind in ("refused", "network")
    assert site.requests == []


def test_an_international_name_is_looked_up_as_it_is_sent(site):
    site["/"] = PAGE
    with hasty_fetcher(FakeInternet(site, {"xn--strae-oqa.test": [["8.0.0.1"]]})) as fetcher:
        assert fetcher.fetch(Target("http://straße.test/")).content == PAGE
    assert site.requests[-1].headers["Host"] == "xn--strae-oqa.test"


def test_a_proxy_from_the_environment_is_used_unless_no_proxy_names_the_host(site, other, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://me:pw@127.0.0.1:{other.port}")
    site["/"] = PAGE
    with hasty_fetcher() as fetcher:
        assert b"Another origin" in fetcher.fetch(Target(site.url())).content
    assert (other.requests[-1].path, other.requests[-1].headers["Proxy-Authorization"]) == (
        site.url(),
        "Basic bWU6cHc=",
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with hasty_fetcher() as fetcher:
        assert fetcher.fetch(Target(site.url())).content == PAGE


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_https_needs_a_known_authority_and_the_right_name(tmp_path, monkeypatch, variable):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("shop.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in CA_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with Site({"/": PAGE}, tls=tls) as site:
        internet = FakeInternet(site, {"shop.test": [["8.0.0.1"]], "wrong.test": [["8.0.0.1"]]})
        with hasty_fetcher(internet) as fetcher:
            assert "SSL_CERT_FILE" in fetcher.fetch(Target("https://shop.test/")).message
        monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
        with hasty_fetcher(internet) as fetcher:
            assert fetcher.fetch(Target("https://shop.test/")).content == PAGE
            assert "mismatch" in fetcher.fetch(Target("https://wrong.test/")).message


def test_a_network_error_with_no_words_of_its_own_is_named(site):
    class Silent(FakeInternet):
        def connect_tcp(self, *_, **__):
            raise httpcore.ConnectError

    with hasty_fetcher(Silent(site, {"shop.test": [["8.0.0.1"]]})) as fetcher:
        assert fetcher.fetch(Target("http://shop.test/")).message == "network error: ConnectError"
