"""What further pages do to the repairs that are in doubt: `python -m benchmarks.further_pages TEMPLATES`.

Each set of several pages is redesigned in a few ways. One page is repaired, and the others are its further pages.
"""

import argparse
import copy
import hashlib
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import corpus, edits
from selheal_action.choosers.decide import decide
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.further import in_doubt, settled
from selheal_action.repair.propose import propose
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Visit
from selheal_action.run.further import FURTHER_PAGES


class Redesign(NamedTuple):
    name: str
    visit: Visit
    answers: dict
    """Each field's accepted answers on the page that is repaired. None are left of a field that is gone."""
    further: list[Document]


def recorded(case, fields, document):
    page = PageSpec("page", {field.name: field.spec() for field in fields}, kind=case.kind, urls=("page",))
    return page, record(Visit(page, [document]))


def present(case, document):
    return [field for field in case.before.fields if corpus.answers(field, document)]


def edited(case, document, edit):
    """Every page of a set gets the same edit, and the same new names."""
    document = Document(document.address, copy.deepcopy(document.root))
    answers = {field.name: corpus.answers(field, document) for field in case.before.fields}
    elements = {name: [e for answer in found for e in answer.elements] for name, found in answers.items()}
    edit(document.root, elements, random.Random(case.id))
    for element in document.root.iter("*"):
        for attribute in ("class", "id"):
            if names := element.get(attribute):
                element.set(attribute, " ".join("sc-" + hashlib.md5(x.encode()).hexdigest()[:6] for x in names.split()))
    left = set(document.root.iter("*"))
    return document, {name: [x for x in found if left.issuperset(x.elements)] for name, found in answers.items()}


def redesigns(case, peers):
    """The baseline never knows a further page's values: of two pages, it is recorded on the first in other words."""
    documents = case.before.documents()[: FURTHER_PAGES + 2]
    first, today, *further = documents
    if not further:
        first, further = corpus.another_item(case.before.fields, first, random.Random(case.id)), [first]
    page, baseline = recorded(case, present(case, first), first)
    for name, edit in (("bare values", edits.strip_markup), ("a field gone", edits.remove_field)):
        document, answers = edited(case, today, edit)
        yield Redesign(name, Visit(page, [document], baseline), answers, [edited(case, x, edit)[0] for x in further])
    own = {field.name: field for field in present(case, today)}
    strangers = [(peer, [f for f in peer.before.fields if means_the_same(f, own.get(f.name))]) for peer in peers]
    if strangers := [(peer, fields) for peer, fields in strangers if len(fields) > 1]:
        peer, fields = random.Random(case.id).choice(strangers)
        page, baseline = recorded(peer, fields, replace(peer.before, paths=peer.before.paths[:1]).documents()[0])
        answers = {field.name: corpus.answers(own[field.name], today) for field in fields}
        others = [each for each in documents if each is not today][:FURTHER_PAGES]
        yield Redesign("another site's baseline", Visit(page, [today], baseline), answers, others)


def means_the_same(field, other):
    ways = {each.spec().selector.reads_strings for each in (field, other) if each}
    return other is not None and field.prose == other.prose and len(ways) == 1


def is_right(redesign, name, selector):
    page = redesign.visit.page.with_selectors({name: selector})
    values = [match.value for match in read(page, redesign.visit.documents[0]).matches[name]]
    return any(answer.agreement(values) >= corpus.PROSE_F1 for answer in redesign.answers[name])


def outcomes(redesign):
    """For each suggestion: whether it is right, what became of it without the further pages, and what with them."""
    visit = redesign.visit
    proposals = propose(visit, diagnose(visit))
    doubted = in_doubt(proposals)
    revised = settled(visit, proposals, redesign.further) if doubted else proposals
    before, after = (decide(visit, each, ChooserSettings()).fields for each in (proposals, revised))
    for name, decision in before.items():
        if decision.adopted or name in doubted:
            is_refuted = revised[name].doubts != proposals[name].doubts
            fate = "adopted" if after[name].adopted else "refuted" if is_refuted else "still in doubt"
            yield (
                "adopted at once" if decision.adopted else fate,
                is_right(redesign, name, decision.suggestion.selector),
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", type=Path)
    parser.add_argument("--only", nargs="+", help="the sets with these ids")
    given = parser.parse_args()
    cases, tally = corpus.load(given.templates), Counter()
    for case in cases:
        if len(case.before.paths) > 1 and (not given.only or case.id in given.only):
            peers = [peer for peer in cases if peer.kind == case.kind and peer.site != case.site]
            tally.update(outcome for redesign in redesigns(case, peers) for outcome in outcomes(redesign))
    print("| | Right | Wrong |")
    for fate in ("adopted at once", "adopted", "still in doubt", "refuted"):
        print(f"| {fate} | {tally[fate, True]} | {tally[fate, False]} |")


if __name__ == "__main__":
    main()
