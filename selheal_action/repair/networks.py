"""A small neural network that gives each row of measures a score."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from selheal_action.repair.pools import Numbers


@dataclass(frozen=True)
class Network:
    weights: list[Numbers]
    biases: list[Numbers]

    def scores(self, rows: Numbers) -> Numbers:
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            rows = np.maximum(rows @ weight + bias, 0)
        return (rows @ self.weights[-1] + self.biases[-1])[:, 0]
