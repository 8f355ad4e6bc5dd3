"""What a whole process costs, together with the processes that it starts."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SELHEAL = str(Path(sys.executable).with_name("selheal"))
ROOT = Path(__file__).parents[2]
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """The most that any one of the processes held."""


def cost(folder: Path, *command: str, repeats: int = 1, before: Callable[[], object] = list) -> Cost:
    """The least of each figure, since noise only ever adds. A command that fails ends the benchmark."""
    runs = []
    for _ in range(repeats):
        before()
        runs.append(_once(folder, command))
    return Cost(*map(min, zip(*runs, strict=True)))


def _once(folder: Path, command: tuple[str, ...]) -> Cost:
    environment = os.environ | {"PYTHONPATH": str(ROOT), "no_proxy": "127.0.0.1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled once, not at every start
    log = folder / "output.log"
    with log.open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{log.read_text('utf-8')[-2000:]}\n{' '.join(command)} ended with status {process.returncode}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_UNIT / 1e6)
