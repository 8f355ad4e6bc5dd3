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
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(options: list[str]) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pin("requirements-dev.txt", "--all-extras", "--group=dev", *options)
    hashed = ("--generate-hashes", "--constraints=requirements-dev.txt")
    runtime = pin("requirements.txt", *hashed)
    for extra in project["optional-dependencies"]:
        pin(f"requirements-{extra}.txt", f"--extra={extra}", *hashed, without=runtime)


def pin(name: str, *options: str, without: Sequence[str] = ()) -> list[str]:
    """The versions that the file already holds are kept where they still fit."""
    command = ["uv", "pip", "compile", "pyproject.toml", "--universal", "--python-version=3.11", "--no-annotate"]
    subprocess.run([*command, "--no-header", "--quiet", f"--output-file={name}", *options], cwd=ROOT, check=True)
    entries = re.findall(r"^\w.*\n(?: .*\n)*", (ROOT / name).read_text(), re.MULTILINE)
    kept = [entry for entry in entries if entry not in without]
    (ROOT / name).write_text("".join(["# Written by scripts/pin.py.\n", *kept]), newline="\n")
    return kept


if __name__ == "__main__":
    main(sys.argv[1:])
