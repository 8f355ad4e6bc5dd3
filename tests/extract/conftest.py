import pytest
from click.testing import CliRunner

from selheal_action.cli.main import main


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Write files into an empty repository, which is the working folder."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "selectors").mkdir()
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            suffix = ".yml" if text.lstrip().startswith("pages:") else ".html"
            (tmp_path / "selectors" / name).with_suffix(suffix).write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def selheal():
    return lambda *arguments: CliRunner().invoke(main, ["--traceback", *arguments], catch_exceptions=False)
