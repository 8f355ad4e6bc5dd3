"""Training scenes: fields as they were recorded on one page, to be found on another."""

import copy
import random
from dataclasses import dataclass, replace
from functools import cached_property

from benchmarks.accuracy import edits
from benchmarks.accuracy.baselines import from_output, in_other_markup, queries, recorded
from benchmarks.accuracy.corpus import PROSE_F1, another_item, answers
from selheal_action.elements.profiler import Profiler, profiler_of
from selheal_action.elements.relations import share_inside
from selheal_action.files.baseline import FieldBaseline, PageBaseline
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Selector
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.rules.table import RULES
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Visit

RENAMES = (edits.hash_names, edits.add_wrappers, edits.utility_classes, edits.module_classes)
REBUILDS = (
    edits.strip_markup,
    edits.shift_tags,
    edits.flatten_wrappers,
    edits.link_around_cards,
    edits.mobile_copy,
    edits.decorate,
)
LARGE = 3500
SLIPS = (edits.trade_places, edits.insert_lookalike, edits.repeat_elsewhere)


@dataclass
class Scene:
    source: str
    """Its kind, as docs/benchmarks.md lists them."""
    profiler: Profiler
    queries: list[FieldQuery]
    answers: dict
    current: dict

    @cached_property
    def _sample(self):
        page = PageSpec("page", {query.name: replace(query.field, name=query.name) for query in self.queries})
        entries = {query.name: FieldBaseline("", query.profile) for query in self.queries}
        return Visit(page, [self.profiler.index.document], PageBaseline("detail", None, entries)).samples[0]

    def veto(self, name, candidate):
        """The scene's page has no records or constants, so the rules that need them are left out."""
        trial = Trial(self._sample, name, candidate)
        return any(rule.check(trial) for rule in RULES if rule.disowns and rule.name != "moved away")

    def grade(self, query, candidate):
        """Whether the values are right, and how good a repair that is, from 0 to 1."""
        index, values = self.profiler.index, self.profiler.values(candidate)
        agreements = ((_agreement(self.profiler, answer, candidate), answer) for answer in self.answers[query.name])
        agreement, answer = max(agreements, key=lambda pair: pair[0], default=(0, None))
        if agreement < PROSE_F1:
            return False, 0.0
        members = index.members(e for a in self.answers[query.name] for e in a.elements)
        there = max(share_inside(index, candidate.members, members), share_inside(index, members, candidate.members))
        # The same words elsewhere, as in a breadcrumb, may differ tomorrow; and a scraper expects one value, or many.
        merit = 1.0 if there > 0 else 0.3
        if answer.prose:
            merit *= 1 - 5 * (1 - agreement)
            merit *= 1.0 if (len(values) > 1) == (max(query.profile.counts) > 1) else 0.5
        return True, merit


@memoized
def _agreement(profiler, answer, candidate):
    return answer.agreement(profiler.values(candidate))


def scenes(case, peers, known, brief=False):
    """The same every time. `known` has every case's baselines, and this one may borrow those of its `peers`."""
    rng = random.Random(case.id)
    others = [entry for peer in peers for side in (peer.before, peer.after) if side.paths for entry in known[side]]
    for source, old, side, number in _pairs(case, known):
        page = _Page(side.fields, side.documents()[number])
        if source == "reworded":
            page = _Page(side.fields, another_item(side.fields, page.document, rng))
        # An edit means indexing the page again, which on the largest pages would take most of the time.
        few_edits = brief or page.profiler.index.size > LARGE
        if source in ("real", "reversed"):
            yield page.scene(source, queries(old))
            if not brief:
                yield page.scene("variant", queries(old, rng, nameless=0.7), broken=True)
            own = known[side, 0]
        else:
            own = old = [(spec, profile) for spec, profile in old if page.answers[spec.name]]
            yield page.scene("ordinary", queries(own, rng))
        yield page.scene("output", queries(from_output(old, case.kind, page.document)))
        for stranger in _strangers(case, side, peers, rng)[: 1 if brief or case.is_article else 3]:
            shared = [query for query in queries(known[stranger], rng) if page.has(query, stranger)]
            yield page.scene("stranger", shared, broken=True)
        for _ in range(1 if brief or source in ("real", "reversed") else 2):
            yield page.scene("disguised", queries(in_other_markup(old, others, rng), rng), broken=True)
        if source in ("real", "reversed"):
            yield from _after_a_redesign(case, page, side, queries(old), queries(own, rng), rng, few_edits)
        else:
            yield from _drifts(case, page, queries(own, rng), rng, few_edits)


