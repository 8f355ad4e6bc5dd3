"""Trains the networks that score a list of candidates, one of which, or none, is right."""

from dataclasses import dataclass

import numpy as np

from selheal_action.ranking.model import Network, Table


@dataclass
class Lesson:
    table: Table
    merits: np.ndarray
    """From 0 to 1 for each row. All are 0 when no candidate is right."""
    weight: float = 1.0


def fit(lessons, *, members=1, **settings):
    """The mean of several networks, each from its own seed. Side by side they are one wider network."""
    networks = [_fit(lessons, seed, **settings) for seed in range(members)]
    _, _, weights, biases, output_weights, output_bias = zip(*(vars(each).values() for each in networks), strict=True)
    joined = np.hstack(weights), np.hstack(biases), np.hstack(output_weights) / members, sum(output_bias) / members
    return Network(networks[0].features, networks[0].typical, *joined)


def _fit(lessons, seed, *, hidden, epochs, dropout, kind_dropout=0, decay=0.05, rate=3e-3, batch=32):
    """Adam, on the softmax share of the right rows against the others and a fixed score of 0 for "none"."""
    rng = np.random.default_rng(seed)
    sample = np.concatenate([lesson.table.rows for lesson in lessons[:: len(lessons) // 2000 + 1]])
    centre, scale = np.nanmean(sample, axis=0), np.nanstd(sample, axis=0) + np.float32(0.15)
    width = len(centre)
    kinds = np.unique([name.partition(".")[0] for name in lessons[0].table.names], return_inverse=True)[1]
    shapes = (((width, hidden), width**-0.5), (hidden, 0), (hidden, hidden**-0.5), (1, 0))
    parameters = [rng.normal(0, deviation, shape).astype(np.float32) for shape, deviation in shapes]
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    batches = [
        order[start : start + batch]
        for order in (rng.permutation(len(lessons)) for _ in range(epochs))
        for start in range(0, len(lessons), batch)
    ]
    for step, chosen in enumerate(([lessons[i] for i in numbers] for numbers in batches), start=1):
        counts = np.array([len(lesson.table.rows) for lesson in chosen])
        # A measure is hidden from a whole list at once, so its rows stay comparable.
        kept = (rng.random((len(chosen), width)) > dropout).astype(np.float32) / (np.float32(1 - dropout) * scale)
        if kind_dropout:  # a redesign spoils a whole kind of evidence at once
            kept *= (rng.random((len(chosen), kinds.max() + 1)) > kind_dropout)[:, kinds]
        inputs = np.concatenate([lesson.table.rows for lesson in chosen]) - centre
        inputs[np.isnan(inputs)] = 0
        inputs *= np.repeat(kept, counts, axis=0)
        pace = np.float32(rate * min(step / 30, 1) * (1 - step / len(batches)))
        for p, g, mean, square in zip(
            parameters, _gradients(parameters, inputs, chosen, counts), means, squares, strict=True
        ):
            mean += 0.1 * (g - mean)
            square += 0.01 * (g * g - square)
            p -= pace * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + (decay * p if p.ndim > 1 else 0))
    weights, biases, *output = parameters
    # Half precision halves the file, so the biases are worked out from the weights as they will be stored.
    stored = (weights / scale[:, None]).astype(np.float16).astype(np.float32)
    return Network(lessons[0].table.names, centre, stored, biases - centre @ stored, *output)


def _gradients(parameters, inputs, lessons, counts):
    weights, biases, output_weights, output_bias = parameters
    hidden = np.maximum(inputs @ weights + biases, 0)
    scores, offsets = (hidden @ output_weights + output_bias).astype(np.float64), np.cumsum(counts) - counts
    best = np.maximum(np.maximum.reduceat(scores, offsets), 0)
    odds = np.exp(scores - np.repeat(best, counts))
    wanted = odds * np.concatenate([lesson.merits for lesson in lessons])
    slope = odds / np.repeat(np.add.reduceat(odds, offsets) + np.exp(-best), counts)
    slope -= wanted / np.repeat(np.add.reduceat(wanted, offsets) + 1e-300, counts)
    slope = (slope * np.repeat([lesson.weight for lesson in lessons], counts) / len(lessons)).astype(np.float32)
    back = np.outer(slope, output_weights) * (hidden > 0)
    return inputs.T @ back, back.sum(axis=0), hidden.T @ slope, slope.sum(keepdims=True)
