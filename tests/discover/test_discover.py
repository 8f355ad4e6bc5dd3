import json
from pathlib import Path

import parsel
import pytest
import yaml
from bs4 import BeautifulSoup

from tests.discover import pages
from tests.support import newsroom
from tests.support.models import jev, ollama  # noqa: F401
from tests.support.server import Reply

FILE = Path("selectors/tribune.yml")


@pytest.fixture
def feed(site):
    site.pages.update({f"/{n}": pages.story(n) for n in range(6)} | {"/feed": pages.rss(3)})
    return site.url("/feed")


@pytest.fixture
def ranked(selheal):
    def run(*arguments):
        selheal("discover", *arguments, "--json", "report.json")
        return json.loads(Path("report.json").read_bytes())["candidates"]

    return run


def texts(html, selector):
    """What a plain scraper gets, the same with either library."""
    found = [each.xpath("normalize-space()").get() for each in parsel.Selector(html).css(selector)]
    assert found == [" ".join(each.get_text().split()) for each in BeautifulSoup(html, "lxml").select(selector)]
    return found


@pytest.mark.parametrize("form", [pages.rss, pages.atom])
def test_the_first_selector_yields_clean_text_on_an_article_it_never_saw(ranked, site, feed, form):
    site["/feed"] = form(3)
    candidates = ranked(feed)
    assert texts(pages.story(5), candidates[0]["selector"]) == pages.story_text(5)
    assert candidates[0]["hits"] == 3
    assert 1 < len(candidates) <= 10
    assert [each["score"] for each in candidates] == sorted((each["score"] for each in candidates), reverse=True)


def test_the_terminal_shows_scores_hits_and_previews(selheal, feed):
    output = selheal("discover", feed).output
    assert "3 of 3  .story-text" in output
    assert "On day 1 of the works at the harbour" in output


def test_articles_limits_the_entries_read(ranked, site, feed):
    assert ranked(feed, "--articles=2")[0]["articles"] == [site.url("/0"), site.url("/1")]
    assert site.hits("/2") == 0


def test_saved_articles_with_generated_classes(ranked, saved):
    selector = ranked(*(saved(newsroom.article_page(n), f"{n}.html") for n in range(3)))[0]["selector"]
    assert texts(newsroom.article_page(3), selector) == newsroom.article_values(3)["body"]


def test_one_article_under_two_addresses_is_no_boilerplate(ranked, site, feed):
    best = ranked(site.url("/1"), site.url("/1?from=home"))[0]
    assert set(pages.story_text(1)) <= set(texts(pages.story(1), best["selector"]))


def test_the_summary_tells_the_story_from_the_text_beside_it(ranked, site, feed):
    for n in range(3):
        own = "".join(f"<p>{text}</p>" for text in pages.paragraphs(n)[:4])
        other = "".join(f"<p>{text[::-1]}.</p>" for text in pages.paragraphs(n + 1)[:5])
        site[f"/{n}"] = f"<h1>Day {n}</h1><article class=x>{other}</article><article class=y>{own}</article>"
    assert texts(site.pages["/0"], ranked(feed)[0]["selector"]) == pages.paragraphs(0)[:4]


def test_two_layouts_get_one_selector(ranked, site, feed):
    plain = "".join(f"<p>{text}</p>" for text in pages.paragraphs(2))
    site["/2"] = f'<h1>Works at the railway</h1><section class="longread">{plain}</section><p>Printed on paper.</p>'
    best = ranked(feed)[0]
    assert texts(site.pages["/2"], best["selector"]) == pages.paragraphs(2)
    assert texts(pages.story(0), best["selector"]) == pages.story_text(0)


def test_an_article_that_cannot_be_fetched_is_skipped_and_named(selheal, site, feed):
    site["/1"] = Reply(status=404)
    output = selheal("discover", feed).output
    assert f"Skipped {site.url('/1')}" in output
    assert "2 of 2" in output


def test_nothing_to_read(selheal, site):
    site["/feed"] = pages.rss(2)
    assert "No article could be read" in selheal("discover", site.url("/feed"), "--write", FILE, status=3).output
    assert site.url("/none") in selheal("discover", site.url("/none"), status=3).output
    assert not FILE.exists()


def test_a_page_in_place_of_a_feed_is_read_as_one_article(selheal, site, feed):
    site["/1"] = '<link rel="alternate" type="application/rss+xml" href="/feed">' + pages.story(1)
    output = selheal("discover", site.url("/1")).output
    assert f"The page names its feed: {feed}" in output
    assert "1 of 1" in output


def test_write_saves_a_file_that_is_ready(selheal, feed, extracted):
    selheal("discover", feed, "--write", FILE)
    assert yaml.safe_load(FILE.read_bytes())["pages"]["article"]["feed"] == feed
    assert "4 ok" in selheal("check").output
    record = extracted()[1]
    assert record.pop("date") in ("March 2, 2031", "2031-03-02T08:00:00Z")
    assert record == {
        "title": "Works at the orchard",
        "author": "Writer Orchard",
        "body": "\n".join(pages.story_text(1)),
    }
    before = FILE.read_bytes()
    assert "already exists" in selheal("discover", feed, "--write", FILE, status=2).output
    assert FILE.read_bytes() == before


def test_noise_inside_bare_text_is_excluded(selheal, site, feed, extracted):
    for n in range(3):
        site[f"/{n}"] = pages.story(n, '<br><div class="advert">Buy a poster</div><br>'.join(pages.paragraphs(n)))
    selheal("discover", feed, "--write", FILE)
    assert extracted()[0]["body"] == " ".join(pages.paragraphs(0))


@pytest.mark.parametrize("chooser", ["jev", "ollama"])
def test_a_model_marks_every_candidate_in_one_call_an_article(ranked, feed, request, chooser):
    model = request.getfixturevalue(chooser)
    model.mark = lambda candidate: 10 if "open to everyone in town" in str(candidate) else 2
    candidates = ranked(feed, "--chooser", chooser)
    assert len(model.bodies) == 3
    assert candidates[0]["preview"].endswith("everyone in town.")
    assert {each["mark"] for each in candidates} == {2, 10}


def test_the_local_ranking_stands_when_the_model_fails(selheal, ranked, feed, ollama):  # noqa: F811
    ollama.failure = 500, {"error": "out of memory"}
    assert "The local ranking is used" in selheal("discover", feed, "--chooser=ollama").output
    assert ranked(feed, "--chooser=ollama") == ranked(feed)


def test_a_private_feeds_text_goes_nowhere(selheal, site, feed, ollama, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SELHEAL_KEY", "open-sesame-1234")
    site["/2"] = Reply(status=404)
    result = selheal("discover", feed + "?key=${SELHEAL_KEY}", "--chooser=ollama", "--write", FILE, "--json=out.json")
    shown = result.output + "".join(path.read_text("utf-8") for path in Path().rglob("*.*"))
    assert not [text for text in ("harbour", "sesame", site.url("/0"), site.url("/2")) if text in shown]
    assert not ollama.bodies
