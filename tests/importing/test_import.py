"""What `selheal import` takes, leaves out and keeps to itself."""

import ast
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from selheal_action.cli.main import main
from selheal_action.files.source import load_source
from selheal_action.importing import watcher
from selheal_action.page.dialect import LXML, PARSEL, SOUP
from tests.support.scrapers import OLD, lamp_page, list_page, stock, write_files
from tests.support.server import Reply

OPENING = """
import re, requests
from bs4 import BeautifulSoup
soup = BeautifulSoup(requests.get("SITE/lamps/1").text, "html.parser")
"""
LAMP = OPENING + 'name = soup.find("h1", class_="name").text\nmaker = soup.select_one("span.maker").text\n'


def page_of(project):
    (page,) = load_source(project.file).pages.values()
    return page


def test_calls_that_are_left_out_are_listed_with_their_reasons(project):
    calls = {
        'soup.find("span", class_=re.compile("mak"))': "no selector can say it",
        'soup.select("table")': "it had no value on any sampled page",
        'soup.h1.parent.select_one("p.blurb")': "it starts from an element that no selector gave",
        'name or soup.select("h2")': "it did not run",
        'BeautifulSoup("<b>x</b>", "html.parser").select("b")': "neither a whole response nor a saved page",
        'BeautifulSoup(requests.post("SITE/lamps").text, "lxml").select("h3")': "the answer to a POST request",
    }
    output = project.imported(LAMP + "\n".join(calls)).output

    assert list(page_of(project).fields) == ["name", "maker"]
    for line, reason in enumerate(calls.values(), start=6):
        assert reason in next(each for each in output.splitlines() if f"scrape.py:{line}:" in each)


def test_a_command_that_makes_no_call_writes_nothing(project):
    outcome = project.watch(command=(sys.executable, "-c", "pass"))
    assert (outcome.status, project.contents()) == (1, {})
    assert "No selector call was seen" in outcome.output


def test_a_file_that_was_written_by_hand_is_not_touched(project):
    project.write("pages: {a: {url: a.html, fields: {b: h1}}}")
    with pytest.raises(Exception, match="was not written by `selheal import`"):
        project.watch()


def test_a_saved_page_is_named_by_its_path(project):
    project.save(lamp_page(OLD, 1), "lamp.html")
    project.imported(
        "import lxml.html\nname = lxml.html.fromstring(open('selectors/lamp.html').read()).xpath('//h1/text()')"
    )
    assert page_of(project).urls == ("lamp.html",)


def test_a_long_crawl_is_stopped_and_may_clean_up(project):
    project.site.default = lamp_page(OLD, 1)
    outcome = project.imported("""
        import itertools, parsel, requests
        try:
            for n in itertools.count():
                name = parsel.Selector(requests.get(f"SITE/more/{n}").text).css("h1::text").get()
        finally:
            open("closed", "w")
    """)
    assert "was stopped" in outcome.output
    assert (project.root / "closed").exists()
    assert len(page_of(project).urls) == 3


def test_a_field_that_some_pages_lack_is_optional(project):
    project.site["/lamps/1"] = lamp_page(OLD, 1).replace("blurb", "other")
    project.imported("""
        import parsel, requests
        for n in range(3):
            page = parsel.Selector(requests.get(f"SITE/lamps/{n}").text)
            record = {"name": page.css("h1::text").get(), "blurb": page.css(".blurb::text").get()}
    """)
    assert {name: field.optional for name, field in page_of(project).fields.items()} == {"name": False, "blurb": True}


def test_credentials_reach_neither_file_nor_the_output(project, monkeypatch):
    secrets = ["c00kie-value-1234", "bearer-t0ken-5678", "query-k3y-9012", "path-k3y-3456", "cust0m-header-7890"]
    monkeypatch.setenv("SHOP_API_KEY", secrets[3])
    project.site.default = lamp_page(OLD, 1).replace("Works", " ".join(secrets))
    headers = {"Authorization": f"Bearer {secrets[1]}", "X-Shop": secrets[4], "User-Agent": "LampBot/1"}
    asked = f'"SITE/{secrets[3]}/1?api_key={secrets[2]}&page=2", cookies={{"sid": "{secrets[0]}"}}, headers={headers}'
    outcome = project.imported(LAMP.replace('"SITE/lamps/1"', asked))

    written = project.file.read_text("utf-8") + project.baseline.read_text("utf-8") + outcome.output
    assert [secret for secret in secrets if secret in written] == []
    page = page_of(project)
    assert page.settings.private
    assert page.settings.headers["User-Agent"] == "LampBot/1"
    values = [f"sid={secrets[0]}", f"Bearer {secrets[1]}", *secrets[2:]]
    for name, value in zip(("COOKIE", "AUTHORIZATION", "API_KEY", "SHOP_API_KEY", "X_SHOP"), values, strict=True):
        assert f"SELHEAL_127_0_0_1_{name}" in outcome.output
        monkeypatch.setenv(f"SELHEAL_127_0_0_1_{name}", value)
    assert project.run("check").status == 0
    sent, again = project.site.requests[0], project.site.requests[-1]
    assert (again.path, again.headers["Cookie"]) == (sent.path, sent.headers["Cookie"])


def test_a_key_that_a_path_names_becomes_a_variable(project):
    project.site.default = lamp_page(OLD, 1)
    project.imported(LAMP.replace("SITE/lamps/1", "SITE/apikey/4f9a1c77b2e04d6a/1"))
    assert page_of(project).urls[0].endswith("/apikey/${SELHEAL_127_0_0_1_KEY}/1")


