"""The three hooks, under the real pre-commit."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support import newsroom
from tests.support.workspace import Workspace

ROOT = Path(__file__).parents[2]
HOOKS = {hook["id"]: hook for hook in YAML(typ="safe", pure=True).load(ROOT / ".pre-commit-hooks.yaml")}
PRE_COMMIT = (sys.executable, "-m", "pre_commit")


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return Workspace.recorded(tmp_path)


def run(work, *command):
    done = subprocess.run(command, cwd=work.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return done.returncode, done.stdout


def install(work, name):
    """The manifest's hook, run from this environment, so that nothing is downloaded."""
    config = {"repos": [{"repo": "local", "hooks": [HOOKS[name] | {"language": "system"}]}]}
    (work.root / ".pre-commit-config.yaml").write_text(json.dumps(config))
    work.git("init", "--quiet")
    work.git("add", ".pre-commit-config.yaml")
    assert run(work, *PRE_COMMIT, "install")[0] == 0


def commit(work, *options):
    return run(work, "git", "commit", "--message", "Change", *options)


@pytest.mark.workflow
def test_try_repo_runs_all_three_hooks(work, checkout):
    work.commit()
    work.save(newsroom.front_page(extra_div=True))
    work.git("add", ".")
    output = run(work, *PRE_COMMIT, "try-repo", checkout, "--all-files", "--color=never")[1]
    verdicts = dict(re.findall(r"^selheal (\w+)\.+(\w+)$", output, re.MULTILINE))
    assert verdicts == {"lint": "Passed", "check": "Failed", "heal": "Failed"}, output
    assert "1 selector file: 0 problems" in output
    assert "- hook id: selheal-check\n- exit code: 1" in output
    assert "- hook id: selheal-heal\n- files were modified by this hook" in output
    assert work.run("check").status == 0


def test_the_manifest_is_valid(work):
    assert run(work, *PRE_COMMIT, "validate-manifest", ROOT / ".pre-commit-hooks.yaml") == (0, "")


def test_lint_sees_each_staged_selector_file_once_and_shows_its_warnings(work):
    install(work, "selheal-lint")
    (work.root / "compose.yml").write_text("services: {}\n")
    work.git("add", "compose.yml", "selectors/news.yml", "selectors/front.html")
    status, output = commit(work)
    assert status == 0 and "git does not track the baseline" in output

    work.write("# The news\n" + work.file.read_text("utf-8"))
    work.git("add", ".")
    status, output = commit(work)
    assert status == 0 and "1 selector file:" in output and "git does not track" not in output

    work.edit("kind: list", "knid: list")
    status, output = commit(work, "--all")
    assert status == 1 and 'unknown key "knid"' in output


def test_lint_runs_when_an_imported_python_file_is_staged(work):
    headline = newsroom.FRONT_SELECTORS["headline"]
    (work.root / "scrape.py").write_text(f"headline = page.css({headline!r})\n")
    work.edit(f"'{headline}'", f"{{selector: '{headline}', source: '../scrape.py:headline'}}")
    work.commit()
    install(work, "selheal-lint")
    (work.root / "scrape.py").write_text("headline = page.css('h6')\n")
    status, output = commit(work, "--all")
    assert status == 1 and "the code has h6 at scrape.py:1" in output, output


def test_heal_stops_the_commit_with_a_repair_that_then_passes(work):
    work.commit()
    install(work, "selheal-heal")
    work.save(newsroom.front_page(rehash=True))
    work.write("# The news\n" + work.file.read_text("utf-8"))
    status, output = commit(work, "--all")
    assert status == 1 and "files were modified by this hook" in output, output
    assert commit(work, "--all")[0] == 0
    assert work.run("check").status == 0
