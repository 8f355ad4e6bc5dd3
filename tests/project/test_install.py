"""selheal as its users get it: in an environment of its own, away from the checkout."""

import os
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support import newsroom
from tests.support.workspace import Workspace

pytestmark = pytest.mark.install
SCRAPER = """
import parsel
page = parsel.Selector(open("selectors/front.html", encoding="utf-8").read())
headlines = page.css("{selector}::text").getall()
print(*headlines, sep="\\n")
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment | {"PYTHONUTF8": "1"}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=checkout)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_whole_package_and_nothing_else(checkout, wheel):
    packed = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert sorted(packed) == sorted(run("git", "ls-files", "selheal_action", cwd=checkout).splitlines())


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_demo_heal_and_import_work(origin, checkout, wheel, tmp_path):
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    package = wheel if origin == "wheel" else f"git+{checkout.as_uri()}"
    options = ["--only-binary=:all:", "--no-compile", "--constraint", checkout / "requirements-dev.txt"]
    run(sys.executable, "-m", "pip", "--python", tmp_path / "env", "install", *options, package, cwd=tmp_path)
    work = Workspace(tmp_path)

    def selheal(*arguments):
        return run(programs / "selheal", *arguments, cwd=work.root)

    assert "repaired" in selheal("demo")

    work.save(newsroom.front_page())
    work.write(newsroom.selector_file("front.html"))
    selheal("baseline")
    work.save(newsroom.front_page(rehash=True))
    assert "3 repaired" in selheal("heal", "--report-html", tmp_path / "review.html")
    selheal("check")
    records = selheal("extract")
    assert all(headline in records for headline in newsroom.front_values()["headline"])

    work.save(newsroom.front_page())
    (scraper := work.root / "scrape.py").write_text(
        SCRAPER.format(selector=newsroom.FRONT_SELECTORS["headline"]), "utf-8"
    )
    selheal("import", "--write", "selectors/code.yml", "--", programs / "python", scraper)
    work.save(newsroom.front_page(rehash=True))
    assert "1 repaired" in selheal("heal", "selectors/code.yml")
    assert run(programs / "python", scraper, cwd=work.root).splitlines() == newsroom.front_values()["headline"]
