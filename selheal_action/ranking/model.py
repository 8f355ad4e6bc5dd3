"""The trained part of repair: three small networks, and the line that turns a score into a probability."""

from __future__ import annotations

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import FileError, UsageError
from selheal_action.ranking.evidence import Measures

_NETWORKS = ("prefilter", "scorer", "reranker")


@dataclass(frozen=True)
class Ranker:
    prefilter: Network
    """Picks a shortlist from all candidates, on cheap measures."""
    scorer: Network
    """Orders the shortlist, on the full evidence."""
    reranker: Network
    """Says whether a finalist is right, given its rivals and the page's other fields."""
    calibration: list[float]
    """The weight of each of `calibration_inputs` in the log odds."""
    threshold: float
    """The confidence from which repairs were wrong rarely enough on sites not trained on."""

    def confidences(self, measured: Sequence[Measures]) -> list[float]:
        logits = np.clip(calibration_inputs(self.reranker, measured) @ self.calibration, -30, 30)
        return (1 / (1 + np.exp(-logits))).tolist()  # type: ignore[no-any-return]

    def arrays(self) -> dict[str, NDArray[Any]]:
        networks = {f"{name}_{part}": array for name in _NETWORKS for part, array in vars(getattr(self, name)).items()}
        return {**networks, "decision": np.array([*self.calibration, self.threshold])}


def calibration_inputs(reranker: Network, measured: Sequence[Measures]) -> NDArray[np.float64]:
    """The judge's score, a constant, and whether the field is one of several that fill the same rows."""
    scores = reranker.scores(
        np.array([list(rerank_features.values()) for rerank_features in measured], dtype=np.float32)
    )
    return np.array([(score, 1, each["in_records"]) for score, each in zip(scores, measured, strict=True)], dtype=float)


@cache
def load_ranker(path: Path | None = None) -> Ranker:
    arrays = load_arrays(path or SHIPPED)
    try:
        prefilter, scorer, reranker = (
            Network(*(arrays[f"{name}_{part}"].astype(np.float32) for part in Network.__annotations__))
            for name in _NETWORKS
        )
        *calibration, threshold = arrays["decision"].tolist()
        return Ranker(prefilter, scorer, reranker, calibration, threshold)
    except KeyError as error:
        raise FileError(path or SHIPPED, None, f"is not a ranker: it lacks {error}") from None


Numbers: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    weights: Numbers
    biases: Numbers
    output_weights: Numbers
    output_bias: Numbers

    def scores(self, rows: Numbers) -> Numbers:
        if rows.shape[1] != len(self.weights):
            raise UsageError("the ranker was trained on other evidence than this version measures: train it again")
        return np.maximum(rows @ self.weights + self.biases, 0) @ self.output_weights + self.output_bias


SHIPPED = Path(__file__).with_name("ranker.npz")


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise FileError(path, None, f"can't be read as a ranker: {error}") from None
