import os
import stat
import subprocess
import sys

import pytest

from selheal_action.errors import FileError
from selheal_action.files.disk import replace

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links and limits")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my shop.yml").write_bytes(b"old\r\n")
    return tmp_path / "my shop.yml"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def replace_in_a_process(path, preparation):
    code = f"""
import os, sys, pathlib
from selheal_action.files.disk import replace
{preparation}
replace(pathlib.Path(sys.argv[1]), b"new" * 10_000, b"old\\r\\n")
"""
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)


def test_the_bytes_are_replaced_and_nothing_is_left_beside_them(path):
    replace(path, b"new\r\n", b"old\r\n")
    assert contents(path.parent) == {path.name: b"new\r\n"}


def test_a_new_file_is_made_with_its_folder(tmp_path):
    replace(tmp_path / "selectors" / "a.yml", b"new", None)
    assert contents(tmp_path / "selectors") == {"a.yml": b"new"}


@pytest.mark.parametrize(("expected", "words"), [(b"older", "changed during the run"), (None, "already exists")])
def test_a_file_that_is_not_as_expected_is_left_alone(path, expected, words):
    with pytest.raises(FileError, match=words):
        replace(path, b"new", expected)
    assert contents(path.parent) == {path.name: b"old\r\n"}


def test_a_file_that_a_person_deleted_is_not_brought_back(tmp_path):
    with pytest.raises(FileError, match="changed during the run"):
        replace(tmp_path / "a.yml", b"new", b"old")
    assert contents(tmp_path) == {}


def test_an_edit_that_lands_while_the_disk_is_busy_is_kept(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: path.write_bytes(b"theirs"))
    with pytest.raises(FileError, match="changed during the run"):
        replace(path, b"new", b"old\r\n")
    assert contents(path.parent) == {path.name: b"theirs"}


@posix
def test_a_write_that_runs_out_of_room_loses_nothing(path):
    done = replace_in_a_process(path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert "the file can't be written, and is as it was: File too large." in done.stderr
    assert contents(path.parent) == {path.name: b"old\r\n"}


@posix
def test_ctrl_c_leaves_nothing_behind(path):
    done = replace_in_a_process(path, "import signal; os.fsync = lambda _: signal.raise_signal(signal.SIGINT)")
    assert "KeyboardInterrupt" in done.stderr
    assert contents(path.parent) == {path.name: b"old\r\n"}


def test_a_kill_leaves_the_old_file_and_the_next_run_tidies_up(path):
    replace_in_a_process(path, "os.fsync = lambda _: os.kill(os.getpid(), 9)")
    assert path.read_bytes() == b"old\r\n" and len(contents(path.parent)) == 2
    replace(path, b"new", b"old\r\n")
    assert contents(path.parent) == {path.name: b"new"}


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_the_mode_is_kept(path, mode):
    path.chmod(mode)
    replace(path, b"new", b"old\r\n")
    assert stat.S_IMODE(path.stat().st_mode) == mode


@posix
def test_the_owner_is_kept(path):
    if os.geteuid() == 0:
        os.chown(path, 1234, 1234)
    before = path.stat()
    replace(path, b"new", b"old\r\n")
    assert (path.stat().st_uid, path.stat().st_gid) == (before.st_uid, before.st_gid)


@posix
def test_a_link_stays_a_link(path):
    (link := path.with_name("link.yml")).symlink_to(path.name)
    replace(link, b"new", b"old\r\n")
    assert link.is_symlink() and path.read_bytes() == b"new"


@posix
def test_a_dangling_link_does_not_make_a_file_elsewhere(tmp_path):
    (link := tmp_path / "a.lock.json").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FileError, match="Remove the link"):
        replace(link, b"new", None)
    assert not (tmp_path / "elsewhere").exists()
