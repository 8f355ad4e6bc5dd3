"""Training scenes: fields as they were recorded on one page, to be found on another."""

import copy
import random
from dataclasses import dataclass, replace
from functools import cache

from benchmarks.accuracy import edits
from benchmarks.accuracy.corpus import PROSE_F1, another_item, answers
from selheal_action.files.spec import PageSpec, Settings
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.repair.profiling import record
from selheal_action.repair.quarry import Quarry
from selheal_action.repair.relations import share_inside
from selheal_action.repair.survey import Survey, survey_of
from selheal_action.repair.visit import Visit

DRIFTS = (edits.hash_names, edits.add_wrappers, edits.strip_markup, edits.repeat_elsewhere)
# Field names come in any language, and private pages keep no text, so some scenes go without.
NAMELESS, PRIVATE = 0.2, 0.06
STRANGERS = 2


@dataclass
class Scene:
    source: str
    """`real`, `reversed`, `variant`, `stranger`, `gone`, `edited` or `drift`, as docs/benchmarks.md describes."""
    survey: Survey
    quarries: list[Quarry]
    answers: dict
    current: dict

    def grade(self, quarry, candidate):
        """Whether the values are right, and how good a repair that is, from 0 to 1."""
        index, values = self.survey.index, self.survey.values(candidate)
        agreement, answer = max(
            ((a.agreement(values), a) for a in self.answers[quarry.name]), key=lambda p: p[0], default=(0, None)
        )
        if agreement < PROSE_F1:
            return False, 0.0
        members = index.members(e for a in self.answers[quarry.name] for e in a.elements)
        there = max(share_inside(index, candidate.members, members), share_inside(index, members, candidate.members))
        # The same words elsewhere, as in a breadcrumb, may differ tomorrow; and a scraper expects one value, or many.
        merit = 1.0 if there > 0 else 0.3
        if answer.prose:
            merit *= 1 - 5 * (1 - agreement)
            merit *= 1.0 if (len(values) > 1) == (max(quarry.profile.counts) > 1) else 0.5
        return True, merit


def scenes(case, peers, brief=False):
    """The same every time. `peers` are the other sites' cases, whose baselines it may borrow."""
    rng = random.Random(case.id)
    for source, old, new in (("real", case.before, case.after), ("reversed", case.after, case.before)):
        page = _Page(new.fields, new.documents()[0])
        yield page.scene(source, _quarries(old))
        yield page.scene("variant", _quarries(old, rng, nameless=1), broken=True)
        for stranger in _strangers(new, peers, rng):
            shared = [quarry for quarry in _quarries(stranger, rng) if page.has(quarry, stranger)]
            yield page.scene("stranger", shared, broken=True)
        changes = [rng.choice(DRIFTS), edits.trade_places, edits.decorate, edits.remove_field]
        own = _quarries(replace(new, paths=new.paths[:1]), rng)
        for edit in changes[:1] if brief else changes + [edits.empty_list] * (case.kind == "list"):
            yield page.edited("drift", own, edit, rng)
        fresh = _Page(new.fields, another_item(new.fields, page.document, rng))
        own = [quarry for quarry in own if fresh.sizes(quarry.name) == page.sizes(quarry.name)]
        for edit in (
            [edits.strip_markup]
            if brief
            else [edits.strip_markup, rng.choice(changes), edits.remove_field, edits.insert_lookalike]
        ):
            yield fresh.edited("drift", own, edit, rng)
        if not brief:
            yield from _complications(case, page, _quarries(old), rng)
        if not brief and case.kind == "list":
            yield _emptied_beside_a_sidebar(new, rng)


def _complications(case, page, quarries, rng):
    """A real redesign, made harder or easier."""
    yield page.edited("gone", quarries, edits.remove_field, rng)
    if any(len(accepted[0].elements) > 3 for accepted in page.answers.values() if accepted):
        yield page.edited("edited", quarries, edits.split_list, rng)
    if case.content == "different" and case.kind == "detail":
        values = [q.samples[0][0] for q in quarries if q.profile.counts == [1] and q.profile.traits["length"] < 5]
        yield page.edited("edited", quarries, lambda root, _, rng: edits.tease(root, values, rng), rng)
    if case.content == "different" and case.kind == "list":
        shown = {name: accepted[0].shown for name, accepted in page.answers.items() if accepted}
        gone_by = rng.uniform(0, 0.7)
        memory = {name: values[int(len(values) * gone_by) :] for name, values in shown.items()}
        yield page.scene("variant", [Quarry(q.field, q.profile, memory.get(q.name, ())) for q in quarries])


def _emptied_beside_a_sidebar(side, rng):
    """A list with a sidebar of like values, recorded, and then the sidebar alone."""
    document = side.documents()[0]
    found = {field.name: accepted[0].elements for field in side.fields if (accepted := answers(field, document))}
    counts = {name: len(elements) for name, elements in found.items()}
    edits.add_sidebar(document.root, found, rng)
    fields = [f for f in side.fields if f.name in found and len(answers(f, document)[0].elements) == counts[f.name] > 2]
    quarries = [Quarry(spec, profile) for spec, profile in _profiles(fields, [document], rng.random() < PRIVATE)]
    edits.empty_list(
        (emptied := copy.deepcopy(document.root)),
        {f.name: answers(f, Document("", emptied))[0].elements for f in fields},
        rng,
    )
    survey = survey_of(Document("", emptied))
    return Scene("drift", survey, quarries, {q.name: [] for q in quarries}, _current(quarries, survey))


def _strangers(side, peers, rng):
    names = {field.name for field in side.fields}
    sides = [s for peer in peers for s in (peer.before, peer.after) if len(names & {f.name for f in s.fields}) > 2]
    return rng.sample(sides, min(STRANGERS, len(sides)))


def _quarries(side, rng=None, nameless=NAMELESS):
    quarries = []
    for spec, profile in _recorded(side, private=rng is not None and rng.random() < PRIVATE):
        known_as = replace(spec, description="") if rng and rng.random() < 0.5 else spec
        quarry = Quarry(
            replace(spec, name="_", description="") if rng and rng.random() < nameless else known_as, profile
        )
        quarry.name = spec.name
        quarries.append(quarry)
    return quarries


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
        self.survey = survey_of(document)
        self.answers = {field.name: answers(field, document) for field in fields}

    def sizes(self, name):
        return [len(answer.elements) for answer in self.answers[name]]

    def has(self, quarry, side):
        """Whether another site's field means the same as one of this page's, and is read as one of its answers is."""
        own, other = self.fields.get(quarry.name), next(field for field in side.fields if field.name == quarry.name)
        reads_strings = quarry.field.selector.reads_strings
        alike = own is not None and own.prose == other.prose
        return alike and any(Selector.parse(answer).reads_strings == reads_strings for answer in own.answers)

    def scene(self, source, quarries, broken=False):
        return Scene(source, self.survey, quarries, self.answers, {} if broken else _current(quarries, self.survey))

    def edited(self, source, quarries, edit, rng):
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
        survey = survey_of(document)
        present = survey.index.numbers
        left = {n: [a for a in accepted if all(e in present for e in a.elements)] for n, accepted in found.items()}
        certain = [q for q in quarries if left[q.name] or _is_gone(found[q.name], survey.index)]
        return Scene(source, survey, certain, left, _current(certain, survey))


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


def _current(quarries, survey):
    visit = Visit(PageSpec("page", {quarry.name: quarry.field for quarry in quarries}), [survey.index.document])
    return visit.looks[0].current
