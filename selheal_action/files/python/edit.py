"""Changing selectors in a Python file, and not one other character."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import cast

from selheal_action.files.python.chains import same
from selheal_action.files.python.finds import Find, find_of
from selheal_action.files.python.module import FINDS, Module, Spot, parse_module, string_value
from selheal_action.files.python.navigation import Move, navigation_of
from selheal_action.files.yaml.scalars import Splice
from selheal_action.page.selector import Selector

_COMMENT = r"#[^\r\n]*"
_PIECE = re.compile(rf"""{_COMMENT}|(\w*)('''|\"\"\"|'|")(?:\\.|(?!\2)[^\\])*\2""", re.DOTALL)
_OWN_PARAMETERS = ("name", "attrs", "recursive", "string", "text", "limit", "class_", "self")
_RENAMED = {*FINDS, *FINDS.values()}


def edit(module: Module, texts: Mapping[str, str]) -> bytes | None:
    """`texts` has the new selector of each spot, by its name. None unless the file then reads as it should.

    A selector says where the element is, so the steps that led to it from the old one's match are taken out.
    """
    text = module.text
    splices = [splice for name, new in texts.items() for splice in _splices(module, module.spots[name], new)]
    for start, end, replacement in sorted(splices, reverse=True):
        text = text[:start] + replacement + text[end:]
    content = text.encode(module.encoding, "backslashreplace")
    edited = parse_module(content)
    if edited is None or edited.spots.keys() != module.spots.keys() or module.text == text:
        return None
    for name, spot in module.spots.items():
        wanted, found = texts.get(name, spot.text), edited.spots[name].text
        if found != wanted and not (name in texts and found and _means(found, texts[name])):
            return None
    if any(navigation_of(edited, edited.spots[name]).is_indirect for name in texts):
        return None
    return content if _skeleton(edited, texts) == _skeleton(module, texts) else None


def _means(found: str, wanted: str) -> bool:
    return same(Selector(found, False), Selector(wanted, False))


def _skeleton(module: Module, names: Mapping[str, str]) -> list[str]:
    """All of the program but these spots' arguments and steps, so that no selector can have become code."""
    hidden: set[ast.AST] = set()
    for spot in map(module.spots.__getitem__, names):
        call = spot.node
        parts = (
            [*call.args, *call.keywords] if isinstance(call, ast.Call) and spot.method in _RENAMED else [spot.string]
        )
        way = navigation_of(module, spot)
        hidden |= {node for part in parts if part for node in ast.walk(part)}
        hidden |= set(ast.walk(way.number)) - {getattr(way.number, "operand", way.number)} if way.number else set()
        for step in way.steps:
            hidden |= set(ast.walk(step.node)) - set(ast.walk(_member(step).value))
    waiting: list[ast.AST] = [module.tree]
    shown = []
    while waiting:
        waiting += ast.iter_child_nodes(node := waiting.pop())
        shown += [type(node).__name__] * (node not in hidden and not isinstance(node, ast.expr_context))
    return shown


def _splices(module: Module, spot: Spot, new: str) -> Iterator[Splice]:
    if spot.string:
        yield _rewritten(module, spot.string, new)
    elif isinstance(spot.node, ast.Call):
        yield from _rewritten_find(module, spot.node, new)
    way = navigation_of(module, spot)
    if way.number:
        yield Splice(*module.span(way.number), "0")
    yield from (_removed(module, step) for step in way.steps)


def _removed(module: Module, step: Move) -> Splice:
    """With the line break before it, unless that ends a comment."""
    member = _member(step)
    start, name = module.span(member.value)[1], module.span(member)[1] - len(member.attr)
    gap = module.text[start:name]
    kept = gap[: gap.rindex(".")]
    return Splice(start + len(kept if "#" in kept else kept.rstrip("\\ \t\r\n")), module.span(step.node)[1], "")


def _member(step: Move) -> ast.Attribute:
    return cast(ast.Attribute, step.node.func) if isinstance(step.node, ast.Call) else step.node


def _rewritten(module: Module, string: ast.expr, new: str) -> Splice:
    """Of a string in several pieces, the first takes it all. Comments between them stay."""
    start, end = module.span(string)
    typed = module.text[start:end]
    pieces = [found for found in _PIECE.finditer(typed) if found[2]]
    gaps = (typed[one.end() : other.start()] for one, other in pairwise(pieces))
    prefix, quote = (pieces[0][1], pieces[0][2]) if pieces else ("", '"')
    return Splice(start, end, _literal(new, prefix, quote) + "".join(gap for gap in gaps if "#" in gap))


def _literal(text: str, prefix: str, quote: str) -> str:
    other = "'" if quote[0] == '"' else '"'
    swapped = text.replace(quote[0], other)
    if other not in text and _means(swapped, text):
        text = swapped
    if "f" in prefix.lower():
        text = text.replace("{", "{{").replace("}", "}}")
    if "r" in prefix.lower() and text.isprintable() and quote[0] not in text and not text.endswith("\\"):
        return prefix + quote + text + quote
    escaped = "".join("\\" + c if c in ("\\", quote[0]) else c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return re.sub("[rR]", "", prefix) + quote + escaped + quote


def _rewritten_find(module: Module, call: ast.Call, css: str) -> Iterator[Splice]:
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    given.sort(key=module.span)
    strings = (node for part in given for node in ast.walk(part) if string_value(node))
    model = next(
        (_PIECE.match(module.text, module.span(node)[0]) for node in strings if isinstance(node, ast.expr)), None
    )
    quote = model[2] if model else '"'
    find = find_of(css)
    if find and (in_place := _values_in_place(module, call, find)):
        yield from in_place
        return
    name_end, call_end = module.span(call.func)[1], module.span(call)[1]
    if find is None and isinstance(call.func, ast.Attribute):
        yield Splice(name_end - len(call.func.attr), name_end, FINDS[call.func.attr])
    arguments = ", ".join(_arguments(find, call, quote)) if find else _literal(css, "", quote)
    spans = [module.span(part) for part in given] or [(call_end - 1, call_end - 1)]
    gaps = (module.text[one[1] : other[0]] for one, other in pairwise(spans))
    comments = "".join(gap.replace(",", "", gap.lstrip().startswith(",")) for gap in gaps if "#" in gap)
    yield Splice(spans[0][0], spans[-1][1], arguments + comments)


def _values_in_place(module: Module, call: ast.Call, find: Find) -> list[Splice]:
    """Where the call already names a tag or not, and the same attributes, only its strings change."""
    given = dict(zip(("name", "attrs", "recursive"), call.args, strict=False))
    given |= {each.arg or "": each.value for each in call.keywords}
    tag, attributes = given.pop("name", None), given.pop("attrs", None)
    recursive = ast.literal_eval(given.pop("recursive", ast.Constant(True)))
    values = {"class" if name == "class_" else name: value for name, value in given.items()}
    if isinstance(attributes, ast.Dict):
        values = {
            string_value(key) or "": value for key, value in zip(attributes.keys, attributes.values, strict=True)
        } | values
    elif attributes:
        values = {"class": attributes} | values
    if list(values) != list(find.attributes) or bool(tag) != bool(find.tag) or recursive != find.recursive:
        return []
    pairs = [*([(tag, find.tag)] if tag else []), *zip(values.values(), find.attributes.values(), strict=True)]
    changed = [(node, new) for node, new in pairs if ast.literal_eval(node) != new]
    splices = [_rewritten(module, node, new) for node, new in changed if string_value(node) and isinstance(new, str)]
    return splices if len(splices) == len(changed) else []


def _arguments(find: Find, old: ast.Call, quote: str) -> Iterator[str]:
    """In the old call's manner: a dictionary, or keywords."""
    values = {name: "True" if v is True else _literal(str(v), "", quote) for name, v in find.attributes.items()}
    plain = all(
        n == "class" or (n.isidentifier() and not keyword.iskeyword(n) and n not in _OWN_PARAMETERS) for n in values
    )
    named = any(each.arg == "attrs" for each in old.keywords)
    if find.tag:
        yield _literal(find.tag, "", quote)
    if plain and not named and not any(isinstance(each, ast.Dict) for each in old.args):
        yield from (f"{'class_' if name == 'class' else name}={value}" for name, value in values.items())
    elif values:
        entries = ", ".join(f"{_literal(name, '', quote)}: {value}" for name, value in values.items())
        yield "attrs=" * (named or not find.tag) + "{" + entries + "}"
    if not find.recursive:
        yield "recursive=False"
