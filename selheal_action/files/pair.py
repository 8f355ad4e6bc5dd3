"""A selector file together with its baseline."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from selheal_action.files import baseline_file
from selheal_action.files.baseline import Baseline
from selheal_action.files.loading import load
from selheal_action.files.spec import SelectorFile


@dataclass(frozen=True)
class Pair:
    file: SelectorFile
    baseline_content: bytes | None
    baseline: Baseline


def load_pair(path: Path) -> Pair:
    """Raises FileError. A baseline that is missing has no content and no pages."""
    file = load(path)
    return Pair(file, *baseline_file.read(file.baseline_path))
