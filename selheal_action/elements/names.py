"""Class names, ids and attributes: which are generated, which will last, and the words in them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from selheal_action.page.document import Element

_TOOL_PREFIX = re.compile(r"(?:sc|css|jsx|jss|svelte|emotion|astro|styled|ng-tns|data-v|makeStyles)[-_\d]")
_SEGMENT = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+")
_NUMBERED_WORD = re.compile(r"[A-Za-z]{3,}\d{1,2}|[a-zA-Z]{1,2}\d{1,3}|\d{1,4}[a-z]{0,4}|\d+x\d+|[a-z]\d\d[a-z]")
_MODULE_HASH = re.compile(r"(?<=[A-Za-z]{3})(?:_{2,3}|--)(?=[\w-]*[A-Z\d])[\w-]{5}$")
_MODULE_CLASS = re.compile(r"([A-Z][A-Za-z\d]+_[A-Za-z][\w-]*)__[\w-]{5}")
_UTILITY = re.compile(
    r".*[:\[/!@]|-?(?:[mp][trblxyse]?|[wh]|z|d|u|g|f[sw]|lh|bg|gap|col|row|min|max|top|left|right|bottom|font|flex|grid|"
    r"items|justify|align|self|border|rounded|shadow|leading|tracking|space|order|overflow|opacity|float|pull|offset|"
    r"object|cursor|transition|whitespace|line|color|margin|padding|display|position|width|small|medium|large|fa|"
    r"span\d+|is|has|no)(?:-.*)?$|text-|(?:block|inline.*|relative|absolute|sticky|clearfix|cf|clear|center|bold|italic|"
    r"uppercase|underline|truncate|container(?:-fluid)?|wrap(?:per)?|inner|group|hidden.*|visible.*)$"
)
_PASSING = re.compile(
    r"(?:.*[-_])?(?:active|selected|current|open|odd|even|first|last|loaded|loading|lazy\w*|hover|focus|visited)$"
    r"|(?:category|tag|topic|postid|page-id|section-id)-|ng-|.*\d{3}",
    re.IGNORECASE,
)
_SHORT_WORDS = frozenset("ad by id in is js my no of on to up btn txt hdr ftr lbl pnl lnk ttl".split())
_UNHASHED = re.compile(r"[a-z]{2}[a-z_-]*")
is_hook_value = re.compile(r"[^\W\d][\w:. /-]{1,47}$").match
HOOKS = frozenset(
    "itemprop name property rel role slot headers data-testid data-test-id data-test data-qa data-cy data-e2e "
    "data-automation-id data-component data-label data-th data-field data-role".split()
)
# Far more distinct names than one page has, and still only a few megabytes.
_CACHED = 16_384


class Naming(NamedTuple):
    """What one element is called."""

    classes: tuple[str, ...]
    lasting: tuple[str, ...]
    """Its classes without their hashes, and without those that are nothing but a hash or a passing state."""
    hooks: tuple[tuple[str, str], ...]
    """Its id, and attributes such as `itemprop` and `data-testid`."""
    words: frozenset[str]

    @property
    def spelled(self) -> list[str]:
        """Its classes and its telling attributes, as a profile lists them."""
        hooks = [f"{key}={value}" for key, value in self.hooks if key in HOOKS or key == "id"]
        return [f".{name}" for name in self.classes] + hooks


Hooks = tuple[tuple[str, str], ...]


def naming(element: Element) -> Naming:
    hooks = tuple((key, value) for key, value in element.items() if may_hook(key) and is_hook_value(value))
    return named(element.get("class", ""), hooks)


def may_hook(attribute: str) -> bool:
    return attribute in HOOKS or attribute == "id" or attribute.startswith("data-")


def named(classes: str, hooks: Hooks) -> Naming:
    plain = class_naming(classes)
    return Naming(plain.classes, plain.lasting, hooks, plain.words.union(*map(_hook_words, hooks))) if hooks else plain


@lru_cache(maxsize=_CACHED)
def _hook_words(hook: tuple[str, str]) -> frozenset[str]:
    key, value = hook
    return words(stem(value)) if key in HOOKS or key == "id" else words(key[5:]) | words(value)


@lru_cache(maxsize=_CACHED)
def class_naming(attribute: str) -> Naming:
    if not (classes := tuple(dict.fromkeys(attribute.split()))):
        return Naming((), (), (), frozenset())
    lasting, meant = zip(*map(_read_class, classes), strict=True)
    return Naming(
        classes, tuple(sorted(set(lasting) - {""})), (), meant[0].union(*meant[1:]) if meant[1:] else meant[0]
    )


@lru_cache(maxsize=_CACHED)
def _read_class(token: str) -> tuple[str, frozenset[str]]:
    """What will last of a class, and the words that it means."""
    lasting = stem(token)
    return "" if is_passing(lasting) else lasting, frozenset() if is_utility(token) else words(lasting)


def is_generated(token: str) -> bool:
    """Whether a build tool made this name, or part of it, so that the next build may change it."""
    return stem(token) != token


@lru_cache(maxsize=_CACHED)
def stem(token: str) -> str:
    """The part of a name before its hash: `Card_title` for `Card_title__x7Gq2`, and nothing for `css-1q2w3e`."""
    if _TOOL_PREFIX.match(token):
        return ""
    if _UNHASHED.fullmatch(token):
        return token
    if module := _MODULE_CLASS.fullmatch(token):
        return module[1]
    cut = len(token)
    if (suffix := _MODULE_HASH.search(token)) and not re.fullmatch(r"[_-]+(?:[A-Z][a-z]+|[a-z]+-?\d?)", suffix[0]):
        cut = suffix.start()
    for segment in _SEGMENT.finditer(token, 0, cut):
        if _is_hash(segment[0]):
            cut = segment.start()
            break
    if cut == len(token):
        return "" if re.fullmatch(r"_?[a-z]?_[A-Za-z\d]{1,3}|_\d\w+", token) else token
    kept = re.sub(r"[-_]+(?:sc[-_]*)?$", "", token[:cut])
    return kept if len(kept) > 3 else ""


def _is_hash(segment: str) -> bool:
    if len(segment) < 4 or not segment.isascii() or segment.isdigit():
        return False
    if not segment.isalpha():
        return not (_NUMBERED_WORD.fullmatch(segment) and _pronounceable(segment.rstrip("0123456789")))
    return 5 <= len(segment) <= 8 and not segment.isupper() and not segment.islower() and not _camel_case(segment)


def _camel_case(segment: str) -> bool:
    parts = [part.lower() for part in _WORD.findall(segment)]
    return all(p in _SHORT_WORDS or (len(p) > 2 and re.search("[aeiouy]", p) and _pronounceable(p)) for p in parts)


def _pronounceable(word: str) -> bool:
    return len(word) < 4 or not word.isalpha() or not re.search(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^u]", word.lower())


@lru_cache(maxsize=_CACHED)
def is_utility(token: str) -> bool:
    """Whether a class says how an element looks, not what it is."""
    return _UTILITY.match(token) is not None


@lru_cache(maxsize=_CACHED)
def is_passing(token: str) -> bool:
    """Whether a name belongs to today's item or state, as `post-4711` and `active` do."""
    return _PASSING.match(token) is not None


@lru_cache(maxsize=_CACHED)
def words(name: str) -> frozenset[str]:
    return frozenset([_singular(word.lower()) for word in _WORD.findall(name) if len(word) > 1])


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word
