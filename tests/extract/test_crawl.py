import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import selheal_action as api
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.files.source import load_file
from selheal_action.run.extract.crawl import Crawl
from selheal_action.run.scope import Only
from tests.support.paged_shop import FILE, listing, product, shop
from tests.support.server import Reply, Site

ROOT = Path(__file__).parents[2]


def python(*arguments, **variables):
    """Scrapy's reactor runs once in a process."""
    env = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", env=env, timeout=120)


def crawl(*options, **variables):
    return python("-c", "from selheal_action.cli.main import main; main()", "extract", "--crawl", *options, **variables)


def walk(keep_going=False):
    """The same steps without Scrapy, which takes seconds to start."""
    whole = Crawl(load_file(Path("selectors/shop.yml")), Only(), keep_going=keep_going)
    steps, records, notes = list(whole.first_steps()), [], []
    with Fetcher() as fetcher:
        for step in steps:
            harvest = whole.take(step, fetcher.fetch(step.target, again=step.again))
            steps += harvest.steps
            records += harvest.records
            notes += harvest.notes
    return records, "\n".join(notes), whole.exit_status()


def test_every_page_is_read_once_and_each_detail_is_joined_to_its_row(project, selheal):
    with Site(default=shop(21)) as site:
        project(
            shop=FILE.format(url=site.url("/list")).replace("item: li.card", "item: {selector: li.card, count: 10}")
        )
        assert selheal("baseline").exit_code == 0
        site.requests.clear()
        done = crawl()

    records = sorted(json.loads(done.stdout), key=lambda record: record["price"])
    assert (done.returncode, done.stderr) == (0, "")
    assert [record["sku"] for record in records] == [str(n) for n in range(21)]
    assert records[20] == {
        "_page": "product",
        "_url": site.url("/p/20"),
        "name": "Lamp 20",
        "link": site.url("/p/20"),
        "more": None,
        "product.name": "The lamp 20",
        "price": 1020.5,
        "sku": "20",
    }
    assert len(site.requests) == 1 + 3 + 21


def test_a_limit_ends_the_crawl(project):
    with Site(default=shop(10_000)) as site:
        project(shop=FILE.format(url=site.url("/list")))
        done = crawl("--limit", "5", "--format", "csv")

    assert (done.returncode, len(done.stdout.splitlines())) == (0, 6)
    assert len(site.requests) < 60


def test_a_site_that_turns_every_request_away_is_left_alone(project):
    with Site({"/list": listing(range(200)), "/robots.txt": ""}, default=Reply("No", 403)) as site:
        project(shop=FILE.format(url=site.url("/list")).replace("scope: page", "scope: page, optional: true"))
        done = crawl()

    assert done.returncode == 3 and "the crawl was stopped" in done.stderr
    assert len(site.requests) < 60


