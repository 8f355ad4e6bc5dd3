"""The Action: its entry point in this process, and then `action.yml` itself under act and the linters."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from selheal_action.cli.action import action, arguments
from selheal_action.cli.action_setup import outputs
from selheal_action.publish.actions import annotate
from selheal_action.run.results import FieldResult, FileResult, RunResult
from tests.support.act import ACT, act_environment
from tests.support.archives import Capture, Wayback
from tests.support.forges import BASELINE, BRANCH, DOWN, FILE, HOSTILE, shop_page
from tests.support.github import git

ROOT = Path(__file__).parents[2]
ACTION = YAML(typ="safe").load(ROOT / "action.yml")
WORKFLOW = (ROOT / "selheal_action/discover/workflow.yml").read_text(encoding="utf-8")
MANUAL = (ROOT / "docs/action.md").read_text(encoding="utf-8")
DOWNLOADED_PYTHON = "${{ steps.python.outputs.python-path }}"
# act looks for a route to the internet when it starts, so it gets a network with nothing but loopback.
OFFLINE = [
    "unshare",
    "--net",
    *([] if os.name == "posix" and os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]),
]
REDESIGN = shop_page(title="h2.product-name")


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {', '.join(programs)} on PATH")


def job(team, command="run", variables=(), **inputs):
    written, summary = team.folder / "outputs", team.folder / "summary"
    for path in (written, summary):
        path.write_text("")
    inputs = {"mode": "pr", "draft": "false", "sign_commits": "false"} | inputs
    environment = {f"HEAL_{name.upper()}": value for name, value in inputs.items()}
    environment |= {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": str(written), "GITHUB_STEP_SUMMARY": str(summary)}
    result = team.invoke(action, [command], environment | dict(variables), catch_exceptions=False)
    return SimpleNamespace(
        green=result.exit_code == 0,
        log=result.output,
        outputs=dict(line.split("=", 1) for line in written.read_text().splitlines()),
        summary=summary.read_text(encoding="utf-8"),
    )


def test_a_job_that_opens_a_pull_request_is_green_and_says_what_it_did(on_github):
    on_github.site["/books"], on_github.site["/maps"] = REDESIGN, shop_page(price=None)
    done = job(on_github)
    assert done.green
    counts = {"ok": "2", "broken": "0", "repaired": "1", "review": "1", "unchecked": "0", "new": "0"}
    addresses = {"pull-requests": f'["{on_github.pull["html_url"]}"]', "dashboard": on_github.dashboard["html_url"]}
    assert done.outputs == counts | addresses
    assert set(done.outputs) == set(ACTION["outputs"])
    assert on_github.pull["html_url"] in done.summary and "| `books.title` |" in done.summary
    assert f"\n::notice file={FILE},line=6,title=books.title%3A repaired::New selector: " in done.log
    assert f"\n::warning file={FILE},line=12,title=maps.price%3A review::" in done.log


@pytest.mark.parametrize("page", [DOWN, shop_page(price=None)], ids=["unchecked", "review"])
def test_a_job_is_red_only_when_no_one_was_told(on_github, github, page):
    on_github.site["/books"] = page
    assert not job(on_github, mode="check").green
    assert github.calls == []
    assert job(on_github).green
    github.permissions.remove("issues")
    done = job(on_github)
    assert not done.green
    assert "::error title=selheal::The dashboard issue is not up to date" in done.log
    assert "Not published" in done.summary


def test_a_healthy_check_is_green_and_a_bad_file_or_input_is_red(on_github, tmp_path):
    assert job(on_github, mode="check", memory=str(tmp_path / "memory"), shard="1/1").green
    assert "must be pr or check" in job(on_github, mode="fix").log
    (on_github.checkout / FILE).write_text("pages:\n  books:\n\turl: x\n")
    done = job(on_github)
    assert not done.green
    assert f"::error file={FILE},line=3::" in done.log


def test_in_a_container_the_workspace_is_trusted_though_another_user_owns_it(on_github):
    on_github.site["/books"] = REDESIGN
    container = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GITHUB_WORKSPACE": str(on_github.checkout)}
    elsewhere = job(on_github, variables=container | {"GITHUB_WORKSPACE": str(on_github.desk)})
    assert not elsewhere.green and "safe.directory" in elsewhere.log
    assert job(on_github, variables=container).green
    on_github.visit(BRANCH)
    assert on_github.git("log", "-1", "--format=%ae") == "test@example.invalid"  # the user's settings still count


@needs("bash")
@pytest.mark.parametrize(
    ("downloaded", "before", "after"),
    [("/tools/x 64/bin/python", "", "/tools/x 64/lib"), ("/t/bin/python", "/own", "/t/lib:/own"), ("", "/own", "/own")],
)
def test_in_a_container_a_downloaded_python_finds_its_library(tmp_path, downloaded, before, after):
    (python := tmp_path / "python").write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n', newline="\n")
    python.chmod(0o755)
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        given = {name: downloaded for name, value in step["env"].items() if value == DOWNLOADED_PYTHON}
        environment = os.environ | given | {"HEAL_PYTHON": str(python), "LD_LIBRARY_PATH": before}
        assert subprocess.check_output(["bash", "-ec", step["run"]], env=environment, text=True).strip() == after


def test_no_two_jobs_share_an_attachment_and_no_two_bases_a_memory(tmp_path, monkeypatch):
    first, twin = (outputs(tmp_path / folder) for folder in ("selheal-a", "selheal-b"))
    monkeypatch.setenv("HEAL_BASE", "release")
    assert first["name"] == twin["name"] != outputs(tmp_path / "selheal-a")["name"]
    assert first["artifact"] != twin["artifact"]
    steps = ACTION["runs"]["steps"]
    assert "HEAL_BASE" in steps[1]["env"] and steps[-1]["with"]["name"] == "${{ steps.install.outputs.artifact }}"


def test_the_verify_input_is_one_command(monkeypatch):
    for name, value in {"MODE": "pr", "DRAFT": "false", "SIGN_COMMITS": "false", "VERIFY": "pytest -x && ls"}.items():
        monkeypatch.setenv(f"HEAL_{name}", value)
    assert "--verify=pytest -x && ls" in arguments()


def test_inputs_become_options_and_nothing_else(monkeypatch):
    inputs = {"MODE": "pr", "DRAFT": "True", "LABELS": "a b, $(id)\n--x\n", "PATHS": "my files\n--dry-run", "BASE": ""}
    for name, value in (inputs | {"SIGN_COMMITS": "true"}).items():
        monkeypatch.setenv(f"HEAL_{name}", value)
    labels = ["--label=a b", "--label=$(id)", "--label=--x"]
    assert arguments() == ["heal", "--pr", "--draft", "--sign-commits", *labels, "--", "my files", "--dry-run"]


@pytest.mark.parametrize(("given", "options"), [("false", []), ("", []), ("True", ["--archive"])])
def test_no_archive_is_asked_unless_the_input_says_so(monkeypatch, given, options):
    for name, value in {"MODE": "pr", "DRAFT": "false", "SIGN_COMMITS": "false", "ARCHIVE": given}.items():
        monkeypatch.setenv(f"HEAL_{name}", value)
    assert arguments()[2:-2] == options
    assert ACTION["inputs"]["archive"]["default"] == "false"


def test_with_an_archive_a_file_that_has_no_baseline_gets_a_pull_request(on_github):
    on_github.write(
        FILE, f"pages:\n  books:\n    url: {on_github.site.url('/books')}\n    fields:\n      title: h3.title\n"
    )
    on_github.git("rm", BASELINE)
    on_github.push()
    on_github.clone()
    on_github.site["/books"] = REDESIGN
    with Wayback([Capture(on_github.site.url("/books"), "20260101000000", shop_page())]) as archive:
        assert job(on_github, archive=archive.origin).green
    assert on_github.offered() == ["books.title"]
    before = on_github.forge.activity()
    assert job(on_github).green and on_github.forge.activity() == before


def test_extras_are_installed_only_when_they_are_needed(on_github):
    assert job(on_github, "extras", chooser="local").log.split() == []
    (on_github.checkout / "selectors/_defaults.yml").write_text("render: true\n")
    (on_github.checkout / "selectors/bad.yml").write_text("[")
    assert job(on_github, "extras", chooser="jev").log.split() == ["jev", "render"]
    assert all((ROOT / f"requirements-{extra}.txt").is_file() for extra in ("jev", "ollama", "render"))


def test_an_annotation_is_one_command_whatever_it_quotes():
    field = FieldResult("a,b::c", "d%0A", 3, "broken", "p", reasons=(*HOSTILE, "100%0A"))
    (line,) = annotate(RunResult([FileResult(Path("x, y.yml"), (field,))]), None)
    assert line.startswith("::error file=x%2C y.yml,line=3,title=a%2Cb%3A%3Ac.d%250A%3A broken::@reviewer")
    assert line.endswith("100%250A") and line.isprintable() and "##[" not in line


def test_every_input_is_used_and_documented_and_none_is_pasted_into_a_script():
    steps = ACTION["runs"]["steps"]
    assert set(re.findall(r"inputs\.([\w-]+)", str(steps))) == set(ACTION["inputs"])
    assert all(f"| `{name}` |" in MANUAL for name in ACTION["inputs"])
    assert all(f"`{name}`" in MANUAL for name in ACTION["outputs"])
    assert not any("${{" in step.get("run", "") for step in steps)
    assert all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", step["uses"]) for step in steps if "uses" in step)


def test_the_docs_show_the_workflow_that_init_writes():
    assert f"```yaml\n{WORKFLOW}```" in MANUAL


@pytest.mark.workflow
@needs("actionlint", "zizmor")
@pytest.mark.parametrize("linter", [["actionlint"], ["zizmor", "--offline", "--strict-collection", "."]])
def test_the_action_and_the_documented_workflows_pass_the_linters(tmp_path, linter):
    workflows = re.findall(r"```yaml\n(name:.*?)```", MANUAL, re.DOTALL)
    assert len(workflows) == 2
    git(tmp_path, "init")
    shutil.copy(ROOT / "action.yml", tmp_path)
    (folder := tmp_path / ".github/workflows").mkdir(parents=True)
    for number, text in enumerate(workflows):  # as a local action, so that its inputs are checked too
        (folder / f"{number}.yml").write_text(text.replace("OWNER/selheal@COMMIT", "./"))
    done = subprocess.run(linter, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def issue_edit(sender, author="github-actions[bot]", label="selheal-dashboard", box="x"):
    issue = {"user": {"login": author}, "labels": [{"name": label}], "body": f"- A field\n  - [{box}] Use it"}
    return {"action": "edited", "issue": issue, "sender": {"login": sender}}


@pytest.mark.workflow
@needs("act", "unshare")
@pytest.mark.parametrize(
    ("event", "starts"),
    [
        (issue_edit("reviewer"), True),
        (issue_edit("team", author="team"), True),
        (issue_edit("reviewer", label="bug"), False),
        (issue_edit("reviewer", box=" "), False),
        (issue_edit("stranger", author="stranger"), False),
        (issue_edit("app[bot]", author="app[bot]"), False),
    ],
    ids=["a tick", "the owner's token", "another issue", "no tick", "a stranger's issue", "selheal's own edit"],
)
def test_of_edits_to_issues_only_a_tick_on_the_dashboard_starts_the_job(tmp_path, event, starts):
    git(tmp_path, "init")
    (tmp_path / "w.yml").write_text(
        WORKFLOW.partition("    steps:")[0] + "    steps:\n      - run: echo $((6 * 7))nd\n"
    )
    (tmp_path / "event.json").write_text(json.dumps(event))
    command = [*OFFLINE, *ACT, "issues", "-W", "w.yml", "-e", "event.json", "--env=GITHUB_REPOSITORY=team/scrapers"]
    done = subprocess.run(command, cwd=tmp_path, env=act_environment(tmp_path), capture_output=True, text=True)
    assert (done.returncode, "42nd" in done.stdout) == (0, starts), done.stdout + done.stderr


@pytest.mark.workflow
@pytest.mark.gitea
@needs("act", "gitea", "unshare", "ip", "node")
def test_act_runs_the_action_through_to_a_pull_request(tmp_path):
    download = ["download", "--quiet", "--require-hashes", "-r", ROOT / "requirements.txt", "-d", tmp_path / "wheels"]
    python = sys._base_executable  # it has pip, which the tests' own environment may lack
    subprocess.run([python, "-m", "pip", *download], check=True)
    scenario = [sys.executable, "-m", "tests.support.act", tmp_path, python]
    done = subprocess.run([*OFFLINE, *scenario], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["status"] == 0, seen["log"]
    (pull,) = seen["pulls"]
    assert "| `books.title` |" in pull["body"]
    assert [label["name"] for label in pull["labels"]] == ["$(touch injected)", "selectors"]
    assert [reviewer["login"] for reviewer in pull["requested_reviewers"]] == ["reviewer"]
    assert "`maps.price`" in seen["dashboard"]["body"]
    assert f'after: repaired=1 pulls=["{pull["html_url"]}"] changed= python=same' in seen["log"]
    kept = tmp_path / "kept"
    assert "h2" in (kept / "upload-artifact").read_text(encoding="utf-8")
    assert any((kept / "save").rglob("*.json"))
    assert re.fullmatch(r"selheal-\w+-", prefix := (kept / "restore.key").read_text())
    assert (kept / "save.key").read_text().startswith(prefix)
