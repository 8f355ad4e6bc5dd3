"""How often `init` is right on pages that it never saw: `python -m benchmarks.examples.templates TEMPLATES`.

It gets one example of each field from a set's first page, and not the page's kind. What it writes is judged on that
page and on the set's others. Each side of a case of the corpus is such a set too.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import corpus
from benchmarks.accuracy.processes import spread
from benchmarks.examples.labels import label
from selheal_action.files.spec import PageSpec
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.repair.reading import read
from selheal_action.run.init.draft import Draft, InitRequest, from_document


class Outcome(NamedTuple):
    written: bool
    lined_up: bool
    own: list[bool]
    """For each field, whether it is right on the page that gave the examples."""
    unseen: list[bool]
    """And whether on all the others. Empty for a set of one page."""
    marked: list[bool]


def attempt(case, side, failures):
    first, *others = side.documents()
    fields = {field.name: field for field in side.fields}
    labels = list(filter(None, (label(field, first) for field in fields.values())))
    if not labels:
        return None
    request = InitRequest("page.html", [WantedField(x.name, [x.example]) for x in labels], Path("page.yml"), "main")
    draft = from_document(request, PageSpec("main", {}, urls=("page.html",)), first)
    if not isinstance(draft, Draft):
        if failures:
            print(case.id, "refused:", draft.fields)
        missed = [False] * len(labels)
        return Outcome(False, True, missed, missed if others else [], [True] * len(labels))
    page = draft.visit.page
    right = [[is_right(page, fields[x.name], document) for document in (first, *others)] for x in labels]
    lined_up = case.kind != "list" or lines_up(draft, labels, first)
    if failures:
        if not lined_up:
            print(case.id, "does not line up")
        for each, flags in zip(labels, right, strict=True):
            if not all(flags):
                describe(case, page, fields[each.name], (first, *others), flags)
    unseen = [all(flags[1:]) for flags in right if others]
    return Outcome(True, lined_up, [flags[0] for flags in right], unseen, [x.name in draft.doubts for x in labels])


def values(page, name, document):
    return [match.value for match in read(page, document).matches[name]]


def is_right(page, field, document):
    found, answers = values(page, field.name, document), corpus.answers(field, document)
    return any(answer.agreement(found) >= corpus.PROSE_F1 for answer in answers) if answers else not found


def lines_up(draft, labels, document):
    """Whether each record holds values of one labelled row. A row is all that lies around one value of a column."""
    page, columns = draft.visit.page, {x.name: x.answers[0].elements for x in labels if len(x.answers[0].elements) > 2}
    if len(columns) < 2:
        return True
    if not page.item:
        return len(draft.records) > 1 and all(page.fields[n].scope == "item" for n in columns)
    if not all(map(page.in_records, columns)):
        return False
    sizes = Counter(map(len, columns.values()))
    spine = max(columns.values(), key=lambda elements: (sizes[len(elements)], -abs(len(elements) - len(draft.records))))
    held = Counter(each for element in spine for each in (element, *element.iterancestors()))
    rows = {each: element for element in spine for each in (element, *element.iterancestors()) if held[each] == 1}
    for record in read(page, document).records:
        elements = [match.element for name in columns for match in record.fields[name]]
        if len({rows[each] for e in elements for each in (e, *e.iterancestors()) if each in rows}) > 1:
            return False
    return True


def describe(case, page, field, documents, flags):
    document, spec = documents[flags.index(False)], page.fields[field.name]
    got, wanted = values(page, field.name, document), [v for x in corpus.answers(field, document)[:1] for v in x.shown]
    print(case.id, field.name, "".join("-+"[flag] for flag in flags), page.item and page.item.selector, "|", end=" ")
    print(spec.selector, "many" * spec.many, len(got), "for", field.answers[0], len(wanted), end=" ")
    print([x[:30] for x in got if x not in wanted][:2], [x[:30] for x in wanted if x not in got][:2], flush=True)


def share(flags):
    return f"{sum(flags) / len(flags):.1%} of {len(flags)}" if flags else ""


def row(name, outcomes):
    figures = (
        share([flag for each in outcomes for flag in each.own]),
        share([flag for each in outcomes for flag in each.unseen]),
        share([all(each.unseen) for each in outcomes if each.unseen]),
        share([mark for x in outcomes if x.written for mark, right in zip(x.marked, x.own, strict=True) if not right]),
        f"{sum(not each.written for each in outcomes)} of {len(outcomes)}",
        sum(not each.lined_up for each in outcomes),
    )
    return f"| {name} | " + " | ".join(map(str, figures)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", type=Path)
    parser.add_argument("--kind", choices=("list", "detail"))
    parser.add_argument("--only", nargs="+", help="the sets with these ids")
    sites = parser.add_mutually_exclusive_group()
    sites.add_argument("--held-out", action="store_true", help="measure the held-out sites, and not the others")
    sites.add_argument("--failures", action="store_true", help="list what went wrong")
    given = parser.parse_args()
    sets = [
        (case, side, given.failures)
        for case in corpus.load(given.templates)
        if given.kind in (None, case.kind) and (not given.only or case.id in given.only)
        for side in (case.before, case.after)
        if side.paths and given.held_out == (case.fold(4) == 3)
    ]
    groups = {}
    for (case, _, _), outcome in zip(sets, spread(attempt, *zip(*sets, strict=True)), strict=True):
        if outcome:
            groups.setdefault(f"{case.kind} pages", []).append(outcome)
    print("| | Right on its page | On the others | Whole files | Wrong and marked | Refused | Not lined up |")
    print(*(row(name, groups[name]) for name in sorted(groups)), sep="\n")


if __name__ == "__main__":
    main()
