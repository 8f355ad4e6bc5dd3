"""What is never shown or stored, whoever wrote it: a URL's login and credentials, and e-mail addresses.

A text is scrubbed before it is shortened, since half an e-mail address can't be recognised. Scrubbing twice changes
nothing, so a stored sample is compared with today's value by scrubbing that too.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import unquote

from selheal_action.vocabulary.urls import CREDENTIAL, PERHAPS_CREDENTIAL

HIDDEN = "***"
# A password is often typed unescaped. Digits after the colon are a port.
_LOGIN = re.compile(r"""(?<=://)(?:[^\s/?#:"<>\[]{1,200}:(?!\d+[/?#])[^\s"<>]{0,200}|[^\s/?#"<>]{1,2000})@""")
_PARAMETER = re.compile(r"(?:[?&;#]|%3F|%26)((?:[\w.\[\]-]|%5[BD]){1,60})(?:=|%3D)", re.IGNORECASE)
_VALUE = re.compile(r"""[^\s&#?"<>]*[^\s&#?"<>'`.,:;)\]”]""")
# As in `/apikey/4f9a1c77b2e04d6a/`. Only a random string has letters between its digits.
_PATH_PARAMETER = re.compile(r"/(?<!//)([\w-]{3,40})/(?=[\w~-]{0,60}?\d[A-Za-z]+\d)(?=([\w~-]{16,}))")
_ORDINARY_VALUE = re.compile(r"[A-Za-z][a-z_-]{0,14}|\d{1,9}")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
# Class names can look like an e-mail address, as `wide@m.card` does, and a selector has to stay usable.
_EXACT_KEYS = frozenset(
    "file selector old_selector new_selector replaces paths names exclude old_exclude new_exclude".split()
)


def scrub(text: str) -> str:
    has_escapes = "%" in text
    if "=" in text or has_escapes:
        text = _without_credentials(text)
    if "/" in text:
        for key in path_keys(text):
            text = text.replace(key, HIDDEN)
    if "@" in text or (has_escapes and "%40" in text):
        text = _mail_pattern().sub(_stand_in, _LOGIN.sub(f"{HIDDEN}@", text))
    return text


def scrub_data(data: Any, clean: Callable[[str], str] = scrub, exact: Callable[[str], str] = str) -> Any:
    """JSON's types, with `clean` applied to each text. Selectors and file names get `exact` instead."""
    if isinstance(data, dict):
        return {
            key: scrub_data(value, exact if key in _EXACT_KEYS and not isinstance(value, dict) else clean, exact)
            for key, value in data.items()
        }
    if isinstance(data, list | tuple):
        return [scrub_data(value, clean, exact) for value in data]
    return clean(data) if isinstance(data, str) else data


def is_scrubbed(url: str) -> bool:
    return HIDDEN in url


def holds_credential(url: str) -> bool:
    return bool(_LOGIN.search(url) or path_keys(url)) or _without_credentials(url) != url


def path_keys(text: str) -> list[str]:
    """Random strings in URLs' paths that follow a credential's name. Any other may as well be an article's id."""
    return [key for name, key in _PATH_PARAMETER.findall(text) if CREDENTIAL.fullmatch(_snake(name)) or name == "key"]


def _snake(name: str) -> str:
    return _WORD_BREAK.sub("_", name).strip("_").lower()


def _without_credentials(text: str) -> str:
    pieces, done = [], 0
    for parameter in _PARAMETER.finditer(text):
        if parameter.start() >= done and (value := _credential(parameter)):
            pieces += [text[done : value.start()], HIDDEN]
            done = value.end()
    return "".join(pieces) + text[done:]


def _credential(parameter: re.Match[str]) -> re.Match[str] | None:
    name = _snake(unquote(parameter[1]))
    certain = CREDENTIAL.fullmatch(name)
    if not (certain or PERHAPS_CREDENTIAL.fullmatch(name)):
        return None
    value = _VALUE.match(parameter.string, parameter.end())
    if value is None or re.fullmatch(r"\$\{[\w.]+\}", value[0]):
        return None
    return value if certain or not _ORDINARY_VALUE.fullmatch(value[0]) else None


@cache
def _mail_pattern() -> re.Pattern[str]:
    """Compiled at first need, since its ranges take milliseconds."""
    # Thai, Chinese, Japanese and Korean put no space between an address and the words around it.
    letter = r"[^\W\u0e00-\u0eff\u3000-\ud7af]"
    name = rf"(?<!{letter})(?!(?<=\*\*\*)[0-9a-f]{{3}}@){letter}(?:{letter}|[.+'-]){{0,63}}+"
    label = rf"(?:{letter}|-){{1,63}}+"
    ending = rf"(?!\d|(?:png|jpe?g|gif|webp|avif|svg|css|js)\b){letter}{{2,24}}+"
    cut_short = r"[\w.-]{0,63}?(?=\.\.\.|…)"
    return re.compile(rf"{name}(?:@|%40)(?:(?:{label}\.){{1,8}}{ending}|{cut_short})")


def _stand_in(found: re.Match[str]) -> str:
    """Twelve bits of a digest tell one address from the next, and are shared by a million others."""
    return f"{HIDDEN}{zlib.crc32(unquote(found[0]).casefold().encode()) & 0xFFF:03x}@masked.invalid"
