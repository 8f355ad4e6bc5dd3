"""Changing selectors in a selector file, and not one other character."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from selheal_action.files.spec import ITEM, EditResult, Excludes, FieldKey
from selheal_action.files.yaml import tree
from selheal_action.files.yaml.keys import SELECTOR_KEYS, USERS_OWN
from selheal_action.files.yaml.scalars import Splice, rewritten
from selheal_action.files.yaml.selectors import lookalike
from selheal_action.files.yaml.tree import Mistakes, Node
from selheal_action.page.selector import XPATH_OPENINGS, Selector

Route = tuple[str | int, ...]


class _Use(NamedTuple):
    """One way from the top of the file to a scalar. Aliases and merge keys give a scalar several."""

    node: Node
    is_definition: bool
    """Whether the scalar is written here, under a key of the user's own, for others to use."""


def edit(content: bytes, changes: Mapping[FieldKey, Selector], excludes: Excludes | None = None) -> EditResult:
    """`content` is a selector file that loads, and each name a page's and a field's."""
    root = tree.parse(content)
    uses = _uses(root)
    routes = [(name, _route(root, *name), selector) for name, selector in changes.items()]
    for name, selectors in (excludes or {}).items():
        key = (*_route(root, *name)[:-1], "exclude")
        routes += [(name, key if key in uses else (*key, place), each) for place, each in enumerate(selectors)]
    refused = {name: why for name, route, selector in routes if (why := _unfit(route, selector, uses))}
    wanted = [(name, route, selector.text) for name, route, selector in routes if name not in refused]
    edited = edit_scalars(content, wanted, tree.parse)
    return EditResult(edited.content, refused | edited.refused)


def edit_scalars(
    content: bytes, changes: Sequence[tuple[FieldKey, Route, str]], parse: Callable[[bytes], Node]
) -> EditResult:
    """Each of the fields' scalars gets its new text, unless another value would change with it."""
    root = parse(content)
    uses = _uses(root)
    wanted = {route: text for _, route, text in changes if text != _text(uses[route].node)}
    splices, expected = _plan(uses, wanted)
    edited = _spliced(root.file_text, splices)
    if not _reads_as(edited, {route: _text(use.node) for route, use in uses.items()} | expected, parse):
        why = "the file would not read the same around the new selector"
        return EditResult(content, {name: why for name, _, _ in changes})
    shared = {name: route for name, route, _ in changes if route in wanted and route not in expected}
    return EditResult(edited, {name: _shared(route, uses, wanted) for name, route in shared.items()})


def _uses(root: Node) -> dict[Route, _Use]:
    uses, seen = {}, set[Node]()
    for route, node in _scalars(root, ()):
        users_own = any(str(step).startswith(USERS_OWN) for step in route)
        uses[route] = _Use(node, users_own and node.written not in seen)
        seen.add(node.written)
    return uses


def _scalars(node: Node, route: Route) -> Iterator[tuple[Route, Node]]:
    if isinstance(node.value, str):
        yield route, node
        return
    for step, child in enumerate(node.value) if isinstance(node.value, list) else node.value.items():
        yield from _scalars(child, (*route, step))


def _route(root: Node, page: str, field: str) -> Route:
    """Empty when the file has no such field."""
    route: Route = ("pages", page)
    node = root.entries["pages"].entries.get(page)
    for step in (ITEM,) if field == ITEM and node and ITEM in node.entries else ("fields", field):
        node, route = node and node.entries.get(step), (*route, step)
    return (*route, *(key for key in SELECTOR_KEYS if key in node.entries)) if node else ()


def _unfit(route: Route, selector: Selector, uses: Mapping[Route, _Use]) -> str | None:
    if route not in uses:
        return "the selector file has no such field"
    under_xpath = route[-1] == "xpath" and route[2:] != ("fields", "xpath")
    if selector.is_xpath != (under_xpath or selector.text.startswith(XPATH_OPENINGS)):
        return f"the new selector must stand under the key {'xpath' if selector.is_xpath else 'selector'}"
    if selector.text != selector.text.strip() or lookalike(selector.text):
        return "the new selector holds a space or a quote that would not read back"
    return None


def _plan(uses: Mapping[Route, _Use], wanted: Mapping[Route, str]) -> tuple[list[Splice], dict[Route, str]]:
    """Edit an anchored scalar when all its users want the same, and otherwise put a selector in an alias's place."""
    splices, expected = [], dict[Route, str]()
    for at_anchor in (True, False, True):
        users: dict[Node, list[Route]] = {}
        for route, use in uses.items():
            if route not in expected:
                users.setdefault(use.node.written if at_anchor else use.node, []).append(route)
        for node, routes in users.items():
            texts = {wanted.get(route) for route in routes if not uses[route].is_definition}
            if len(texts) == 1 and (text := texts.pop()) is not None and (at_anchor or node.target):
                splices.append(rewritten(node, text))
                expected |= dict.fromkeys(routes, text)
    return splices, expected


def _shared(route: Route, uses: Mapping[Route, _Use], wanted: Mapping[Route, str]) -> str:
    node = uses[route].node.written
    other = next(
        other
        for other, use in uses.items()
        if use.node.written is node and not use.is_definition and wanted.get(other) != wanted[route]
    )
    name = ".".join(str(step) for step in other if step not in ("pages", "fields", *SELECTOR_KEYS))
    return f"its selector, on line {node.line}, is shared through a YAML anchor with {name}, which would change too"


def _spliced(text: str, splices: list[Splice]) -> bytes:
    for start, end, replacement in sorted(splices, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text.encode()


def _reads_as(content: bytes, expected: Mapping[Route, str], parse: Callable[[bytes], Node]) -> bool:
    try:
        return {route: _text(node) for route, node in _scalars(parse(content), ())} == expected
    except Mistakes:
        return False


def _text(node: Node) -> str:
    return str(node.value).strip()
