"""How likely each piece of an article's page is to be its body, and so how well any set of elements holds that."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from math import sqrt

from selheal_action.discover.articles import Article, Block
from selheal_action.elements.landmarks import HEADINGS, HIDDEN
from selheal_action.elements.roles import is_aside, roles_in
from selheal_action.elements.shapes import spread, squash
from selheal_action.vocabulary.regions import INSET_WORDS, PAID_WORDS

# In UTF-8 bytes, which weigh a Japanese sentence about as they do an English one.
_SENTENCE = 80
_SENTENCE_END = re.compile(r"[.!?。！？…:।؟][\W\d]{0,4}$")
# Prose that starts this many characters after the headline is half as likely to be its story.
_FAR = 4000
_CLUES, _CLUE_LENGTH = 8, 24
_TEXT_TAGS = frozenset("p li ul ol dl dt dd blockquote pre table tbody thead tr td th".split()) | HEADINGS.keys()
_INSET_TAGS = frozenset("figure figcaption form header label h1".split())
# What these hold is the author's, whatever its classes say.
_QUOTING = frozenset({"blockquote", "table", "pre"})
_INSET = 0.08


class Prose:
    def __init__(self, article: Article, others: Sequence[Article]) -> None:
        self.article, self.index, self.marks = article, article.profiler.index, article.profiler.landmarks
        self._repeated = article.repeated_in(others) | article.copies
        self.core = self._main_blocks()
        """The like blocks that hold most of the story."""
        first = self.core[0] if self.core else 0
        self.root = [first, *self.index.ancestors(first)][self.index.climb(first, self.core[-1] if self.core else 0)]
        """The element that holds them."""
        if self.root and self.index.tags[self.root] == "p":
            self.root = self.index.parents[self.root]

    def worth(self, i: int) -> float:
        """How many of an element's characters are expected to be body text."""
        return self._sums[0][self.index.lasts[i] + 1] - self._sums[0][i]

    def size(self, i: int) -> float:
        return self._sums[1][self.index.lasts[i] + 1] - self._sums[1][i]

    def score(self, members: Iterable[int]) -> float:
        """The expected F1 of elements in document order. One inside another only repeats its text."""
        worth, size, reach = 0.0, 0.0, -1
        for i in members:
            size += self.size(i)
            if i > reach:
                worth, reach = worth + self.worth(i), self.index.lasts[i]
        return 2 * worth / (size + self._sums[0][-1]) if size else 0.0

    def _main_blocks(self) -> list[int]:
        index, groups, stories = self.index, defaultdict(list), [0]
        for i in range(1, index.size):
            stories.append(i if index.tags[i] == "article" else stories[index.parents[i]])
        for i in self.article.blocks:
            groups[stories[i], index.paths[index.parents[i]], index.tags[i]].append(i)
        return max(groups.values(), key=self._promise, default=[])

    def _promise(self, group: list[int]) -> float:
        """Much prose, close together, soon after the headline, that tells what the feed's summary does."""
        index, marks, headline = self.index, self.marks, self.article.headline
        start, end = index.starts[group[0]], index.ends[group[-1]]
        blocks = [self.article.blocks[i] for i in group if i not in self._repeated]
        prose = sum((block.size - block.linked) * self._fluency(block) for block in blocks)
        if not prose:
            return 0.0
        apart = [i for i in (group[0], *index.ancestors(group[0])) if not index.holds(i, headline)]
        asides = min(sum(marks.aside[i] or is_aside(index.namings[i].words) for i in apart), 2)
        asides += 2 * any("comments" in roles_in(index.namings[i].words) for i in apart)
        nearness = 0.3 if end < index.starts[headline] else 1 / (1 + max(start - index.ends[headline], 0) / _FAR)
        text = squash(" ".join(index.value(block.element) for block in blocks))
        told = sum(clue in text for clue in self._clues) / (len(self._clues) or 1)
        hidden = 0.5 if marks.regions[group[0]] & HIDDEN else 1.0
        density = min(sum(self.article.blocks[i].size for i in group) / max(end - start, 1), 1)
        return prose * sqrt(density) * nearness * 0.3**asides * hidden * (1 + told)

    @cached_property
    def _clues(self) -> Sequence[str]:
        summary = squash(self.article.summary)
        return spread([summary[i - _CLUE_LENGTH : i] for i in range(_CLUE_LENGTH, len(summary), _CLUE_LENGTH)], _CLUES)

    def _fluency(self, block: Block) -> float:
        """From 0 for a label to 1 for full sentences."""
        text = self.index.value(block.element)
        length = len(text[: min(block.size, 2 * _SENTENCE)].encode(errors="replace"))
        return min(length / _SENTENCE, 1) * (1 if length >= 2 * _SENTENCE or _SENTENCE_END.search(text[-6:]) else 0.5)

    @cached_property
    def _sums(self) -> tuple[list[float], list[int]]:
        article = self.article
        beliefs = {i: self._belief(block) for i, block in article.blocks.items()}
        worths = (
            size and size * beliefs[owner] * (_INSET if self._insets[i] else 1)
            for i, (owner, size) in enumerate(zip(article.owners, article.own_sizes, strict=True))
        )
        return list(accumulate(worths, initial=0.0)), list(accumulate(article.own_sizes, initial=0))

    @cached_property
    def _spine(self) -> set[int]:
        """The kinds of element that lead down to the core. Whatever they are called, they are no asides."""
        largest = max(self.core, key=lambda i: (not self._is_named_inset(i), self.article.blocks[i].size), default=0)
        return {self.index.paths[i] for i in (largest, *self.index.ancestors(largest))}

    @cached_property
    def _insets(self) -> list[bool]:
        """Whether each element is hidden, or in a caption, ad, teaser or the like."""
        index, regions, insets, quoted = self.index, self.marks.regions, [False], [False]
        for i in range(1, index.size):
            parent, apart = index.parents[i], index.paths[i] not in self._spine
            quoted.append(apart and (quoted[parent] or index.tags[i] in _QUOTING))
            named = not quoted[parent] and self._is_named_inset(i)
            insets.append(insets[parent] or (apart and (named or bool(regions[i] & ~regions[parent] & HIDDEN))))
        return insets

    def _is_named_inset(self, i: int) -> bool:
        index = self.index
        found, tag = index.namings[i].words, index.tags[i]
        if tag in _INSET_TAGS or self.marks.aside[i] or is_aside(found) or (tag != "a" and found & INSET_WORDS):
            wraps_quote = tag != "aside" and not _QUOTING.isdisjoint(index.tags[j] for j in index.shell(i))
            return not wraps_quote and not found & PAID_WORDS
        return False

    def _belief(self, block: Block) -> float:
        index, i = self.index, block.element
        if not self.core or i == self.article.headline:
            return 0.0
        belief = self._inside(block) if index.holds(self.root, i) else self._outside(block)
        linked = block.linked / block.size
        if linked > 0.5 and block.size - block.linked < _SENTENCE:
            belief *= 0.15 if linked > 0.7 else 0.6
        elif index.tags[i] == "li" and self._is_list_of_links(index.parents[i]):
            belief *= 0.3
        return belief * (0.15 if i in self._repeated else 1)

    def _is_list_of_links(self, i: int) -> bool:
        """Short items that are largely links lead to other stories, even with a few words around each."""
        length, items = self.index.lengths[i], len(self.index.elements[i])
        return self.marks.linked[i] > 0.35 * length and length < 1.5 * _SENTENCE * items

    def _inside(self, block: Block) -> float:
        """Headings, lists and quotes among the core belong to it, unless they are in a box of their own."""
        index, i = self.index, block.element
        boxes = 0
        for j in (i, *index.ancestors(i)):
            if j == self.root or index.paths[j] in self._spine:
                break
            boxes = -9 if index.tags[j] in _QUOTING else boxes + (index.tags[j] not in _TEXT_TAGS)
        if boxes <= 0:
            return 1.0
        if index.signatures[i] == index.signatures[self.core[len(self.core) // 2]] and index.namings[i].lasting:
            return 0.9
        if index.tags[i] in HEADINGS or index.tags[i] == "li":
            return 0.55
        return self._fluency(block) * (0.65 if index.tags[i] in _TEXT_TAGS else 0.4)

    def _outside(self, block: Block) -> float:
        """A story may go on beyond an ad or a paywall's wrapper, in blocks like its own."""
        index, i, model = self.index, block.element, self.core[len(self.core) // 2]
        steps = index.climb(self.root, i)
        gap = max(index.starts[self.root] - index.ends[i], index.starts[i] - index.ends[self.root])
        if steps > 3 or i < self.article.headline < self.root or index.tags[i] != index.tags[model]:
            return 0.0
        if self._in_another_story(i):
            return 0.0
        same = index.styles[i] == index.styles[model]
        if same and (index.namings[i].classes or index.styles[index.parents[i]] == index.styles[index.parents[model]]):
            return 0.85
        beside = index.holds(index.parents[i], self.root)
        return self._fluency(block) * (0.3 if not same else 0.75 if beside else 0.6) / sqrt(steps) / (1 + gap / _FAR)

    def _in_another_story(self, i: int) -> bool:
        index = self.index
        return any(index.tags[j] == "article" and not index.holds(j, self.root) for j in index.ancestors(i))
