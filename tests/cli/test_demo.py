import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.workspace import Workspace

EXAMPLE = Path(__file__).parents[2] / "selectors"


def test_the_demo_heals_the_shop_refuses_the_field_that_is_gone_and_leaves_nothing_behind(tmp_path):
    work = Workspace(tmp_path)
    process = work.start("demo")
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, output
    assert "bookshop.yml: 1 ok, 6 repaired, 1 review" in output
    assert "\n-    item: li.book\n" in output
    assert "# Repair 6 selectors in selectors/bookshop.yml" in output
    assert "book.stock" in output.partition("Still needs a person")[2]
    assert work.contents() == {}


def test_the_example_works_as_its_comment_says(tmp_path):
    """After a change to what a baseline holds, run `selheal baseline --force --only events`."""
    work = Workspace(tmp_path)
    shutil.copytree(EXAMPLE, work.file.parent, dirs_exist_ok=True)
    assert work.run("check").status == 0
    healed = work.run("heal", "--dry-run", "--page", "events=selectors/pages/events-redesigned.html")
    assert (healed.statuses["events.item"], healed.statuses["events.title"]) == ("repaired", "repaired")


def test_help_imports_no_library_but_click():
    script = "import sys, selheal_action.cli.main as m; m.main(['-h'], standalone_mode=False); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "click" in imported
    assert imported.isdisjoint({"lxml", "httpx", "numpy", "ruamel", "git"})
