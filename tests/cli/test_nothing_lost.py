"""Each test ends a real `selheal heal` badly, and then sees the next run finish the job."""

import os
import signal
import threading

import pytest

from tests.support import newsroom
from tests.support.server import Reply, Site
from tests.support.workspace import Workspace

REDESIGNED = newsroom.front_page(rehash=True)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

# Python reports each call that touches a file to an audit hook, so the end can come just before any one of them.
END_AT = """
import os, signal, sys
left = {step}
def count(event, arguments):
    global left
    if event in ("open", "os.chmod", "os.rename") and "selheal-tmp" in str(arguments[0]):
        left -= 1
        if left == 0:
            {ending}
sys.addaudithook(count)
"""


def broken(folder):
    work = Workspace.recorded(folder, newsroom.selector_file("front.html", records=True))
    work.save(REDESIGNED)
    work.commit()
    return work


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    work = broken(tmp_path_factory.mktemp("undisturbed"))
    assert work.run("heal").status == 0
    return work.contents()


def finish(process):
    output = process.communicate(timeout=60)[0]
    assert "Traceback" not in output
    return process.returncode, output


@pytest.mark.parametrize("step", range(1, 7))
@pytest.mark.parametrize(("ending", "status"), [("os._exit(9)", 9), ("signal.raise_signal(signal.SIGINT)", 130)])
def test_a_kill_or_ctrl_c_at_any_step_of_writing(tmp_path, undisturbed, step, ending, status):
    work = broken(tmp_path)
    assert finish(work.start("heal", prelude=END_AT.format(step=step, ending=ending)))[0] == status
    assert set(work.run("check").statuses.values()) == {"broken"}
    assert set(work.run("heal").statuses.values()) == {"repaired"}
    assert work.contents() == undisturbed


@posix_only
def test_a_full_disk(tmp_path, undisturbed):
    work = broken(tmp_path)
    before = work.contents()
    status, output = finish(work.start("heal", prelude="import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"))
    assert status == 2
    assert "can't be written" in output
    assert "5 review" in output
    assert work.contents() == before
    assert work.run("heal").status == 0
    assert work.contents() == undisturbed


@posix_only
def test_ctrl_c_does_not_wait_for_slow_sites(tmp_path):
    asked = threading.Event()

    def slow(request):
        asked.set()
        return Reply(REDESIGNED, delay=120)

    with Site(default=newsroom.front_page(), pages={"/robots.txt": Reply(status=404)}) as site:
        work = Workspace.recorded(tmp_path, newsroom.selector_file(site.url()))
        for number in range(3):
            work.file.with_name(f"{number}.yml").write_text(newsroom.selector_file(site.url(f"/{number}")))
        before = work.contents()
        site.default = slow
        process = work.start("heal", prelude="import signal; signal.signal(signal.SIGINT, signal.default_int_handler)")
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        process.wait(20)
        assert finish(process) == (130, "Interrupted. Run the command again to finish.\n")
    assert work.contents() == before


@pytest.mark.parametrize("edited", ["file", "baseline"])
def test_a_persons_edit_during_the_run_is_kept(tmp_path, edited):
    with Site({"/": newsroom.front_page()}) as site:
        work = Workspace.recorded(tmp_path, newsroom.selector_file(site.url()))
        path = getattr(work, edited)
        theirs = path.read_bytes() + b"\n\n"
        expected = work.contents() | {f"selectors/{path.name}": theirs}

        def edit_then_answer(request):
            path.write_bytes(theirs)
            return REDESIGNED

        site["/"] = [edit_then_answer, REDESIGNED]
        outcome = work.run("heal")
        assert (outcome.status, set(outcome.statuses.values())) == (2, {"review"})
        assert "changed during the run" in outcome.output
        assert work.contents() == expected
        assert work.run("heal").status == 0
