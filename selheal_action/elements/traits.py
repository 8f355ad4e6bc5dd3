"""The measures of how elements appear, and of where they lie on their page."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from math import copysign, log1p
from operator import le
from typing import NamedTuple

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.labels import LABEL_LENGTH, column, label
from selheal_action.elements.landmarks import HEADINGS, HIDDEN, REGIONS, Landmarks
from selheal_action.elements.names import words
from selheal_action.elements.surroundings import Around, Surroundings
from selheal_action.page.accessor import OWN, TEXT, Accessor

_NEAR = 2
INNER = 24
_LINK_FOLDER = re.compile(r"(?:https?://[^/]+)?/([A-Za-z]{3,12})/")
PLACE = (
    "depth descendants own_text link_share paragraph_share noise_share heading_level heading_within asides hidden "
    "fills_parent repeated wrapped_in_link width"
).split() + [f"in_{region}" for region in REGIONS]


class Appearance(NamedTuple):
    tags: list[str]
    ancestry: list[str]
    names: frozenset[str]
    words: frozenset[str]
    near_words: frozenset[str]
    far_words: frozenset[str]
    inner_words: frozenset[str]
    label: str
    column: str
    beside: str
    place: tuple[float, ...]
    around: Around


class Appearances:
    def __init__(self, index: PageIndex, landmarks: Landmarks) -> None:
        self.index, self.landmarks = index, landmarks
        self._known: dict[tuple[int, bool], Appearance] = {}
        self._surroundings = Surroundings(index)

    def of(self, i: int, accessor: Accessor) -> Appearance:
        by_text = accessor == TEXT or (accessor == OWN and self.index.cores[i] == i)
        if (i, by_text) not in self._known:
            self._known[i, by_text] = self._observe(self.index.shell(i) if by_text else [i])
        return self._known[i, by_text]

    def _observe(self, shell: list[int]) -> Appearance:
        index = self.index
        core, outer = shell[0], shell[-1]
        above = list(index.ancestors(outer))
        inside = range(core + 1, min(index.lasts[core], core + INNER) + 1)
        namings = [index.namings[i] for i in shell]
        links = (_LINK_FOLDER.match(index.elements[i].get("href", "")) for i in shell if index.tags[i] == "a")
        return Appearance(
            tags=[index.tags[i] for i in shell],
            ancestry=[index.tags[i] for i in above[:8]],
            names=frozenset(name for named in namings for name in named.spelled),
            words=self._words(shell).union(*(words(link[1]) for link in links if link)),
            near_words=self._words(above[:_NEAR]),
            far_words=self._words(i for i in above[_NEAR : _NEAR + 6] if index.tags[i] not in ("body", "html")),
            inner_words=self._words(inside),
            label=label(index.elements[outer]),
            column=column(index.elements[core]) if "table" in map(index.tags.__getitem__, above) else "",
            beside=self._beside(outer),
            place=self._place(shell, above, inside),
            around=self._surroundings.of(shell),
        )

    def _beside(self, i: int) -> str:
        """The rest of the text in its parent, if that is as short as a caption."""
        index, parent = self.index, self.index.parents[i]
        if parent < 0 or index.lengths[parent] - index.lengths[i] > LABEL_LENGTH:
            return ""
        before, after = slice(index.starts[parent], index.starts[i]), slice(index.ends[i], index.ends[parent])
        return f"{index.text[before].strip()} {index.text[after].strip()}".strip()

    def _words(self, elements: Iterable[int]) -> frozenset[str]:
        return frozenset[str]().union(*set(map(self._own_words.__getitem__, elements)))

    @cached_property
    def _own_words(self) -> list[frozenset[str]]:
        """A long tag is a name too."""
        index = self.index

        def own(i: int) -> frozenset[str]:
            tag, found = index.tags[i], index.namings[i].words
            return found | words(tag) if len(tag) > 7 or "-" in tag else found

        return index.by_markup(own)

    def _place(self, shell: list[int], above: list[int], inside: range) -> tuple[float, ...]:
        """The measures named in PLACE."""
        index, marks = self.index, self.landmarks
        core, outer = shell[0], shell[-1]
        length = index.lengths[core] or 1
        levels = [HEADINGS[index.tags[i]] for i in shell if index.tags[i] in HEADINGS]
        width = index.elements[core].get("width", "")
        return (
            log1p(len(above)),
            log1p(index.lasts[core] - core),
            max(marks.own[core], 0) / length,
            marks.linked[outer] / length,
            marks.paragraphed[outer] / length,
            marks.noise[core] / length,
            7 - levels[0] if levels else 0,
            any(index.tags[i] in HEADINGS for i in above[:3]) - any(index.tags[i] in HEADINGS for i in inside),
            min(marks.asides[core], 3),
            bool(marks.regions[core] & HIDDEN),
            index.lengths[core] / (index.lengths[above[0]] or 1) if above else 1,
            log1p(max(map(index.siblings_alike.__getitem__, above[:4]), default=1) - 1),
            any(index.tags[i] == "a" for i in above[:4]),
            log1p(int(width)) if width.isdecimal() and len(width) < 6 else 0,
            *_each_region(marks.regions[core]),
        )


class _Likeness(NamedTuple):
    """One way in which elements are alike. Only those that may have a value are counted."""

    keys: list[int]
    sizes: Counter[int]
    ordered: list[int]
    """Each one's key paired with its number."""


