import csv
import io
import json
from pathlib import Path

import pytest

from tests.support import newsroom
from tests.support.server import Site


def stories(day=0):
    columns = newsroom.front_values(day)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.fixture
def news(project):
    pages = {f"a{number}": newsroom.article_page(number) for number in range(3)}
    site = newsroom.selector_file("front.html", [f"{name}.html" for name in pages], records=True)
    project(news=site, front=newsroom.front_page(), **pages)
    return project


def test_every_page_gives_its_records(news, selheal):
    result = selheal("extract")
    assert (result.exit_code, result.stderr) == (0, "")
    found = json.loads(result.stdout)
    assert found[:13] == [{"_page": "front", "_url": "front.html", **story} for story in stories()]
    article = {name: "\n".join(values) for name, values in newsroom.article_values(2).items()}
    assert found[15:] == [{"_page": "article", "_url": "a2.html", **article}]


def test_the_formats_hold_the_same_records(news, selheal):
    found = json.loads(selheal("extract").stdout)
    assert list(map(json.loads, selheal("extract", "--format", "jsonl").stdout.splitlines())) == found
    table = csv.DictReader(io.StringIO(selheal("extract", "--format", "csv").stdout_bytes.decode("utf-8-sig")))
    assert [{name: value for name, value in row.items() if value} for row in table] == found


def test_only_picks_fields_and_page_gives_saved_html(news, selheal):
    Path("today.html").write_text(newsroom.front_page(h3=True, day=2), encoding="utf-8")
    result = selheal("extract", "--only", "front.link", "--page", "front=today.html")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == [
        {"_page": "front", "_url": "front.html", "link": s["link"]} for s in stories(2)
    ]


def test_a_broken_field_is_an_error_and_the_other_pages_are_still_printed(news, selheal):
    news(front=newsroom.front_page(h3=True))
    result = selheal("extract", "--json", "report.json")
    assert result.exit_code == 1
    assert [record["_page"] for record in json.loads(result.stdout)] == ["article"] * 3
    assert "front.headline is broken" in result.stderr and "selheal heal" in result.stderr
    rows = json.loads(Path("report.json").read_text(encoding="utf-8"))["fields"]
    assert len(rows) == 9
    assert [row["field"] for row in rows if row["status"] == "broken"] == ["headline"]


def test_one_address_that_lacks_a_required_field_is_not_passed_over(news, selheal):
    assert selheal("baseline").exit_code == 0
    news(a1=newsroom.article_page(1, date_span=True))
    result = selheal("extract", "--only", "article")
    assert result.exit_code == 1
    assert [record["_url"] for record in json.loads(result.stdout)] == ["a0.html", "a2.html"]
    assert "article.date is broken" in result.stderr and "(a1.html)" in result.stderr


def test_with_a_baseline_a_selector_that_matches_the_wrong_thing_is_an_error(project, selheal):
    project(news=newsroom.selector_file("front.html"), front=newsroom.front_page())
    assert selheal("baseline").exit_code == 0
    project(front=newsroom.front_page(day=5))
    assert selheal("extract").exit_code == 0
    project(front=newsroom.front_page(extra_div=True))
    result = selheal("extract", "--only", "front.publisher")
    assert (result.exit_code, json.loads(result.stdout)) == (1, [])
    assert "front.publisher is broken" in result.stderr


def test_followed_pages_are_fetched_and_one_that_is_missing_is_named(project, selheal):
    pages = {"/": newsroom.front_page(), **{f"/articles/{n}": newsroom.article_page(n) for n in (100, 102)}}
    with Site(pages) as site:
        following = "  article: {follow: front.link, fields: {title: article h1}}\n"
        project(news=newsroom.selector_file(site.url(), records=True) + following)
        result = selheal("extract", "--only", "article")
    assert result.exit_code == 3
    assert [record["title"] for record in json.loads(result.stdout)] == newsroom.front_values()["headline"][0:3:2]
    assert site.url("/articles/101") in result.stderr


def test_a_bad_file_does_not_stop_the_others(news, selheal):
    news(bad="pages:\n  front: {url: front.html, feilds: {}}\n")
    result = selheal("extract")
    assert (result.exit_code, len(json.loads(result.stdout))) == (2, 16)
    assert "bad.yml:2:" in result.stderr


def test_a_record_is_exact_even_where_it_holds_a_secret(project, selheal, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "k3y-of-our-own")
    with Site({"/": lambda request: f"<h1>Welcome, {request.headers['X-Key']}</h1>"}) as site:
        project(a=f"pages:\n  me: {{url: '{site.url()}', headers: {{X-Key: '${{SELHEAL_KEY}}'}}, fields: {{a: h1}}}}\n")
        result = selheal("extract")
    assert json.loads(result.stdout)[0]["a"] == "Welcome, k3y-of-our-own"
