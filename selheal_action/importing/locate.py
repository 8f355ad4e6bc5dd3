"""From a call that was watched to the place where its string stands, and the name that the code gives its value."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from selheal_action.files import disk
from selheal_action.files.python import usage
from selheal_action.files.python.finds import css_of
from selheal_action.files.python.module import Module, Spot, name_of, parse_module, selector_argument, string_value
from selheal_action.files.python.navigation import navigation_of
from selheal_action.importing.trace import Frame, WatchedCall

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_TAKE_SELECTORS = ("add_css", "add_xpath", "get_css", "get_xpath", "nested_css", "nested_xpath", "follow_all")
_HOPS = 3


class Expression(NamedTuple):
    path: Path
    module: Module
    node: ast.expr


class Located(NamedTuple):
    call: Expression
    string: Expression
    spot: Spot
    named_by: Expression
    """The call in which the string is named or written. For a helper's parameter, that is the call of the helper."""
    text: str


class NotTaken(Exception):
    """Why a call is left out."""


class Locator:
    def __init__(self, files: Collection[Path]) -> None:
        self.modules = {path: module for path in sorted(files) if (module := _module(path))}
        self._calls_at = cache(self._find_calls)

    def locate(self, call: WatchedCall) -> Located | None:
        """None for a call that a library made for ends of its own. Raises NotTaken."""
        if call.stack[0].path not in self.modules:
            raise NotTaken("its file needs a newer Python than selheal's")
        text = call.query if isinstance(call.query, str) else css_of(*call.query)
        made = self.expressions(call)
        if text is None:
            return _by_text(made)
        for each in made:
            spot = _spot_of(each)
            if spot and spot.text == text and not navigation_of(each.module, spot).search:
                return Located(each, each, spot, each, text)
            if isinstance(call.query, str) and (found := self._follow(each, text, call.stack[1:])):
                return Located(each, *found, text)
        if built := next(((each, spot) for each in made if (spot := _spot_of(each)) and spot.text is None), None):
            return Located(built[0], built[0], built[1], built[0], text)
        if call.is_direct or any(name_of(getattr(each.node, "func", None)) in _TAKE_SELECTORS for each in made):
            raise NotTaken("its selector was not found in the source")
        return None

    def expressions(self, call: WatchedCall) -> list[Expression]:
        """One, unless the scraper's Python is too old to say which of a line's calls it was."""
        found = self._calls_at(call.stack[0])
        return [each for each in found if name_of(getattr(each.node, "func", None)) == call.method] or found

    def is_shared(self, located: Located) -> bool:
        """Whether it is a constant that another file reads as well."""
        module, spot = located.string.module, located.spot
        counts = [usage.readers(module, spot, other) for other in self.modules.values()]
        return usage.is_constant(module, spot) and sum(counts) > max(1, usage.readers(module, spot, module))

    def reads(self, module: Module, uses: Iterable[ast.AST], hops: int = _HOPS) -> Iterator[str]:
        """What the source reads from an element, which no watched call gave: a member's name, or `@attribute`."""
        for use in uses:
            match parent := module.parents[use]:
                case ast.Subscript(slice=ast.Constant(str(name))):
                    yield f"@{name}"
                case ast.Attribute(attr="get") if isinstance(lookup := module.parents[parent], ast.Call):
                    yield from (f"@{name}" for name in map(string_value, lookup.args[:1]) if name)
                case ast.Attribute(attr=name):
                    yield name
                case ast.Call(function, arguments) if hops and use in arguments:
                    for home, inside in self._parameter_uses(function, arguments.index(use)):
                        yield from self.reads(home, inside, hops - 1)

    def _parameter_uses(self, function: ast.expr, position: int) -> list[tuple[Module, list[ast.Name]]]:
        """In the scraper's one function of that name."""
        nodes = ((module, node) for module in self.modules.values() for node in module.parents)
        found = []
        for module, node in nodes:
            if isinstance(node, _FUNCTIONS) and node.name == name_of(function):
                names = [each.arg for each in node.args.args if each.arg not in ("self", "cls")][position:][:1]
                found.append(
                    (module, [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id in names])
                )
        return found if len(found) == 1 else []

    def _find_calls(self, frame: Frame) -> list[Expression]:
        module = self.modules.get(frame.path)
        calls = (node for node in (module.parents if module else ()) if isinstance(node, ast.Call))
        if frame.end and frame.end[1] is not None:
            found = [node for node in calls if (node.end_lineno, node.end_col_offset) == frame.end]
        else:
            found = [node for node in calls if node.lineno <= frame.line <= (node.end_lineno or 0)]
        return [Expression(frame.path, module, node) for node in found] if module else []

    def _follow(
        self, call: Expression, text: str, callers: Sequence[Frame]
    ) -> tuple[Expression, Spot, Expression] | None:
        """Through constants, and through parameters to the calls that pass them."""
        for argument in _arguments(call):
            written = (each for each in call.module.spots.values() if each.string is argument and each.text == text)
            if spot := next(written, None):
                return call._replace(node=argument), spot, call
            if callers and _is_parameter(call.module, argument):
                passed = (self._follow(caller, text, callers[1:]) for caller in self._calls_at(callers[0]))
                if found := next(filter(None, passed), None):
                    return found
            elif constant := self._constant(call._replace(node=argument), text):
                return *constant, call
        return None

    def _constant(self, use: Expression, text: str) -> tuple[Expression, Spot] | None:
        """The nearest one with this value, by its name or else as an entry of a table."""
        if isinstance(use.node, ast.JoinedStr | ast.BinOp | ast.Constant):
            return None
        name = name_of(use.node.slice if isinstance(use.node, ast.Subscript) else use.node)
        found = [
            (Expression(path, module, spot.node), spot)
            for path, module in self.modules.items()
            for spot in module.spots.values()
            if spot.text == text and usage.is_constant(module, spot)
        ]
        named = [each for each in found if each[0].module.label(each[0].node) == name]
        listed = [
            each for each in found if isinstance(each[0].module.parents[each[0].node], ast.Dict | ast.List | ast.Tuple)
        ]
        scopes = set(use.module.scopes(use.node))

        def nearness(each: Expression) -> tuple[int, bool]:
            return len(scopes.intersection(each.module.scopes(each.node))), each.path == use.path

        best = max((nearness(each) for each, _ in named or listed), default=None)
        nearest = [each for each in named or listed if nearness(each[0]) == best]
        return nearest[0] if len(nearest) == 1 else None


