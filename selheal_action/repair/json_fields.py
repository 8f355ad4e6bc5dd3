"""A field with a `json` path: what a baseline keeps of it, and whether it still works."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from selheal_action.convert.json_data import data_in, results
from selheal_action.convert.leaves import Leaf, leaves
from selheal_action.convert.paths import positions
from selheal_action.elements.names import words
from selheal_action.elements.privacy import is_digest, label_digest
from selheal_action.elements.shapes import spread
from selheal_action.files.digests import digest
from selheal_action.files.profile import Profile
from selheal_action.files.spec import PageSpec
from selheal_action.page.advice import advice
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.repair.reading import failed_check, holders, item_elements
from selheal_action.repair.sample import Sample, Visit
from selheal_action.scrub import scrub
from selheal_action.wording import SAMPLE_LENGTH

WAY = "json"
_VALUES, _PAGES, _KEYS, _RIVALS = 16, 3, 64, 200
_NESTED = "objects or lists"
_SHAPES = {
    _NESTED: re.compile(r'\{(?:".*)?\}|\[(?:[\[{"\d].*)?\]', re.DOTALL),
    "true or false": re.compile(r"true|false"),
    "URLs": re.compile(r"(?:https?:/)?/\S+"),
    "dates": re.compile(r"\d{4}-\d\d-\d\d.*"),
    "numbers": re.compile(r"-?\d[\d.,]*"),
}
_TEXT = "text"


def shape(value: str) -> str:
    return next((name for name, pattern in _SHAPES.items() if pattern.fullmatch(value.strip())), _TEXT)


def recorded(visit: Visit, name: str) -> Profile | None:
    """None too when the field was recorded before it had a path."""
    entry = visit.baseline.fields.get(name) if visit.baseline else None
    return entry.profile if entry and entry.profile.way == WAY and any(entry.profile.counts) else None


def json_profile(visit: Visit, name: str) -> Profile:
    """`masks` has its values' shapes, `tags` their objects' types, `ancestry` the keys above, and `keys` those beside.

    `kinds` marks the way to it, and `paths` the ways to what else had its key or its value,
    so that none of that is taken for it when it is gone. `names` has its positions in lists,
    `near_words` the outermost type, and `far_words` the keys of the outermost object.
    """
    samples = [sample for sample in visit.samples if sample.found[name][1]]
    found = [leaf for sample in samples for leaf in read_leaves(sample, name)]
    own, rivals = set(map(mark, found)), [leaf for sample in samples for leaf in _rivals(sample, name)]
    shown = [] if visit.page.settings.private else samples[:_PAGES]
    return Profile(
        counts=[len(sample.found[name][1]) for sample in visit.samples],
        way=WAY,
        values=[[scrub(v)[:SAMPLE_LENGTH] for v in spread(sample.found[name][1], _VALUES)] for sample in shown],
        addresses=[scrub(sample.document.address) for sample in shown],
        masks=sorted({shape(value) for sample in samples for value in sample.found[name][1]}),
        tags=sorted(stored(visit, {kind for leaf in found for kind in leaf.types[-1:]})),
        ancestry=stored(visit, map(plain_key, found[0].keys[::-1])) if found else [],
        keys=sorted(keys_of(visit, found[0].siblings)) if found else [],
        near_words=sorted(stored(visit, {kind for leaf in found for kind in leaf.types[:1]})),
        far_words=sorted(keys_of(visit, found[0].objects[0][0])) if found and found[0].keys else [],
        words=sorted(words("".join(found[0].keys[-1:]))) if found and shown else [],
        paths=sorted(set(map(mark, rivals)) - own)[:_RIVALS],
        kinds=sorted(own),
        names=positions(found[0]) if found else [],
        traits={
            "twins": float(any(_are_alike(leaf, rival) for leaf in found[:1] for rival in rivals)),
            "doubles": float(not own.isdisjoint(map(mark, rivals))),
            "typed": max((len(leaf.types) for leaf in found), default=0),
        },
    )


def mark(leaf: Leaf, start: int = 0) -> str:
    """The keys that lead to it, less the first few, and its object's type."""
    return digest(*map(plain_key, leaf.keys[start:]), leaf.types[-1:], length=6)


def plain_key(key: str) -> str:
    """The same for `listPrice` and `list_price`."""
    return key.replace("_", "").replace("-", "").lower()


