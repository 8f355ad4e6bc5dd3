import subprocess
import sys

import pytest
from click.testing import CliRunner

from selheal_action.cli.main import main
from selheal_action.errors import UsageError
from selheal_action.files.paths import selector_files
from selheal_action.run.workers import MAX_WORKERS
from tests.support.tool_pages import put, weather

OURS = "pages: {a: {url: 'https://a.example/', fields: {select: h1}}}\n"
JOB = "url: https://a.example/\nfilter: [css: h1]\n"


def found(folder, files):
    for name, text in files.items():
        put(folder, name, text)
    return [path.relative_to(folder).as_posix() for path in selector_files([folder])]


def test_among_a_tool_s_files_other_yaml_and_text_are_passed_over(tmp_path):
    files = {"a.yml": OURS, "config.yaml": "report: {}", "notes.txt": "title: My notes", "urls.yaml": JOB}
    assert found(tmp_path, files | {".b.example.txt": "body: //main"}) == [".b.example.txt", "a.yml", "urls.yaml"]


def test_among_selector_files_one_with_a_typo_is_still_reported(tmp_path):
    assert found(tmp_path, {"a.yml": OURS, "a.txt": "Notes", "b.yml": OURS.replace("pages", "page")}) == [
        "a.yml",
        "b.yml",
    ]


def test_a_hook_may_name_any_yaml_of_a_home_assistant_configuration(tmp_path):
    files = [put(tmp_path, name, "a: b\n") for name in ("configuration.yaml", "secrets.yaml", "themes/dark.yaml")]
    assert selector_files(files) == []


def test_text_of_no_known_shape_is_refused_by_name(tmp_path):
    with pytest.raises(UsageError, match="not a selector file"):
        selector_files([put(tmp_path, "notes.txt", "Notes")])


def test_a_tool_s_file_with_a_syntax_error_is_reported(work):
    put(work.root, "urls.yaml", JOB)
    put(work.root, "more.yaml", JOB.replace("]", ""))
    linted = work.run("lint", ".")
    assert linted.status == 2
    assert "more.yaml:" in linted.output


def test_lint_names_what_was_skipped(work):
    put(work.root, "urls.yaml", f"name: shop\n{JOB}method: POST\n")
    linted = work.run("lint", "urls.yaml")
    assert linted.status == 0
    assert "urls.yaml:1: warning: skipped shop: selheal can't follow its method." in linted.output


def test_the_folder_s_defaults_apply(work, site):
    site["/robots.txt"], site["/"] = "User-agent: *\nDisallow: /\n", "<h1>Hello</h1>"
    put(work.root, "urls.yaml", JOB.replace("https://a.example/", site.url()))
    put(work.root, "_defaults.yml", "robots: false\n")
    work.run("check", "urls.yaml")
    assert (site.hits("/robots.txt"), site.hits("/")) == (0, 1)


def test_a_selector_file_loads_no_tool_s_reader(tmp_path):
    script = """import sys, pathlib
from selheal_action.files.source import load_source
from selheal_action.run.scope import Only, named_files
load_source(*named_files([pathlib.Path(sys.argv[1])], Only()))
print(*(name.rpartition(".")[2] for name in sorted(sys.modules) if ".files.tools." in name))"""
    put(tmp_path, "a.yml", OURS)
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert loaded.split() == ["home_assistant_folder", "shapes"]


def test_a_report_is_not_written_over_a_site_config(tmp_path):
    config = put(tmp_path, "a.txt", "body: //main\n")
    assert CliRunner().invoke(main, ["lint", str(tmp_path), "--json", str(config)]).exit_code == 2
    assert config.read_text() == "body: //main\n"


def test_many_files_with_a_secret_are_judged_in_worker_processes(work, site):
    site["/k3y-51c07e9ab2"] = weather()
    put(work.root, "configuration.yaml", "scrape: !include_dir_list scrapers\n")
    put(work.root, "secrets.yaml", f"pier: {site.url('/k3y-51c07e9ab2')}\n")
    for number in range(MAX_WORKERS + 1):
        put(work.root, f"scrapers/{number}.yaml", "resource: !secret pier\nsensor: [{name: a, select: .reading}]\n")
    process = work.start("baseline", "configuration.yaml")
    output = process.communicate()[0]
    assert process.returncode == 0, output
    baselines = [content for name, content in work.contents().items() if name.endswith(".json")]
    assert len(baselines) == MAX_WORKERS + 1
    assert b"k3y" not in b"".join([output.encode(), *baselines])
