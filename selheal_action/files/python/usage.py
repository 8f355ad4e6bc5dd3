"""What a file's own text says about how a call's matches, or a constant, are used."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from selheal_action.files.python.module import Module, Spot, name_of, string_value

_COMPILERS = ("XPath", "CSSSelector")


def values_of(module: Module, node: ast.AST) -> list[ast.AST]:
    """The places that use an expression's value: its own, or those of the variable that it is assigned to."""
    match parent := module.parents.get(node):
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return list(loads(module, parent, name))
        case ast.NamedExpr(ast.Name(name)):
            return [parent, *loads(module, parent, name)]
    return [node]


def loads(module: Module, assignment: ast.AST, name: str) -> Iterator[ast.Name]:
    """Where a variable is read after an assignment, up to the next one."""
    scope = module.scope(assignment)
    named = [node for node in ast.walk(scope) if isinstance(node, ast.Name) and node.id == name]
    start = (
        getattr(assignment, "end_lineno", 0) if isinstance(assignment, ast.stmt) else getattr(assignment, "lineno", 0)
    )
    end = min((n.lineno for n in named if isinstance(n.ctx, ast.Store) and n.lineno > start), default=None)
    for node in sorted(named, key=module.span):
        is_live = node.lineno >= start + isinstance(assignment, ast.stmt) and (end is None or node.lineno <= end)
        if is_live and isinstance(node.ctx, ast.Load):
            yield node


def has_other_values(module: Module, variable: ast.Name) -> bool:
    """Whether it is also assigned in another branch, so that what is done with it is done for those values too."""
    named = (node for node in ast.walk(module.scope(variable)) if isinstance(node, ast.Name) and node.id == variable.id)
    stores = (node for node in named if isinstance(node.ctx, ast.Store))
    statements = {next(each for each in module.ancestors(node) if isinstance(each, ast.stmt)) for node in stores}
    return len({(module.parents[each], each in getattr(module.parents[each], "body", ())) for each in statements}) > 1


def is_tested(module: Module, use: ast.AST) -> bool:
    """Whether the code only asks if there is a value."""
    match parent := module.parents[use]:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test):
            return test is use
        case ast.UnaryOp(ast.Not()) | ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return True
        case ast.BoolOp(operator, values):
            return (isinstance(operator, ast.And) and use is not values[-1]) or is_tested(module, parent)
    return False


def whole_number(node: ast.AST) -> int | None:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
    return None


def indexes(module: Module, call: ast.AST) -> list[int | None]:
    """The matches that are picked by number. None stands for a slice, or a number that is negative or computed."""
    picks = (module.parents[use] for use in values_of(module, call))
    slices = (pick.slice for pick in picks if isinstance(pick, ast.Subscript) and not string_value(pick.slice))
    found = (each.value if isinstance(each, ast.Constant) and isinstance(each.value, int) else None for each in slices)
    return list(dict.fromkeys(found))


def loops(module: Module, call: ast.AST) -> list[ast.For | ast.AsyncFor | ast.comprehension]:
    """The loops over its matches, be that through `enumerate` or a slice."""
    found = []
    for use in values_of(module, call):
        while _passes_on(module.parents[use], use):
            use = module.parents[use]
        if isinstance(loop := module.parents[use], ast.For | ast.AsyncFor | ast.comprehension) and loop.iter is use:
            found.append(loop)
    return found


def match_uses(module: Module, call: ast.AST) -> list[ast.AST]:
    """The places that use its result, or one of its matches."""
    uses = values_of(module, call)
    for pick in [module.parents[use] for use in uses]:
        uses += values_of(module, pick) if isinstance(pick, ast.Subscript) else []
    for loop in loops(module, call):
        inside = ast.walk(module.parents[loop] if isinstance(loop, ast.comprehension) else loop)
        uses += [node for node in inside if isinstance(node, ast.Name) and node.id == name_of(loop.target)]
    return uses


def members(module: Module, call: ast.AST) -> Iterator[ast.Attribute]:
    """Each `.name` that is looked up on those."""
    return (parent for use in match_uses(module, call) if isinstance(parent := module.parents[use], ast.Attribute))


def attributes(module: Module, call: ast.AST) -> Iterator[str]:
    """Those that are read from a dictionary, as in `.attrib["href"]`, which the watcher doesn't see."""
    for member in members(module, call):
        match module.parents[member] if member.attr in ("attrib", "attrs") else None:
            case ast.Subscript(slice=ast.Constant(str(name))):
                yield name
            case ast.Attribute(attr="get") as get if isinstance(lookup := module.parents[get], ast.Call):
                yield from filter(None, map(string_value, lookup.args[:1]))


def is_constant(module: Module, spot: Spot) -> bool:
    """Whether the string is stored under a name, and not passed on where it stands."""
    calls = (each for each in module.ancestors(spot.node) if isinstance(each, ast.Call))
    return not spot.method and all(name_of(call.func) in _COMPILERS for call in calls)


def readers(module: Module, spot: Spot, within: Module) -> int:
    """How many places of a file may read a constant."""
    target, scope = module.destination(spot.node), module.scope(spot.node)
    if string_value(target):
        owner = module.label(module.parents[target]) if target else ""
        keys = (node for node in within.parents if isinstance(node, ast.Subscript) and name_of(node.value) == owner)
        return sum(string_value(node.slice) == string_value(target) for node in keys)
    is_local = isinstance(target, ast.Name) and not isinstance(scope, ast.Module | ast.ClassDef)
    kinds = ast.Name if is_local else (ast.Name, ast.Attribute) if scope is module.tree else ast.Attribute
    nodes = within.parents if not is_local else ast.walk(scope) if within is module else ()
    found = (node for node in nodes if isinstance(node, kinds) and isinstance(getattr(node, "ctx", None), ast.Load))
    return sum(name_of(node) == name_of(target) for node in found)


def _passes_on(parent: ast.AST, use: ast.AST) -> bool:
    if isinstance(parent, ast.Call):
        return use in parent.args and name_of(parent.func) in ("enumerate", "reversed", "list", "zip", "islice", "tqdm")
    return isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Slice)
