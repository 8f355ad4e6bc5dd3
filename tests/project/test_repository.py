"""The pins, the CI workflow and the test set-up itself."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]


def pins(file):
    text = (ROOT / file).read_text()
    assert "://" not in text
    return {(name, version) for name, version in re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE)}


@pytest.mark.parametrize(
    ("file", "declared"),
    [
        ("requirements.txt", PYPROJECT["project"]["dependencies"]),
        ("requirements-dev.txt", PYPROJECT["dependency-groups"]["dev"]),
        *((f"requirements-{extra}.txt", declared) for extra, declared in EXTRAS.items()),
    ],
)
def test_the_pins_are_in_step_with_pyproject(file, declared):
    pinned = pins(file)
    assert pinned <= pins("requirements-dev.txt"), "run scripts/pin.py"
    for requirement in map(Requirement, declared):
        versions = [version for name, version in pinned if name == canonicalize_name(requirement.name)]
        assert versions and all(map(requirement.specifier.contains, versions)), f"{requirement}: run scripts/pin.py"


@pytest.mark.workflow
@pytest.mark.parametrize("command", [["actionlint"], ["zizmor", "--offline"]], ids=lambda command: command[0])
def test_the_ci_workflow_passes_the_linters(command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]} on PATH")
    done = subprocess.run([*command, ".github/workflows/ci.yml"], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def run_pytest(folder, source, *options, **environment):
    (folder / "tests" / "support").mkdir(parents=True)
    for name in ("tests/conftest.py", "tests/support/gitconfig"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "tests" / "test_it.py").write_text(f"import os, subprocess, pytest\n{source}\n")
    command = [sys.executable, "-m", "pytest", "--rootdir=.", "tests/test_it.py", *options]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("source", ["def test_it(): pytest.skip('no gitea')", "pytest.importorskip('no_gitea')"])
def test_ci_fails_on_a_skip(tmp_path, source):
    done = run_pytest(tmp_path, source, "--no-skips")
    assert done.returncode in (1, 2) and "--no-skips allows no skip" in done.stdout


def test_the_users_own_settings_do_not_reach_a_test(tmp_path):
    (tmp_path / ".gitconfig").write_text("[user]\nname = The user\n")
    source = """
def test_it():
    assert not {"GITHUB_TOKEN", "https_proxy", "GIT_INDEX_FILE", "SELHEAL_KEY"} & set(os.environ)
    assert subprocess.check_output(["git", "config", "user.name"], text=True) == "Test\\n"
"""
    settings = dict.fromkeys(["GITHUB_TOKEN", "https_proxy", "GIT_INDEX_FILE", "SELHEAL_KEY"], "theirs")
    done = run_pytest(tmp_path, source, HOME=str(tmp_path), GIT_CONFIG_GLOBAL=str(tmp_path / ".gitconfig"), **settings)
    assert done.returncode == 0, done.stdout
