import lxml.html
import pytest

from selheal_action.page.selector import Selector
from tests.support.tool_pages import PARAGRAPHS, article, changed_lines, load, put, skipped

CONFIG = """\
# Bay Times
title: //h1[@class='headline']
body:  //div[@class='story-text']
author: //meta[@name='author']/@content
author: //span[@class='byline']
strip_id_or_class: promo

test_url: {origin}/new
test_contains: replaced forty panels and found less rust
test_url: {origin}/old
test_url: {origin}/rss.xml
"""
SAMPLE = CONFIG.format(origin="https://news.example")


@pytest.fixture
def config(work, site):
    site["/new"], site["/old"] = article(), article(story=1)
    return put(work.root, "sites/.news.example.txt", CONFIG.format(origin=site.origin))


def body(config, html):
    """As the tool finds it: by the first rule that matches."""
    rules = [line.partition(":")[2] for line in config.read_text().splitlines() if line.startswith("body")]
    return [p.text for each in next(filter(None, map(lxml.html.fromstring(html).xpath, rules))) for p in each.iter("p")]


def test_a_repair_is_a_new_first_rule_and_older_articles_keep_theirs(work, site, config):
    before, recorded = config.read_text(), work.run("baseline", "sites")
    assert recorded.statuses == {"article.title": "ok", "article.body": "ok", "article.author": "ok"}
    assert recorded.rows["article.author"]["after_values"][0] == "Desk reporter"
    assert "skipped test_url: it looks like a feed" in recorded.output
    site["/new"] = article(body="article-content")
    assert work.run("heal", "sites").statuses["article.body"] == "repaired"
    went, (came,) = changed_lines(before, config)
    assert not went
    assert came.startswith("body:  //")
    assert "|" not in came
    assert body(config, article(body="article-content")) == body(config, article()) == PARAGRAPHS
    assert work.run("check", "sites").status == work.run("lint", "sites").status == 0


def test_a_body_without_its_test_text_is_not_recorded(work, site, config):
    site["/new"] = article().replace("forty panels", "some panels")
    assert "lacks the text" in work.run("baseline", "sites").why("article.body")


def test_with_no_baseline_the_test_text_leads_to_the_whole_body(work, site, config):
    site["/new"], site["/old"] = article(body="article-content"), article(body="article-content", story=1)
    before, row = config.read_text(), work.run("heal", "sites").rows["article.body"]
    assert (row["status"], config.read_text()) == ("review", before)
    found = lxml.html.fromstring(article(body="article-content")).xpath(row["suggestions"][0]["selector"])
    assert [each.get("class") for each in found] == ["article-content"]


def test_strings_are_replaced_before_the_page_is_parsed(work, site, config):
    site["/new"] = site["/old"] = article(body="story-txt")
    config.write_text(
        config.read_text() + "find_string: story-txt\nreplace_string: story-tax\nreplace_string(-tax): -text\n"
    )
    assert work.run("baseline", "sites").statuses["article.body"] == "ok"


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_new_line_is_written_as_the_file_is(tmp_path, mark, newline):
    lines = ["title: //h1", "test_url: https://a.example/1", "\tbody:\t//main"]
    source = load(tmp_path, "a.txt", mark + newline.join(lines))
    edited = source.edit({("article", "title"): Selector("//h2", True), ("article", "body"): Selector("//div", True)})
    assert edited.content.decode() == mark + newline.join(["title: //h2", *lines[:2], "\tbody:\t//div", lines[2]])


@pytest.mark.parametrize(
    ("line", "name", "why"),
    [
        ("requires_login: yes", "article", "login"),
        ("single_page_link: //a[@rel='print']", "article", "single_page_link"),
        ("tidy: yes", "article", "Tidy"),
        ("date: //p/strong", "article.date", "Tidy"),
        ("body: //div[", "article.body", "not valid XPath"),
        ("test_contains: <b>bold</b>", "test_contains", "markup"),
        ("test_url: ../secrets.html", "test_url", "not an http"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, line, name, why):
    assert why in skipped(load(tmp_path, "a.txt", f"{SAMPLE}{line}\n"))[name]


@pytest.mark.parametrize("rule", ["//header/b", "//header/p[2]", "//p[em]/span"])
def test_a_rule_that_tidy_could_change_is_written_only_without_tidy(tmp_path, rule):
    change = {("article", "title"): Selector(rule, True)}
    assert "Tidy" in load(tmp_path, "a.txt", SAMPLE).edit(change).refused["article", "title"]
    assert f"title: {rule}\n" in load(tmp_path, "a.txt", f"{SAMPLE}tidy: no\n").edit(change).content.decode()


def test_noise_that_is_back_under_another_name_is_stripped_again(work, site, config):
    before = config.read_text()
    work.run("baseline", "sites")
    site["/new"], site["/old"] = (article(story=story).replace("promo", "upsell") for story in (0, 1))
    assert work.run("heal", "sites").statuses["article.body"] == "repaired"
    went, (came,) = changed_lines(before, config)
    assert went == ["strip_id_or_class: promo"]
    stripped = lxml.html.fromstring(site.pages["/new"]).xpath(came.removeprefix("strip:"))
    assert [each.text for each in stripped] == ["Subscribe today"]
    assert work.run("check", "sites").status == 0
