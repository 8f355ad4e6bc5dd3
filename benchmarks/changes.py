"""Count how often each change happens to fields that are right, and write the rates that selheal weighs them by."""

import gc
from collections import Counter, defaultdict
from itertools import chain, permutations
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.accuracy import corpus
from benchmarks.accuracy.processes import spread
from selheal_action.files.spec import PageSpec
from selheal_action.page.accessor import is_computed
from selheal_action.repair.baseline import record
from selheal_action.repair.rules import change_rates
from selheal_action.repair.rules.changes import CHANGES
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.rules.weighing import changes, is_fault
from selheal_action.repair.sample import Visit

FOLDS = 4
PAGES = 3
# A change that was never seen is taken to have been seen this often.
PRIOR = 0.5
# New content alone can cause these. However seldom they were seen, they are too common to decide by themselves.
HINTS = dict.fromkeys(("repeated", "new heading", "new line"), 0.003)


class Healthy(NamedTuple):
    """One field that is right, beside its baseline from another page."""

    case: str
    field: str
    fold: int
    redesigned: bool
    changes: dict[str, str]
    weight: float


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--alarms", is_flag=True, help="List the false alarms, except those of the last fold.")
def main(folders, alarms):
    fields = list(chain.from_iterable(spread(healthy, [case for folder in folders for case in corpus.load(folder)])))
    lines = "".join(f'    "{name}": ({calm:.4f}, {changed:.4f}),\n' for name, (calm, changed) in rates(fields).items())
    Path(change_rates.__file__).write_text(
        '"""The share of right fields that show each change: on an ordinary day, and in a redesign.\n\n'
        '`python -m benchmarks.changes` writes this.\n"""\n\n'
        f"RATES: dict[str, tuple[float, float]] = {{\n{lines}}}\n"
    )
    held_out = [rates([each for each in fields if each.fold != fold]) for fold in range(FOLDS)]
    for redesigned, name in enumerate(("on an ordinary day", "in a redesign")):
        own = [each for each in fields if each.redesigned == redesigned]
        raised = [e for e in own if is_fault(e.changes, redesigned, held_out[e.fold])]
        for each in raised if alarms else ():
            if each.fold < FOLDS - 1:
                click.echo(f"  {each.case} {each.field}: {each.changes}")
        if alarms:
            click.echo(
                f"  by change: {Counter(c for _, _, c in {(e.case, e.field, c) for e in raised for c in e.changes})}"
            )
        share = sum(each.weight for each in raised) / (total := sum(each.weight for each in own))
        click.echo(f"false alarms {name}, on sites not counted: {share:.1%} of {total:.0f} fields")


def healthy(case):
    """Each of a template's pages beside another, and each side of a redesign beside the other."""
    sides = [side for side in (case.before, case.after) if side.paths]
    pages = [(side, document) for side in sides for document in side.documents()[:PAGES]]
    found = []
    baselines = {document: record(Visit(_page(case, side), [document])) for side, document in pages}
    for (_, old), (side, new) in permutations(pages, 2):
        sample = Visit(_page(case, side), [new], baselines[old]).samples[0]
        for name, field in sample.page.fields.items():
            if name in sample.queries and sample.found[name][0] and not is_computed(field.selector):
                trial = Trial(sample, name)
                same = old in (document for other, document in pages if other is side)
                trial = trial if same else Trial(sample, name, sample)
                found.append((case.id, name, case.fold(FOLDS), trial.is_redesigned, changes(trial)))
    # A field counts once, however many pairs of pages it has.
    pairs = Counter((name, redesigned) for _, name, _, redesigned, _ in found)
    return [Healthy(*each, 1 / pairs[each[1], each[3]]) for each in found]


def _page(case, side):
    return PageSpec("page", {f.name: f.spec() for f in side.fields if f.answers}, kind=case.kind, urls=("page",))


def rates(fields):
    seen, total = defaultdict(lambda: PRIOR), Counter()
    for each in fields:
        total[each.redesigned] += each.weight
        for name in each.changes:
            seen[name, each.redesigned] += each.weight
    return {
        each.name: tuple(max(seen[each.name, r] / total[r], HINTS.get(each.name, 0)) for r in (False, True))
        for each in CHANGES
    }


if __name__ == "__main__":
    gc.set_threshold(200_000, 20, 20)
    main()
