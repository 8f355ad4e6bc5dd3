"""A trained ranker's file: named arrays in NumPy's `.npz` format, which holds no code."""

from __future__ import annotations

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import FileError

SHIPPED = Path(__file__).with_name("ranker.npz")


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise FileError(path, None, f"can't be read as a ranker: {error}") from None
