"""A document's elements by number, in document order, with what ranking and selector writing ask of each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from selheal_action.elements.metadata import Metadata, metadata_of
from selheal_action.elements.names import naming
from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.page.document import Document, Element
from selheal_action.page.text import INVISIBLE, flatten, is_unseen

Members = tuple[int, ...]


class PageIndex:
    """Element `i` shows `text[starts[i]:ends[i]]`, and its descendants are `i + 1` to `lasts[i]`."""

    def __init__(self, document: Document) -> None:
        self.document, self.memo = document, document.memo
        self.text, self.elements, self.parents, starts, ends = flatten(document.root)
        text = self.text
        self.starts = [s + (s < e and text[s] == " ") for s, e in zip(starts, ends, strict=True)]
        self.ends = [max(s, e - (s < e and text[e - 1] == " ")) for s, e in zip(self.starts, ends, strict=True)]
        self.lengths = [end - start for start, end in zip(self.starts, self.ends, strict=True)]
        self.tags = [str(element.tag) for element in self.elements]
        self.namings = [naming(element) for element in self.elements]
        self.numbers = {element: i for i, element in enumerate(self.elements)}
        self.size = len(self.elements)
        self._valued: dict[Accessor, list[int]] = {}
        self.lasts = list(range(self.size))
        self.cores = list(range(self.size))
        """The innermost element that shows all of each one's text. Elements with one core have one value."""
        for i in range(self.size - 1, 0, -1):
            parent = self.parents[i]
            if self.lasts[parent] == parent:
                self.lasts[parent] = self.lasts[i]
            if self.lengths[i] == self.lengths[parent] > 0:
                self.cores[parent] = self.cores[i]

    def members(self, elements: Iterable[Element]) -> Members:
        return tuple(sorted({self.numbers[element] for element in elements if element in self.numbers}))

    def value(self, i: int, accessor: Accessor = TEXT) -> str:
        if accessor == TEXT or (accessor == OWN and self.lasts[i] == i and self.lengths[i]):
            return self.text[self.starts[i] : self.ends[i]]
        return accessor.read(self.elements[i])

    def values(self, members: Iterable[int], accessor: Accessor = TEXT) -> list[str]:
        if accessor != TEXT:
            return [self.value(i, accessor) for i in members]
        text, starts, ends = self.text, self.starts, self.ends
        return [text[starts[i] : ends[i]] for i in members]

    def valued(self, accessor: Accessor) -> list[int]:
        """The elements that yield a value when read like this."""
        if accessor not in self._valued:
            if accessor.attribute:
                found = [i for i, value in self.attributes.get(accessor.attribute, ()) if value.strip()]
            elif accessor == OWN:
                found = [i for i in self.valued(TEXT) if self.cores[i] == i and self.value(i, accessor)]
                found += [i for i, tag in enumerate(self.tags) if tag == "script" and self.value(i, accessor)]
            else:
                found = [i for i, length in enumerate(self.lengths) if length]
            self._valued[accessor] = sorted(found)
        return self._valued[accessor]

    def ancestors(self, i: int) -> Iterator[int]:
        while (i := self.parents[i]) >= 0:
            yield i

    def next_sibling(self, i: int) -> int | None:
        following = self.lasts[i] + 1
        return following if following < self.size and self.parents[following] == self.parents[i] else None

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner <= self.lasts[outer]

    def shell(self, i: int) -> list[int]:
        """The elements that show the same text as this one, innermost first."""
        chain = [core := self.cores[i]]
        while (parent := self.parents[chain[-1]]) >= 0 and self.cores[parent] == core:
            chain.append(parent)
        return chain

    def climb(self, start: int, other: int) -> int:
        """How many steps up from `start` the first element is that holds `other` too."""
        steps = 0
        while not start <= other <= self.lasts[start]:
            start, steps = self.parents[start], steps + 1
        return steps

    @cached_property
    def metadata(self) -> Metadata:
        return metadata_of(self.document)

    @cached_property
    def attributes(self) -> dict[str, list[tuple[int, str]]]:
        """For each attribute's name, the elements that have it, and their values."""
        having = defaultdict(list)
        for i, element in enumerate(self.elements):
            for name, value in element.items():
                having[name].append((i, value))
        return having

    @cached_property
    def inert(self) -> set[int]:
        """Elements inside `noscript` and `template`, which a browser's selectors don't reach."""
        unseen = (i for i, tag in enumerate(self.tags) if tag in INVISIBLE and is_unseen(self.elements[i]))
        return {j for i in unseen for j in range(i + 1, self.lasts[i] + 1)}

    @cached_property
    def signatures(self) -> list[int]:
        """Equal for elements with the same tag and lasting classes."""
        return _numbered(zip(self.tags, (named.lasting for named in self.namings), strict=True))

    @cached_property
    def styles(self) -> list[int]:
        """Equal for elements with the same tag and classes, generated ones included."""
        return _numbered(zip(self.tags, (named.classes for named in self.namings), strict=True))

    @cached_property
    def paths(self) -> list[int]:
        """Equal for elements with the same signatures all the way up."""
        return self._chained(self.signatures)

    @cached_property
    def tag_paths(self) -> list[int]:
        return self._chained(self.tags)

    @cached_property
    def siblings_alike(self) -> Counter[tuple[int, int]]:
        """How many children each parent has of each signature."""
        return Counter(zip(self.parents, self.signatures, strict=True))

    @cached_property
    def places(self) -> list[int]:
        """Each element's place among the siblings that have its tag, from 1."""
        seen: dict[tuple[int, str], int] = {}
        places = []
        for key in zip(self.parents, self.tags, strict=True):
            seen[key] = place = seen.get(key, 0) + 1
            places.append(place)
        return places

    @cached_property
    def of_type(self) -> list[int]:
        """How many such siblings there are, itself included."""
        keys = list(zip(self.parents, self.tags, strict=True))
        counts = Counter(keys)
        return [counts[key] for key in keys]

    def _chained(self, steps: Iterable[Hashable]) -> list[int]:
        known: dict[tuple[int, Hashable], int] = {}
        chained: list[int] = []
        for parent, step in zip(self.parents, steps, strict=True):
            chained.append(known.setdefault((chained[parent] if parent >= 0 else -1, step), len(known)))
        return chained


def identity(index: PageIndex, members: Members, accessor: Accessor) -> Members:
    """Equal for two sets that differ only by wrappers."""
    return tuple(map(index.cores.__getitem__, members)) if accessor == TEXT else members


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    known: dict[Hashable, int] = {}
    return [known.setdefault(key, len(known)) for key in keys]
