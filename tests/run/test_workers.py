import gc
import json
import os
import shutil
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import pytest

from selheal_action.errors import LimitError
from selheal_action.run.threads import Threads
from selheal_action.run.workers import MAX_WORKERS, Workers
from tests.support import newsroom
from tests.support.workspace import Workspace

SLOW_JOB = "import os, time; time.sleep(0.2); print(os.getppid())"
DEATH = "def die(*_): raise r.LimitError('it died')\nr.Workers.share = die"


@pytest.fixture
def workers():
    workers = Workers(2, start_seconds=0)
    yield workers
    workers.close()


def spread(workers):
    """Keep the only turn until a queue has formed behind it."""
    return Threads().map(lambda _: workers.call(time.sleep, 0.2) or workers.call(os.getpid), range(6))


def test_calls_with_no_queue_behind_them_start_no_process(workers):
    assert {workers.call(os.getpid) for _ in range(5)} == {os.getpid()}


def test_a_queue_is_spread_over_the_processes(workers):
    assert len(set(spread(workers)) - {os.getpid()}) == 2


def test_an_error_or_a_death_in_a_worker_fails_only_that_call(workers):
    spread(workers)
    with pytest.raises(ValueError, match="invalid literal"):
        workers.call(int, "x")
    with pytest.raises(LimitError, match="died"):
        workers.call(os._exit, 1)
    assert [workers.call(abs, -n) for n in range(4)] == [0, 1, 2, 3]


@pytest.mark.parametrize("size", [0, 1, 8])
def test_nested_loops_keep_their_order_and_stay_within_the_allowance(size):
    threads, busy, most = Threads(size), set(), []

    def cell(number):
        busy.add(threading.get_ident())
        time.sleep(0.01)
        most.append(len(busy))
        busy.remove(threading.get_ident())
        return number

    table = threads.map(lambda row: threads.map(cell, range(row * 5, row * 5 + 5)), range(5))
    assert [number for row in table for number in row] == list(range(25))
    assert min(size + 1, 2) <= max(most) <= size + 1


def test_a_loops_results_are_freed_without_the_garbage_collector():
    gc.disable()
    try:
        kept = [weakref.ref(each) for each in Threads().map(lambda _: threading.Event(), range(3))]
        assert [each() for each in kept] == [None] * 3
    finally:
        gc.enable()


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Threads().map(lambda number: time.sleep(0.01) or 1 / number, [3, 2, 1, 0])


@pytest.mark.parametrize("copies", [4, MAX_WORKERS])
def test_many_files_are_healed_in_workers_just_as_one_is_alone(tmp_path, copies):
    work = Workspace.recorded(tmp_path)
    for number in range(copies):
        shutil.copy(work.file, work.file.with_name(f"{number}.yml"))
        shutil.copy(work.baseline, work.file.with_name(f"{number}.lock.json"))
    work.file.with_name("bad.yml").write_text("pages: [")
    work.save(newsroom.front_page(rehash=True))
    assert work.run("heal", work.file).status == 0
    prelude = "import selheal_action.run.runner as r; w = r.Workers; r.Workers = lambda size: w(2, 0)"
    output = work.start("heal", prelude=prelude).communicate()[0]
    assert f"selector files: 3 ok, {3 * copies} repaired; 1 with an error" in output
    assert "bad.yml:1: " in output
    assert len(set(work.contents().values())) == 4


def test_shared_work_is_done_here_and_in_one_worker_fewer(workers):
    def parent_of_a_slow_job(_):
        return int(workers.share(subprocess.check_output, [sys.executable, "-c", SLOW_JOB]))

    found = Threads(1).map(parent_of_a_slow_job, range(6))
    assert os.getpid() in found and len(set(found)) == 2


@pytest.mark.parametrize("fate", ["", DEATH], ids=["alive", "dead workers"])
def test_many_saved_files_are_checked_in_batches_and_each_keeps_its_verdict(tmp_path, fate):
    work = Workspace.recorded(tmp_path)
    for number in range(70):
        shutil.copy(work.file, work.file.with_name(f"{number:02}.yml"))
        shutil.copy(work.baseline, work.file.with_name(f"{number:02}.lock.json"))
    work.file.with_name("10.yml").write_text("pages: [")
    work.file.with_name("11.yml").write_text("# From https://example.com\n" + work.file.read_text())
    work.file.with_name("12.yml").write_text("pages: {a: {url: front.html, fields: {b: .absent}}}")
    prelude = f"import selheal_action.run.runner as r; r.cores = lambda: 2\n{fate}\n"
    prelude += "w = r.Workers; r.Workers = lambda size: w(size, 0)"
    output = work.start("check", "--json", "all.json", prelude=prelude).communicate()[0]
    rows = json.loads((work.root / "all.json").read_text("utf-8"))["fields"]
    files = [Path(row["file"]).stem for row in rows]
    assert files == sorted(files) and len(set(files)) == 70
    assert [name for name, row in zip(files, rows, strict=True) if row["status"] != "ok"] == ["12"]
    assert "10.yml:1: " in output
