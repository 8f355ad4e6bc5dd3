"""XML, shadow roots and content after the page's end, through the commands."""

import html
import json

import parsel
import pytest

import selheal_action as selheal
from tests.support import newsroom
from tests.support.workspace import Workspace

NAMESPACE = ' xmlns="urn:news"'


def titles(day=0):
    return newsroom.front_values(day)["headline"]


def dates(day=0):
    return [f"{27 - n + day:02} May 2031 09:00 GMT" for n in range(len(titles(day)))]


def feed(day=0, date="pubDate", namespace="", text=html.escape):
    items = "".join(
        f"<item><title>{text(title)}</title><link>https://news.example/{day}/{n}</link><{date}>{when}</{date}></item>"
        for n, (title, when) in enumerate(zip(titles(day), dates(day), strict=True))
    )
    return f'<?xml version="1.0"?><rss{namespace}><channel><title>News</title>{items}</channel></rss>'


def source(item, **fields):
    return json.dumps({"pages": {"front": {"url": "front.html", "item": item, "fields": fields}}}, indent=2)


def spelled(form):
    return source(form.format("item").replace("./", "//"), **{n: form.format(n) for n in ("title", "link", "pubDate")})


def column(workspace, page, name):
    return [record[name] for record in selheal.load(workspace.file)["front"].extract(page)]


def test_a_feed_that_starts_to_use_cdata_is_ok(tmp_path):
    workspace = Workspace.recorded(tmp_path, spelled("./{}"), feed())
    workspace.save(page := feed(2, text="<![CDATA[{}]]>".format))
    assert [workspace.run(command).status for command in ("lint", "check", "heal", "extract")] == [0] * 4
    assert column(workspace, page, "title") == titles(2)
    assert column(workspace, page, "link")[0] == "https://news.example/2/0"


@pytest.mark.parametrize(
    ("form", "namespace"), [("./{}", ""), ("{}", ""), ("./*[local-name()='{}']", NAMESPACE), ("*|{}", NAMESPACE)]
)
def test_a_renamed_element_gets_a_repair_that_works_in_parsel(tmp_path, form, namespace):
    workspace = Workspace.recorded(tmp_path, spelled(form), feed(namespace=namespace))
    workspace.save(page := feed(1, "issuedAt", namespace))
    outcome = workspace.run("heal", "--report-html", tmp_path / "review.html")
    assert outcome.statuses["front.pubDate"] == "repaired", outcome.output
    new = outcome.rows["front.pubDate"]["new_selector"]
    assert "issuedAt" in new
    items = parsel.Selector(page, type="xml").xpath("//*[local-name()='item']")
    assert (items.xpath(new) if "/" in form else items.css(new)).xpath("text()").getall() == dates(1)
    review = html.unescape((tmp_path / "review.html").read_text("utf-8"))
    assert review.count('data-label="pubDate"') == len(items) and "https://news.example/1/0" in review


@pytest.mark.parametrize("command", ["lint", "baseline", "check", "extract"])
def test_a_lower_case_name_is_broken_and_its_spelling_is_given(tmp_path, command):
    workspace = Workspace.recorded(tmp_path, spelled("./{}"), feed())
    workspace.edit("./pubDate", "./pubdate")
    outcome = workspace.run(command)
    assert outcome.status == 1 and "it would be ./pubDate" in outcome.output


def cards(day=0, around="{}", date="when"):
    stories = zip(map(html.escape, titles(day)), dates(day), strict=True)
    inner = (around.format(f'<h2>{title}</h2><i class="{date}">{when}</i>') for title, when in stories)
    return "<html><body><h1>News</h1>" + "".join(f"<article>{each}</article>" for each in inner) + "</body></html>"


CARDS = source("article", title="h2", date=".when")
SHADOW = '<news-card><template shadowrootmode="open"><style>h2 {{margin: 0}}</style>{}</template></news-card>'


def test_fields_that_move_into_shadow_roots_are_ok(tmp_path):
    workspace = Workspace.recorded(tmp_path, CARDS, cards())
    workspace.save(page := cards(2, SHADOW))
    assert set(workspace.run("check").statuses.values()) == {"ok"}
    assert column(workspace, page, "date") == dates(2)


def test_a_field_in_a_shadow_root_is_repaired(tmp_path):
    workspace = Workspace.recorded(tmp_path, CARDS, cards(0, SHADOW))
    workspace.save(page := cards(1, SHADOW, "posted"))
    assert workspace.run("heal").statuses["front.date"] == "repaired"
    assert column(workspace, page, "date") == dates(1)


@pytest.mark.parametrize(("item", "status"), [("article", "review"), ("//article", "ok")])
def test_content_after_the_end_counts_only_where_parsel_sees_it(tmp_path, item, status):
    workspace = Workspace.recorded(tmp_path, source(item, title="h2", date=".when"), cards())
    workspace.save(cards(1).replace("</h1>", "</h1></body></html>"))
    outcome = workspace.run("heal")
    assert set(outcome.statuses.values()) == {status}
    assert ("after the page's </html>" in outcome.output) == (status == "review")
