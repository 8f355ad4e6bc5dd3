import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from selheal_action.fetch.results import examine
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import Settings
from selheal_action.page.text import visible_text
from tests.support.network import PUBLIC, FakeInternet, hasty_fetcher
from tests.support.server import Reply, redirect

RENDER = Settings(render=True)
TEXT = "A line of text that is long enough for the page not to be blank."
SHELL = "<div id=root></div><script src=/app.js></script>"
APP = "fetch('/data').then(r => r.text()).then(text => { root.innerHTML = `<p>${text}</p>` })"


def needs_chromium(test):
    return pytest.mark.chromium(pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")(test))


@pytest.fixture(scope="module")
def browser():
    with hasty_fetcher() as fetcher:
        yield fetcher


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def shown(result):
    return visible_text(result.document().root)


@needs_chromium
def test_a_shell_names_the_key_and_with_it_gives_its_content(site, browser):
    site["/old"], site["/app"], site["/app.js"] = redirect("/app"), SHELL, script(APP)
    site["/data"] = Reply(TEXT, delay=0.8)
    assert "render: true" in examine(browser.fetch(Target(site.url("/app")))).message
    assert visible_text(examine(browser.fetch(Target(site.url("/old"), RENDER))).root) == TEXT
    assert site.hits("/app") == 2
    assert all(request.headers["User-Agent"].startswith("selheal") for request in site.requests)


@needs_chromium
def test_pages_render_side_by_side_in_any_encoding_and_with_their_fragment(site, browser):
    html = f"<p>{TEXT}日本語の本<script>document.write(location.hash)</script>"
    site["/a"], site["/b"] = html.encode(), f"<meta charset=shift_jis>{html}".encode("shift_jis")
    site["/c"] = html.encode("euc_jp")
    targets = [Target(site.url(f"/{name}#x"), RENDER) for name in "ab"]
    targets.append(Target(site.url("/c#x"), Settings(render=True, encoding="euc-jp")))
    with ThreadPoolExecutor(3) as pool:
        assert [shown(result) for result in pool.map(browser.fetch, targets)] == [f"{TEXT}日本語の本#x"] * 3


@needs_chromium
def test_a_script_may_set_cookies_and_move_on(site, browser):
    opening = "<script>document.cookie = 'b=' + document.cookie.length; location = '/next'</script>"
    site["/start"], site["/next"] = Reply(opening, headers={"Set-Cookie": "a=1"}), redirect("/end/")
    site["/end/"] = lambda request: f"<p>{TEXT} {request.headers['Cookie']}"
    result = browser.fetch(Target(site.url("/start"), RENDER))
    assert (shown(result), result.url) == (f"{TEXT} a=1; b=3", site.url("/end/"))


@needs_chromium
@pytest.mark.parametrize(("destination", "kind"), [("/login", "login"), ("/gone", "not found"), ("/a", "limit")])
def test_where_a_script_leads_is_judged_like_a_redirect(site, browser, destination, kind):
    site["/a"], site["/login"] = f"<script>location = '{destination}'</script>", TEXT
    assert browser.fetch(Target(site.url("/a"), RENDER)).kind == kind


@needs_chromium
def test_secrets_go_to_the_pages_own_origin_only(site, other, browser, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", secret := "tok3n-Value-9f2")
    options = "{method: 'POST', body: location.href, referrerPolicy: 'unsafe-url'}"
    report = f"fetch('{other.url('/log?')}' + location.href, {options})"
    site["/app"], site["/app.js"] = SHELL, script(f"{APP}; {report}")
    site["/data"] = lambda request: f"{TEXT} {request.headers['X-Key']}"
    result = browser.fetch(
        Target(site.url("/app?k=${SELHEAL_KEY}"), Settings({"X-Key": "${SELHEAL_KEY}"}, render=True))
    )
    assert shown(result) == TEXT + " ${SELHEAL_KEY}"
    assert other.hits("/log") == 1
    assert secret not in "".join(f"{request.path}{request.headers}{request.body}" for request in other.requests)


@needs_chromium
def test_a_public_page_cannot_reach_inside_by_any_kind_of_request(site, other):
    inside = other.url("/admin")
    socket = inside.replace("http", "ws")
    site["/hop"] = redirect(inside)
    site["/"] = f"""<p>{TEXT}</p><img src={inside}><iframe src={inside}></iframe><script src={inside}></script>
        <link rel=prefetch href={inside}><script>
        fetch('{inside}'); fetch('/hop'); navigator.sendBeacon('{inside}'); open('{inside}');
        new WebSocket('{socket}');
        new Worker(URL.createObjectURL(new Blob([`fetch('{inside}'); new WebSocket('{socket}')`])));
        fetch('/last')</script>"""
    site["/leave"] = f"<script>location = '{inside}'</script>"
    internet = FakeInternet(site, {"news.test": [[PUBLIC]]})
    with hasty_fetcher(internet) as fetcher:
        assert shown(fetcher.fetch(Target("http://news.test/", RENDER))) == TEXT
        assert fetcher.fetch(Target("http://news.test/leave", RENDER)).kind == "refused"
    assert (site.hits("/last"), other.requests, set(internet.dialled)) == (1, [], {PUBLIC})


@needs_chromium
def test_a_script_that_never_yields_is_past_a_limit(site):
    site["/"] = "<script>for (;;);</script>"
    with hasty_fetcher(render=0.2) as fetcher:
        assert fetcher.fetch(Target(site.url(), RENDER)).kind == "limit"


def test_a_feed_is_never_rendered(site, fetcher):
    site["/feed"] = b"<rss/>"
    assert fetcher.fetch(Target(site.url("/feed"), RENDER, is_feed=True)).content == b"<rss/>"


def test_without_playwright_the_extra_is_named(site, fetcher, monkeypatch):
    monkeypatch.delitem(sys.modules, "selheal_action.fetch.browser", raising=False)
    monkeypatch.setitem(sys.modules, "playwright", None)
    site["/"] = SHELL
    assert "`render` extra" in fetcher.fetch(Target(site.url(), RENDER)).message


@needs_chromium
def test_crawl_delay_holds_between_pages_and_not_for_their_scripts(site):
    site["/robots.txt"], site["/"], site["/app.js"] = "User-agent: *\nCrawl-delay: 10", SHELL, script(APP)
    site["/data"] = TEXT
    with hasty_fetcher(render=8) as fetcher:
        assert shown(fetcher.fetch(Target(site.url(), RENDER))) == TEXT


@needs_chromium
def test_a_page_that_has_not_finished_loading_is_unchecked(site):
    site["/"], site["/app.js"] = f"<p>{TEXT}</p>{SHELL}", Reply("", delay=10)
    with hasty_fetcher(render=1) as fetcher:
        assert "not finished loading" in fetcher.fetch(Target(site.url(), RENDER)).message


@needs_chromium
def test_requests_that_failed_or_never_ended_are_known_unless_they_were_made_good(site):
    site["/slow"], site["/flaky"] = Reply(delay=20), [Reply(status=401), "Fine"]
    site["/"] = f"""<p>{TEXT}</p><link rel=stylesheet href=/a.css><script src=/a.js></script><script>
        fetch('/slow?a=1'); fetch('/flaky').then(() => fetch('/flaky'))</script>"""
    with hasty_fetcher(render=10) as fetcher:
        failed = {each.url: each.failure for each in fetcher.fetch(Target(site.url(), RENDER)).requests if each.failure}
    assert failed == {site.url("/a.js"): "answered HTTP 404", site.url("/slow"): "did not finish"}


@needs_chromium
def test_a_browser_that_does_not_start_hides_no_other(site, tmp_path, monkeypatch):
    (stub := tmp_path / "chromium").write_text("#!/bin/sh\necho 'Install the snap' >&2\nexit 1\n")
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    site["/"] = f"<p>{TEXT}"
    with hasty_fetcher() as fetcher:
        assert shown(fetcher.fetch(Target(site.url(), RENDER))) == TEXT
