import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import selheal_action
from selheal_action import BrokenFieldError, FileError, UsageError, WallError, load
from tests.support import newsroom
from tests.support.server import Site

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.fixture
def page(project):
    def loaded(keys):
        project(site=f"pages:\n  p: {{url: 'https://shop.test/', {keys}}}\n")
        return load("selectors/site.yml")["p"]

    return loaded


def test_records_stay_aligned_when_one_lacks_a_field(page):
    fields = "name: b, price: i, tags: {selector: u, many: true}, shop: {selector: h1, scope: page}"
    html = "<h1>Shop</h1><li><b>Pot</b><u>x</u><u>y</u></li><li><b>Pan</b><i>9</i></li>"
    assert page(f"item: li, fields: {{{fields}}}").extract(html) == [
        {"name": "Pot", "price": None, "tags": ["x", "y"], "shop": "Shop"},
        {"name": "Pan", "price": "9", "tags": [], "shop": "Shop"},
    ]


def test_a_detail_fields_type_does_not_follow_todays_count(page):
    detail = page(
        "kind: detail, fields: {body: p, tags: {selector: u, many: true}, note: {selector: i, optional: true}}"
    )
    assert detail.extract("<p>a</p><u>x</u>") == [{"body": "a", "tags": ["x"], "note": None}]
    assert detail.extract("<p>a</p><p>b</p><u>x</u><u>y</u>") == [{"body": "a\nb", "tags": ["x", "y"], "note": None}]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<li><b>a</b><i>1</i></li><li><b>b</b><i>2</i></li>", ["a1", "b2"]),
        ("<li><b>a</b></li><li><b>b</b><i>2</i></li><li><b>c</b><i>3</i></li>", ["a", "b2", "c3"]),
        ("<li><b>a</b></li><li><b>b</b><i>2</i></li>", ["a", "b2"]),
        ("<p><b>a</b><i>1</i><b>b</b><i>2</i></p>", ["a1", "b2"]),
        ("<i>0</i><ul><li><b>a</b></li><li><b>b</b></li></ul>", ["a0", "b0"]),
        ("<li><b>a</b><i>1</i></li>", ["a1"]),
    ],
)
def test_a_list_without_an_item_is_lined_up_by_its_markup(page, html, expected):
    records = page("kind: list, fields: {name: b, price: i}").extract(html)
    assert [record["name"] + (record["price"] or "") for record in records] == expected


@pytest.mark.parametrize(
    "html",
    [
        "<p><b>a</b><b>b</b><i>2</i></p>",
        "<p><b>a</b><b>b</b><i>2</i><b>c</b><i>3</i></p>",
        "<li><b>a</b><i>1</i><i>2</i></li><li><b>b</b></li>",
        "<i>0</i><li><b>a</b><i>1</i></li><li><b>b</b></li>",
    ],
)
def test_values_that_do_not_line_up_are_never_paired(page, html):
    with pytest.raises(UsageError, match="Give the page an item"):
        page("kind: list, fields: {name: b, price: i}").extract(html)


def test_an_optional_item_may_find_nothing(page):
    assert page("item: {selector: li, optional: true}, fields: {name: b}").extract("<p>No results</p>") == []


@pytest.mark.parametrize(
    "keys",
    ["fields: {a: h2}", "fields: {a: {selector: h1, count: 2}}", "fields: {a: {selector: h1, pattern: '[0-9]'}}"],
)
def test_a_field_that_is_empty_or_fails_its_checks_raises(page, keys):
    with pytest.raises(BrokenFieldError, match=r"^p\.a is broken: \w"):
        page(keys).extract("<h1>Shop</h1>")


def test_a_wall_is_told_from_a_broken_field(project, selheal):
    project(news=newsroom.selector_file("front.html"), front=newsroom.front_page())
    selheal("baseline")
    wall = "<title>Just a moment...</title><h1>Verify you are human</h1><p>Checking your browser.</p>"
    with pytest.raises(WallError):
        load("selectors/news.yml")["front"].extract(wall)


def test_bytes_are_decoded_by_the_responses_header(page):
    html = "<h1>見出し</h1>".encode("shift_jis")
    assert page("fields: {a: h1}").extract(html, "text/html; charset=Shift_JIS") == [{"a": "見出し"}]


@pytest.mark.parametrize(
    ("selector", "css", "attribute"),
    [
        ("a.x::attr(href)", "a.x", "href"),
        ("h1::text, h2::text", "h1, h2", None),
        ("::attr(id)", "*", "id"),
        ("//a/@href", None, "href"),
    ],
)
def test_a_selector_can_just_be_read(page, selector, css, attribute):
    field = page(f"fields: {{a: {{selector: '{selector}', x-type: int}}}}").fields["a"]
    assert (field.selector, field.css, field.attribute, field.extras) == (selector, css, attribute, {"x-type": "int"})


def test_a_missing_file_raises(project):
    with pytest.raises(FileError, match="no such selector file"):
        load("selectors/absent.yml")


def test_every_public_name_is_there_and_in_the_manual():
    assert all(getattr(selheal_action, name) for name in selheal_action.__all__)
    assert all(f"| `{name}" in MANUAL.read_text(encoding="utf-8") for name in selheal_action.__all__)
    assert not hasattr(selheal_action, "parse")


def python(*arguments):
    return subprocess.run([sys.executable, "-X", "utf8", *arguments], capture_output=True, check=True, encoding="utf-8")


def test_importing_the_package_loads_no_library():
    assert python("-c", "import sys, selheal_action; print('lxml' in sys.modules)").stdout == "False\n"


def write_examples(address="https://news.example.com/"):
    for language, code in re.findall(r"```(python|yaml)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL):
        name = "selectors/news.yml" if language == "yaml" else code.split()[1]
        Path(name).write_text(code.replace("https://news.example.com/", address), encoding="utf-8")


@pytest.mark.parametrize("script", ["extract.py", "soup.py"])
def test_the_manuals_scripts_print_the_stories(project, script):
    write_examples()
    Path("front.html").write_text(newsroom.front_page(), encoding="utf-8")
    columns = [newsroom.front_values()[name] for name in ("time", "headline", "link")]
    assert python(script).stdout.splitlines() == [" ".join(row) for row in zip(*columns, strict=True)]


def test_the_manuals_spider_crawls_them(project):
    with Site({"/": newsroom.front_page()}) as site:
        write_examples(site.url())
        quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0"]
        python("-m", "scrapy", "runspider", "spider.py", "-O", "news.jsonl", *quiet)
    found = list(map(json.loads, Path("news.jsonl").read_text(encoding="utf-8").splitlines()))
    assert [record["headline"] for record in found] == newsroom.front_values()["headline"]
    assert found[0]["link"] == site.url("/articles/100")