def _are_alike(one: Leaf, other: Leaf) -> bool:
    shared = set(one.siblings) & set(other.siblings)
    return one.types[-1:] == other.types[-1:] and len(shared) * 2 > len(one.siblings)


def keys_of(visit: Visit, keys: Iterable[str]) -> set[str]:
    return set(stored(visit, map(plain_key, islice(keys, _KEYS))))


def _rivals(sample: Sample, name: str) -> Iterator[Leaf]:
    own = read_leaves(sample, name)
    ways, keys = (
        {(*leaf.keys, "", *leaf.types) for leaf in own},
        {plain_key(key) for leaf in own for key in leaf.keys[-1:]},
    )
    values, roots = {leaf.value for leaf in own}, {id(root) for leaf in own for root in leaf.parents[:1]}
    for holder in holders(sample.page, name, sample.document):
        data = data_in(sample.document, holder)
        for leaf in leaves(data):
            is_own = id(data) in roots and (*leaf.keys, "", *leaf.types) in ways
            if not is_own and (leaf.value in values or plain_key("".join(leaf.keys[-1:])) in keys):
                yield leaf


def stored(visit: Visit, texts: Iterable[str]) -> list[str]:
    """Keys may be data too, as in a map by customer."""
    hide = label_digest if visit.page.settings.private else str
    return [hide(scrub(text)[:60]) for text in texts]


@memoized
def read_leaves(sample: Sample, name: str) -> list[Leaf]:
    """Where in the data the field's values stand. JMESPath does not say, but it hands back the very objects."""
    path, document, found = sample.page.fields[name].json or "", sample.document, list[Leaf]()
    for holder in holders(sample.page, name, document):
        if wanted := {id(each) for each in results(document, path, holder)}:
            same = [leaf for leaf in leaves(data_in(document, holder)) if id(leaf.value) in wanted]
            # Python has one object for each small number, so the path's own words decide among those.
            named = [sum(1 if key in path else -1 for key in leaf.keys) for leaf in same]
            most = max(named, default=0)
            found += (leaf for leaf, count in zip(same, named, strict=True) if count == most)
    return found


def json_problem(sample: Sample, name: str) -> str | None:
    page, old = sample.page, recorded(sample.visit, name)
    if matches := sample.reading.matches[name]:
        failed = failed_check(page, sample.visit.kind, name, matches, sample.document)
        return failed or (unlike(sample, name, old, [match.value for match in matches]) if old else None)
    if page.item and page.in_records(name) and not item_elements(page.item, sample.document):
        return None if page.item.optional else "the item matches nothing"
    return None if page.fields[name].optional else no_json(page, name, sample.document)


def no_json(page: PageSpec, name: str, document: Document) -> str:
    if not (found := holders(page, name, document)):
        return "; ".join(filter(None, ["it matches nothing", advice(page.fields[name].selector, document)]))
    if all(data_in(document, holder) is None for holder in found):
        return "it matches nothing that is JSON"
    return "the json path finds nothing"


def unlike(sample: Sample, name: str, old: Profile, values: Sequence[str]) -> str | None:
    """How values that pass the checks differ in kind from the baseline's. A title or a code may be all digits."""
    shapes, usual = {shape(value) for value in values}, set(old.masks)
    if shapes.isdisjoint(usual) and not shapes | usual <= {_TEXT, "numbers"}:
        return f"it gives {' and '.join(sorted(shapes))}, where there were {' and '.join(old.masks)}"
    found = read_leaves(sample, name)
    if old.kinds and not found and shapes == {_NESTED}:
        return f"it yields {_NESTED}, where there was a string"
    # The page may have become private, or public, since it was recorded.
    form = label_digest if sample.page.settings.private or any(map(is_digest, old.tags)) else str
    types = set(map(form, stored(sample.visit, {kind for leaf in found for kind in leaf.types[-1:]})))
    if types and old.tags and types.isdisjoint(map(form, old.tags)):
        keys, before = (set(map(form, each)) for each in (keys_of(sample.visit, found[0].siblings), old.keys))
        if len(keys & before) * 3 < len(keys | before) * 2:
            return "the json path now leads into another type of object"
    is_single = max(old.counts) == 1 and not sample.page.fields[name].many and not sample.page.in_records(name)
    if is_single and len(set(values)) > 1:
        return f"it gives {len(set(values))} different values, where there was one"
    return None
