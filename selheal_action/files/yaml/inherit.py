"""What a page takes from outside itself: settings from its file and folder, and privacy from the page it follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from selheal_action.files.spec import PageSpec, Settings
from selheal_action.files.yaml.keys import nearest
from selheal_action.files.yaml.tree import Node
from selheal_action.files.yaml.urls import holds_secret

# From a site's front to a category, a list and an item is three.
MAX_FOLLOWS = 20


class ParsedPage(NamedTuple):
    """A page as its own lines give it."""

    page: PageSpec
    settings: Mapping[str, Any]
    follow: Node | None


def settle(parsed: Mapping[str, ParsedPage], inherited: Sequence[Mapping[str, Any]]) -> dict[str, PageSpec]:
    """`inherited` holds the outer settings, weakest first."""
    follows = {name: _target(name, own.follow, parsed) for name, own in parsed.items() if own.follow}
    pages: dict[str, PageSpec] = {}
    for name in sorted(parsed, key=lambda name: _steps(name, follows, parsed)):
        own, follow = parsed[name], follows.get(name)
        settings = _settings(own.page, [*inherited, own.settings])
        # Its addresses are the private page's text, so only the page's own word makes them public.
        if follow and pages[follow[0]].settings.private and "private" not in own.settings:
            settings = replace(settings, private=True)
        pages[name] = replace(own.page, follow=follow, settings=settings)
    return {name: pages[name] for name in parsed}


def _target(name: str, node: Node, parsed: Mapping[str, ParsedPage]) -> tuple[str, str]:
    """Names may hold dots themselves, so each dot is tried."""
    written = str(node.value).strip()
    for page, field in ((written[:at], written[at + 1 :]) for at, mark in enumerate(written) if mark == "."):
        if page in parsed and field in parsed[page].page.all_fields:
            return page, field
    others = [f"{page}.{field}" for page, own in parsed.items() if page != name for field in own.page.fields]
    advice = f'The nearest is "{nearest(written, others)}".' if others else "Add the page that holds the links."
    raise node.mistake(f'{name}: follow takes PAGE.FIELD, and this file has no "{written}". {advice}')


def _steps(name: str, follows: Mapping[str, tuple[str, str]], parsed: Mapping[str, ParsedPage]) -> int:
    chain = [name]
    while node := parsed[name].follow:
        name = follows[name][0]
        if name in chain:
            raise node.mistake(f"follow goes in a circle: {' -> '.join([*chain, name])}. Give one of them a url.")
        if len(chain) > MAX_FOLLOWS:
            raise node.mistake(f"follow goes through more pages than the limit of {MAX_FOLLOWS}. Give one a url.")
        chain.append(name)
    return len(chain)


def _settings(page: PageSpec, layers: Sequence[Mapping[str, Any]]) -> Settings:
    given = {key: value for layer in layers for key, value in layer.items()}
    by_name = {name.lower(): (name, value) for layer in layers for name, value in layer.get("headers", {}).items()}
    given["headers"] = {name: value for name, value in by_name.values() if value is not None}
    given.setdefault("private", holds_secret([*page.urls, page.feed or ""], given["headers"]))
    return Settings(**given)
