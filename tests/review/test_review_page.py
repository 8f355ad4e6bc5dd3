import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from lxml import html

from selheal_action.errors import FileError
from selheal_action.report.html import review_page
from selheal_action.run.results import FieldResult, FileResult, RunResult, Snapshot
from tests.choosers.cases import page, suggestion
from tests.support import newsroom

PATH = Path("selectors/news.yml")


def row(name, *selectors, status="repaired", **others):
    offers = tuple(suggestion(text, confidence) for text, confidence in zip(selectors, (0.97, 0.02), strict=False))
    best = {"new_selector": selectors[0], "confidence": 0.97, "after_count": 13} if selectors else {}
    return FieldResult("front", name, 7, status, "p.old", suggestions=offers, **best, **others)


def review(rows, *sources, spec=None):
    spec = spec or page(**{each.field: each.new_selector or "p.old" for each in rows})
    snapshots = tuple(Snapshot(spec, f"https://news.test/{n}", source) for n, source in enumerate(sources))
    return review_page(RunResult([FileResult(PATH, tuple(rows), snapshots=snapshots)]))


def frame(report):
    return html.document_fromstring(html.document_fromstring(report).find(".//iframe").get("srcdoc"))


def boxed(report, kind):
    return [element.text_content() for element in frame(report).find_class(kind)]


def headlines():
    rows = [row("headline", "main h3", "aside li p"), row("time", "main time", status="review")]
    return review(rows, newsroom.front_page(h3=True), newsroom.front_page(h3=True, day=5))


def test_the_adopted_the_suggested_and_the_runner_up_are_each_boxed():
    report = headlines()
    assert boxed(report, "adopted") == newsroom.front_values()["headline"]
    assert boxed(report, "suggested") == newsroom.front_values()["time"]
    assert boxed(report, "runner-up") == newsroom.ranking_headlines()


def test_an_adopted_element_is_not_labelled_with_a_field_that_it_lost():
    report = review([row("a", "h1", "h2"), row("b", "h2")], "<h1>x</h1><h2>y</h2>")
    assert frame(report).xpath("//@data-label") == ["a", "b"]


def test_counts_values_and_reasons_stand_beside_the_page():
    facts = {"before_count": 13, "broken_count": 0, "before_values": ("Old value",), "after_values": ("New value",)}
    report = review([row("title", "h1", "h2", reasons=("A reason",), **facts)], "<h1>x</h1>")
    card = " ".join(html.document_fromstring(report).find(".//article").text_content().split())
    for expected in (
        "13 when it last worked, 0 now",
        "13 found, confidence 0.97",
        "Old value",
        "New value",
        "A reason",
    ):
        assert expected in card
    assert "value of h2" in card


def test_no_repair_is_shown_as_certain():
    report = review([replace(row("title", "h1"), confidence=0.999)], "<h1>x</h1>")
    assert "confidence 0.99" in report


def test_a_field_is_boxed_only_where_its_records_read_it():
    source = "<li><b>1</b><b>extra</b></li><li><b>2</b></li><b>outside</b>"
    assert boxed(review([row("n", "b")], source, spec=page(item="li", n="b")), "adopted") == ["1", "2"]


def test_the_open_pull_requests_selector_is_boxed_though_it_has_no_suggestion():
    kept = replace(row("title", "h1"), suggestions=(), kept=True)
    assert boxed(review([kept], "<h1>Title</h1>"), "adopted") == ["Title"]


@pytest.mark.parametrize(
    ("source", "selector", "shown"),
    [
        ('<head><meta name="author" content="Ann"></head><p>x', "meta::attr(content)", 'content="Ann"'),
        ('<img src="/a.png" alt="A pier">', "img::attr(src)", 'src="/a.png"'),
        ("<head><title>Harbour</title></head>", "title", "Harbour"),
        ("<relative-time>today</relative-time>", "relative-time", "today"),
        ("<select><option>Small</option></select>", "option", "Small"),
        ("<svg><text>4.5</text></svg>", "svg text", "4.5"),
        ('<script type="application/ld+json">{"a": "<b>"}</script>', "script::text", '{"a": "<b>"}'),
        ("<div><td>Stray cell</td></div>", "td", "Stray cell"),
        ("<table><tr><td>Cell</td></tr></table>", "tr", "Cell"),
        ("<p><span><div>Block in a paragraph</div></span></p>", "p", "Block in a paragraph"),
        ("<fb:name>A\x01nn</fb:name>", "body > *", "nn"),
    ],
)
def test_what_a_browser_would_not_show_gets_a_box_too(source, selector, shown):
    (element,) = frame(review([row("a", selector)], source)).find_class("adopted")
    assert shown in element.text_content() + element.get("data-value", "")


def test_a_page_can_not_draw_a_box_or_hide_ours():
    source = '<style>h1{display:none}</style><h1 hidden>Real</h1><p class="adopted" data-boxes="0:adopted">Fake</p>'
    shown = frame(review([row("title", "h1")], source))
    assert [element.text for element in shown.xpath("//*[@class or @data-boxes]")] == ["Real"]
    assert shown.xpath("//*[@hidden] | //body//style") == []


