import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from selheal_action.cli.main import main
from tests.support.server import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def selheal(tmp_path, monkeypatch):
    """Runs the real command in an empty folder, and expects this exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert "which is a bug" not in result.output, result.output
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def extracted(selheal):
    def records():
        found = json.loads(selheal("extract").stdout)
        return [{name: value for name, value in record.items() if name[0] != "_"} for record in found]

    return records


@pytest.fixture
def saved(selheal):
    def save(html, name="page.html"):
        Path(name).write_text(html, "utf-8")
        return name

    return save
