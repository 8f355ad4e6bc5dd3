"""`heal` on Python: what it writes, what it leaves to a person, and `--verify`."""

import sys

import pytest

from selheal_action.errors import FileError
from selheal_action.files import disk
from tests.support.scrapers import OLD, lamp_page, stock

OPENING = """
import json, requests
from bs4 import BeautifulSoup
soup = BeautifulSoup(requests.get("SITE/lamps/1").text, "html.parser")
name = soup.find("h1").text
"""
MAKER = OPENING + "maker = soup.find('span', class_='maker').text  # or the importer\nprint(json.dumps(maker))\n"
SCRAPE = f'"{sys.executable}" scrape.py'


@pytest.fixture
def broken(project):
    project.imported(MAKER)
    stock(project.site, "maker")
    return project


def test_three_files_change_and_the_scraper_is_not_run(broken):
    broken.edit_script("print(", "open('ran', 'w'); print(")
    before = broken.contents()
    assert broken.run("check").status == 1
    assert "scrape.py" in broken.run("heal").output

    after = broken.contents()
    assert after.keys() == before.keys() == {name for name in after if after[name] != before[name]}
    assert after["scrape.py"] == before["scrape.py"].replace(b"'span', class_='maker'", b"class_='brand'")


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("kind = 'maker'\nmaker = soup.select_one(f'span.{kind}').text", "built at run time, at scrape.py:6"),
        ("CSS = 'span.maker'\nmaker = soup.select_one(CSS).text\nif not maker: soup.select(CSS)", "in several places"),
        (
            "box = soup.find('p')\nmaker = box.find('span', 'maker').text\nline = box.text",
            "is shared with another field",
        ),
    ],
)
def test_a_string_that_cannot_be_changed_goes_to_review_with_the_suggestion(project, lines, why):
    project.imported(OPENING + lines)
    moved = "</h1><div><span class='brand'>Archive Works</span></div><p>Made by the Archive Works</p>"
    page = lamp_page(OLD, 1)
    project.site["/lamps/1"] = page[: page.index("</h1>")] + moved + page[page.index('<p class="blurb"') :]
    before = project.contents()

    healed = project.run("heal", "--only", "main.maker")

    assert healed.rows["main.maker"]["status"] == "review"
    assert healed.rows["main.maker"]["new_selector"].endswith(".brand")
    assert why in healed.why("main.maker")
    assert project.contents() == before


def test_a_chain_keeps_its_outer_call_while_that_works(project):
    project.imported(OPENING + "maker = soup.find('div', 'details').find('span', 'maker').text")
    stock(project.site, "maker")
    assert project.run("heal").status == 0
    assert "soup.find('div', 'details').find(class_='brand').text" in project.script.read_text("utf-8")


def test_a_repair_is_one_that_the_code_can_read(project):
    project.imported(MAKER.replace("'maker').text", "'maker').string"))
    split = '<span class="brand"><b>Archive</b> Works</span>'
    project.site["/lamps/1"] = lamp_page(OLD, 1).replace('<span class="maker">Archive Works</span>', split)
    assert "would read other values" in project.run("heal").why("main.maker")


def test_values_that_the_scrapers_parser_runs_together_are_no_repair(project):
    project.imported(OPENING + "features = [li.text for li in soup.select('li.feature')]")
    page = lamp_page(OLD, 1).replace('<li class="feature">', "<li>").replace("<ul>", '<ul class="features">')
    project.site["/lamps/1"] = page.replace("metres</li>", "metres ")
    assert project.run("heal").statuses["main.features"] == "review"


def test_a_string_that_another_selector_file_has_is_not_changed(broken):
    broken.file.with_name("other.yml").write_bytes(broken.file.read_bytes())
    assert "is shared" in broken.run("heal", broken.file).why("main.maker")


@pytest.mark.parametrize("source", ["../../outside.py", "../.git/hook.py", "../link.py"])
def test_a_source_must_be_one_of_the_repositorys_own_files(broken, source):
    code = broken.script.read_bytes()
    targets = [broken.root.parent / "outside.py", broken.root / ".git" / "hook.py"]
    for target in targets:
        target.write_bytes(code)
    (broken.root / "link.py").symlink_to(targets[0])
    broken.edit("../scrape.py", source)

    assert "not one of the repository's own Python files" in broken.run("heal").why("main.maker")
    assert [target.read_bytes() for target in targets] == [code, code]


def test_a_file_that_cannot_be_written_leaves_all_as_they_were(broken, monkeypatch):
    def replace(path, *rest, original=disk.replace):
        if path.suffix == ".yml":
            raise FileError(path, None, "the disk is full.")
        original(path, *rest)

    before = broken.contents()
    monkeypatch.setattr(disk, "replace", replace)
    assert broken.run("heal").status == 2
    assert broken.contents() == before


@pytest.mark.parametrize("unwritten", [["selectors/news.yml"], ["selectors/news.yml", "scrape.py"]])
def test_a_run_that_died_between_files_is_finished_by_the_next(broken, unwritten):
    before = broken.contents()
    broken.run("heal")
    after = broken.contents()
    for name in unwritten:
        (broken.root / name).write_bytes(before[name])

    assert broken.run("heal").status == 0
    assert broken.contents() == after


def test_verify_runs_after_the_edits_and_without_the_token(broken, monkeypatch):
    for name in ("GITHUB_TOKEN", "ANOTHER_NAME"):
        monkeypatch.setenv(name, "t0ken-of-the-forge")
    broken.edit_script("print(", "import os; assert 't0ken' not in str(os.environ); print(")
    assert broken.run("heal", "--verify", SCRAPE).statuses["main.maker"] == "repaired"
    assert "brand" in broken.script.read_text("utf-8")


def test_repairs_are_dropped_when_verify_fails(broken):
    broken.edit_script("print(", "raise SystemExit('Not the maker'); print(")
    before = broken.contents()
    healed = broken.run("heal", "--verify", SCRAPE)

    assert (healed.status, healed.statuses["main.maker"]) == (1, "review")
    assert "Not the maker" in healed.output
    assert broken.contents() == before


def test_one_files_failure_does_not_drop_anothers_repairs(broken):
    broken.edit_script("print(", "blurb = soup.select_one('p.blurb').text\nprint(")
    other = broken.file.with_name("other.yml")
    fields = "{b: {selector: p.blurb, source: '../scrape.py:blurb'}}"
    other.write_text(f"pages: {{p: {{url: '{broken.site.url('/lamps/1')}', fields: {fields}}}}}")
    assert broken.run("baseline", other).status == 0
    stock(broken.site, "maker", "blurb")
    assert broken.run("heal", "--dry-run", "--verify", SCRAPE).output.count("repaired  ") == 2

    refuses = f"\"{sys.executable}\" -c \"exit('p.blurb' not in open('scrape.py').read())\""
    assert broken.run("heal", "--verify", refuses).statuses == {
        "main.name": "ok",
        "main.maker": "repaired",
        "p.b": "review",
    }
