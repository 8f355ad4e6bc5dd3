"""Fits the weights of the evidence for an example: a conditional logit, in which "none of these" scores 0."""

from dataclasses import replace
from statistics import mode

import numpy as np

from benchmarks.examples.labels import example_of
from selheal_action.discover.described import described_options
from selheal_action.discover.place_evidence import place_options
from selheal_action.discover.places import Places
from selheal_action.elements.profiler import profiler_of
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import TEXT, accessor_of
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import options
from selheal_action.repair.items import Column, rank_records

PENALTY, STEPS, RATE = 0.15, 500, 0.15
# Chosen by cross-validation over the fitted sites.
PLACE_PENALTY = 0.4
# How much a lesson counts in which the example has left its field, and is found only elsewhere.
STALE = 0.3
# And one in which the other fields were found in only part of the list.
MISLED = 0.2
EXAMPLES = 3
# Too few of the corpus's pages repeat their values in a sidebar for these to be learnt.
GIVEN = {"in a sidebar": -1.5, "an aside's copy": -2.0}
# Nor do enough show one example in two places of a record, of which only one lies in a part with the field's name.
GIVEN |= {"in a part named so": 1.0}


def lessons(page):
    """(weight, each option's evidence, which options are right): as `init` meets a field, and as `heal` does."""
    profiler = profiler_of(page.document)
    index = profiler.index
    rivals = [label.example for label in page.labels]
    for label in page.labels:
        is_list, bare = page.kind == "list", accessor_of(label.selector) == TEXT
        others = companions(page, label) if is_list else []
        answers = [{index.cores[i] for i in index.members(answer.elements)} for answer in label.answers]
        for wanted, allows in (
            (WantedField(label.name, [label.example], rivals=rivals), lambda accessor: True),
            (
                WantedField(label.name, [label.example], "", is_list, others, rivals * is_list),
                lambda accessor, bare=bare: (accessor == TEXT) == bare,
            ),
        ):
            found = options(profiler, wanted, allows)
            rows = [option.evidence for option in found]
            right = [label.accepts(profiler.values(option.candidate)) for option in found]
            cores = [{index.cores[i] for i in option.candidate.members} for option in found]
            own = [is_right and members in answers for is_right, members in zip(right, cores, strict=True)]
            if any(right):
                yield 0.5, rows, right
                yield 0.5, rows, own if any(own) else right
            elif rows:
                yield 1, rows, right
            parts = [o.candidate.members for o, members in zip(found, cores, strict=True) if members < answers[0]]
            if wanted.companions and any(right) and len(part := max(parts, key=len, default=())) > 1:
                misled = options(profiler, replace(wanted, companions=[part]), allows)
                yield MISLED, [option.evidence for option in misled], right
            if len(answers[0]) > 2 and not label.answers[0].prose:
                inside = {j for i in answers[0] for j in range(index.shell(i)[-1] - 3, index.lasts[i] + 4)}
                if stale := [option.evidence for option in found if inside.isdisjoint(option.candidate.members)]:
                    yield STALE, stale, [False] * len(stale)


def described_lessons(page):
    """The same for a field with only its name and description, with and without the page's kind."""
    profiler = profiler_of(page.document)
    for label in page.labels:
        for repeats in (None, page.kind == "list"):
            others = companions(page, label) if repeats else []
            found = described_options(profiler, WantedField(label.name, (), label.description, repeats, others))
            right = [label.accepts(profiler.values(option.candidate)) for option in found]
            yield 0.5, [option.evidence for option in found], right


def place_lessons(page):
    """The same for a field's places, in the records that the labels fill. Each has a few of its values as examples."""
    profiler = profiler_of(page.document)
    index = profiler.index
    columns = {label.name: index.members(label.answers[0].elements) for label in page.labels}
    records = labelled_records(index, columns.values())
    for turn in range(EXAMPLES if records and page.kind == "list" else 0):
        examples = {label.name: example_of(label.answers[0], turn) for label in page.labels}
        wanted_fields = [WantedField(name, [x], rivals=list(examples.values())) for name, x in examples.items()]
        inside = Places(profiler, records, wanted_fields)
        for label, wanted in zip(page.labels, wanted_fields, strict=True):
            if all(i in inside.owner for i in columns[label.name]) and (places := place_options(inside, wanted)):
                right = [label.accepts(profiler.values(place.candidate)) for place in places]
                yield 1 / EXAMPLES, [place.evidence for place in places], right


def labelled_records(index, columns):
    """Those that hold the most fields. A field with more values than is usual may have several to a record."""
    columns = [members for members in columns if len(members) > 1]
    sizes = sorted(map(len, columns))
    found = []
    for most in dict.fromkeys([sizes[-1], mode(sizes)] if sizes else ()):
        named = {str(number): Column(members, 1, len(members) > most) for number, members in enumerate(columns)}
        found += rank_records(index, named, Profile())[:1]
    return max(found, key=lambda records: len(records.holding)).candidate.members if found else ()


def companions(page, label):
    index = profiler_of(page.document).index
    others = (index.members(other.answers[0].elements) for other in page.labels if other is not label)
    return [members for members in others if len(members) > 1]


def fit(taught, never_against=(), penalty=PENALTY):
    """Evidence whose name starts with one of `never_against` gets no weight below 0."""
    names = sorted({name for _, rows, _ in taught for row in rows for name in row})
    table = np.array([[row.get(name, 0) for name in names] for _, rows, _ in taught for row in (*rows, {})], float)
    right = np.array([flag for _, _, flags in taught for flag in (*flags, not any(flags))], float)
    lesson = np.repeat(np.arange(len(taught)), [len(rows) + 1 for _, rows, _ in taught])
    importance = np.array([weight for weight, _, _ in taught])[lesson]
    weights, momentum, scale = np.zeros((3, len(names)))
    weights += [GIVEN.get(name, 0) for name in names]
    free = np.array([name not in GIVEN for name in names])
    floor = np.array([0 if name.startswith(never_against) else -np.inf for name in names])
    for step in range(STEPS):
        odds = np.exp(table @ weights)
        believed, deserved = (part / np.bincount(lesson, part)[lesson] for part in (odds, odds * right))
        slope = table.T @ (importance * (believed - deserved)) + 2 * penalty * weights
        momentum, scale = 0.9 * momentum + 0.1 * slope, 0.99 * scale + 0.01 * slope**2
        weights -= free * RATE * (1 - step / STEPS) * momentum / (np.sqrt(scale) + 1e-8)
        weights = np.maximum(weights, floor)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