def test_the_documented_spider_obeys_robots_and_logs_no_secret(project):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/crawling.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    Path("spider.py").write_text(code)
    with Site({"/robots.txt": "User-agent: *\nDisallow: /p/3"}, default=shop(12)) as site:
        project(shop=FILE.format(url=site.url("/list?key=${SELHEAL_KEY}")))
        options = ["-s", "ROBOTSTXT_OBEY=1", "-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
        done = python(
            "-m", "scrapy", "runspider", "spider.py", "-O", "out.json", *options, SELHEAL_KEY="hunter2hunter2"
        )

    assert len(json.loads(Path("out.json").read_text())) == 11
    assert (site.hits("/list?key=hunter2hunter2"), site.hits("/p/3")) == (1, 0)
    assert "robots.txt" in done.stderr and "hunter2" not in done.stderr


def test_no_link_to_another_site_is_followed(project):
    with Site() as other, Site(default=shop(3)) as site:
        site["/list"] = listing(range(3), other.url("/list")).replace("/p/1", other.url("/p/1"))
        project(shop=FILE.format(url=site.url("/list")))
        records, notes, status = walk()

    assert {record["name"]: record["sku"] for record in records} == {"Lamp 0": "0", "Lamp 1": None, "Lamp 2": "2"}
    assert (other.requests, status) == ([], 3) and "leads to another site" in notes


def test_a_later_page_of_links_to_another_site_does_not_lead_the_crawl_there(project):
    with Site() as other, Site(default=shop(13)) as site:
        site["/list?page=2"] = re.sub("(?=/p/1[01])", other.origin, listing(range(10, 13)))
        project(shop=FILE.format(url=site.url("/list")))
        records, _, _ = walk()

    assert (other.requests, [each["sku"] for each in records if each["name"] == "Lamp 12"]) == ([], ["12"])


def test_a_list_that_repeats_its_last_page_ends(project):
    def endless(request):
        number = int(request.path.partition("=")[2] or 1)
        return listing([0, 1] if number == 1 else [2, 3], f"/list?page={number + 1}")

    with Site({"/list": endless}, default=shop(4)) as site:
        project(shop=FILE.format(url=site.url("/list")))
        records, _, status = walk()

    assert (sorted(record["sku"] for record in records), status) == (["0", "1", "2", "3"], 0)


@pytest.mark.parametrize(("keep_going", "prices"), [(False, []), (True, [None])])
def test_a_break_is_fetched_twice_and_costs_only_its_own_record(project, keep_going, prices):
    broken = product(1).replace("1.001,50 €", "Auf Anfrage")
    with Site({"/p/1": broken, "/p/2": [broken, product(2)]}, default=shop(11)) as site:
        project(shop=FILE.format(url=site.url("/list")))
        records, notes, status = walk(keep_going)

    assert [record["price"] for record in records if record["name"] == "Lamp 1"] == prices
    assert (len(records), status) == (10 + keep_going, 1)
    assert "product.price is broken" in notes and "/p/2" not in notes


@pytest.mark.parametrize(("keep_going", "rows"), [(False, []), (True, [("The lamp 1", None)])])
def test_a_page_that_is_left_out_shows_in_the_status(project, keep_going, rows):
    with Site({"/p/1": product(1).replace('"price"', '"sale"')}, default=shop(11)) as site:
        project(shop=FILE.format(url=site.url("/list")))
        records, notes, status = walk(keep_going)

    assert [(each["product.name"], each["price"]) for each in records if each["name"] == "Lamp 1"] == rows
    assert status == 3 and f"left out {site.url('/p/1')}" in notes


def test_the_next_link_has_no_say_in_whether_a_page_is_a_list(project):
    with Site(default=shop(12)) as site:
        fields = "{name: h2, more: 'a.next::attr(href)'}"
        project(shop=f"pages: {{shop: {{url: '{site.url('/list')}', next: more, fields: {fields}}}}}")
        records, _, status = walk()

    assert ([each["name"] for each in records], status) == ([f"Lamp {n}" for n in range(12)], 0)


def test_every_entry_of_a_feed_is_read_or_missed_aloud(project):
    with Site() as other, Site(default=shop(8)) as site:
        links = [*(site.url(f"/p/{n}") for n in range(8)), other.url("/p/8")]
        items = "".join(f"<item><link>{link}</link></item>" for link in links)
        site["/feed"] = Reply(f'<rss version="2.0"><channel>{items}</channel></rss>', 200, {"Content-Type": "text/xml"})
        project(shop=f"pages: {{lamp: {{feed: '{site.url('/feed')}', fields: {{name: h1}}}}}}")
        done = crawl()

    assert sorted(each["name"] for each in json.loads(done.stdout)) == [f"The lamp {n}" for n in range(8)]
    assert (done.returncode, other.requests) == (3, []) and "on other sites left out: 1" in done.stderr


@pytest.mark.chromium
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_pages_that_a_script_fills_are_crawled_in_the_browser(project):
    def scripted(request):
        html = shop(3, each=2)(request)
        if not isinstance(html, str):
            return html
        return f"<script>onload = () => document.documentElement.innerHTML = {json.dumps(html)}</script>"

    with Site(default=scripted) as site:
        project(shop=FILE.format(url=site.url("/list")) + "render: true\n")
        done = crawl()

    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(each["price"] for each in json.loads(done.stdout)) == [1000.5, 1001.5, 1002.5]


def test_a_first_page_that_has_lost_its_next_link_is_broken(project):
    with Site({"/list": listing(range(3))}) as site:
        project(shop=FILE.format(url=site.url("/list")))
        _, notes, status = walk()

    assert status == 1 and "shop.more is broken" in notes


@pytest.mark.parametrize(
    ("link", "status"),
    [('class="onward" href="/list3"', 1), ('class="onward disabled" href="/list3"', 0), ('class="end" href="#"', 0)],
)
def test_a_later_page_ends_the_list_only_if_it_has_no_working_next_link(project, link, status):
    second = listing(range(3, 6), "/list3").replace('class="next" href="/list3"', link)
    with Site({"/list": listing(range(3), "/list2"), "/list2": second}, default=shop(6)) as site:
        project(shop=FILE.format(url=site.url("/list")))
        _, notes, found = walk()

    assert (found, "shop.more is broken" in notes) == (status, bool(status))


@pytest.mark.parametrize(("name", "message"), [("mor", 'The nearest is "more"'), ("link", "scope: page")])
def test_next_names_a_field_of_the_whole_page(project, name, message):
    project(shop=FILE.format(url="shop.html").replace("next: more", f"next: {name}"))

    with pytest.raises(api.FileError, match=message):
        api.load("selectors/shop.yml")


@pytest.mark.parametrize("options", [["--limit", "3"], ["--crawl", "--json", "report.json"]])
def test_options_that_do_not_go_together_are_refused(project, selheal, options):
    project(shop=FILE.format(url="shop.html"))

    with pytest.raises(api.SelhealError, match="goes with"):
        selheal("extract", *options)
