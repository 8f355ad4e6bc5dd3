"""A neural network with one hidden layer, which gives each row of measures a score."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import UsageError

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
