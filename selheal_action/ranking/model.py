"""The trained part of ranking: three small networks, and the line that turns a score into a probability.

The file is NumPy's `.npz`, which holds no code. It names every feature, so no weight can meet the wrong one.
"""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selheal_action.errors import FileError, UsageError

Numbers: TypeAlias = NDArray[np.float32]

SHIPPED = Path(__file__).with_name("ranker.npz")
_NETWORKS = ("prefilter", "scorer", "reranker")
_ARRAYS = ("typical", "weights", "biases", "output_weights", "output_bias")
_CALIBRATION = ("calibration_features", "calibration_weights")
# Counted as one more field, so that a page with few says little.
_USUALLY_FOUND = 0.8
_TRAIN_AGAIN = "Train it again, or leave out --ranker."


class Table(NamedTuple):
    """A row for each candidate, and a named column for each feature. NaN stands for one that is unknown."""

    names: tuple[str, ...]
    rows: Numbers

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[str, float]]) -> Table:
        return cls.of_numbers(tuple(rows[0]), (row.values() for row in rows))

    @classmethod
    def of_numbers(cls, names: tuple[str, ...], runs: Iterable[Iterable[float]]) -> Table:
        """The runs, end to end, fill one row after another."""
        return cls(names, np.fromiter(chain.from_iterable(runs), np.float32).reshape(-1, len(names)))

    @classmethod
    def of_columns(cls, columns: Mapping[str, Any]) -> Table:
        return cls(tuple(columns), np.array(list(columns.values()), dtype=np.float32).T)

    @classmethod
    def joined(cls, *tables: Table) -> Table:
        """Side by side. A table of one row holds for every row of the first."""
        names = sum((table.names for table in tables), ())
        rows, start = np.empty((len(tables[0].rows), len(names)), dtype=np.float32, order="F"), 0
        for table in tables:
            rows[:, start : (start := start + len(table.names))] = table.rows
        return cls(names, rows)

    def only(self, names: tuple[str, ...]) -> Table:
        return self if names == self.names else Table(names, self.rows[:, _places(names, self.names)])

    def derived(self, suffix: str, rows: Numbers) -> Table:
        return Table(_suffixed(self.names, suffix), rows)


@cache
def _suffixed(names: tuple[str, ...], suffix: str) -> tuple[str, ...]:
    return tuple(name + suffix for name in names)


@dataclass(frozen=True)
class Network:
    """One hidden layer, which gives each row of a table a score."""

    features: tuple[str, ...]
    typical: Numbers
    """Each feature's mean in training. It stands in for one that is unknown, and so counts neither way."""
    weights: Numbers
    biases: Numbers
    output_weights: Numbers
    output_bias: Numbers

    def scores(self, table: Table) -> Numbers:
        return self._output(self._inputs(table) @ self.weights + self.biases)

    def changes(self, own: Table, others: Table, groups: Sequence[str]) -> Numbers:
        """How the score of `own`'s one row moves when each group of features in turn is taken from each other row.

        A feature's name starts with its group's.
        """
        inputs = self._inputs(own)
        hidden, moves = inputs @ self.weights + self.biases, self._inputs(others) - inputs
        pushes = [moves[:, places] @ self.weights[places] for places in _grouped(self.features, tuple(groups))]
        return self._output(hidden + np.stack(pushes, axis=1)) - self._output(hidden)

    def _inputs(self, table: Table) -> Numbers:
        rows = table.only(self.features).rows
        return np.where(unknown, self.typical, rows) if (unknown := np.isnan(rows)).any() else rows

    def _output(self, hidden: Numbers) -> Numbers:
        return np.maximum(hidden, 0) @ self.output_weights + self.output_bias


@cache
def _grouped(features: tuple[str, ...], groups: tuple[str, ...]) -> list[NDArray[np.intp]]:
    return [np.flatnonzero([name.startswith(f"{group}.") for name in features]) for group in groups]


@cache
def _places(wanted: tuple[str, ...], measured: tuple[str, ...]) -> NDArray[np.intp]:
    if missing := [name for name in wanted if name not in measured]:
        raise UsageError(f"the ranker needs the feature {missing[0]}, which this version lacks. {_TRAIN_AGAIN}")
    return np.array([measured.index(name) for name in wanted])


@dataclass(frozen=True)
class Ranker:
    prefilter: Network
    """Picks a shortlist from all candidates, on cheap measures."""
    scorer: Network
    """Orders the shortlist, on the full evidence."""
    reranker: Network
    """Says whether a finalist is right, given its rivals and the page's other fields."""
    calibration: Table
    """One row, with the weight of each of `calibration_inputs` in the log odds."""
    threshold: float
    """The confidence from which repairs were wrong rarely enough on sites not trained on."""

    def confidences(self, finalists: Mapping[str, Table]) -> dict[str, list[float]]:
        """For the finalists of each of a page's doubtful fields."""
        names, (weights,) = self.calibration
        inputs = calibration_inputs(self.reranker, finalists)
        return {field: _probability(table.only(names).rows @ weights).tolist() for field, table in inputs.items()}

    def arrays(self) -> dict[str, NDArray[Any]]:
        networks = {name: vars(getattr(self, name)) for name in _NETWORKS}
        parts = {f"{name}_{part}": np.array(array) for name in networks for part, array in networks[name].items()}
        calibration = dict(zip(_CALIBRATION, map(np.array, self.calibration), strict=True))
        return {**parts, **calibration, "threshold": np.array(self.threshold)}


def calibration_inputs(reranker: Network, finalists: Mapping[str, Table]) -> dict[str, Table]:
    """The reranker scores each finalist alone. These add how its best rival fares, and how the other fields do."""
    scores = {field: reranker.scores(table) for field, table in finalists.items()}
    found = {field: float(_probability(each).max()) for field, each in scores.items()}
    inputs = {}
    for field, own in scores.items():
        in_records, partial = finalists[field].only(("in_records", "partial")).rows.T
        rival = np.where(np.eye(len(own)), -np.inf, own).max(axis=1)
        others = (sum(found.values()) - found[field] + _USUALLY_FOUND) / len(found)
        columns = {
            "score": own,
            "constant": np.ones(len(own)),
            "in_records": in_records,
            "partial_in_records": partial * in_records,
            # A list has one right set of values. A single value may be right both with its label and without.
            "rival_in_records": np.logaddexp(0, rival) * in_records,
            "others_found": np.full(len(own), others),
        }
        inputs[field] = Table.of_columns(columns)
    return inputs


def _probability(log_odds: Numbers) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30, dtype=np.float64)))  # type: ignore[no-any-return]


@cache
def load_ranker(path: Path | None = None) -> Ranker:
    path = path or SHIPPED
    try:
        with np.load(path, allow_pickle=False) as arrays:
            prefilter, scorer, reranker = (_network(arrays, name) for name in _NETWORKS)
            names, weights, threshold = (arrays[name] for name in (*_CALIBRATION, "threshold"))
    except KeyError:
        raise FileError(path, None, f"this is not a ranker that names its features. {_TRAIN_AGAIN}") from None
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise FileError(path, None, f"can't be read as a ranker: {error}") from None
    return Ranker(prefilter, scorer, reranker, Table(tuple(names.tolist()), weights), float(threshold))


def _network(arrays: Mapping[str, NDArray[Any]], name: str) -> Network:
    numbers = (arrays[f"{name}_{part}"].astype(np.float32) for part in _ARRAYS)
    return Network(tuple(arrays[f"{name}_features"].tolist()), *numbers)
