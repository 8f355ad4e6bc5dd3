import pytest
from click.testing import CliRunner

from selheal_action.cli.main import COMMANDS, main
from selheal_action.repair import propose
from tests.support import newsroom
from tests.support.workspace import Workspace


def fail(*arguments):
    raise KeyError("text of a private page")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_loads(name):
    result = CliRunner().invoke(main, [name, "--help"])
    assert (result.exit_code, f" {name} [OPTIONS]" in result.output) == (0, True)


def test_a_bug_is_one_line_unless_a_traceback_is_asked_for(monkeypatch):
    monkeypatch.setattr("selheal_action.cli.run.named_files", fail)
    result = CliRunner().invoke(main, ["check"])
    assert (result.exit_code, result.output.count("\n"), "which is a bug" in result.output) == (2, 1, True)
    assert isinstance(CliRunner().invoke(main, ["--traceback", "check"]).exception, KeyError)


def test_a_traceback_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "tok3n-Value-9f2")
    prelude = "import os, selheal_action.cli.run as r; r.named_files = lambda *_: int(os.environ['SELHEAL_KEY'])"
    output = Workspace(tmp_path).start("--traceback", "check", prelude=prelude).communicate()[0]
    assert ("Traceback" in output, "${SELHEAL_KEY}" in output, "tok3n" in output) == (True, True, False)


def test_a_bug_in_one_pages_search_leaves_its_fields_in_review_and_quotes_nothing(tmp_path, monkeypatch):
    work = Workspace.recorded(tmp_path)
    work.save(newsroom.front_page(rehash=True))
    monkeypatch.setattr(propose, "propose", fail)
    result = CliRunner().invoke(main, ["heal", str(work.file)])
    assert result.exit_code == 2
    assert "3 review" in result.output
    assert "KeyError at healer.py:" in result.output
    assert "private page" not in result.output


def test_a_file_that_is_no_ranker_is_a_bad_file(tmp_path):
    work = Workspace.recorded(tmp_path)
    work.save(newsroom.front_page(rehash=True))
    before = work.contents()
    outcome = work.run("heal", "--ranker", "selectors/front.html")
    assert (outcome.status, outcome.report["errors"][0]["file"]) == (2, "selectors/front.html")
    assert work.contents() == before
