import time

import pytest

from selheal_action.fetch.targets import Target
from selheal_action.files.spec import Settings
from tests.support.server import Reply, redirect

PAGE = b"<p>A page.</p>"


@pytest.mark.parametrize("agent", ["*", "selheal"])
def test_a_disallowed_page_is_not_asked_for_unless_robots_is_off(site, fetcher, agent):
    site.default = PAGE
    site["/robots.txt"] = f"\ufeffUser-agent: {agent}\r\nDisallow: /private\r\n"
    assert "robots: false" in fetcher.fetch(Target(site.url("/private/1"))).message
    assert site.hits("/private/1") == 0
    assert fetcher.fetch(Target(site.url("/public"))).content == PAGE
    assert fetcher.fetch(Target(site.url("/private/1"), Settings(robots=False))).content == PAGE


def test_a_redirect_meets_the_rules_of_where_it_leads(site, other, fetcher):
    site["/"] = redirect(other.url("/page"))
    other["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert (fetcher.fetch(Target(site.url())).kind, other.hits("/page")) == ("robots.txt", 0)


@pytest.mark.parametrize("answer", [Reply(status=403), redirect("/robots.txt"), "<h1>Not a robots file</h1>"])
def test_a_missing_robots_file_allows_everything(site, fetcher, answer):
    site["/robots.txt"], site["/"] = answer, PAGE
    assert fetcher.fetch(Target(site.url())).content == PAGE


def test_a_site_that_fails_on_its_robots_file_is_left_alone_and_its_wall_is_named(site, fetcher):
    site.default = Reply("<h1>Checking your browser</h1>", 503)
    assert (fetcher.fetch(Target(site.url())).kind, site.hits("/")) == ("bot check", 0)


def test_crawl_delay_spaces_requests(site, fetcher):
    site.default = PAGE
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.2"
    start = time.monotonic()
    assert [fetcher.fetch(Target(site.url(f"/{number}"))).content for number in range(3)] == [PAGE] * 3
    assert time.monotonic() - start >= 0.4
