"""What a page takes from outside itself: settings from its file and folder, and privacy from the page it follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from selheal_action.files.addresses import holds_secret
from selheal_action.files.keys import nearest
from selheal_action.files.spec import PageSpec, Settings
from selheal_action.files.tree import Node

# From a site's front to a category, a list and an item is three.
MAX_FOLLOWS = 20


class Draft(NamedTuple):
    """A page as its own lines give it."""

    page: PageSpec
    settings: Mapping[str, Any]
    follow: Node | None


def settle(drafts: Mapping[str, Draft], inherited: Sequence[Mapping[str, Any]]) -> dict[str, PageSpec]:
    """`inherited` holds the outer settings, weakest first."""
    follows = {name: _target(name, draft.follow, drafts) for name, draft in drafts.items() if draft.follow}
    pages: dict[str, PageSpec] = {}
    for name in sorted(drafts, key=lambda name: _steps(name, follows, drafts)):
        draft, follow = drafts[name], follows.get(name)
        settings = _settings(draft.page, [*inherited, draft.settings])
        # Its addresses are the private page's text, so only the page's own word makes them public.
        if follow and pages[follow[0]].settings.private and "private" not in draft.settings:
            settings = replace(settings, private=True)
        pages[name] = replace(draft.page, follow=follow, settings=settings)
    return {name: pages[name] for name in drafts}


def _target(name: str, node: Node, drafts: Mapping[str, Draft]) -> tuple[str, str]:
    """Names may hold dots themselves, so each dot is tried."""
    written = str(node.value).strip()
    for page, field in ((written[:at], written[at + 1 :]) for at, mark in enumerate(written) if mark == "."):
        if page in drafts and field in drafts[page].page.all_fields:
            return page, field
    others = [f"{page}.{field}" for page, draft in drafts.items() if page != name for field in draft.page.fields]
    advice = f'The nearest is "{nearest(written, others)}".' if others else "Add the page that holds the links."
    raise node.mistake(f'{name}: follow takes PAGE.FIELD, and this file has no "{written}". {advice}')


def _steps(name: str, follows: Mapping[str, tuple[str, str]], drafts: Mapping[str, Draft]) -> int:
    chain = [name]
    while node := drafts[name].follow:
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
