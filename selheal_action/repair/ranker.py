"""The trained part of repair: three small networks, and the line that turns a score into a probability."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import FileError
from selheal_action.files.ranker import SHIPPED, load_arrays
from selheal_action.repair.evidence import Measures
from selheal_action.repair.networks import Network

_NETWORKS = ("sieve", "scorer", "judge")


@dataclass(frozen=True)
class Ranker:
    sieve: Network
    """Picks a shortlist from all candidates, on cheap measures."""
    scorer: Network
    """Orders the shortlist, on the full evidence."""
    judge: Network
    """Says whether a finalist is right, given its rivals and the page's other fields."""
    calibration: list[float]
    """The weight of each of `calibration_inputs` in the log odds."""
    threshold: float
    """The confidence from which repairs were wrong rarely enough on sites not trained on."""

    def confidences(self, standings: Sequence[Measures]) -> list[float]:
        logits = np.clip(calibration_inputs(self.judge, standings) @ self.calibration, -30, 30)
        return (1 / (1 + np.exp(-logits))).tolist()  # type: ignore[no-any-return]

    def arrays(self) -> dict[str, NDArray[Any]]:
        networks = {f"{name}_{part}": array for name in _NETWORKS for part, array in vars(getattr(self, name)).items()}
        return {**networks, "decision": np.array([*self.calibration, self.threshold])}


def calibration_inputs(judge: Network, standings: Sequence[Measures]) -> NDArray[np.float64]:
    """The judge's score, a constant, and whether the field is one of several that fill the same rows."""
    scores = judge.scores(np.array([list(standing.values()) for standing in standings], dtype=np.float32))
    return np.array(
        [(score, 1, each["in_records"]) for score, each in zip(scores, standings, strict=True)], dtype=float
    )


@cache
def load_ranker(path: Path | None = None) -> Ranker:
    arrays = load_arrays(path or SHIPPED)
    try:
        sieve, scorer, judge = (
            Network(*(arrays[f"{name}_{part}"].astype(np.float32) for part in Network.__annotations__))
            for name in _NETWORKS
        )
        *calibration, threshold = arrays["decision"].tolist()
        return Ranker(sieve, scorer, judge, calibration, threshold)
    except KeyError as error:
        raise FileError(path or SHIPPED, None, f"is not a ranker: it lacks {error}") from None
