"""What each network learns from, gathered from one case's scenes."""

import copy
import random
from array import array
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.accuracy.networks import Lesson
from benchmarks.accuracy.scenes import scenes
from selheal_action.elements.index import PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.files.profile import Profile
from selheal_action.ranking.features import recurrence
from selheal_action.ranking.model import Table
from selheal_action.ranking.prefilter import pools_of
from selheal_action.ranking.query import FieldQuery
from selheal_action.ranking.shortlist import Shortlist, fingerprint, shortlist
from selheal_action.repair.familiar import is_familiar

WRONG_ROWS = 150


@dataclass
class Trial:
    """One field's shortlist, with which of its rows are right."""

    shortlist: Shortlist
    right: np.ndarray
    merits: np.ndarray
    familiar: bool
    gone: bool
    vetoed: frozenset

    @property
    def broken(self):
        return self.shortlist.current is None or not self.right[self.shortlist.current]


@dataclass
class Round:
    """One scene's trials."""

    case: str
    is_article: bool
    fold: int
    source: str
    index: PageIndex
    trials: dict[str, Trial]


def prefilter_lessons(known, case, peers):
    rng = random.Random(case.id)
    lessons = []
    for scene in scenes(case, peers, known, brief=True):
        for query in scene.queries:
            if scene.answers[query.name] and (measured := pools_of(scene.profiler).measures(query)):
                rows = np.concatenate([table.rows for _, table in measured])
                merits = np.concatenate([_merits(scene, query, pool) for pool, _ in measured])
                kept = sorted({*np.flatnonzero(merits), *rng.sample(range(len(rows)), min(len(rows), WRONG_ROWS))})
                if merits.any():
                    lessons.append(Lesson(Table(measured[0][1].names, rows[kept]), merits[kept]))
    return lessons


def _merits(scene, query, pool):
    """Only sets of about the right size are graded."""
    sets, merits = pool.sets, np.zeros(len(pool.sets), dtype=np.float32)
    lengths = np.add.reduceat(pool.lengths[sets.members], sets.offsets)
    possible = np.zeros(len(sets), dtype=bool)
    for answer in scene.answers[query.name]:
        size = sum(map(len, answer.values))
        possible |= (
            (lengths >= 0.8 * size) & (lengths <= 1.6 * size + 5) & (answer.prose | (sets.sizes == len(answer.values)))
        )
    for row in np.flatnonzero(possible):
        merits[row] = scene.grade(query, Candidate(sets[row], pool.accessor))[1]
    return merits


def rounds(known, case, peers, fold, prefilter):
    found, skeletons = [], {}
    for scene in scenes(case, peers, known):
        recurring = recurrence(scene.profiler, scene.queries)
        trials = {q.name: trial for q in scene.queries if (trial := _trial(scene, q, prefilter, recurring))}
        skeleton = skeletons[scene.profiler] = skeletons.get(scene.profiler) or _skeleton(scene.profiler.index)
        found.append(Round(case.id, case.is_article, fold, scene.source, skeleton, trials))
    return found


def _trial(scene, query, prefilter, recurring):
    profiler, current, old = scene.profiler, scene.current.get(query.name), query.profile
    elements = [profiler.index.elements[i] for i in current.members] if current else []
    familiar = bool(current) and is_familiar(old, elements, profiler.values(current), private=not old.values)
    if familiar and scene.source not in ("real", "reversed"):
        # Such a field only shows the others where it is.
        listed = Shortlist(query, [current], [fingerprint(profiler, current)], None, 0)
    elif (listed := shortlist(profiler, prefilter, query, current, recurring)) is None:
        return None
    right, merits = zip(*(scene.grade(query, candidate) for candidate in listed.candidates), strict=True)
    listed = replace(listed, query=FieldQuery(query.field, _what_reranking_needs(old)))
    listed.query.name = query.name
    vetoed = frozenset(each for each in listed.candidates if listed.table and scene.veto(query.name, each))
    return Trial(
        listed, np.array(right), np.array(merits, dtype=np.float32), familiar, not scene.answers[query.name], vetoed
    )


def _what_reranking_needs(profile):
    return Profile(counts=profile.counts, relations=profile.relations)


def _skeleton(index):
    """The index without its tree, which can't pass between processes."""
    skeleton = copy.copy(index)
    skeleton.__dict__ = {
        name: array("i", vars(index)[name]) for name in ("parents", "lasts", "cores", "starts", "ends", "lengths")
    }
    skeleton.memo = {}
    return skeleton
