"""A long crawl is stopped, unless that could lose data."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.scrapers import OLD, lamp_page, write_files

PAGES = 60
CRAWL = """
import json, os, shutil, socket, sqlite3, time, lxml.html, urllib.request
names = []
{opening}
try:
    for n in range({pages}):
        names += lxml.html.fromstring(urllib.request.urlopen(f"SITE/more/{{n}}").read()).xpath("//h1/text()")
        time.sleep(0.02)
    open("finished", "w")
finally:
    {closing}
"""
EARLIER = '["the whole of an earlier run"]'


@pytest.fixture
def crawl(project):
    def write(opening="", closing="pass", pages=PAGES):
        script = CRAWL.format(opening=opening, closing=closing, pages=pages)
        write_files(project.root, {"scrape.py": script, "out.json": EARLIER}, project.site.origin)

    project.site.default = lamp_page(OLD, 1)
    return write


def has_finished(project):
    return (project.root / "finished").exists()


@pytest.mark.parametrize(
    ("opening", "why"),
    [
        ("output = open('out.json', 'w')", "it has changed out.json"),
        ("os.remove('out.json')", "it has changed out.json"),
        ("shutil.rmtree('old')", "it has changed old"),
        ("sqlite3.connect('old/lamps.db').execute('drop table lamps')", "it has changed old/lamps.db"),
        ("import types, sys; sys.modules['pg'] = types.SimpleNamespace(paramstyle='format')", "a database, through pg"),
        ("socket.create_connection(('127.0.0.1', PORT))", "over a connection that is not for its pages"),
    ],
)
def test_a_scraper_that_has_replaced_data_runs_to_its_end(project, crawl, opening, why):
    (project.root / "old").mkdir()
    with closing(sqlite3.connect(project.root / "old/lamps.db")) as database:
        database.execute("create table lamps (name)")
    with socket.create_server(("127.0.0.1", 0)) as server:
        crawl(opening.replace("PORT", str(server.getsockname()[1])))
        outcome = project.watch()
    assert (outcome.status, has_finished(project)) == (0, True)
    assert why in outcome.output


@pytest.mark.parametrize(
    "closing",
    ["json.dump(names, open('out.json', 'w'))", "json.dump(names, open('new', 'w')); os.replace('new', 'out.json')"],
)
def test_a_stopped_scraper_cannot_overwrite_as_it_winds_down(project, crawl, closing):
    crawl(closing=closing, pages=10_000)
    assert "was stopped" in project.watch().output
    assert (project.root / "out.json").read_text("utf-8") == EARLIER


def test_a_stopped_scraper_cannot_upload_as_it_winds_down(project, crawl):
    with socket.create_server(("127.0.0.1", 0)) as server:
        crawl(closing=f"socket.create_connection({server.getsockname()})", pages=10_000)
        assert "was stopped" in project.watch().output
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_new_files_and_appended_ones_do_not_keep_it_running(project, crawl):
    crawl("open('out.json', 'a'); print(1, file=open('new', 'w'), flush=True)", "os.remove('new')", pages=10_000)
    assert "was stopped" in project.watch().output
    assert not (project.root / "new").exists()


def test_a_scraper_inside_a_shell_command_runs_to_its_end(project, crawl):
    crawl()
    outcome = project.watch(command=("sh", "-c", f'"{sys.executable}" scrape.py > out.json'))
    assert has_finished(project)
    assert "sh may go on to use its output" in outcome.output


def test_redirected_output_is_not_cut_short_and_ctrl_c_still_imports(project, crawl):
    crawl(pages=10_000)
    command = [
        Path(sys.executable).with_name("selheal"),
        "import",
        "--write",
        project.file,
        sys.executable,
        "scrape.py",
    ]
    with (project.root / "out.json").open("w") as output:
        options = {"cwd": project.root, "stdout": output, "stderr": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen(command, **options) as process:
            note = process.stderr.readline()
            os.killpg(process.pid, signal.SIGINT)
            process.communicate()
    assert b"its output goes to a file" in note
    assert (process.returncode, project.file.exists()) == (0, True)
