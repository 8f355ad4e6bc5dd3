"""Write the requirements files from pyproject.toml. Needs uv. Its options, such as --upgrade, are passed on.

requirements-dev.txt    every version, for scripts/dev.py
requirements.txt        what selheal needs, with hashes, for the Action
requirements-EXTRA.txt  what an extra adds to that, with hashes
"""

from __future__ import annotations

import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(options: list[str]) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pin("requirements-dev.txt", "--all-extras", "--group=dev", *options)
    hashed = ("--generate-hashes", "--constraints=requirements-dev.txt")
    pin("requirements.txt", *hashed)
    # A package that selheal needs on some systems only stays in an extra's file, which may need it on all.
    everywhere = re.findall(r"^([\w.-]+)==\S+ \\$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    omitted = [f"--no-emit-package={name}" for name in (*everywhere, "numpy")]
    for extra in project["optional-dependencies"]:
        pin(f"requirements-{extra}.txt", f"--extra={extra}", *hashed, *omitted)


def pin(name: str, *options: str) -> None:
    command = ["uv", "pip", "compile", "pyproject.toml", "--universal", "--python-version=3.11", "--no-annotate"]
    subprocess.run([*command, "--no-header", "--quiet", f"--output-file={name}", *options], cwd=ROOT, check=True)
    pins = [line for line in (ROOT / name).read_text().splitlines() if line and not line.startswith("#")]
    (ROOT / name).write_text("\n".join(["# Written by scripts/pin.py.", *pins, ""]))


if __name__ == "__main__":
    main(sys.argv[1:])
