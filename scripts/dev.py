"""Set up .venv with pinned versions, then run the demo, the tests or the linters.

python3 scripts/dev.py demo [OPTIONS]    watch a site break and heal
python3 scripts/dev.py test [OPTIONS]    run pytest
python3 scripts/dev.py lint              run ruff and mypy
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
PINS = "requirements-dev.txt"
OLDEST_PYTHON = (3, 11)


def main(arguments: list[str]) -> int:
    task, options = (arguments[0] if arguments else ""), arguments[1:]
    if task not in ("demo", "test", "lint"):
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
        return run(PYTHON, "-m", "pytest", *options)
    checks = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"])
    return int(any([run(PYTHON, "-m", *check) for check in checks]))  # noqa: C419 (each check runs, whatever the others say)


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
        sys.exit("pip could not install the dependencies: see above. Run the command again once that is mended.")


def run(*command: str | Path) -> int:
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    return subprocess.run(command, cwd=ROOT, env={**os.environ, "PATH": path}, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
