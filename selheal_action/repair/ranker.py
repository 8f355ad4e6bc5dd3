"""The trained part of repair: three small networks, and the line that turns a score into a probability."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import FileError
from selheal_action.files.ranker import SHIPPED, load_arrays
from selheal_action.repair.networks import Network, Numbers

_NETWORKS = ("sieve", "scorer", "judge")


@dataclass(frozen=True)
class Ranker:
    sieve: Network
    """Picks a shortlist from all candidates, on cheap measures."""
    scorer: Network
    """Orders the shortlist, on the full evidence."""
    judge: Network
    """Says whether a finalist is right, given its rivals and the page's other fields."""
    slope: float
    offset: float
    threshold: float
    """The confidence from which repairs were wrong rarely enough on sites not trained on."""

    def confidences(self, standings: Numbers) -> list[float]:
        logits = np.clip(self.slope * self.judge.scores(standings) + self.offset, -30, 30)
        return (1 / (1 + np.exp(-logits.astype(np.float64)))).tolist()  # type: ignore[no-any-return]

    def arrays(self) -> dict[str, NDArray[Any]]:
        networks = {f"{name}_{part}": array for name in _NETWORKS for part, array in vars(getattr(self, name)).items()}
        return {**networks, "decision": np.array([self.slope, self.offset, self.threshold])}


@cache
def load_ranker(path: Path | None = None) -> Ranker:
    arrays = load_arrays(path or SHIPPED)
    try:
        sieve, scorer, judge = (
            Network(*(arrays[f"{name}_{part}"].astype(np.float32) for part in Network.__annotations__))
            for name in _NETWORKS
        )
        return Ranker(sieve, scorer, judge, *arrays["decision"].tolist())
    except KeyError as error:
        raise FileError(path or SHIPPED, None, f"is not a ranker: it lacks {error}") from None
