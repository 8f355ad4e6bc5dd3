"""Records what a page's fields look like while they work."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from selheal_action.elements.backdrop import backdrop
from selheal_action.elements.constants.template import MANY_TEXTS, class_sample, way_to_content
from selheal_action.elements.labels import path
from selheal_action.elements.privacy import as_private
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.relations import relation
from selheal_action.elements.shapes import spread, squash
from selheal_action.elements.visibility import takes_struck
from selheal_action.files.baseline import FieldBaseline, PageBaseline
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import accessor_of, is_computed
from selheal_action.page.outline import outline
from selheal_action.repair.columns import lines_up
from selheal_action.repair.computed import with_inputs
from selheal_action.repair.json_fields import json_profile
from selheal_action.repair.noise import with_noise
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Visit
from selheal_action.scrub import scrub

# These keep a field's entry to a few KB, and too little to rebuild a page from.
VALUE_LENGTH = 100
_VALUES = 16
_PAGES = 3
_SNIPPETS = 12
_SNIPPET_LENGTH = 20
_WORDS = 24
_PATHS = 8
_RELATIONS = 12


def record(visit: Visit, only: Collection[str] | None = None) -> PageBaseline:
    page, kind = visit.page, visit.kind
    fields = {}
    for name, field in page.all_fields.items():
        if only is not None and name not in only:
            continue
        if field.json:
            fields[name] = FieldBaseline(field.selector.text, json_profile(visit, name))
            continue
        profiles = [
            profile_of(sample.profiler, name, sample.current, private=page.settings.private)
            for sample in visit.samples
            if name in sample.current
        ]
        profile = _merged(profiles) if profiles else Profile(way=str(accessor_of(field.selector)))
        profile = with_noise(_with_constants(profile, visit, name), visit, name)
        counts = [len(sample.found[name][0]) for sample in visit.samples]
        addresses = profile.addresses if kind == "detail" else []
        if page.in_records(name) and profiles:
            filled = [bool(each.fields[name]) for reading in visit.readings for each in reading.records]
            profile = replace(profile, traits=profile.traits | _rounded({"fill": fmean(filled)}))
        fields[name] = FieldBaseline(field.selector.text, replace(profile, counts=counts, addresses=addresses))
    if all(map(lines_up, visit.samples)):
        fields = {name: replace(each, profile=replace(each.profile, in_rows=True)) for name, each in fields.items()}
    found = ([sample.found[name][0] for name in page.fields] for sample in visit.samples)
    ways = (way_to_content(elements, is_list=kind == "list") for elements in found)
    content = min(ways, key=lambda way: way[-1][1] if way else MANY_TEXTS + 1)
    return PageBaseline(kind, min(map(outline, visit.documents), key=lambda size: size.elements), fields, content)


def _with_constants(profile: Profile, visit: Visit, name: str) -> Profile:
    if is_computed(visit.page.all_fields[name].selector):
        return with_inputs(profile, visit, name)
    shown = [Trial(sample, name).observed for sample in visit.samples if name in sample.current]
    if not shown:
        return profile
    template = class_sample(visit.documents[0])
    if name not in visit.page.fields:
        return replace(profile, template=template)
    measures = {measure for each in shown for measure in each.measures}
    labels, keys = [each.labels_to_store for each in shown], [each.keys_to_store for each in shown]
    return replace(
        profile,
        constants={m: float(f"{max(each.measures.get(m, 0) for each in shown):.2g}") for m in sorted(measures)},
        labels={place: text for place, text in labels[0].items() if all(text == each.get(place) for each in labels)},
        keys=[key for key in keys[0] if all(key in each for each in keys)],
        template=template,
    )


def remembered_addresses(baseline: PageBaseline, names: Iterable[str]) -> list[str]:
    """The detail pages whose values the baseline holds for these fields."""
    profiles = (baseline.fields[name].profile for name in names if name in baseline.fields)
    return list(dict.fromkeys(address for profile in profiles for address in profile.addresses))


def profile_of(profiler: Profiler, name: str, fields: Mapping[str, Candidate], *, private: bool = False) -> Profile:
    """One field on one document, cut down to what a baseline keeps."""
    index, members = profiler.index, fields[name].members
    whole = profiler.describe(fields[name])
    others = [other for other in fields if other != name][:_RELATIONS]
    profile = replace(
        whole,
        values=[[value[:VALUE_LENGTH] for value in spread(whole.values[0], _VALUES)]],
        addresses=[scrub(index.document.address)],
        snippets=snippets(whole.values[0]),
        paths=sorted({path(index.elements[i], classes=not private) for i in spread(members, 64)})[:_PATHS],
        label="" if any(whole.label == index.value(fields[o].members[0]) for o in others) else whole.label,
        places=[],
        rarity={},
        backdrop="" if private else backdrop(index, *fields[name]),
        names=whole.names[:_WORDS],
        words=whole.words[:_WORDS],
        near_words=whole.near_words[:_WORDS],
        far_words=whole.far_words[:_WORDS],
        inner_words=whole.inner_words[:_WORDS],
        traits=_rounded(
            whole.traits
            | {"struck": takes_struck(index.document, [index.elements[i] for i in members], whole.values[0])}
        ),
        facts=_rounded(whole.facts),
        relations={o: [round(x, 2) for x in relation(index, members, fields[o].members)] for o in others},
    )
    return as_private(profile, index) if private else profile


def snippets(values: Sequence[str]) -> list[str]:
    if max(map(len, values)) <= VALUE_LENGTH:
        return []
    long = [squash(value) for value in spread(values, 200) if len(value) > 2 * _SNIPPET_LENGTH]
    pieces = [v[i : i + _SNIPPET_LENGTH] for v in long for i in range(0, len(v) - _SNIPPET_LENGTH, _SNIPPET_LENGTH * 2)]
    return list(spread(pieces, _SNIPPETS))


def _merged(profiles: list[Profile]) -> Profile:
    """Measures are averaged over the sampled pages. A label counts only if they all have it."""
    first, kept = profiles[0], profiles[:_PAGES]
    return replace(
        first,
        values=[values for profile in kept for values in profile.values],
        addresses=[address for profile in kept for address in profile.addresses],
        beside=first.beside if all(profile.beside == first.beside for profile in profiles) else "",
        label=first.label if all(profile.label == first.label for profile in profiles) else "",
        text_before=[each for each in first.text_before if all(each in other.text_before for other in profiles)],
        text_after=[each for each in first.text_after if all(each in other.text_after for other in profiles)],
        masks=list(dict.fromkeys(mask for profile in kept for mask in profile.masks)),
        paths=sorted({path for profile in profiles for path in profile.paths})[: _PATHS * 2],
        traits=_averaged([profile.traits for profile in profiles]),
        facts=_averaged([profile.facts for profile in profiles]),
    )


def _averaged(measures: list[dict[str, float]]) -> dict[str, float]:
    if len(measures) == 1:
        return measures[0]
    return _rounded({key: fmean(m[key] for m in measures if key in m) for one in measures for key in one})


def _rounded(measures: Mapping[str, float]) -> dict[str, float]:
    return {key: round(float(value), 2) for key, value in measures.items()}
