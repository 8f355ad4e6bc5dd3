import subprocess
import sys

import pytest

from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.links import link
from selheal_action.fetch.saved import given
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import Settings


@pytest.fixture
def folder(tmp_path):
    for name in ("outside.html", "repo/.git/config", "repo/.env", "repo/my pages/list.html", "repo/my pages/本.html"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name, encoding="utf-8")
    (tmp_path / "repo/selectors").mkdir()
    return tmp_path / "repo/selectors"


def fetch(address, folder):
    return Fetcher().fetch(Target(address, folder=folder))


def test_a_saved_page_and_those_it_links_to_are_read_from_the_repository(folder):
    source = fetch("../my pages/list.html", folder)
    assert (
        Fetcher().fetch(link(source, "%E6%9C%AC.html?x=1#top", Settings())).content.decode() == "repo/my pages/本.html"
    )


def test_a_path_cannot_leave_the_repository_even_through_a_symlink(folder, tmp_path):
    (folder / "page.html").symlink_to(tmp_path / "outside.html")
    (folder / "up").symlink_to(tmp_path, target_is_directory=True)
    paths = ["../../outside.html", str(tmp_path / "outside.html"), "page.html", "up/outside.html", "../.git/config"]
    assert {fetch(path, folder).kind for path in paths} == {"refused"}


@pytest.mark.parametrize("href", ["../.env", "../../outside.html", "../.git/config"])
def test_a_saved_pages_link_cannot_read_what_is_no_page(folder, href):
    assert Fetcher().fetch(link(fetch("../my pages/list.html", folder), href, Settings())).kind == "refused"


@pytest.mark.parametrize("path", ["example.com/news", ".", "x" * 5000])
def test_a_missing_page_says_how_to_name_a_live_one(folder, path):
    assert "https://" in fetch(path, folder).message


def test_a_page_from_the_command_line_stands_for_its_address(tmp_path, folder):
    source = given(tmp_path / "outside.html", Target("https://news.test/list/"))
    assert link(source, "1", Settings()).address == "https://news.test/list/1"
    assert given(tmp_path / "missing.html", Target("https://news.test/")).kind == "not found"


def test_saved_pages_do_not_load_the_http_stack(folder):
    script = """
import sys
from selheal_action.fetch import feeds, fetcher, results, targets
results.examine(fetcher.Fetcher().fetch(targets.Target("../my pages/list.html"))).root
print({"httpx", "httpcore", "feedparser", "playwright", "ssl"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).strip() == "set()"
