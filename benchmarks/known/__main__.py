"""Repair a corpus folder's cases with only the old pages' values, and compare that with having a baseline."""

import random
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from benchmarks.accuracy import corpus, scoring
from benchmarks.accuracy.corpus import another_item
from benchmarks.accuracy.processes import spread
from benchmarks.known.output import columns_of, through_csv
from selheal_action.errors import UsageError
from selheal_action.files.spec import PageSpec
from selheal_action.repair.baseline import record
from selheal_action.repair.known_visit import with_known
from selheal_action.repair.sample import Visit

FOLDS = 4
# Stale rows are made from this many copies of the old page, each with other words and numbers.
REWORDED = 3


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rankers", type=click.Path(exists=True, path_type=Path),
              help="Holds fold-N.npz, which saw no site of fold N.  [default: the shipped ranker]")  # fmt: skip
@click.option("--fold", "folds", type=click.IntRange(0, FOLDS - 1), multiple=True, help="Only this fold's sites.")
def main(folder, rankers, folds):
    cases = [case for case in corpus.load(folder) if not folds or case.fold(FOLDS) in folds]
    outcomes = spread(score, cases, [rankers and rankers / f"fold-{case.fold(FOLDS)}.npz" for case in cases])
    click.echo(scoring.table(list(chain.from_iterable(outcomes))))


def score(case, ranker):
    """The table's `all` and its bands of confidence are those of the plain known values."""
    before, after = case.before.documents(), case.after.documents()
    fields = {field.name: field.spec() for field in case.before.fields}
    page = PageSpec("page", fields, kind=case.kind, urls=tuple(document.address for document in after))
    unknown = Visit(replace(page, kind=None), after, ranker=ranker)

    def knowing(columns):
        try:
            return with_known(unknown, through_csv(columns))
        except UsageError:  # it asks for the page's kind, and repairs nothing
            return unknown

    own, rng = columns_of(page, before), random.Random(case.id)
    stale = columns_of(page, [another_item(case.before.fields, before[0], rng) for _ in range(REWORDED)])
    trials = {
        "a baseline": Visit(page, after, record(Visit(page, before)), ranker=ranker),
        f"known, {case.kind} pages": knowing(own),
        "known, cleaned": knowing(columns_of(page, before, cleaned=True)),
        "known, among stale rows": knowing({name: stale[name] + own[name] for name in own}),
    }
    return [outcome for trial, visit in trials.items() for outcome in scoring.healed(trial, case, visit)]


if __name__ == "__main__":
    main()
