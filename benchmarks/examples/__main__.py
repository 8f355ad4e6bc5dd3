"""How often one example, or a description, gives the right selector: `python -m benchmarks.examples CORPUS`.

Weights are fitted on three quarters of the corpus's sites, and measured on the others.
"""

import argparse
import json
from collections import defaultdict
from itertools import chain
from pathlib import Path

from benchmarks.examples import fitting
from benchmarks.examples.labels import pages
from selheal_action.discover import described_weights, place_weights
from selheal_action.discover.sketch import find_together, kind_of, sketch
from selheal_action.elements.profiler import profiler_of
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.selector import Selector
from selheal_action.ranking.examples import weights as example_weights
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Visit
from selheal_action.repair.search import from_examples as locate
from selheal_action.writer.write import Selection, Style, write_selector

BANDS = (0.95, 0.9, 0.7, 0.5, 0)
# These measure much the same, and would otherwise be fitted with large weights that cancel.
LIKENESS = ("same ", "named so", "in every row")
HEADER = '"""What each piece of evidence adds to the log odds. `python -m benchmarks.examples --fit` writes this."""'
MODELS = {
    "examples": (example_weights, fitting.lessons),
    "described": (described_weights, fitting.described_lessons),
    "places": (place_weights, fitting.place_lessons),
}


def by_init(page, *, described=False):
    """(label, values, confidence) for each field, when `init` is given them all and not the page's kind."""
    profiler = profiler_of(page.document)
    wanted_fields = [
        WantedField(x.name, (), x.description) if described else WantedField(x.name, [x.example]) for x in page.labels
    ]
    found = find_together(profiler, wanted_fields, None)
    drawn = sketch(profiler, wanted_fields, found, kind_of(profiler, wanted_fields, found))
    matches = read(PageSpec("", drawn.fields, drawn.item and FieldSpec("item", drawn.item)), page.document).matches
    for label in page.labels:
        located = drawn.found.get(label.name)
        yield label, [match.value for match in matches.get(label.name, ())], located.confidence if located else 0


def by_heal(page):
    """The same for `heal`, when every field is broken and has no baseline."""
    for label in page.labels:
        broken = Selector("nothing::text" if label.selector.reads_strings else "nothing", is_xpath=False)
        fields = {label.name: FieldSpec(label.name, broken, examples=(label.example,))}
        sample = Visit(PageSpec("", fields, kind=page.kind, urls=("page",)), [page.document]).samples[0]
        for best in locate(sample, label.name)[:1]:
            members, accessor = best.candidate
            if selector := write_selector(
                [Selection(sample.profiler.index, members)], Style(accessor=accessor, many=len(members) > 1)
            ):
                yield label, [match.value for match in selector.matches(page.document.root)], best.confidence
                break
        else:
            yield label, [], 0


def measure(folder, held_out, failures):
    uses = {"init --field": by_init, "heal, examples": by_heal, "init --describe": lambda p: by_init(p, described=True)}
    results = defaultdict(list)
    for page in pages(folder, held_out=held_out):
        for use, attempt in uses.items():
            for label, values, confidence in attempt(page):
                results[use].append((right := label.accepts(values), confidence, page.kind))
                if failures and not right:
                    wanted = [value[:30] for value in label.answers[0].shown]
                    got = [value[:30] for value in values]
                    print(use, page.case, label.name, confidence, len(got), got[:2], "for", len(wanted), wanted[:2])
    print("| | Right | On lists | " + " | ".join(f"Confidence from {low}" for low in BANDS) + " |")
    for use, rows in results.items():
        lists = [row for row in rows if row[2] == "list"]
        bands = ([row for row in rows if next(low for low in BANDS if row[1] >= low) == band] for band in BANDS)
        print(f"| {use} | " + " | ".join(map(share, (rows, lists, *bands))) + " |")


def share(rows):
    return f"{sum(row[0] for row in rows) / len(rows):.0%} of {len(rows)}" if rows else ""


def refit(folders, name):
    module, lessons = MODELS[name]
    taught = (pages(folder, held_out=False, kind="list" if name == "places" else None) for folder in folders)
    limits = {"never_against": LIKENESS, "penalty": fitting.PLACE_PENALTY} if name == "places" else {}
    weights = fitting.fit([x for page in chain(*taught) for x in lessons(page)], **limits)
    rows = "".join(f"    {json.dumps(name)}: {weight},\n" for name, weight in weights.items())
    Path(module.__file__).write_text(f"{HEADER}\n\nWEIGHTS: dict[str, float] = {{\n{rows}}}\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--fit", choices=MODELS, help="rewrite these weights")
    parser.add_argument("--also", type=Path, action="append", default=[], help="fit on the sets in this folder too")
    parser.add_argument("--failures", action="store_true", help="measure the fitted sites, and list what went wrong")
    given = parser.parse_args()
    if given.fit:
        refit([*given.also, given.corpus], given.fit)
    else:
        measure(given.corpus, not given.failures, given.failures)


main()