def _pairs(case, known):
    """A baseline, and the page that it is to be used on."""
    if case.after.paths:
        return [("real", known[case.before], case.after, 0), ("reversed", known[case.after], case.before, 0)]
    if len(case.before.paths) == 1:
        return [("reworded", known[case.before], case.before, 0)]
    return [("template", known[case.before, number], case.before, 1 - number) for number in (0, 1)]


def _drifts(case, page, own, rng, brief):
    if len(case.before.paths) > 1:
        yield page.edited("drift", own, [rng.choice(RENAMES[:2])], rng)
    yield page.edited("drift", own, [rng.choice(RENAMES)], rng)
    if not brief:
        yield page.edited("drift", own, [edits.insert_remark, rng.choice(RENAMES[:3])], rng)
        moved = rng.choice((edits.reorder, edits.reorder, edits.insert_lookalike, edits.remove_field))
        yield page.edited("drift", own, [moved, rng.choice((*RENAMES[:3], edits.strip_markup))], rng)
        yield page.edited("drift", own, [edits.strip_markup], rng)
        yield page.edited("drift", own, [*rng.sample(REBUILDS, 2), rng.choice(RENAMES)], rng)
        lost = edits.empty_list if case.kind == "list" and rng.random() < 0.3 else edits.remove_field
        yield page.edited("drift", own, [rng.choice((lost, lost, *SLIPS))], rng)


def _after_a_redesign(case, page, side, old, own, rng, brief):
    if brief:
        return
    lost = edits.empty_list if case.kind == "list" and rng.random() < 0.4 else edits.remove_field
    yield page.edited("drift", own, [rng.choice((*RENAMES[:2], edits.strip_markup, edits.decorate, *SLIPS, lost))], rng)
    if case.kind == "list":
        yield page.edited("drift", own, [edits.reorder, rng.choice((edits.hash_names, edits.strip_markup))], rng)
    if not case.is_article:
        yield page.edited("drift", own, [edits.insert_remark, edits.utility_classes], rng)
    fresh = _Page(side.fields, another_item(side.fields, page.document, rng))
    own = [query for query in own if fresh.sizes(query.name) == page.sizes(query.name)]
    yield fresh.edited("drift", own, [rng.choice((edits.strip_markup, edits.insert_lookalike, lost, lost))], rng)
    yield from _complications(case, page, old, rng)
    if case.kind == "list":
        yield _emptied_beside_a_sidebar(side, rng)


def _complications(case, page, old, rng):
    """A real redesign, made harder or easier."""
    yield page.edited("gone", old, [edits.remove_field], rng)
    if rng.random() < 0.6 and any(len(accepted[0].elements) > 3 for accepted in page.answers.values() if accepted):
        yield page.edited("edited", old, [edits.split_list], rng)
    if case.content == "different" and case.kind == "detail":
        values = [q.earlier[0][0] for q in old if q.profile.counts == [1] and q.profile.traits["length"] < 5]
        yield page.edited("edited", old, [lambda root, _, rng: edits.tease(root, values, rng)], rng)
    if case.content == "different" and case.kind == "list":
        shown = {name: accepted[0].shown for name, accepted in page.answers.items() if accepted}
        gone_by = rng.uniform(0, 0.7)
        memory = {name: values[int(len(values) * gone_by) :] for name, values in shown.items()}
        yield page.scene("variant", [FieldQuery(q.field, q.profile, memory.get(q.name, ())) for q in old])


