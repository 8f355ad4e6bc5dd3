"""Retrain the ranker from a corpus folder, and cross-validate it by site."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: sums then come in one order, and runs repeat exactly

import gc
from functools import partial
from itertools import chain, combinations
from pathlib import Path

import click

from benchmarks.accuracy import corpus, lessons, scoring, training
from benchmarks.accuracy.processes import spread
from selheal_action.ranking.model import SHIPPED

FOLDS = 4
EVERY = frozenset(range(FOLDS))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rankers", type=click.Path(path_type=Path), default="build/rankers", show_default=True,
              help="Where fold-N.npz goes: the ranker that saw no site of fold N.")  # fmt: skip
@click.option("--out", type=click.Path(path_type=Path), default=SHIPPED, help="Where the ranker trained on all goes.")
@click.option("--score-only", is_flag=True, help="Score the folds' rankers as they are.")
def main(folder, rankers, out, score_only):
    cases = corpus.load(folder)
    if {case.fold(FOLDS) for case in cases} != EVERY:
        raise click.UsageError(f"{folder} has too few sites for {FOLDS} folds")
    if not score_only:
        rankers.mkdir(parents=True, exist_ok=True)
        for held_out, ranker in train(cases).items():
            training.save(ranker, out if held_out is None else rankers / f"fold-{held_out}.npz")
    click.echo("scoring each site with the ranker that never saw it")
    outcomes = spread(scoring.score, cases, [rankers / f"fold-{case.fold(FOLDS)}.npz" for case in cases])
    click.echo(scoring.table(list(chain.from_iterable(outcomes))))


def train(cases):
    """A ranker for each fold that is held out, and under None the one trained on every site."""
    folds = [case.fold(FOLDS) for case in cases]
    peers = [[p for p in cases if p.site != c.site and p.fold(FOLDS) == c.fold(FOLDS)] for c in cases]
    seen = {held_out: EVERY - {held_out} for held_out in (None, *EVERY)}

    click.echo("training the sieves")
    taught = list(zip(folds, spread(lessons.prefilter_lessons, cases, peers), strict=True))
    prefilters = dict(zip(seen, spread(training.fit_prefilter, seen.values(), shared=taught), strict=True))

    click.echo("gathering the evidence")
    rounds = list(chain.from_iterable(spread(lessons.rounds, cases, peers, folds, [prefilters[f] for f in folds])))

    click.echo("training the scorers")
    groups = [*seen.values(), *map(frozenset, combinations(EVERY, FOLDS - 2))]
    scorers = dict(zip(groups, spread(training.fit_scorer, groups, shared=rounds), strict=True))

    click.echo("training the judges")
    assembled = spread(partial(training.assemble, scorers=scorers), seen.values(), prefilters.values(), shared=rounds)
    return dict(zip(seen, assembled, strict=True))


if __name__ == "__main__":
    gc.set_threshold(200_000, 20, 20)
    main()
