"""Trains a ranker on some folds of sites. The judge learns from scores that were given to sites not trained on."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from benchmarks.accuracy import networks
from benchmarks.accuracy.networks import Lesson
from selheal_action.ranking.model import Ranker, Table, calibration_inputs
from selheal_action.ranking.rank import FINALISTS
from selheal_action.ranking.rerank import Anchor, anchors_of, rerank_features

# How much each source of scenes counts.
SCORER_WEIGHTS = {"real": 1, "reversed": 1, "gone": 0.5, "drift": 0.4, "ordinary": 0.4, "disguised": 0.4}
SCORER_WEIGHTS |= {"variant": 0.25, "stranger": 0.25, "edited": 0.3, "output": 0.3}
RERANKER_WEIGHTS = {"real": 1, "reversed": 0.7, "gone": 0.15, "drift": 0.3, "ordinary": 0.4, "disguised": 0.15}
RERANKER_WEIGHTS |= {"variant": 0.15, "stranger": 0.1, "edited": 0.1, "output": 0.2}
CALIBRATION_WEIGHTS = {"real": 1, "reversed": 0.7, "drift": 0.3, "output": 0.3}
# Articles are many, and much alike.
ARTICLE_WEIGHT = 0.5
# A right answer that no candidate can express teaches nothing about the candidates.
OUT_OF_REACH_WEIGHT = 0.3
PREFILTER = {"hidden": 48, "epochs": 3, "dropout": 0.1, "rate": 6e-3}
SCORER = {"members": 4, "hidden": 64, "epochs": 6, "dropout": 0.15, "kind_dropout": 0.12, "decay": 0.5}
RERANKER = {"members": 5, "hidden": 32, "epochs": 5, "dropout": 0.1, "batch": 128, "rate": 1e-2, "decay": 0.1}
# In cross-validation, repairs from this confidence up are wrong about 1% of the time, and under 2% on shops.
THRESHOLD = 0.8


@dataclass
class Hearing:
    """One field's finalists as the judge sees them."""

    round: object
    name: str
    rows: list[int]
    measured: list[dict]

    @property
    def trial(self):
        return self.round.trials[self.name]

    @property
    def right(self):
        return self.trial.right[self.rows]


def _weight(weights, scene, trial):
    is_out_of_reach = not (trial.gone or trial.right.any())
    return weights[scene.source] * ARTICLE_WEIGHT**scene.is_article * OUT_OF_REACH_WEIGHT**is_out_of_reach


def fit_prefilter(taught, folds):
    return networks.fit([lesson for fold, lessons in taught if fold in folds for lesson in lessons], **PREFILTER)


def fit_scorer(rounds, folds):
    lessons = [
        Lesson(trial.shortlist.table, trial.merits, _weight(SCORER_WEIGHTS, each, trial))
        for each in rounds
        if each.fold in folds
        for trial in each.trials.values()
        if trial.shortlist.table is not None and (trial.gone or each.source != "gone")
    ]
    return networks.fit(lessons, **SCORER)


def hearings(rounds, scorer):
    found = []
    for each in rounds:
        contests, anchors = {}, {}
        for name, trial in each.trials.items():
            listed = trial.shortlist
            if trial.familiar:
                anchors[name] = Anchor.settled(listed.query, listed.candidates[0], listed.fingerprints[0])
            else:
                contests[name] = listed.scored(scorer, trial.vetoed.__contains__)
        anchors |= anchors_of(contests)
        for name, contest in contests.items():
            rows = contest.finalists(FINALISTS)
            measured = [rerank_features(each.index, contest, row, anchors) for row in rows]
            found.append(Hearing(each, name, rows, measured))
    return found


def fit_reranker(heard):
    lessons = [
        Lesson(
            Table.of_rows([features]),
            np.float32([right]),
            _weight(RERANKER_WEIGHTS, each.round, each.trial),
        )
        for each in heard
        for features, right in zip(each.measured, each.right, strict=True)
    ]
    return networks.fit(lessons, **RERANKER)


def calibrate(reranker, heard):
    """A logistic fit, by Newton's method, to how often the judge's best repair was right."""
    inputs, right, weights = [], [], []
    for _, group in groupby(
        (each for each in heard if each.round.source in CALIBRATION_WEIGHTS), lambda h: id(h.round)
    ):
        page = list(group)
        tables = calibration_inputs(reranker, {each.name: Table.of_rows(each.measured) for each in page})
        for each in page:
            current = np.array([bool(features["is_current"]) for features in each.measured])
            if each.trial.broken and not current.all():
                names, rows = tables[each.name]
                best = np.where(current, -np.inf, rows[:, 0]).argmax()
                inputs.append(rows[best])
                right.append(each.right[best])
                weights.append(CALIBRATION_WEIGHTS[each.round.source])
    inputs, unchanged, prior = np.array(inputs), np.eye(len(names))[0], 3 * np.eye(len(names))
    fitted = unchanged.copy()
    for _ in range(20):
        guess = 1 / (1 + np.exp(-inputs @ fitted))
        gradient = inputs.T @ ((guess - right) * weights) + prior @ (fitted - unchanged)
        fitted -= np.linalg.solve((inputs.T * (guess * (1 - guess) * weights)) @ inputs + prior, gradient)
    return Table(names, fitted[None].astype(np.float32))


def assemble(rounds, folds, prefilter, scorers):
    heard = [
        h for fold in sorted(folds) for h in hearings([r for r in rounds if r.fold == fold], scorers[folds - {fold}])
    ]
    reranker = fit_reranker(heard)
    return Ranker(prefilter, scorers[folds], reranker, calibrate(reranker, heard), THRESHOLD)


def save(ranker, path):
    arrays = ranker.arrays()
    np.savez_compressed(
        path, **{n: a.astype(np.float16) if a.ndim == 2 and len(a) > 1 else a for n, a in arrays.items()}
    )