def _emptied_beside_a_sidebar(side, rng):
    """A list with a sidebar of like values, recorded, and then the sidebar alone."""
    document = side.documents()[0]
    found = {field.name: accepted[0].elements for field in side.fields if (accepted := answers(field, document))}
    counts = {name: len(elements) for name, elements in found.items()}
    edits.add_sidebar(document.root, found, rng)
    fields = [f for f in side.fields if f.name in found and len(answers(f, document)[0].elements) == counts[f.name] > 2]
    own = queries(recorded(fields, [document]), rng)
    edits.empty_list(
        (emptied := copy.deepcopy(document.root)),
        {f.name: answers(f, Document("", emptied))[0].elements for f in fields},
        rng,
    )
    profiler = profiler_of(Document("", emptied))
    return Scene("drift", profiler, own, {q.name: [] for q in own}, _current(own, profiler))


def _strangers(case, side, peers, rng):
    names = {field.name for field in side.fields}
    sides = [
        s
        for peer in peers
        if peer.kind == case.kind
        for s in (peer.before, peer.after)
        if s.paths and len(names & {f.name for f in s.fields}) > 2
    ]
    return rng.sample(sides, len(sides))


class _Page:
    def __init__(self, fields, document):
        self.fields, self.document = {field.name: field for field in fields}, document
        self.answers = {field.name: answers(field, document) for field in fields}

    @property
    def profiler(self):
        return profiler_of(self.document)

    def sizes(self, name):
        return [len(answer.elements) for answer in self.answers[name]]

    def has(self, query, side):
        """Whether another site's field means the same as one of this page's, and is read as one of its answers is."""
        own, other = self.fields.get(query.name), next(field for field in side.fields if field.name == query.name)
        reads_strings = query.field.selector.reads_strings
        alike = own is not None and own.prose == other.prose
        return alike and any(Selector.parse(answer).reads_strings == reads_strings for answer in own.answers)

    def scene(self, source, queries, broken=False):
        return Scene(source, self.profiler, queries, self.answers, {} if broken else _current(queries, self.profiler))

    def edited(self, source, queries, changes, rng):
        root = copy.deepcopy(self.document.root)
        document = Document(self.document.address, root)
        found = {name: answers(field, document) for name, field in self.fields.items()}
        everywhere = changes[0] in (edits.remove_field, edits.empty_list)
        elements = {
            name: list(
                dict.fromkeys(e for answer in (accepted if everywhere else accepted[:1]) for e in answer.elements)
            )
            for name, accepted in found.items()
            if accepted
        }
        for edit in changes if elements else ():
            edit(root, elements, rng)
        profiler = profiler_of(document)
        present = profiler.index.numbers
        left = {n: [a for a in accepted if all(e in present for e in a.elements)] for n, accepted in found.items()}
        certain = [q for q in queries if left[q.name] or _is_gone(found[q.name], profiler.index)]
        return Scene(source, profiler, certain, left, _current(certain, profiler))


def _is_gone(accepted, index):
    """Not where the page still says the same in another place, since taking that would not be wrong."""
    text = "".join((index.text + " ".join(index.document.root.xpath("//@content|//@src|//@href"))).casefold().split())
    for answer in accepted:
        if any(e in index.numbers for e in answer.elements):
            return False
        shown = text if answer.elements[0].tag in ("meta", "img", "a") else "".join(index.text.casefold().split())
        if sum(len(value) > 3 and value[:40] in shown for value in answer.values) * 2 >= len(answer.values):
            return False
    return True


def _current(queries, profiler):
    visit = Visit(PageSpec("page", {query.name: query.field for query in queries}), [profiler.index.document])
    return visit.samples[0].current
