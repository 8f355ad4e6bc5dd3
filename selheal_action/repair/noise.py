"""What a field's `exclude` took out while it worked, and whether that is back in the value under another name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import log2
from typing import NamedTuple

from selheal_action.elements.names import class_naming
from selheal_action.elements.shapes import spread, squash
from selheal_action.files.digests import crc
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import TEXT, accessor_of
from selheal_action.page.document import Element
from selheal_action.page.memo import memoized
from selheal_action.page.text import visible_text
from selheal_action.repair.sample import Sample, Visit

_EXAMPLES, _PARTS, _ABOVE, _OPENING = 8, 12, 3, 40
# Content may well have the same text as this, by chance.
_SHORT = 6
_TELLING = ("word", "part")


class Leak(NamedTuple):
    place: int
    """Which of the field's `exclude` selectors it is."""
    elements: list[Element]
    is_sure: bool
    """Whether they have the noise's text, name or parts, and not only its tag and size."""


def with_noise(profile: Profile, visit: Visit, name: str) -> Profile:
    """Noise that is absent today is remembered from before."""
    exclude = visit.page.all_fields[name].exclude
    if not exclude:
        return profile
    bare = replace(visit, page=visit.page.with_excludes({name: ()}))
    taken: list[list[Element]] = [[] for _ in exclude]
    content: set[str] = set()
    for sample in visit.samples:
        around = _around(Sample(bare, sample.document), name, whole=True)
        matched = [_matches(sample, name, place) for place in range(len(exclude))]
        for found, elements in zip(taken, matched, strict=True):
            found += filter(elements.__contains__, around)
        inside = {each for elements in matched for element in elements for each in element.iter("*")}
        content |= {_kind(element) for element in around if element not in inside}
    before, private = visit.profiles.get(name, Profile()).noise, visit.page.settings.private
    noise = {}
    for selector, found in zip(exclude, taken, strict=True):
        marks = {mark for element in spread(found, _EXAMPLES) for mark in _marks(element, content)}
        marks = marks or set(before.get(selector.text, ()))
        noise[selector.text] = sorted(m for m in marks if not (private and m.startswith(("text", "opening", "word"))))
    return replace(profile, noise={text: marks for text, marks in noise.items() if marks}, kinds=sorted(content))


@memoized
def leaks(sample: Sample, name: str) -> list[Leak]:
    """For each `exclude` that matches nothing, what looks like its noise. Most days there simply is no ad."""
    old, found = sample.visit.profiles.get(name, Profile()), list[Leak]()
    for place, selector in enumerate(sample.page.all_fields[name].exclude):
        if selector.text in old.noise and not _matches(sample, name, place):
            found += _leak(sample, name, place, set(old.noise[selector.text]), set(old.kinds))
    return found


def leaking(sample: Sample, name: str) -> tuple[str, ...]:
    exclude = sample.page.all_fields[name].exclude
    return tuple(
        f"the exclude {exclude[leak.place]} matches nothing, and what it left out {'is' if leak.is_sure else 'may be'} "
        f"still there{_quoted(sample, leak)}"
        for leak in (leaks(sample, name) if exclude else ())
    )


def _quoted(sample: Sample, leak: Leak) -> str:
    """A report's samples show how a value starts, and the noise may be far into it."""
    return "".join(f': "{text}"' for text in sample.visit.preview([[visible_text(leak.elements[0])]]))


def _leak(sample: Sample, name: str, place: int, noise: set[str], content: set[str]) -> Iterator[Leak]:
    sure, likely, around = [], [], _around(sample, name)
    for element in around:
        is_new, same_tag = _kind(element) not in content, f"tag:{element.tag!s}" in noise
        if not (is_new or same_tag or len(element) == 0) or not (marks := _marks(element, content)):
            continue
        shared = {mark.partition(":")[0] for mark in marks & noise}
        if "text" in shared or (is_new and (shared.intersection(_TELLING) or shared >= {"tag", "opening"})):
            sure.append(element)
        elif is_new and shared >= {"build", "size"}:
            likely.append(element)
    # What holds all of the value is no noise, whatever it has inside.
    values = sample.found[name][0]
    found = [e for e in sure or likely if not all(e is v or e in v.iterancestors() for v in values)]
    kinds = {_kind(element) for element in found} - content
    found = list(dict.fromkeys([*found, *(element for element in around if _kind(element) in kinds)]))
    if outermost := [element for element in found if set(found).isdisjoint(element.iterancestors())]:
        yield Leak(place, outermost, bool(sure))


def _matches(sample: Sample, name: str, place: int) -> set[Element]:
    in_records = sample.page.in_records(name)
    contexts = [row.element for row in sample.reading.records] if in_records else [sample.document.root]
    selector = sample.page.all_fields[name].exclude[place]
    return {element for context in contexts for element in selector.elements(context)}


def _around(sample: Sample, name: str, *, whole: bool = False) -> list[Element]:
    """The elements that an `exclude` could take out of the value: its matches, what they hold and what holds them."""
    found = sample.found[name][0]
    if name == ITEM:
        return [each for element in found for each in element.iter("*")] if whole else found
    reads_inside = accessor_of(sample.page.fields[name].selector) == TEXT
    inside = (each for element in found for each in (element.iter("*") if reads_inside else [element]))
    return list(dict.fromkeys([*inside, *(each for e in found for each in islice(e.iterancestors(), _ABOVE))]))


def _kind(element: Element) -> str:
    return _digest(" ".join([str(element.tag), *class_naming(element.get("class", "")).classes]))


def _marks(element: Element, content: set[str]) -> set[str]:
    """Texts and names are kept as short digests. An element with no text and no link spoils no value."""
    text = re.sub(r"\d+", "0", visible_text(element))
    parts = list(islice(element.iterdescendants("*"), _PARTS))
    if not text and not parts and len(element.attrib) < 2:
        return set()
    size, opening = round(log2(len(text) + 1)), text.partition(" ")[0][:8]
    marks = {f"tag:{element.tag!s}", f"size:{size}", f"size:{size + 1}"}
    marks.add(f"build:{_digest(' '.join([str(element.tag), *sorted({str(part.tag) for part in parts})]))}")
    marks |= {f"text:{_digest(squash(text)[:_OPENING])}"} if len(text) > _SHORT else set()
    marks |= {f"opening:{_digest(opening)}"} if len(opening) > 4 or 0 < len(text) <= _SHORT else set()
    names = class_naming(element.get("class", "")).lasting if _kind(element) not in content else ()
    marks |= {f"word:{_digest(name)}" for name in names}
    marks |= {f"part:{_kind(part)}" for part in parts if part.get("class") and _kind(part) not in content}
    return marks


def _digest(text: str) -> str:
    return f"{crc(text) & 0xFFFFFF:06x}"