def names_of(located: Located) -> tuple[str, str]:
    """The key or keyword that the value ends up under, or else its variable; and the function around it."""
    _, module, node = located.named_by
    function = next((scope.name for scope in reversed(module.scopes(node)) if isinstance(scope, _FUNCTIONS)), "")
    stored = located.string.module.destination(located.spot.node)
    if located.string.node is not node and string_value(stored):
        return name_of(stored), function
    start = (
        located.spot.node if located.string.module is module and node in module.ancestors(located.spot.node) else node
    )
    target = module.destination(start)
    own = name_of(target) or ("" if located.spot.method else name_of(stored).lower())
    return _final_name(module, target, _HOPS) or own, function


def _by_text(made: Sequence[Expression]) -> Located:
    """A pattern or a function is known only from the source."""
    for each, spot in ((each, spot) for each in made if (spot := _spot_of(each)) and spot.text):
        way = navigation_of(each.module, spot)
        if len(made) == 1 and way.search and (way.steps or not way.search.finds_strings):
            return Located(each, each, spot, each, way.search.css)
    raise NotTaken("no selector can say it: it finds by a pattern, a function or a limit, or finds a string")


def _final_name(module: Module, target: ast.AST | None, hops: int) -> str:
    """A variable's value may go on to a key."""
    if not isinstance(target, ast.Name):
        return name_of(target)
    owner = module.parents[target]
    inside = (
        node for node in ast.walk(owner) if isinstance(node, ast.Name) and node.id == target.id and node is not target
    )
    uses = inside if isinstance(owner, ast.For) else usage.loads(module, owner, target.id)
    names = {_final_name(module, module.destination(use), hops - 1) for use in uses} - {""} if hops else set()
    return names.pop() if len(names) == 1 else ""


def _arguments(call: Expression) -> Iterator[ast.expr]:
    if not isinstance(node := call.node, ast.Call):
        return
    if _spot_of(call):
        yield from filter(None, [selector_argument(node)])
        return
    # A compiled selector is itself what is called.
    for argument in (*node.args, *(keyword.value for keyword in node.keywords), node.func):
        yield from argument.elts if isinstance(argument, ast.List | ast.Tuple) else [argument]


def _is_parameter(module: Module, argument: ast.expr) -> bool:
    """Or the variable of a loop over one, as in a helper that tries several selectors."""
    functions = [scope for scope in module.scopes(argument) if isinstance(scope, _FUNCTIONS)]
    if not (functions and isinstance(argument, ast.Name)):
        return False
    loops = (node for node in ast.walk(functions[-1]) if isinstance(node, ast.For | ast.comprehension))
    names = {
        argument.id,
        *(loop.iter.id for loop in loops if isinstance(loop.iter, ast.Name) and name_of(loop.target) == argument.id),
    }
    return any(isinstance(node, ast.arg) and node.arg in names for node in ast.walk(functions[-1].args))


def _spot_of(call: Expression) -> Spot | None:
    return next((spot for spot in call.module.spots.values() if spot.node is call.node), None)


def _module(path: Path) -> Module | None:
    return parse_module(disk.read(path) or b"")
