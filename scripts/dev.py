"""Set up .venv with pinned versions, then run the demo, the tests or the linters.

python3 scripts/dev.py demo [OPTIONS]    watch a site break and heal
python3 scripts/dev.py test [OPTIONS]    run pytest, on up to four cores
python3 scripts/dev.py lint              run ruff and mypy
python3 scripts/dev.py lowest            run the tests that lean on libraries, with the lowest versions allowed
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
PINS = "requirements-dev.txt"
OLDEST_PYTHON = (3, 11)
# Between them, these call every library that selheal depends on, in about a minute.
LIBRARY_TESTS = (
    "tests/page/test_css.py tests/page/test_document.py tests/page/test_selector.py tests/files/test_yaml_load.py "
    "tests/files/test_yaml_edit.py tests/files/test_patterns.py tests/fetch/test_certificates.py "
    "tests/fetch/test_http.py tests/fetch/test_robots.py tests/fetch/test_links_and_feeds.py "
    "tests/fetch/test_render.py::test_a_shell_names_the_key_and_with_it_gives_its_content "
    "tests/choosers/test_jev.py tests/choosers/test_ollama.py tests/cli/test_demo.py tests/cli/test_live_pages.py "
    "tests/publish/test_checkout.py"
).split()


def main(arguments: list[str]) -> int:
    task, options = (arguments[0] if arguments else ""), arguments[1:]
    if task not in ("demo", "test", "lint", "lowest"):
        print(__doc__, file=sys.stderr)
        return 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"selheal needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not shutil.which("git"):
        sys.exit("selheal needs git, which is not on PATH. Install it.")
    set_up(with_tools=task != "demo")
    if task == "demo":
        return run(PROGRAMS / "selheal", "demo", *options)
    if task == "test":
        return run(PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *options)
    if task == "lowest":
        return test_lowest(options)
    checks = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"])
    return int(any([run(PYTHON, "-m", *check) for check in checks]))  # noqa: C419 (each check runs, whatever the others say)


def test_lowest(options: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder) / PYTHON.relative_to(VENV)
        uv_install = (PYTHON, "-m", "uv", "pip", "install", "--quiet", "--system-certs", "--python", python)
        return (
            run(PYTHON, "-m", "venv", "--without-pip", folder)
            or run(*uv_install, "--resolution=lowest-direct", "--all-extras", "-r", "pyproject.toml", "-e", ".")
            or run(*uv_install, "--constraint", PINS, "pytest", "hypothesis", "trustme", "pyyaml")
            or run(python, "-m", "pytest", "-m", "not ollama", *LIBRARY_TESTS, *options)
        )


def set_up(with_tools: bool) -> None:
    """The demo gets only what selheal itself needs. Nothing is installed twice."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in (PINS, "pyproject.toml")) + bytes(ROOT))
    stamp = VENV / ("installed-tools" if with_tools else "installed-selheal")
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print(f"Installing into {VENV}. This takes a minute, once.", file=sys.stderr, flush=True)
    has_pip = PYTHON.exists() and any(VENV.glob("[Ll]ib/**/site-packages/pip"))
    if not has_pip and run(sys.executable, "-m", "venv", VENV):
        sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
    install(*(["-r", PINS] if with_tools else ["hatchling", "editables"]))
    install("--no-build-isolation", "--editable", ".")
    stamp.write_text(wanted.hexdigest())


def install(*what: str) -> None:
    if run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", PINS, *what):
        sys.exit("pip could not install the dependencies: see above. Run the command again once that is fixed.")


def run(*command: str | Path) -> int:
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    return subprocess.run(command, cwd=ROOT, env={**os.environ, "PATH": path}, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
