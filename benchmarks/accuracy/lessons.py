"""What each network learns from, gathered from one case's scenes."""

import copy
import random
from dataclasses import dataclass

import numpy as np

from benchmarks.accuracy.networks import Lesson
from benchmarks.accuracy.scenes import scenes
from selheal_action.repair.derived import derived
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.features import recurrence
from selheal_action.repair.index import PageIndex
from selheal_action.repair.pools import Pools
from selheal_action.repair.shortlist import Shortlist, fingerprint, shortlist
from selheal_action.repair.survey import Candidate

WRONG_ROWS = 300


@dataclass
class Trial:
    """One field's shortlist, with which of its rows are right."""

    shortlist: Shortlist
    right: np.ndarray
    merits: np.ndarray
    familiar: bool
    gone: bool

    @property
    def broken(self):
        return self.shortlist.current is None or not self.right[self.shortlist.current]


@dataclass
class Round:
    """One scene's trials."""

    case: str
    fold: int
    source: str
    index: PageIndex
    trials: dict[str, Trial]


def sieve_lessons(case, peers):
    rng = random.Random(case.id)
    lessons = []
    for scene in scenes(case, peers, brief=True):
        for quarry in scene.quarries:
            if scene.answers[quarry.name] and (measured := _pools(scene).measures(quarry)):
                rows = np.concatenate([rows for _, rows in measured])
                merits = np.concatenate([_merits(scene, quarry, pool) for pool, _ in measured])
                kept = sorted({*np.flatnonzero(merits), *rng.sample(range(len(rows)), min(len(rows), WRONG_ROWS))})
                if merits.any():
                    lessons.append(Lesson(rows[kept], merits[kept]))
    return lessons


def _merits(scene, quarry, pool):
    """Only sets of about the right size are graded."""
    sets, merits = pool.sets, np.zeros(len(pool.sets), dtype=np.float32)
    lengths = np.add.reduceat(pool.lengths[sets.members], sets.offsets)
    possible = np.zeros(len(sets), dtype=bool)
    for answer in scene.answers[quarry.name]:
        size = sum(map(len, answer.values))
        possible |= (
            (lengths >= 0.8 * size) & (lengths <= 1.6 * size + 5) & (answer.prose | (sets.sizes == len(answer.values)))
        )
    for row in np.flatnonzero(possible):
        merits[row] = scene.grade(quarry, Candidate(sets[row], pool.way))[1]
    return merits


def rounds(case, peers, fold, sieve):
    found, skeletons = [], {}
    for scene in scenes(case, peers):
        recurring = recurrence(scene.survey, scene.quarries)
        trials = {q.name: trial for q in scene.quarries if (trial := _trial(scene, q, sieve, recurring))}
        skeleton = skeletons.setdefault(scene.survey, _skeleton(scene.survey.index))
        found.append(Round(case.id, fold, scene.source, skeleton, trials))
    return found


def _trial(scene, quarry, sieve, recurring):
    survey, current, old = scene.survey, scene.current.get(quarry.name), quarry.profile
    elements = [survey.index.elements[i] for i in current.members] if current else []
    familiar = bool(current) and is_familiar(old, elements, survey.values(current), private=not old.values)
    if familiar and scene.source not in ("real", "reversed"):
        # Such a field only shows the others where it is.
        listed = Shortlist(quarry, [current], [fingerprint(survey, current)], None, 0, [False])
    elif (listed := shortlist(_pools(scene), sieve, quarry, current, recurring)) is None:
        return None
    right, merits = zip(*(scene.grade(quarry, candidate) for candidate in listed.candidates), strict=True)
    return Trial(listed, np.array(right), np.array(merits, dtype=np.float32), familiar, not scene.answers[quarry.name])


def _pools(scene):
    return derived(scene.survey.index.document, Pools, lambda: Pools(scene.survey))


def _skeleton(index):
    """The index without its tree, which can't pass between processes."""
    skeleton = copy.copy(index)
    skeleton.__dict__ = {
        name: vars(index)[name] for name in ("parents", "lasts", "cores", "starts", "ends", "lengths", "text", "tags")
    }
    return skeleton
