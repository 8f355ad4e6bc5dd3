"""URLs and headers, which may name secrets."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from selheal_action.files.yaml.tree import Node
from selheal_action.files.yaml.values import SCALAR, prose, text, value
from selheal_action.scrub import holds_credential
from selheal_action.vocabulary.urls import PUBLIC_HEADER

_VARIABLE = re.compile(r"\$\{[^}]*\}*|\$SELHEAL_\w*")
_SECRET = re.compile(r"\$\{SELHEAL_[A-Za-z0-9_]+\}")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/")
HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


def holds_secret(urls: list[str], headers: dict[str, str]) -> bool:
    in_a_value = any(_SECRET.search(each) or holds_credential(each) for each in (*urls, *headers.values()))
    return in_a_value or not all(PUBLIC_HEADER.fullmatch(name.lower()) for name in headers)


def _with_secrets(node: Node) -> str:
    written = text.read(node)
    if re.search(r"[\x00-\x1f\x7f]", written):
        raise node.mistake("the value holds a line break or a control character. Write it on one line.")
    for variable in _VARIABLE.findall(written):
        if not _SECRET.fullmatch(variable):
            name = (re.findall(r"\w+", variable, re.ASCII) or ["NAME"])[-1].removeprefix("SELHEAL_")
            raise node.mistake(f"only variables written as ${{SELHEAL_NAME}} are read. Write ${{SELHEAL_{name}}}.")
    return written


@value(type="string", minLength=1)
def url(node: Node) -> str:
    if not (written := _with_secrets(node)):
        raise node.mistake("the URL is missing.")
    if (scheme := _SCHEME.match(written)) is None:
        return written
    if scheme[1].lower() not in ("http", "https"):
        raise node.mistake(f"{scheme[1]}: URLs are not fetched. Write an https URL, or a saved page's path.")
    if not has_host(_SECRET.sub("1", written)):
        raise node.mistake("the URL has no valid host and port. Write one such as https://example.com/news.")
    return written


def has_host(written: str) -> bool:
    try:
        parts = urlsplit(written)
        return bool(parts.hostname) and parts.port != 0 and " " not in parts.netloc
    except ValueError:
        return False


@value(type="object", additionalProperties={"type": [*SCALAR["type"], "null"]})
def headers(node: Node) -> dict[str, str | None]:
    """A header set to null is not inherited."""
    if node.is_null:
        return {}
    if not isinstance(node.value, dict):
        raise node.mistake("write each header as Name: value, on a line of its own.")
    found: dict[str, str | None] = {}
    for name, entry in node.value.items():
        if not HEADER_NAME.fullmatch(name) or (node.style and entry.start == entry.end):
            raise entry.mistake("this is not a header. Write each as Name: value, and quote a value that has commas.")
        if name.lower() in map(str.lower, found):
            raise entry.mistake(f'"{name}" is given twice. Remove one.')
        prose.read(entry)
        found[name] = None if entry.is_null else _with_secrets(entry)
    return found
