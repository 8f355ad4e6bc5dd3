"""Runs the documented workflow under act against a real Gitea, and writes down what it saw.

Start it in a network namespace of its own: `unshare --net python -m tests.support.act FOLDER PYTHON`. There is no
GitHub in there, so the actions that `action.yml` uses are stand-ins that keep what they are given.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.forges import Team, shop_page
from tests.support.gitea import running_gitea
from tests.support.server import Site

ROOT = Path(__file__).parents[2]
ACT = "act -P ubuntu-latest=-self-hosted --no-cache-server --action-offline-mode --container-daemon-socket -".split()
# Each stand-in's inputs, and what it does with them.
STAND_INS = {
    "setup-python": (
        "python-version update-environment",
        "assert.equal(input('update-environment'), 'false');"
        "fs.appendFileSync(process.env.GITHUB_OUTPUT, `python-path=${python}\\n`)",
    ),
    "cache/restore": ("path key restore-keys", "fs.writeFileSync(kept + '/restore.key', input('restore-keys'))"),
    "cache/save": (
        "path key",
        "fs.writeFileSync(kept + '/save.key', input('key'));"
        "fs.cpSync(input('path'), kept + '/save', {recursive: true})",
    ),
    "upload-artifact": ("name path retention-days", "fs.cpSync(input('path'), kept + '/upload-artifact')"),
}
PRELUDE = "const fs = require('fs'), assert = require('assert'), input = n => process.env['INPUT_' + n.toUpperCase()];"
MORE = """\
          labels: selectors, $(touch injected)
          reviewers: reviewer
        id: selheal
      - env:
          REPAIRED: ${{ steps.selheal.outputs.repaired }}
          PULLS: ${{ steps.selheal.outputs.pull-requests }}
        run: |
          python=$(test "$(command -v python3)" = 'PYTHON' && echo same)
          echo "after: repaired=$REPAIRED pulls=$PULLS changed=$(git status --porcelain) python=$python"
"""


def act_environment(folder):
    homes = {f"XDG_{kind}_HOME": str(folder / "home") for kind in ("CACHE", "CONFIG", "STATE")}
    return os.environ | homes | {"ACT_DISABLE_VERSION_CHECK": "1"}


def local_actions(folder, python):
    """act's options that put local folders in the place of remote actions."""
    (kept := folder / "kept").mkdir()
    for name, (inputs, script) in STAND_INS.items():
        (place := folder / "actions" / name).mkdir(parents=True)
        declared = {each: {"description": each} for each in inputs.split()}
        (place / "action.yml").write_text(json.dumps({"inputs": declared, "runs": {"using": "node20", "main": "a.js"}}))
        (place / "a.js").write_text(f"{PRELUDE} const [kept, python] = {json.dumps([str(kept), python])}; {script}")
    source = folder / "actions" / "selheal"
    shutil.copytree(ROOT / "selheal_action", source / "selheal_action", ignore=shutil.ignore_patterns("__pycache__"))
    for path in (ROOT / "action.yml", *ROOT.glob("requirements*.txt")):
        shutil.copy(path, source)
    used = set(re.findall(r"uses: actions/([\w-]+)\S*@(\w+)", (ROOT / "action.yml").read_text()))
    places = [f"actions/{name}@{commit}={folder / 'actions' / name}" for name, commit in used]
    return [f"--local-repository={place}" for place in (*places, f"OWNER/selheal@COMMIT={source}")]


def run_workflow(folder, python):
    with running_gitea() as gitea, Site() as site:
        team = Team(gitea.new_repository(), site, folder).start()
        workflow = (ROOT / "selheal_action/discover/workflow.yml").read_text()
        team.write(".github/workflows/selheal.yml", workflow + MORE.replace("PYTHON", shutil.which("python3")))
        team.push()
        site["/books"], site["/maps"] = shop_page(title="h2.product-name"), shop_page(price=None)
        site["/prints"] = shop_page()
        team.add_file(
            "selectors/prints.yml", "pages:\n  prints:\n    url: {site}/prints\n    fields:\n      title: h3\n"
        )
        variables = {
            "GITHUB_API_URL": team.forge.api,
            "GITHUB_REPOSITORY": team.forge.repository,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": folder / "wheels",
        }
        command = [*ACT, "schedule", "-s", "GITHUB_TOKEN", *local_actions(folder, python)]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        environment = act_environment(folder) | {"GITHUB_TOKEN": team.forge.token}
        done = subprocess.run(command, cwd=team.clone("--depth=1"), env=environment, capture_output=True, text=True)
        log, issues = done.stdout + done.stderr, team.issues()
        return {"status": done.returncode, "log": log, "pulls": team.pulls(), "dashboard": issues and issues[0]}


if __name__ == "__main__":
    assert not Path("/proc/net/route").read_text().splitlines()[1:], "Run this in a network namespace of its own."
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    Path(sys.argv[1], "seen.json").write_text(json.dumps(run_workflow(Path(sys.argv[1]), sys.argv[2])))
