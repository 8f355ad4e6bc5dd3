"""`${SELHEAL_*}` values: put into requests, and taken out of everything else."""

from __future__ import annotations

import base64
import html
import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote

from selheal_action.errors import UsageError
from selheal_action.page.document import Element, is_xml, storable
from selheal_action.scrub import HIDDEN

PREFIX = "SELHEAL_"
# Never filled in, but hidden like the rest.
OWN_KEYS = ("GITHUB_TOKEN", "TYPESAFE_API_KEY")
# A shorter value occurs on any page by chance, and replacing it there would show what it is.
SHORTEST_SECRET = 4
_NAME = re.compile(r"\$\{(SELHEAL_\w+)\}")
_PLACEHOLDER = re.compile(r"\$\{(SELHEAL_\w+)(?:\.\d+)?\}")
# The token in `Bearer TOKEN` or `session=TOKEN`, which a page may show without the rest.
_SEPARATORS = re.compile(r"""[\s;,&?=:/@"']+""")
_TOKEN = re.compile(r".{12,}|(?=.*\d).{8,}")
_URL_OR_HOST = re.compile(r"(?<!\S)(?=\S*[./]\w)\S*[^\s.,:]")
_PLAIN_WORD = re.compile(r"[A-Za-z]{1,15}")


def names(text: str) -> set[str]:
    return set(_NAME.findall(text))


def fill(text: str) -> str:
    """Put each secret's value into text that the user wrote. Raises UsageError when one is not set."""
    if missing := sorted(name for name in names(text) if not os.environ.get(name, "").strip()):
        raise UsageError(f"the environment variable {missing[0]} is not set")
    return _NAME.sub(lambda found: os.environ[found[1]].strip(), text)


def redact(text: str, sent: Collection[str] | None = None) -> str:
    """Replace every secret, however it is escaped, by a placeholder that names it.

    For a site's own text, `sent` names the variables that it was sent. It has any other's short value by chance.
    """
    return _current(sent).redact(text)


def redact_urls(message: str, sent: Collection[str]) -> str:
    """Hide each whole URL or host name that holds a secret which is too short for `redact`."""
    short = [value for name in sent if 0 < len(value := os.environ.get(name, "").strip()) < SHORTEST_SECRET]
    if not short:
        return message
    holds = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, short))})(?![^\W_])", re.IGNORECASE)
    return _URL_OR_HOST.sub(lambda found: HIDDEN if holds.search(unquote(found[0])) else found[0], message)


def redactor() -> Callable[[str], str]:
    """`redact` for many texts in a row: it reads the environment only once."""
    return _current().redact


def restore(text: str, allowed: Collection[str]) -> str:
    """Undo `redact` for the named secrets only: a page can write any placeholder that it likes."""
    if "${" not in text:
        return text
    values = _current().values
    return _PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]) if found[1] in allowed else found[0], text)


def redact_tree(root: Element, sent: Collection[str] | None = None) -> bool:
    """Take secrets out of a page before anything reads it, since a value that is cut short can't be recognised.

    False when there are none to look for.
    """
    # A page that was asked for by its year is full of that year, and its dates must still be dates.
    secrets = _current(sent and [name for name in sent if not os.environ.get(name, "").strip().isdecimal()])
    if not secrets.values:
        return False
    for node in root.iter():
        if node.text and (text := secrets.redact(node.text)) != node.text:
            node.text = storable(text)
        if node.tail and (tail := secrets.redact(node.tail)) != node.tail:
            node.tail = storable(tail)
        for name, value in node.items():
            # Selectors rest on these, and `class="books"` is no echo of SELHEAL_SHELF=books.
            if (clean := secrets.redact(value, keep_words=name in ("class", "id"))) != value:
                # lxml reads a brace as a namespace, which in HTML it is not.
                node.set(name if is_xml(node) else f"{{}}{name}", storable(clean))
    return True


class _Secrets:
    def __init__(self, variables: tuple[tuple[str, str], ...]) -> None:
        self.values = {
            f"${{{name}.{number}}}" if number else f"${{{name}}}": spelling
            for name, value in variables
            for number, spelling in enumerate(dict.fromkeys(_spellings(value)))
        }
        self._placeholders = sorted(self.values, key=lambda placeholder: -len(self.values[placeholder]))
        spellings = [_pattern(self.values[placeholder]) for placeholder in self._placeholders]
        known = [re.escape(placeholder) for placeholder in self._placeholders]
        self._pattern = re.compile("|".join(known + spellings), re.IGNORECASE)

    def redact(self, text: str, *, keep_words: bool = False) -> str:
        def placeholder(found: re.Match[str]) -> str:
            if found.lastindex is None or (keep_words and _PLAIN_WORD.fullmatch(found[0])):
                return found[0]
            return self._placeholders[found.lastindex - 1]

        return self._pattern.sub(placeholder, text) if self.values else text


def _pattern(spelling: str) -> str:
    """Pages change the case of escapes and host names. A plain word in another case is another word."""
    return f"((?-i:{spelling}))" if _PLAIN_WORD.fullmatch(spelling) else f"({re.escape(spelling)})"


def _spellings(value: str) -> Iterator[str]:
    for secret in (value, *filter(_TOKEN.fullmatch, _SEPARATORS.split(value))):
        raw, as_json = os.fsencode(secret), json.dumps(secret)[1:-1]
        yield from (secret, html.escape(secret), as_json, as_json.replace("/", "\\/"), quote_plus(raw))
        for safe in ("", "/", "!$%&'()*+,/:;=?@[]^|"):
            yield from (quote(raw, safe), quote(quote(raw, safe), ""))
        yield base64.b64encode(raw).decode().rstrip("=")


def _current(sent: Collection[str] | None = None) -> _Secrets:
    variables = ((name, os.environ[name].strip()) for name in os.environ if name.startswith(PREFIX) or name in OWN_KEYS)
    long_enough = ((name, value) for name, value in variables if len(value) >= SHORTEST_SECRET)
    hidden = ((name, value) for name, value in long_enough if sent is None or name in sent or _TOKEN.match(value))
    return _compiled(tuple(sorted(hidden)))


_compiled = lru_cache(maxsize=16)(_Secrets)
