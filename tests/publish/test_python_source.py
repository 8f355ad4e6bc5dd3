"""Pull requests that change a scraper's own Python."""

import json
import subprocess
import sys

import pytest

from tests.support.forges import BASELINE, BRANCH, FILE, Team
from tests.support.github import git
from tests.support.scrapers import LAMPS, NEW, stock, write_files

SPIDER = "lamps/spiders/shop.py"
SCRAPY_PROJECT = {
    ".gitignore": "__pycache__\n",
    "scrapy.cfg": "[settings]\ndefault = lamps.settings\n",
    "lamps/__init__.py": "",
    "lamps/settings.py": "SPIDER_MODULES = ['lamps.spiders']\nTELNETCONSOLE_ENABLED = False\nLOG_LEVEL = 'ERROR'\n"
    "REMOTE_CONTROL_ENABLED = False\n",
    "lamps/spiders/__init__.py": "",
    SPIDER: """
        import scrapy
        from scrapy.loader import ItemLoader


        class ShopSpider(scrapy.Spider):
            name = "shop"
            start_urls = ["SITE/lamps"]
            FEATURES = "li.feature::text"

            def parse(self, response):
                for card in response.css("li.product"):
                    listed = {
                        "title": card.css('h3.title::text').get(),  # as in the catalogue
                        "price": self.price(card),
                    }
                    yield response.follow(card.css("a.more")[0], self.parse_lamp, cb_kwargs=listed)

            def price(self, card):
                return card.xpath(".//span[@class='price']/text()").re_first(r"[\\d.]+")

            def parse_lamp(self, response, **listed):
                loader = ItemLoader(item=listed, response=response)
                loader.add_css("maker", "span.maker::text")
                loader.add_css("features", self.FEATURES)
                yield loader.load_item()
    """,
}
SCRIPT = {
    "scrape.py": """
        import parsel, requests
        page = parsel.Selector(requests.get("SITE/lamps/1").text)
        maker = page.css("span.maker::text").get()
        blurb = page.css("p.blurb::text").get()
    """
}
CRAWL = (sys.executable, "-m", "scrapy", "crawl", "shop")


def imported(team, files, *command):
    stock(team.site)
    git(team.folder, "init", "--initial-branch=main", team.desk)
    team.git("remote", "add", "origin", team.forge.remote)
    write_files(team.desk, files, team.site.origin)
    result = team.selheal("import", "--write", FILE, "--", *command, cwd=team.desk)
    assert result.exit_code == 0, result.output
    assert "Left out" not in result.output, result.output
    team.push("--force")
    team.clone()
    return team


def crawl(folder):
    printed = subprocess.check_output([*CRAWL, "-o", "-:jsonl"], cwd=folder)
    return sorted(map(json.loads, printed.splitlines()), key=str)


@pytest.mark.gitea
def test_a_scrapy_project_goes_from_import_to_a_merged_pull_request_and_crawls_again(gitea, shop, tmp_path):
    team = imported(Team(gitea, shop, tmp_path), SCRAPY_PROJECT, *CRAWL)
    records = crawl(team.checkout)
    assert [list(record) for record in records] == [["title", "price", "maker", "features"]] * LAMPS
    stock(shop, *NEW)
    assert crawl(team.checkout) == []

    team.heal("--verify", f'"{sys.executable}" -m scrapy crawl shop -o -:jsonl | grep -q Works')

    assert team.git("status", "--porcelain", cwd=team.checkout) == ""
    assert team.offered() == ["shop.item", "shop.title", "shop.price", "shop.link", "lamp.maker", "lamp.features"]
    assert "passed with these repairs in place" in team.pull["body"]
    assert team.changed_files() == [SPIDER, BASELINE, FILE]
    assert team.git("rev-list", "--count", "refs/base..refs/theirs") == "1"
    assert "::text').get(),  # as in the catalogue" in team.show(SPIDER)
    team.forge.merge(team.pull["number"])
    assert crawl(team.clone()) == records
    assert team.selheal("check").exit_code == 0


@pytest.fixture
def offered(github, shop, tmp_path):
    team = imported(Team(github, shop, tmp_path), SCRIPT, sys.executable, "scrape.py")
    stock(shop, "maker")
    team.heal()
    return team


def test_it_is_updated_in_place_and_closed_when_the_site_goes_back(offered):
    number, tip = offered.pull["number"], offered.tip()
    offered.heal()
    assert offered.tip() == tip

    offered.edit("import parsel", "# Runs at night.\nimport parsel", name="scrape.py")
    offered.clone()
    stock(offered.site, "maker", "blurb")
    offered.heal()
    assert (offered.pull["number"], offered.offered()) == (number, ["main.maker", "main.blurb"])
    old = offered.show("scrape.py", "main")
    assert offered.show("scrape.py") == old.replace("span.maker", ".brand").replace("p.blurb", ".description")

    stock(offered.site)
    offered.heal()
    assert offered.pulls() == []


def test_a_persons_edit_of_the_python_on_the_branch_stands(offered):
    offered.edit(".brand", "p .brand", branch=BRANCH, name="scrape.py")
    tip = offered.tip()
    offered.heal()
    assert offered.tip() == tip

    offered.forge.merge(offered.pull["number"])
    offered.clone()
    assert "the code has p .brand::text" in offered.selheal("lint").output


def test_a_persons_edit_of_the_python_on_the_base_is_not_overwritten(offered):
    tip = offered.tip()
    offered.edit("span.maker", "p span", name="scrape.py")
    assert "nothing was published" in offered.heal(status=1).output

    offered.clone()
    offered.heal(status=1)
    assert offered.tip() == tip
    assert "Don't merge this" in offered.pull["body"]
    assert "selheal import" in offered.dashboard["body"]
