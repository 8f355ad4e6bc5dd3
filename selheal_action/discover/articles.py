"""An article's page as blocks of text, with what its feed says of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel

from selheal_action.elements.profiler import Profiler, profiler_of
from selheal_action.elements.shapes import squash
from selheal_action.page.document import Document
from selheal_action.page.text import BREAKS

_BLOCKS = BREAKS - {"br", "hr"} | {"body", "center"}
# A feed may add the site's name to a headline, or shorten it.
_SAME_TITLE = 0.7
_COMPARED = 200
# Text of this length is in two places by no coincidence.
_TELLING = 60


@dataclass
class Block:
    """The text that an element shows outside the blocks within it."""

    element: int
    size: int = 0
    linked: int = 0


@dataclass(eq=False)
class Article:
    document: Document
    title: str = ""
    summary: str = ""

    @property
    def profiler(self) -> Profiler:
        return profiler_of(self.document)

    @cached_property
    def owners(self) -> list[int]:
        """The block that each element's own text belongs to."""
        index, owners = self.profiler.index, [0]
        for i in range(1, index.size):
            owners.append(i if index.tags[i] in _BLOCKS else owners[index.parents[i]])
        return owners

    @cached_property
    def own_sizes(self) -> list[int]:
        """Each element's own characters, without the spaces between its children."""
        index = self.profiler.index
        return [
            max(size, 0) if any(t and t.strip() for t in (element.text, *(child.tail for child in element))) else 0
            for element, size in zip(index.elements, self.profiler.landmarks.own, strict=True)
        ]

    @cached_property
    def blocks(self) -> dict[int, Block]:
        index, blocks = self.profiler.index, dict[int, Block]()
        in_link = [False] * index.size
        for i, (owner, size) in enumerate(zip(self.owners, self.own_sizes, strict=True)):
            in_link[i] = in_link[index.parents[i]] or (index.tags[i] == "a" and "href" in index.elements[i].attrib)
            if size:
                block = blocks.setdefault(owner, Block(owner))
                block.size += size
                block.linked += size * in_link[i]
        return dict(sorted(blocks.items()))

    @cached_property
    def prints(self) -> dict[int, tuple[str, str]]:
        """Equal for blocks that show the same text in the same kind of element, on any of a site's pages."""
        index = self.profiler.index
        return {i: (index.tags[i], index.value(i)) for i in self.blocks}

    def repeated_in(self, others: Sequence[Article]) -> set[int]:
        """The blocks that another article's page has too, unless that is this article under another address."""
        own = self.profiler.index.value(self.headline), self._longest
        unlike = (other for other in others if (other.profiler.index.value(other.headline), other._longest) != own)
        shared = {mark for other in unlike for mark in other.prints.values()}
        return {i for i, mark in self.prints.items() if mark in shared}

    @cached_property
    def copies(self) -> set[int]:
        """Blocks that hold the page's paragraphs again, run together for search engines."""
        index, copies = self.profiler.index, set()
        long = [block for block in self.blocks.values() if block.size > _TELLING]
        for block in sorted(long, key=lambda block: -block.size)[:4]:
            i, text = block.element, index.value(block.element)
            rest = (b for b in long if b.size * 2 < block.size and not index.holds(i, b.element))
            if sum(b.size for b in rest if index.value(b.element)[:_TELLING] in text) * 2 > block.size:
                copies.add(i)
        return copies

    @cached_property
    def _longest(self) -> list[str]:
        """Enough of its text to tell it from another article with the same headline."""
        largest = sorted(self.blocks.values(), key=lambda block: -block.size)[:8]
        return [self.prints[block.element][1] for block in largest]

    @cached_property
    def headline(self) -> int:
        index, marks, title = self.profiler.index, self.profiler.landmarks, squash(self.title[:_COMPARED])

        def likeness(i: int) -> float:
            return Indel.normalized_similarity(squash(index.value(i)[:_COMPARED]), title, score_cutoff=_SAME_TITLE)

        return max([marks.headline, *marks.headings], key=lambda i: (likeness(i) > 0, i == marks.headline, likeness(i)))
