"""`--archive`, always on loopback: against a real pywb, and a stand-in for the Wayback Machine."""

import shutil
from datetime import date, timedelta

import click
import pytest
from click.testing import CliRunner

from selheal_action.cli.options import archive_options
from selheal_action.run.old_copies import Fit, newest_best
from tests.support import old_shop, shop
from tests.support.archives import Capture, Wayback, running_pywb
from tests.support.server import Reply, Site
from tests.support.workspace import Workspace

LAST_GOOD_DAY, TODAY = 22, 60


def stamp(day):
    return f"{date(2026, 1, 1) + timedelta(day):%Y%m%d}120000"


def history(site):
    """Two months of daily captures, with a redesign on the 24th, an outage, and a URL that redirects to the list."""
    captures = [
        Capture(site.url("/new"), stamp(day), old_shop.front(day, redesigned=day > LAST_GOOD_DAY))
        for day in range(TODAY - 1)
    ]
    captures.append(Capture(site.url("/new"), stamp(TODAY - 1), "<h1>Too many requests</h1>", 429))
    captures.append(Capture(site.url("/start"), stamp(3)[:8], status=301, headers={"Location": site.url("/new")}))
    for day in range(LAST_GOOD_DAY + 1):
        captures += [Capture(site.url(p["link"]), stamp(day), old_shop.product(p)) for p in shop.products(2, day)]
    return captures


@pytest.fixture(scope="module")
def site():
    pages = {p["link"]: old_shop.product(p, redesigned=True) for p in shop.products(day=TODAY)}
    with Site(pages | {"/new": old_shop.front(TODAY, redesigned=True)}) as site:
        yield site


@pytest.fixture(scope="module")
def pywb(site, tmp_path_factory):
    if not shutil.which("wayback"):
        pytest.skip("needs pywb's wayback on PATH")
    with running_pywb(tmp_path_factory.mktemp("pywb"), {"web": history(site), "crawls": history(site)[:3]}) as url:
        yield url


@pytest.fixture
def wayback(site):
    with Wayback(history(site)) as archive:
        yield archive
    assert archive.faults == []


@pytest.fixture(params=[pytest.param("pywb", marks=pytest.mark.pywb), "wayback"])
def archive(request):
    found = request.getfixturevalue(request.param)
    return found if isinstance(found, str) else found.origin


@pytest.fixture
def work(tmp_path, site):
    work = Workspace(tmp_path)
    work.write(old_shop.selectors(site.url("/new")))
    site.requests.clear()
    return work


def test_baseline_records_the_newest_capture_that_works(work, site, archive):
    outcome = work.run("baseline", "--archive", "--archive-url", archive)
    assert (outcome.status, site.requests) == (0, [])
    assert f"the capture of 2026-01-23 ({archive}/web/20260123120000/{site.url('/new')})" in outcome.output
    assert shop.column("price", day=LAST_GOOD_DAY)[0] in outcome.output
    assert work.entries()["price"]["profile"]["values"] == [shop.column("price", day=LAST_GOOD_DAY)]


def test_heal_repairs_with_no_baseline_and_names_the_capture(work, archive):
    outcome = work.run("heal", "--archive-url", archive)
    assert outcome.statuses == {"front.name": "repaired", "front.price": "repaired", "front.link": "new"}
    assert "the capture of 2026-01-23" in outcome.why("front.price")
    assert outcome.rows["front.price"]["before_values"][0] == shop.column("price", day=LAST_GOOD_DAY)[0]
    assert outcome.rows["front.price"]["after_values"][0] == shop.column("price", day=TODAY)[0]
    assert work.run("check", "--only", "front.price").status == 0


def test_an_archived_redirect_is_followed_in_the_archive(work, site, archive):
    work.write(old_shop.selectors(site.url("/start")))
    outcome = work.run("baseline", "--archive-url", archive)
    assert (outcome.status, site.requests) == (0, [])
    assert "the capture of 2026-01-03" in outcome.output or "the capture of 2026-01-04" in outcome.output


def test_a_url_with_no_capture_is_unchecked(work, site, archive):
    work.write(old_shop.selectors(site.url("/never")))
    outcome = work.run("baseline", "--archive-url", archive)
    assert outcome.status == 3
    assert "has no capture of it" in outcome.why("front.name")


@pytest.mark.pywb
def test_followed_pages_are_those_that_the_old_list_linked_to(work, site, pywb):
    work.write(old_shop.selectors(site.url("/new"), "follow: front.link"))
    outcome = work.run("heal", "--archive-url", pywb)
    assert outcome.statuses["product.title"] == "repaired"
    assert outcome.rows["product.title"]["after_values"][0] == f"{shop.column('name', day=TODAY)[0]} – café"


