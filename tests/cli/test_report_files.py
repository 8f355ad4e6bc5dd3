import json
import os
from contextlib import chdir

import pytest
from click.testing import CliRunner

from selheal_action.cli.main import main
from tests.support.workspace import Workspace

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, devices and limits")


def run(work, command):
    with chdir(work.root):
        return CliRunner().invoke(main, command.split()).exit_code


@pytest.mark.parametrize("command", ["check --json", "lint --json", "extract --json", "heal --report-html"])
def test_a_report_never_replaces_a_saved_page(tmp_path, command):
    work = Workspace.recorded(tmp_path)
    before = work.contents()
    assert (run(work, f"{command} selectors/front.html"), work.contents()) == (2, before)


@posix
def test_a_link_does_not_lead_a_report_to_a_baseline(tmp_path):
    work = Workspace.recorded(tmp_path)
    (work.root / "out.json").symlink_to(work.baseline)
    assert run(work, "check --json out.json") == 2


def test_a_report_replaces_an_earlier_one_but_not_the_other_of_its_run(tmp_path):
    work = Workspace.recorded(tmp_path)
    assert [run(work, "heal --json out/a.json --report-html out/a.html") for _ in range(2)] == [0, 0]
    assert run(work, "heal --json b --report-html out/../b") == 2


@posix
def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path):
    work = Workspace.recorded(tmp_path)
    run(work, "check --json out.json")
    before = work.contents()
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    process = work.start("check", "--json", "out.json", prelude=full)
    assert "can't be written" in process.communicate()[0]
    assert (process.returncode, work.contents()) == (2, before)


@posix
def test_a_report_can_go_to_a_pipe(tmp_path):
    output = Workspace.recorded(tmp_path).start("check", "--json", "/dev/stdout").communicate()[0]
    assert json.JSONDecoder().raw_decode(output)[0]["errors"] == []


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("heal --known old --json old", "headline\nThe harbour wall\n"),
        ("heal --known old --report-html old", '[{"headline": "The harbour wall"}]'),
        ("baseline --from old --json old", '{"log": {"entries": []}}'),
        ("check --json old", "print('a scraper')"),
    ],
)
def test_a_report_replaces_no_file_of_another_kind(tmp_path, command, content):
    work = Workspace.recorded(tmp_path)
    (work.root / "old").write_text(content)
    before = work.contents()
    assert (run(work, command), work.contents()) == (2, before)


def test_a_report_may_go_to_an_empty_file(tmp_path):
    work = Workspace.recorded(tmp_path)
    (work.root / "out").touch()
    assert run(work, "check --json out") == 0