def test_a_page_without_a_snapshot_still_has_its_fields():
    report = review([row("title", "h1")])
    assert "<iframe" not in report and "This page is not shown" in report and "<code>h1</code>" in report


def test_a_run_with_nothing_broken_says_so_and_names_what_failed():
    unchecked = FileResult(PATH, (row("title", status="unchecked", reasons=("a bot check",)),), notes=("a note",))
    report = review_page(RunResult([unchecked, FileResult(PATH, error=FileError(PATH, 3, "a bad key"))]))
    assert all(words in report for words in ("nothing to review", "front: a bot check", "a note", ":3: a bad key"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open a file as a person would."""

    def open_tab(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        tab = context.new_page()
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    with browser.new_context(viewport={"width": 1200, "height": 600}) as context:
        yield open_tab


@pytest.fixture
def listener():
    """A server that notes each connection, so that even a `preconnect` counts."""

    class Server(ThreadingHTTPServer):
        connections = 0

        def process_request(self, request, address):
            self.connections += 1
            super().process_request(request, address)

    with Server(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def busy_page(server):
    """All that an ordinary site loads and runs."""
    at, ran = f"http://127.0.0.1:{server.server_port}", "top.document.title='ran'"
    return f"""<html><head><link rel="stylesheet" href="{at}/a.css"><link rel="preconnect" href="{at}">
    <style>@import "{at}/b.css"; h1 {{ background: url({at}/c.png) }}</style><script src="{at}/d.js"></script></head>
    <body onload="{ran}"><h1 style="background:url({at}/e.png)" onclick="{ran}">Title</h1><script>{ran}</script>
    <img src="{at}/f.png" onerror="{ran}"><iframe src="{at}/g"></iframe><video poster="{at}/h.png"></video>
    <svg onload="{ran}"><image href="{at}/i.png"/></svg><object data="{at}/j"></object><a href="{at}/k">Link</a>
    <form action="{at}/l"><button>Send</button></form><noscript><img src="{at}/m.png"></noscript></body></html>"""


@pytest.mark.chromium
def test_the_busy_page_does_run_and_load_when_it_is_opened_itself(show, listener):
    assert show(busy_page(listener)).title() == "ran"
    assert listener.connections > 5


@pytest.mark.chromium
def test_nothing_runs_or_loads_from_the_page_its_values_or_its_reasons(show, listener):
    busy = busy_page(listener)
    refresh = f'<meta http-equiv="refresh" content="0;url=http://127.0.0.1:{listener.server_port}/">'
    texts = {"before_values": (busy,), "after_values": (busy,), "reasons": (busy,)}
    tab = show(review([row(busy, "h1", "script::text", **texts), row("b", "img::attr(src)")], refresh + busy))
    for text in ("Title", "Link", "Send"):
        tab.frames[1].get_by_text(text, exact=True).click()
    tab.wait_for_timeout(1000)
    assert (tab.title(), listener.connections, len(tab.frames)) == ("selheal review", 0, 2)
    assert "<script>top.document.title='ran'</script>" in tab.locator(".reasons").first.inner_text()


@pytest.mark.chromium
def test_the_browser_stops_them_too_if_the_sanitiser_ever_lets_them_by(show, listener, monkeypatch):
    loading = busy_page(listener).replace('rel="preconnect"', "").replace("iframe", "div")
    monkeypatch.setattr("selheal_action.report.html.boxed", lambda *arguments: loading)
    tab = show(review([row("title", "h1")], "<h1>Title</h1>"))
    tab.wait_for_timeout(1000)  # with a sandboxed frame, "networkidle" sometimes never comes
    assert tab.frames[1].locator("script").count() == 2
    assert (tab.title(), listener.connections) == ("selheal review", 0)


@pytest.mark.chromium
def test_a_reviewer_can_single_out_a_field_and_step_through_its_runner_up(show):
    tab = show(headlines())
    first, second = tab.frames[1:]
    colour = "element => getComputedStyle(element).getPropertyValue('--box')"
    assert (
        len({first.locator(f".{kind}").first.evaluate(colour) for kind in ("adopted", "runner-up", "suggested")}) == 3
    )

    tab.locator("[data-kind=runner-up] button").click()
    tab.get_by_label("Next match").click()
    assert tab.locator("output").inner_text() == "headline, runner-up: 2 of 8"
    assert first.locator(".suggested").count() == 0
    current = first.locator(".current")
    assert current.inner_text() == newsroom.ranking_headlines()[1]
    assert 0 < current.bounding_box()["y"] < 600

    tab.get_by_role("button", name="All fields").click()
    tab.get_by_label("URL").select_option("https://news.test/1")
    assert tab.locator("output").inner_text() == "1 of 26"
    assert second.locator(".current").is_visible() and not first.locator("body").is_visible()
