import pytest
import yaml

from selheal_action.page.selector import Selector
from tests.support.tool_pages import STORIES, changed_lines, listing, load, put, skipped
from tests.support.tools import nokogiri

CONFIG = """\
# The bay's news
parameters:
  section: {{type: string, default: news}}
channel:
  url: {origin}/%<section>s
  ttl: 60
selectors:
  items:
    selector: "div.story"  # one story
  title:
    selector: '> h2.title:first'
    post_process:
      - name: gsub
  url:
    selector: a.more
    extractor: href
  author: {{extractor: static, static: The desk}}
  categories: [title]
"""
SAMPLE = CONFIG.format(origin="https://news.example")


def test_nokogiri_reads_the_repaired_feed(work, site):
    site["/news"] = listing()
    config = put(work.root, "bay/news.yml", before := CONFIG.format(origin=site.origin))
    assert work.run("baseline", "bay").statuses == {"feed.item": "ok", "feed.title": "ok", "feed.url": "ok"}
    assert (work.root / "bay/news.lock.json").exists()
    site["/news"] = after = listing('<li class="teaser"><h3>{title}</h3><a class="link" href="/s/{n}">Read</a></li>')
    assert set(work.run("heal", "bay").statuses.values()) == {"repaired"}

    new = {
        name: entry["selector"]
        for name, entry in yaml.safe_load(config.read_text())["selectors"].items()
        if "selector" in entry
    }
    titles, links = nokogiri(after, [new["title"], new["url"]], new["items"])
    assert ["".join(text for text, _ in found) for found in titles] == STORIES
    assert [found[0][1]["href"] for found in links] == [f"/s/{n}" for n in range(101, 107)]
    went, came = changed_lines(before, config)
    assert len(went) == len(came) == 3
    assert came[0] == f'selector: "{new["items"]}"  # one story'
    assert work.run("check", "bay").status == 0


def test_a_field_with_no_selector_reads_the_item_and_is_never_given_one(tmp_path):
    source = load(tmp_path, "a.yml", SAMPLE.replace("    selector: a.more\n", ""))
    assert source.pages["feed"].fields["url"].selector.text == "./@href"
    edited = source.edit({("feed", "url"): Selector(".//a/@href", True)})
    assert (edited.content, list(edited.refused)) == (source.content, [("feed", "url")])


def test_a_file_of_several_feeds_has_a_page_for_each(tmp_path):
    config = yaml.safe_load(SAMPLE)
    feeds = {"headers": {"Accept": "text/html"}, "feeds": {"a": config, "b": {**config, "strategy": "browserless"}}}
    pages = load(tmp_path, "feeds.yml", yaml.safe_dump(feeds)).pages
    assert {name: page.settings.render for name, page in pages.items()} == {"a": False, "b": True}
    assert (pages["a"].urls, pages["a"].settings.headers) == (("https://news.example/news",), {"Accept": "text/html"})


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("ttl: 60", "json: true", "JSON"),
        (", default: news", "", "section has no default"),
        ("https://news.example", "pages", "not an http"),
        ('"div.story"', '":scope > div"', "Nokogiri's CSS"),
    ],
)
def test_a_feed_that_cannot_be_read_is_named(tmp_path, old, new, why):
    source = load(tmp_path, "a.yml", SAMPLE.replace(old, new))
    assert not source.pages
    assert why in skipped(source)["feed"]


def test_the_item_is_not_repaired_under_a_field_that_was_skipped(tmp_path):
    source = load(tmp_path, "a.yml", SAMPLE.replace("a.more", "a:visible"))
    assert list(skipped(source)) == ["feed.url"]
    assert (list(source.pages["feed"].fields), source.pages["feed"].item.heal) == (["title"], False)


def test_an_item_that_is_its_own_link_is_repaired_to_the_link(work, site):
    card = '<li><a class="{name}" href="/s/{{n}}">{{title}}</a></li>'
    site["/"] = listing(card.format(name="story"))
    selectors = "{items: {selector: a.story}, title: {extractor: text}, url: {extractor: href}}"
    config = put(work.root, "a.yml", f"channel: {{url: '{site.url()}'}}\nselectors: {selectors}\n")
    assert work.run("baseline", "a.yml").status == 0
    site["/"] = after = listing(card.format(name="teaser"))
    assert work.run("heal", "a.yml").statuses["feed.item"] == "repaired"
    ((items,),) = nokogiri(after, [yaml.safe_load(config.read_text())["selectors"]["items"]["selector"]])
    assert [(text, found["href"]) for text, found in items] == [(t, f"/s/{n}") for n, t in enumerate(STORIES, 101)]
    assert work.run("check", "a.yml").status == 0
