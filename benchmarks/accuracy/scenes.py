"""Training scenes: fields as they were recorded on one page, to be found on another."""

import copy
import random
from dataclasses import dataclass, replace
from functools import cache, cached_property

from benchmarks.accuracy import edits
from benchmarks.accuracy.corpus import PROSE_F1, another_item, answers
from selheal_action.elements.profiler import Profiler, profiler_of
from selheal_action.elements.relations import share_inside
from selheal_action.files.baseline import FieldBaseline, PageBaseline
from selheal_action.files.spec import PageSpec, Settings
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.baseline import record
from selheal_action.repair.rules.table import rules_out
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Visit

DRIFTS = (edits.hash_names, edits.add_wrappers, edits.strip_markup, edits.repeat_elsewhere)
# Field names come in any language, and private pages keep no text, so some scenes go without.
NAMELESS, PRIVATE = 0.2, 0.06
STRANGERS = 2


@dataclass
class Scene:
    source: str
    """`real`, `reversed`, `variant`, `stranger`, `gone`, `edited` or `drift`, as docs/benchmarks.md describes."""
    profiler: Profiler
    queries: list[FieldQuery]
    answers: dict
    current: dict

    @cached_property
    def _sample(self):
        page = PageSpec("page", {query.name: query.field for query in self.queries})
        entries = {query.name: FieldBaseline("", query.profile) for query in self.queries}
        return Visit(page, [self.profiler.index.document], PageBaseline("detail", None, entries)).samples[0]

    def veto(self, name, candidate):
        return rules_out(Trial(self._sample, name, candidate))

    def grade(self, query, candidate):
        """Whether the values are right, and how good a repair that is, from 0 to 1."""
        index, values = self.profiler.index, self.profiler.values(candidate)
        agreement, answer = max(
            ((a.agreement(values), a) for a in self.answers[query.name]), key=lambda p: p[0], default=(0, None)
        )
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


def scenes(case, peers, brief=False):
    """The same every time. `peers` are the other sites' cases, whose baselines it may borrow."""
    rng = random.Random(case.id)
    for source, old, new in (("real", case.before, case.after), ("reversed", case.after, case.before)):
        page = _Page(new.fields, new.documents()[0])
        yield page.scene(source, _queries(old))
        yield page.scene("variant", _queries(old, rng, nameless=1), broken=True)
        for stranger in _strangers(new, peers, rng):
            shared = [query for query in _queries(stranger, rng) if page.has(query, stranger)]
            yield page.scene("stranger", shared, broken=True)
        changes = [rng.choice(DRIFTS), edits.trade_places, edits.decorate, edits.remove_field]
        own = _queries(replace(new, paths=new.paths[:1]), rng)
        for edit in changes[:1] if brief else changes + [edits.empty_list] * (case.kind == "list"):
            yield page.edited("drift", own, edit, rng)
        fresh = _Page(new.fields, another_item(new.fields, page.document, rng))
        own = [query for query in own if fresh.sizes(query.name) == page.sizes(query.name)]
        for edit in (
            [edits.strip_markup]
            if brief
            else [edits.strip_markup, rng.choice(changes), edits.remove_field, edits.insert_lookalike]
        ):
            yield fresh.edited("drift", own, edit, rng)
        if not brief:
            yield from _complications(case, page, _queries(old), rng)
        if not brief and case.kind == "list":
            yield _emptied_beside_a_sidebar(new, rng)


def _complications(case, page, queries, rng):
    """A real redesign, made harder or easier."""
    yield page.edited("gone", queries, edits.remove_field, rng)
    if any(len(accepted[0].elements) > 3 for accepted in page.answers.values() if accepted):
        yield page.edited("edited", queries, edits.split_list, rng)
    if case.content == "different" and case.kind == "detail":
        values = [q.earlier[0][0] for q in queries if q.profile.counts == [1] and q.profile.traits["length"] < 5]
        yield page.edited("edited", queries, lambda root, _, rng: edits.tease(root, values, rng), rng)
    if case.content == "different" and case.kind == "list":
        shown = {name: accepted[0].shown for name, accepted in page.answers.items() if accepted}
        gone_by = rng.uniform(0, 0.7)
        memory = {name: values[int(len(values) * gone_by) :] for name, values in shown.items()}
        yield page.scene("variant", [FieldQuery(q.field, q.profile, memory.get(q.name, ())) for q in queries])


def _emptied_beside_a_sidebar(side, rng):
    """A list with a sidebar of like values, recorded, and then the sidebar alone."""
    document = side.documents()[0]
    found = {field.name: accepted[0].elements for field in side.fields if (accepted := answers(field, document))}
    counts = {name: len(elements) for name, elements in found.items()}
    edits.add_sidebar(document.root, found, rng)
    fields = [f for f in side.fields if f.name in found and len(answers(f, document)[0].elements) == counts[f.name] > 2]
    queries = [FieldQuery(spec, profile) for spec, profile in _profiles(fields, [document], rng.random() < PRIVATE)]
    edits.empty_list(
        (emptied := copy.deepcopy(document.root)),
        {f.name: answers(f, Document("", emptied))[0].elements for f in fields},
        rng,
    )
    profiler = profiler_of(Document("", emptied))
    return Scene("drift", profiler, queries, {q.name: [] for q in queries}, _current(queries, profiler))


def _strangers(side, peers, rng):
    names = {field.name for field in side.fields}
    sides = [s for peer in peers for s in (peer.before, peer.after) if len(names & {f.name for f in s.fields}) > 2]
    return rng.sample(sides, min(STRANGERS, len(sides)))


def _queries(side, rng=None, nameless=NAMELESS):
    queries = []
    for spec, profile in _recorded(side, private=rng is not None and rng.random() < PRIVATE):
        known_as = replace(spec, description="") if rng and rng.random() < 0.5 else spec
        query = FieldQuery(
            replace(spec, name="_", description="") if rng and rng.random() < nameless else known_as, profile
        )
        query.name = spec.name
        queries.append(query)
    return queries


@cache
def _recorded(side, private):
    return _profiles(side.fields, side.documents(), private)


def _profiles(fields, documents, private):
    specs = {field.name: field.spec() for field in fields if field.answers}
    page = PageSpec("page", specs, kind="detail", settings=Settings(private=private))
    profiles = {name: field.profile for name, field in record(Visit(page, documents)).fields.items()}
    return [(specs[name], profile) for name, profile in profiles.items() if profile.traits]


class _Page:
    def __init__(self, fields, document):
        self.fields, self.document = {field.name: field for field in fields}, document
        self.profiler = profiler_of(document)
        self.answers = {field.name: answers(field, document) for field in fields}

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

    def edited(self, source, queries, edit, rng):
        root = copy.deepcopy(self.document.root)
        document = Document(self.document.address, root)
        found = {name: answers(field, document) for name, field in self.fields.items()}
        everywhere = edit in (edits.remove_field, edits.empty_list)
        elements = {
            name: list(
                dict.fromkeys(e for answer in (accepted if everywhere else accepted[:1]) for e in answer.elements)
            )
            for name, accepted in found.items()
            if accepted
        }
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
