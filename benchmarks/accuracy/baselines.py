"""The baselines that scenes start from: as recorded, and as they might have been."""

from dataclasses import replace
from math import log, log1p

from selheal_action.elements.items import ITEM_TRAITS
from selheal_action.elements.shapes import FIGURES, SHAPE, shape_distance
from selheal_action.elements.surroundings import Around
from selheal_action.files.profile import Traits
from selheal_action.files.spec import PageSpec
from selheal_action.ranking.query import FieldQuery
from selheal_action.repair.baseline import record
from selheal_action.repair.known import PickedRows, profile_from_values
from selheal_action.repair.known_rows import KnownRows
from selheal_action.repair.sample import Visit

# Field names come in any language, private pages keep no text, and older baselines lack some traits.
NAMELESS, PRIVATE, OLDER = 0.15, 0.06, 0.1
_SCALES = (0.4, 0.7, 1, 1, 1, 1, 1.5, 2.5)
_OF_VALUES = frozenset((*SHAPE, *FIGURES, "prices", "total", "count"))


def recorded(fields, documents):
    specs = {field.name: field.spec() for field in fields if field.answers}
    entries = record(Visit(PageSpec("page", specs, kind="detail"), documents)).fields
    known = {name: entry.profile for name, entry in entries.items() if entry.profile.traits}
    return [(specs[name], replace(profile, traits=Traits(profile.traits))) for name, profile in known.items()]


def of_case(case):
    """For each side, and for each of its first pages alone."""
    found = {}
    for side in filter(lambda side: side.paths, (case.before, case.after)):
        documents = side.documents()
        found[side] = recorded(side.fields, documents)
        for number, document in enumerate(documents[:2]):
            found[side, number] = recorded(side.fields, [document]) if len(documents) > 1 else found[side]
    return found


def queries(baseline, rng=None, nameless=NAMELESS):
    """With `rng`, some know less than others."""
    private, older = (rng is not None and rng.random() < share for share in (PRIVATE, OLDER))
    scale = rng.choice(_SCALES) if rng else 1
    found = []
    for spec, profile in baseline:
        if private:
            profile = replace(profile, values=[], snippets=[], label="", column="", beside="", heading="", backdrop="")
            profile = replace(profile, text_before=[], text_after=[])
        if older:
            traits = {name: value for name, value in profile.traits.items() if name not in (*ITEM_TRAITS, *FIGURES)}
            profile = replace(profile, beside="", traits=Traits(traits), **{name: [] for name in Around._fields})
        profile = _resized(profile, scale)
        known_as = replace(spec, description="") if rng and rng.random() < 0.4 else spec
        known_as = replace(spec, name="_", description="") if rng and rng.random() < nameless else known_as
        found.append(FieldQuery(known_as, profile))
        found[-1].name = spec.name
    return found


def _resized(profile, scale):
    """As if the list had been longer or shorter on that day."""
    if scale == 1 or min(profile.counts) < 4 or profile.traits["prose_recall"] > 0.5:
        return profile
    counts = [max(round(count * scale), 2) for count in profile.counts]
    grown = {name: profile.traits[name] + log(scale) for name in ("count", "total")}
    return replace(profile, counts=counts, traits=Traits(profile.traits | grown))


def from_output(baseline, kind, document):
    """As `heal --known` has it: only the values, and the old selector."""
    if kind != "list" or not baseline:
        return [(spec, profile_from_values(spec, old.values[0], count=old.counts[0])) for spec, old in baseline]
    rows = max(len(old.values[0]) for _, old in baseline)
    padded = {
        s.name: old.values[0] * rows if old.counts[0] == 1 else old.values[0] + [""] * rows for s, old in baseline
    }
    known = KnownRows({name: values[:rows] for name, values in padded.items()})
    page = PageSpec("page", {spec.name: spec for spec, _ in baseline}, kind=kind)
    return [(page.fields[name], profile) for name, profile in PickedRows(page, known, [document]).profiles().items()]


def in_other_markup(baseline, others, rng):
    """As if the site had looked like another: its own values, and often its captions, in a stranger's markup."""
    keeps_relations, scale = rng.random() < 0.6, rng.choice((0.4, 0.7, 1, 1, 1.5, 2.5))
    found = []
    for spec, own in baseline:
        alike = [(s, p) for s, p in others if p.way == own.way and (max(p.counts) > 1) == (max(own.counts) > 1)]
        if not alike:
            continue
        distances = [shape_distance(p.traits, own.traits) - (s.name == spec.name) + rng.random() for s, p in alike]
        other = alike[distances.index(min(distances))][1]
        count = max(round(own.counts[0] * scale), 2) if own.counts[0] > 1 else 1
        traits = other.traits | {name: own.traits[name] for name in _OF_VALUES} | {"count": log1p(count)}
        kept = {"counts": [count], "traits": Traits(traits), "relations": own.relations if keeps_relations else {}}
        kept |= {name: getattr(own, name) for name in ("values", "snippets", "masks", "facts")}
        captions = ("label", "column", "beside", "heading")
        kept |= {name: getattr(own, name) for name in captions} if rng.random() < 0.75 else dict.fromkeys(captions, "")
        if rng.random() < 0.25:
            kept |= {"text_before": own.text_before[:3], "text_after": own.text_after[:2]}
        if rng.random() < 0.35:
            kept |= {"words": own.words, "names": own.names if rng.random() < 0.5 else other.names}
        found.append((spec, replace(other, **kept)))
    return found
