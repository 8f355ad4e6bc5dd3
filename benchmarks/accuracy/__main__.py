"""Retrain the ranker from folders of redesigns and of templates, and cross-validate it by site."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: sums then come in one order, and runs repeat exactly

import gc
from functools import partial
from itertools import chain, combinations
from pathlib import Path

import click

from benchmarks.accuracy import baselines, corpus, lessons, scoring, training
from benchmarks.accuracy.processes import spread
from selheal_action.ranking.model import SHIPPED

FOLDS = 4
EVERY = frozenset(range(FOLDS))


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rankers", type=click.Path(path_type=Path), default="build/rankers", show_default=True,
              help="Where fold-N.npz goes: the ranker that saw no site of fold N.")  # fmt: skip
@click.option("--out", type=click.Path(path_type=Path), default=SHIPPED, help="Where the ranker trained on all goes.")
@click.option("--score-only", is_flag=True, help="Score the folds' rankers as they are.")
def main(folders, rankers, out, score_only):
    cases = [case for folder in folders for case in corpus.load(folder)]
    if {case.fold(FOLDS) for case in cases} != EVERY:
        raise click.UsageError(f"there are too few sites for {FOLDS} folds")
    if not score_only:
        rankers.mkdir(parents=True, exist_ok=True)
        for held_out, ranker in train(*gather(cases)).items():
            training.save(ranker, out if held_out is None else rankers / f"fold-{held_out}.npz")
    click.echo("scoring each redesign with the ranker that never saw its site")
    cases = [case for case in cases if case.after.paths]
    outcomes = spread(scoring.score, cases, [rankers / f"fold-{case.fold(FOLDS)}.npz" for case in cases])
    click.echo(scoring.table(list(chain.from_iterable(outcomes))))


# The folds that each ranker learns from: all but the one that it is named for, or under None all.
SEEN = {held_out: EVERY - {held_out} for held_out in (None, *EVERY)}


def gather(cases):
    """Each ranker's prefilter, and the shortlists of every scene."""
    folds = [case.fold(FOLDS) for case in cases]
    peers = [[p for p in cases if p.site != c.site and p.fold(FOLDS) == c.fold(FOLDS)] for c in cases]
    known = {side: baseline for each in spread(baselines.of_case, cases) for side, baseline in each.items()}
    click.echo("training the prefilters")
    taught = list(zip(folds, spread(lessons.prefilter_lessons, cases, peers, shared=known), strict=True))
    prefilters = dict(zip(SEEN, spread(training.fit_prefilter, SEEN.values(), shared=taught), strict=True))
    click.echo("gathering the evidence")
    rounds = spread(lessons.rounds, cases, peers, folds, [prefilters[fold] for fold in folds], shared=known)
    return prefilters, list(chain.from_iterable(rounds))


def train(prefilters, rounds):
    click.echo("training the scorers")
    groups = [*SEEN.values(), *map(frozenset, combinations(EVERY, FOLDS - 2))]
    scorers = dict(zip(groups, spread(training.fit_scorer, groups, shared=rounds), strict=True))
    click.echo("training the rerankers")
    assembled = spread(partial(training.assemble, scorers=scorers), SEEN.values(), prefilters.values(), shared=rounds)
    return dict(zip(SEEN, assembled, strict=True))


if __name__ == "__main__":
    gc.set_threshold(200_000, 20, 20)
    main()
