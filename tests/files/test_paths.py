from pathlib import Path

import pytest

from selheal_action.errors import UsageError
from selheal_action.files.paths import selector_files

TREE = ["b.yml", "b.lock.json", "a b.yaml", "a b.lock.json", "_defaults.yml", ".hidden.yml", "b.html", "eu/c.yml"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in TREE:
        Path("s", name).parent.mkdir(exist_ok=True)
        Path("s", name).touch()
    Path("empty").mkdir()


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (["s"], ["s/a b.yaml", "s/b.yml", "s/eu/c.yml"]),
        (["s/b.lock.json", "s/b.yml", "s/eu/../b.yml"], ["s/b.yml"]),
        (["s/a b.lock.json"], ["s/a b.yaml"]),
        (["s/b.yml", "s/_defaults.yml"], ["s/b.yml", "s/a b.yaml"]),
        (["s/gone.yml", "s/b.yml"], ["s/gone.yml", "s/b.yml"]),
    ],
)
def test_each_selector_file_is_meant_once(given, meant):
    assert [path.as_posix() for path in selector_files(map(Path, given))] == meant


@pytest.mark.parametrize(
    ("given", "words"),
    [("empty", "holds no selector file"), ("selectors", "does not exist"), ("s/b.html", "is not a selector file")],
)
def test_a_path_that_means_no_selector_file_is_no_healthy_run(given, words):
    with pytest.raises(UsageError, match=words):
        selector_files([Path(given)])