@pytest.mark.pywb
def test_a_url_with_a_path_names_a_pywb_collection(work, pywb):
    assert "the capture of 2026-01-03" in work.run("baseline", "--archive-url", f"{pywb}/crawls/").output


def test_two_months_of_captures_take_a_dozen_requests_and_carry_none_of_the_sites_headers(work, wayback):
    work.edit("pages:", "private: false\nheaders: {X-Key: mine}\npages:")
    assert work.run("baseline", "--archive-url", wayback.origin).status == 0
    assert len(wayback.asked["index"]) == 1 and len(wayback.asked["replay"]) <= 12


def test_index_requests_keep_to_the_rate_limit(work, site, wayback):
    work.edit(f"url: {site.url('/new')}", f"urls: [{site.url('/new')}, {site.url('/never')}]")
    outcome = work.run("baseline", "--archive-url", wayback.origin)
    assert (outcome.status, len(wayback.asked["index"])) == (0, 2)
    assert f"skipped {site.url('/never')}" in outcome.output


@pytest.mark.parametrize("setting", ["private: true", "headers: {Authorization: Bearer abc}"])
@pytest.mark.parametrize("command", ["baseline", "heal"])
def test_it_is_never_asked_about_a_private_page(work, wayback, command, setting):
    work.edit("pages:", f"{setting}\npages:")
    assert "never asked about a private page" in work.run(command, "--archive-url", wayback.origin).output
    assert wayback.requests == []


def test_heal_does_not_ask_about_a_field_that_has_a_baseline(work, wayback):
    work.save(old_shop.front())
    work.run("baseline", "--page", "front=selectors/front.html")
    assert work.run("heal", "--archive-url", wayback.origin).status == 0
    assert wayback.requests == []


def test_a_short_pause_is_waited_for_and_a_long_one_ends_the_asking(work, site, wayback):
    wayback["/cdx/search/cdx"] = [Reply(status=429, headers={"Retry-After": 1}), wayback.index]
    assert work.run("baseline", "--archive-url", wayback.origin).status == 0
    wayback.requests.clear()
    wayback["/cdx/search/cdx"] = Reply(status=429, headers={"Retry-After": 3600})
    work.write(old_shop.selectors(site.url("/new"), f"url: {site.url('/products/1000')}").replace("sample: 2", ""))
    outcome = work.run("baseline", "--archive-url", wayback.origin)
    assert (outcome.status, len(wayback.requests)) == (3, 1)
    assert "HTTP 429: try again later" in outcome.why("product.title")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply(status=403, headers={"X-Archive-Wayback-Runtime-Error": "Blocked"}), "excluded"),
        (Reply("<h1>Temporarily offline</h1>"), "no index of captures"),
    ],
)
def test_an_answer_that_is_no_index_is_explained(work, wayback, reply, said):
    wayback["/cdx/search/cdx"] = reply
    assert said in work.run("baseline", "--archive-url", wayback.origin).why("front.name")


def test_a_page_of_the_archives_own_is_no_capture(work, wayback):
    wayback.default = old_shop.front()
    assert "and no capture" in work.run("baseline", "--archive-url", wayback.origin).why("front.name")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [([], "None"), (["--archive"], "https://web.archive.org"), (["--archive-url", "http://a.test"], "http://a.test")],
)
def test_no_archive_is_named_unless_the_user_asks(arguments, said):
    command = click.command("show")(archive_options(lambda archive: click.echo(str(archive))))
    assert CliRunner().invoke(command, arguments).output.strip() == said


@pytest.mark.parametrize("url", ["", "localhost:8080", "http://me:secret@127.0.0.1/"])
def test_a_bad_archive_url_is_refused(work, url):
    assert work.run("baseline", "--archive-url", url).status == 2


@pytest.mark.parametrize("count", [1, 2, 7, 100, 1000])
def test_the_search_finds_the_day_of_any_break_in_a_few_steps(count):
    for broken in range(count):
        asked = set()

        def fit_at(place, asked=asked, broken=broken):
            asked.add(place)
            return Fit(1, 1) if place >= broken else Fit(0, 0)

        assert newest_best(count, fit_at, Fit(1, 1)) == broken
        assert len(asked) <= 21


def test_it_is_never_told_a_key_that_was_typed_into_a_url(work, site, wayback):
    work.edit(site.url("/new"), site.url("/new?api_key=abc"))
    work.edit("pages:", "private: false\npages:")
    assert (work.run("baseline", "--archive-url", wayback.origin).status, wayback.requests) == (3, [])
