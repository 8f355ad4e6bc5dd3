"""A document's elements by number, in document order, with what ranking and selector writing ask of each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, repeat
from operator import add, mul, sub
from sys import intern
from typing import TypeVar

from selheal_action.elements.metadata import Metadata, metadata_of
from selheal_action.elements.names import Hooks, is_hook_value, may_hook, named
from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.page.document import Document, Element
from selheal_action.page.text import INVISIBLE, flattened, is_unseen

Members = tuple[int, ...]
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class PageIndex:
    """Element `i` shows `text[starts[i]:ends[i]]`, and its descendants are `i + 1` to `lasts[i]`."""

    def __init__(self, document: Document) -> None:
        self.document, self.memo = document, document.memo
        self.text, self.elements, self.parents, starts, ends = flattened(document)
        text, self.size = self.text, len(self.elements)
        self.starts = [s + 1 if s < e and text[s] == " " else s for s, e in zip(starts, ends, strict=True)]
        self.ends = [e - 1 if s < e and text[e - 1] == " " else e for s, e in zip(self.starts, ends, strict=True)]
        self.lengths: list[int] = list(map(sub, self.ends, self.starts))
        self.tags = [intern(str(element.tag)) for element in self.elements]
        self.numbers = dict(zip(self.elements, count()))
        self.attributes, hooks = _attributes(self.elements)
        """For each attribute's name, the elements that have it, and their values."""
        classes = list(map(self.attributes.get("class", {}).get, range(self.size), repeat("")))
        self.markups = numbered(zip(self.tags, classes, hooks, strict=True))
        """Equal for elements with the same tag and names. A page has far fewer of these than elements."""
        self.models = list(dict(zip(self.markups, count())).values())
        """For each markup, an element that has it."""
        self.namings = self.by_markup(lambda i: named(classes[i], hooks[i]))
        self.lasts, self.cores = _lasts_and_cores(self.parents, self.lengths)
        """A core is the innermost element that shows all of one's text. Elements with one core have one value."""
        self._valued: dict[Accessor, list[int]] = {}

    def by_markup(self, measure: Callable[[int], T]) -> list[T]:
        """A measure of each element that depends only on its tag and its names."""
        return self._for_each(list(map(measure, self.models)))

    def tagged(self, *tags: str) -> list[int]:
        return sorted(chain.from_iterable(self._tagged.get(tag, ()) for tag in tags))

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

    def length_of(self, members: Iterable[int]) -> int:
        return sum(map(self.lengths.__getitem__, members))

    def valued(self, accessor: Accessor) -> list[int]:
        """The elements that yield a value when read like this."""
        if accessor not in self._valued:
            if accessor.attribute:
                found = [i for i, value in self.attributes.get(accessor.attribute, {}).items() if value.strip()]
            elif accessor == OWN:
                found = [i for i in self.valued(TEXT) if self.cores[i] == i and self.value(i, accessor)]
                found += [i for i in self.tagged("script") if self.value(i, accessor)]
            else:
                found = list(compress(count(), self.lengths))
            self._valued[accessor] = sorted(found)
        return self._valued[accessor]

    def ancestors(self, i: int) -> Iterator[int]:
        parents = self.parents
        while (i := parents[i]) >= 0:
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
    def inert(self) -> set[int]:
        """Elements inside `noscript` and `template`, which a browser's selectors don't reach."""
        unseen = (i for i in self.tagged(*INVISIBLE) if self.lasts[i] > i and is_unseen(self.elements[i]))
        return {j for i in unseen for j in range(i + 1, self.lasts[i] + 1)}

    @cached_property
    def tag_numbers(self) -> list[int]:
        return numbered(self.tags)

    @cached_property
    def signatures(self) -> list[int]:
        """Equal for elements with the same tag and lasting classes."""
        return self._for_each(numbered((self.tags[i], self.namings[i].lasting) for i in self.models))

    @cached_property
    def styles(self) -> list[int]:
        """Equal for elements with the same tag and classes, generated ones included."""
        return self._for_each(numbered((self.tags[i], self.namings[i].classes) for i in self.models))

    @cached_property
    def paths(self) -> list[int]:
        """Equal for elements with the same signatures all the way up."""
        return self._chained(self.signatures)

    @cached_property
    def tag_paths(self) -> list[int]:
        return self._chained(self.tag_numbers)

    @cached_property
    def siblings_alike(self) -> list[int]:
        """How many of each element's siblings have its signature, itself included."""
        return _counts(self.paired(self.parents, self.signatures))

    @cached_property
    def families(self) -> list[int]:
        """Equal for siblings with the same tag."""
        return numbered(self.paired(self.parents, self.tag_numbers))

    @cached_property
    def places(self) -> list[int]:
        """Each element's place among the siblings that have its tag, from 1."""
        seen, places = [0] * self.size, []
        for family in self.families:
            seen[family] = place = seen[family] + 1
            places.append(place)
        return places

    @cached_property
    def of_type(self) -> list[int]:
        """How many such siblings there are, itself included."""
        return _counts(self.families)

    @cached_property
    def _tagged(self) -> dict[str, list[int]]:
        return grouped(self.tags, range(self.size))

    def _for_each(self, by_markup: list[T]) -> list[T]:
        return list(map(by_markup.__getitem__, self.markups))

    def paired(self, one: Iterable[int], other: Iterable[int]) -> list[int]:
        """One number for each two, of which the second is below the page's size. They sort as the pairs would."""
        return list(map(add, map(mul, one, repeat(self.size)), other))

    def _chained(self, steps: Iterable[int]) -> list[int]:
        known: dict[int, int] = defaultdict(count().__next__)
        chained, size = [-1] * self.size, self.size
        for i, parent, step in zip(count(), self.parents, steps):
            chained[i] = known[chained[parent] * size + step]
        return chained


def _counts(keys: Sequence[int]) -> list[int]:
    return list(map(Counter(keys).__getitem__, keys))


def _attributes(elements: Sequence[Element]) -> tuple[dict[str, dict[int, str]], list[Hooks]]:
    having: dict[str, dict[int, str]] = {}
    hooking: set[str] = set()
    hooks: list[Hooks] = [()] * len(elements)
    for i, element in enumerate(elements):
        for name, value in element.items():
            if name not in having:
                having[name] = {}
                hooking.update([name] * may_hook(name))
            having[name][i] = value
            if name in hooking and is_hook_value(value):
                hooks[i] += ((name, value),)
    return having, hooks


def _lasts_and_cores(parents: Sequence[int], lengths: Sequence[int]) -> tuple[list[int], list[int]]:
    lasts = list(range(len(parents)))
    cores = lasts.copy()
    for i in reversed(lasts[1:]):
        parent = parents[i]
        if lasts[parent] == parent:
            lasts[parent] = lasts[i]
        if lengths[i] == lengths[parent] > 0:
            cores[parent] = cores[i]
    return lasts, cores


def identity(index: PageIndex, members: Members, accessor: Accessor) -> Members:
    """Equal for two sets that differ only by wrappers."""
    return tuple(map(index.cores.__getitem__, members)) if accessor == TEXT else members


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """From 0, in the order in which they first come."""
    return list(map(defaultdict[Hashable, int](count().__next__).__getitem__, keys))


def grouped(keys: Sequence[K], elements: Iterable[int]) -> dict[K, list[int]]:
    """`keys` has one for every element of the page."""
    groups = defaultdict(list)
    for i in elements:
        groups[keys[i]].append(i)
    return groups
