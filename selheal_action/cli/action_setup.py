"""The Action's installer. It runs as a script on a bare Python, so it imports only the standard library.

selheal is put on the path of a private environment, not built: a build would fetch tools that are not pinned.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
OLDEST_PYTHON = (3, 11)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("selheal needs Python 3.11 or later. Name one in the `python` input, or leave that input out.")
    folder = Path(tempfile.mkdtemp(prefix="selheal-", dir=os.environ["RUNNER_TEMP"]))
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    packages = _output(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    Path(packages, "selheal.pth").write_text(f"import sys; sys.path.append({str(SOURCE)!a})\n")
    _install(python, "requirements.txt")
    for extra in _output(python, "-m", "selheal_action.cli.action", "extras").split():
        _install(python, "requirements.txt", f"requirements-{extra}.txt")
        if extra == "render" and not shutil.which("chromium"):
            _run(python, "-m", "playwright", "install", "--with-deps", "chromium")
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{key}={value}\n" for key, value in {"python": python, **outputs(folder)}.items())


def outputs(folder: Path) -> dict[str, object]:
    """`name` is the same on every run of a job, for the cache. No two attachments of one run may share a name."""
    scope = [os.environ.get(name) for name in ("GITHUB_JOB", "HEAL_PATHS", "HEAL_SHARD")]
    scope += filter(None, [os.environ.get("HEAL_BASE")])
    name = f"selheal-{hashlib.sha256(ascii(scope).encode()).hexdigest()[:10]}"
    artifact = f"{folder.name}-review"
    return {"name": name, "memory": folder.parent / name, "artifact": artifact, "review-page": folder / "review.html"}


def _install(python: Path, *requirements: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-compile", "--require-hashes"]
    _run(python, "-m", "pip", "install", *options, *(f"--requirement={SOURCE / name}" for name in requirements))


def _run(python: Path, *arguments: str) -> None:
    subprocess.run([python, "-I", *arguments], check=True)


def _output(python: Path, *arguments: str) -> str:
    return subprocess.check_output([python, "-I", "-X", "utf8", *arguments], encoding="utf-8").strip()


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