@pytest.mark.parametrize(("method", "is_private"), [("get", False), ("post", True)])
def test_a_sites_own_cookie_is_needed_only_after_a_login(project, method, is_private):
    project.site["/door"] = Reply("<p>Hello</p>", headers={"Set-Cookie": "visit=v1s1t0r-number-77"})
    project.site["/lamps/1"] = lamp_page(OLD, 1).replace("Works", "v1s1t0r-number-77")
    project.imported(LAMP.replace("soup = ", f'requests = requests.Session(); requests.{method}("SITE/door")\nsoup = '))

    assert page_of(project).settings.private == is_private
    assert b"v1s1t0r" not in project.file.read_bytes() + project.baseline.read_bytes()


def test_lint_notices_an_edited_string_and_importing_again_keeps_the_rest(project):
    project.imported(LAMP)
    project.edit("      name:\n", "      # As on the box.\n      title:\n        pattern: Lamp\n")
    project.edit("      maker:\n", "      brand:\n")
    assert project.run("baseline").status == 0
    entries = project.entries("main")
    project.edit_script('"span.maker"', '"p .maker"')
    project.edit_script("import re,", "\n\nimport re,")

    linted = project.run("lint", "scrape.py")
    assert linted.statuses == {"main.title": "ok", "main.brand": "broken"}
    assert "the code has p .maker at scrape.py:7" in linted.output
    assert project.run("check").statuses == linted.statuses
    before = project.file.read_text("utf-8")
    project.site["/lamps/1"] = lamp_page(OLD, 2)
    assert project.watch().status == 0

    assert project.file.read_text("utf-8") == before.replace("span.maker", "p .maker")
    assert project.entries("main")["title"] == entries["title"]
    project.commit()
    assert "0 problems, 0 warnings" in project.run("lint").output


def test_importing_again_keeps_a_broken_field_and_drops_a_deleted_one(project):
    project.imported(LAMP + 'blurb = [p.text for p in soup.select("p.blurb")]\n')
    entries = project.entries("main")
    stock(project.site, "blurb")
    project.edit_script('maker = soup.select_one("span.maker").text\n', "")

    assert "Removed main.maker" in project.watch().output
    assert project.entries("main") == {name: entries[name] for name in ("name", "blurb")}
    assert project.run("heal").statuses == {"main.name": "ok", "main.blurb": "repaired"}


def test_importing_again_while_the_list_is_broken_changes_nothing(project):
    loop = 'for card in soup.select("li.product"):\n name = card.h3 and card.select_one(".price").text\n'
    project.imported(OPENING.replace("/lamps/1", "/lamps") + loop + 'heading = soup.find("h1").text')
    before = project.contents()
    stock(project.site, "card")
    with chdir(project.root):
        result = CliRunner().invoke(main, ["import", sys.executable, "-B", "scrape.py"])
    assert (result.exit_code, project.contents()) == (0, before), result.output


def test_another_scrapers_equal_selector_does_not_take_a_fields_place(project):
    project.imported(LAMP, other=LAMP)
    assert project.watch(command=(sys.executable, "-B", "other.py")).status == 0
    files = [page.fields["name"].source[0].file for page in load_source(project.file).pages.values()]
    assert files == ["../scrape.py", "../other.py"]


def test_scrapys_follow_all_a_compiled_css_selector_and_html5lib(project):
    outcome = project.imported("""
        import bs4, lxml.html, requests
        from lxml.cssselect import CSSSelector
        from scrapy.http import HtmlResponse
        MAKER = CSSSelector("span.maker")
        links = list(HtmlResponse("SITE/lamps", body=requests.get("SITE/lamps").content).follow_all(css="a.more"))
        maker = MAKER(lxml.html.fromstring(requests.get("SITE/lamps/1").text))[0].text_content()
        name = bs4.BeautifulSoup(requests.get("SITE/lamps/2").text, "html5lib").body.find("h1").text
    """)
    pages = load_source(project.file).pages.values()
    assert [(page.dialect, name, field.selector.text) for page in pages for name, field in page.fields.items()] == [
        (PARSEL, "links", "a.more::attr(href)"),
        (LXML, "maker", "span.maker"),
        (SOUP["html5lib"], "name", "h1"),
    ], outcome.output


def test_a_python_file_that_no_selector_file_names_is_passed_over(project):
    project.imported(LAMP, other="x = 1")
    outcome = project.run("lint", "other.py")
    assert (outcome.status, outcome.statuses) == (0, {})


def test_the_environments_own_sitecustomize_still_runs(project, monkeypatch):
    write_files(project.root, {".own/sitecustomize.py": "MARK = 1"}, "")
    monkeypatch.setenv("PYTHONPATH", str(project.root / ".own"))
    assert "failed" not in project.imported(LAMP + "import sitecustomize; assert sitecustomize.MARK").output


def test_a_table_whose_cells_are_picked_by_number(project):
    rows = "".join(f"<tr><td>Lamp number {n}</td><td></td><td>${n}9.00</td></tr>" for n in range(5))
    project.site["/lamps/1"] = list_page(OLD).replace("</ul>", f"</ul><table>{rows}</table>")
    project.imported(
        OPENING + 'for row in soup.find_all("tr"):\n cells = row.find_all("td")\n print(cells[0].text, cells[2].text)'
    )
    assert {name: field.selector.index for name, field in page_of(project).fields.items()} == {
        "cells_0": 0,
        "cells_2": 2,
    }


def test_the_watcher_needs_only_an_old_pythons_standard_library():
    for path in Path(watcher.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes(), feature_version=(3, 8))))
        names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names