class Placement:
    def __init__(self, index: PageIndex, landmarks: Landmarks) -> None:
        self.index, self.landmarks = index, landmarks
        self._tag_texts: dict[str, tuple[list[int], list[int]]] = {}

    def of(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        return self._position(members) | self._company(members, values)

    def _position(self, members: Members) -> dict[str, float]:
        """Where the set lies: on the page, and against its headline and main text."""
        index, marks = self.index, self.landmarks
        first, last, headline, prose = members[0], members[-1], marks.headline, marks.prose or [0]
        start, end = index.starts[first], index.ends[last]
        covered = index.length_of(members)
        in_prose = sum(map(self._prose_within, members))
        return {
            "position": start / (len(index.text) or 1),
            "extent": (end - start) / (len(index.text) or 1),
            "density": min(covered / max(end - start, 1), 1),
            "from_headline": _signed_log(start - index.starts[headline]),
            "is_headline": float(index.cores[headline] == index.cores[first]),
            "holds_headline": float(index.holds(first, headline)),
            "climb_from_headline": log1p(index.climb(headline, first)),
            "climb_to_headline": log1p(index.climb(first, headline)),
            "from_prose": _signed_log(start - index.starts[prose[0]]),
            "past_prose": _signed_log(end - index.ends[prose[-1]]),
            "climb_from_prose": log1p(max(index.climb(prose[len(prose) // 2], i) for i in (first, last))),
            "prose_recall": min(in_prose / (marks.prose_length or 1), 1),
            "prose_precision": min(in_prose / (covered or 1), 1),
        }

    def _prose_within(self, i: int) -> int:
        prose, index = self.landmarks.prose, self.index
        outer = i
        while outer and index.cores[index.parents[outer]] == index.cores[i]:
            outer = index.parents[outer]
        return self._prose_sums[bisect_left(prose, index.lasts[i] + 1)] - self._prose_sums[bisect_left(prose, outer)]

    @cached_property
    def _prose_sums(self) -> list[int]:
        return list(accumulate((self.index.lengths[i] for i in self.landmarks.prose), initial=0))

    def _company(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        """Whether the set is of one piece, and how many elements like its own it leaves out."""
        index, count = self.index, len(members)
        traits = {"parents": len(set(map(index.parents.__getitem__, members))) / count}
        for (purity, share, earlier), (keys, sizes, ordered) in self._likenesses.items():
            first = keys[members[0]]
            held = Counter(map(keys.__getitem__, members)) if count > 1 else {first: 1}
            traits[purity] = max(held.values()) / count
            traits[share] = count / max(sum(map(sizes.__getitem__, held)), count)
            opening = first * index.size
            traits[earlier] = log1p(bisect_left(ordered, opening + members[0]) - bisect_left(ordered, opening))
        traits |= self._left_out(members)
        traits["nested"] = any(map(le, members[1:], map(index.lasts.__getitem__, members)))
        traits["echoes"] = log1p(index.text.count(values[0])) if 3 < len(values[0]) < 200 else 0
        return traits

    def _left_out(self, members: Members) -> dict[str, float]:
        """The set's share of the text in its own tag, outside asides: between its ends, and a little further out."""
        index = self.index
        having, sums = self._text_by_tag(index.tags[members[len(members) // 2]])
        own = index.length_of(members) + 1
        holder = members[0]
        for _ in range(max(index.climb(members[0], members[-1]), 1)):
            holder = max(index.parents[holder], 0)
        further = max(index.parents[max(index.parents[index.shell(holder)[-1]], 0)], 0)
        spans = {
            "span": (members[0], members[-1]),
            "holder": (holder, index.lasts[holder]),
            "region": (further, index.lasts[further]),
        }
        texts = {
            name: sums[bisect_left(having, end + 1)] - sums[bisect_left(having, start)]
            for name, (start, end) in spans.items()
        }
        return {f"{name}_text_share": own / max(text, own) for name, text in texts.items()}

    def _text_by_tag(self, tag: str) -> tuple[list[int], list[int]]:
        if tag not in self._tag_texts:
            index, asides = self.index, self.landmarks.asides
            having = [i for i in index.tagged(tag) if index.lengths[i] and not asides[i]]
            self._tag_texts[tag] = having, list(accumulate((index.lengths[i] for i in having), initial=0))
        return self._tag_texts[tag]

    @cached_property
    def _likenesses(self) -> dict[tuple[str, str, str], _Likeness]:
        """By the names of the traits that each gives."""
        index = self.index
        kinds = {"style": index.styles, "path": index.paths, "tag_path": index.tag_paths, "family": index.families}
        valued = list({*index.valued(TEXT), *index.tagged("img", "meta", "a", "time")})
        found = {}
        for name, keys in kinds.items():
            own = list(map(keys.__getitem__, valued))
            likeness = _Likeness(keys, Counter(own), sorted(index.paired(own, valued)))
            found[f"{name}_purity", f"{name}_share", f"{name}_earlier"] = likeness
        return found


@cache
def _each_region(regions: int) -> tuple[int, ...]:
    return tuple(regions >> bit & 1 for bit in range(len(REGIONS)))


def _signed_log(distance: int) -> float:
    return copysign(log1p(abs(distance)), distance)
