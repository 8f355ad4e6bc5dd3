"""A Python file's strings and selector calls, each under a name that outlasts edits around it. Nothing is run."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from selheal_action.files.python.finds import search_in

# Each with the call that does the same for a CSS selector.
FINDS = {
    **dict.fromkeys(("find", "findChild"), "select_one"),
    **dict.fromkeys(("find_all", "findAll", "findChildren"), "select"),
}
CALLS = frozenset({"css", "xpath", "cssselect", "select", "select_one", *FINDS})
FIRST_ONLY = ("find", "findChild", "select_one")
# These take the arguments of a `find`, and look along these axes.
SEARCHES = {
    **dict.fromkeys(("find_parent", "findParent"), ("ancestor",)),
    **dict.fromkeys(("find_next_sibling", "findNextSibling"), ("following-sibling",)),
    **dict.fromkeys(("find_previous_sibling", "findPreviousSibling"), ("preceding-sibling",)),
    **dict.fromkeys(("find_next", "findNext"), ("descendant", "following")),
    **dict.fromkeys(("find_previous", "findPrevious"), ("ancestor", "preceding")),
}
_SELECTOR_KEYWORDS = ("query", "selector", "expr", "_path")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, eq=False)
class Spot:
    """A selector call, or a string that stands elsewhere and may be passed to one."""

    name: str
    node: ast.expr
    """The call, or else the string."""
    string: ast.expr | None
    """None for a `find`, and for a call whose selector is not written in it."""
    text: str | None
    """The selector, with a `find`'s tag and attributes as CSS. None when it is known only at run time."""

    @property
    def method(self) -> str | None:
        return method_of(self.node)


class Module:
    def __init__(self, content: bytes) -> None:
        self.encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        self.text = content.decode(self.encoding)
        with warnings.catch_warnings(action="ignore"):  # about the user's own escapes
            self.tree = ast.parse(self.text)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self._line_starts = [0, *(found.end() for found in _LINE_END.finditer(self.text)), len(self.text)]

    @cached_property
    def spots(self) -> dict[str, Spot]:
        """Calls are numbered before other strings, so that a new log message moves none of them."""
        calls = sorted((node for node in self.parents if isinstance(node, ast.Call) and method_of(node)), key=_order)
        found: list[tuple[ast.expr, ast.expr | None, str | None]] = [(call, *_selector_in(call)) for call in calls]
        taken: set[ast.AST | None] = {string for _, string, _ in found}
        finds = (node for node in self.parents if isinstance(node, ast.Call) and _is_find(node))
        taken |= {node for call in finds for part in _arguments(call) for node in ast.walk(part)}
        others = (node for node in self.parents if isinstance(node, ast.expr) and self._may_be_passed(node))
        found += [(node, node, string_value(node)) for node in sorted(others, key=_order) if node not in taken]
        spots, counts = {}, Counter[str]()
        for node, string, text in found:
            name = ".".join(filter(None, (*(scope.name for scope in self.scopes(node)), self.label(node))))
            counts[name] += 1
            name += f"#{counts[name]}" * (counts[name] > 1)
            spots[name] = Spot(name, node, string, text)
        return spots

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def scopes(self, node: ast.AST) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
        """Outermost first."""
        return [each for each in self.ancestors(node) if isinstance(each, _SCOPES)][::-1]

    def scope(self, node: ast.AST) -> ast.AST:
        return next(reversed(self.scopes(node)), self.tree)

    def destination(self, node: ast.AST) -> ast.AST | None:
        """The key, keyword or variable that an expression's value goes to."""
        for parent in self.ancestors(node):
            match parent:
                case ast.Dict(keys, values) if node in values and string_value(key := keys[values.index(node)]):
                    return key
                case ast.keyword(arg=str(name)) if name not in ("css", "xpath", "default", *_SELECTOR_KEYWORDS):
                    return parent
                case ast.Call(ast.Attribute(attr="add_css" | "add_xpath" | "add_value"), [key, *_]) if key is not node:
                    return key
                case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target) | ast.NamedExpr(target):
                    return target.slice if isinstance(target, ast.Subscript) else target
                case ast.For(target, source) | ast.AsyncFor(target, source) if source is node:
                    return target
                case ast.stmt():
                    break
            node = parent
        return None

    def label(self, node: ast.AST) -> str:
        return name_of(self.destination(node))

    def span(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        """`ast` counts columns in UTF-8 bytes."""
        start, end = self._line_starts[line - 1 : line + 1]
        return start + len(self.text[start:end].encode()[:column].decode())

    def _may_be_passed(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        is_key = isinstance(parent, ast.Subscript) or (isinstance(parent, ast.Dict) and node in parent.keys)
        is_part = isinstance(parent, ast.JoinedStr | ast.BinOp | ast.Attribute | ast.Compare | ast.Expr)
        return bool(string_value(node)) and not (is_key or is_part)


@lru_cache(maxsize=32)
def parse_module(content: bytes) -> Module | None:
    """None when this Python can't read it."""
    try:
        return Module(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def method_of(node: ast.AST) -> str | None:
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in CALLS
    return node.func.attr if is_method else None  # type: ignore[attr-defined]


def string_value(node: ast.AST | None) -> str | None:
    match node:
        case ast.Constant(str(text)) | ast.JoinedStr([ast.Constant(str(text))]):
            return text
    return None


def name_of(node: ast.AST | None) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.keyword(str(name)) | ast.Constant(str(name)):
            return re.sub(r"\W+", "_", name)
        case ast.Tuple([*_, last]):
            return name_of(last)
    return ""


def selector_argument(call: ast.Call) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg in _SELECTOR_KEYWORDS)
    return call.args[0] if call.args else next(named, None)


def _selector_in(call: ast.Call) -> tuple[ast.expr | None, str | None]:
    if method_of(call) not in FINDS:
        text = string_value(argument := selector_argument(call))
        return (argument, text) if text else (None, None)
    return None, search.css if (search := search_in(call)) else None


def _is_find(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and (call.func.attr in FINDS or call.func.attr in SEARCHES)


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _order(node: ast.expr) -> tuple[int, int]:
    """By their ends, since the calls of a chain all start together."""
    return node.end_lineno or 0, node.end_col_offset or 0
