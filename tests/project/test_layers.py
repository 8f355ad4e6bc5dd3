import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "selheal_action"
LAYERS = (
    "errors vocabulary scrub wording page files convert fetch old_pages elements writer ranking repair choosers "
    "discover run importing api report spider publish demo cli"
).split()
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
    if path.stem != "__init__"
}


def imported_by(module):
    """Imports inside functions, and those only for type checking, count too."""
    nodes = (node for node in ast.walk(TREES[module]) if isinstance(node, ast.ImportFrom))
    names = (name for node in nodes for alias in node.names for name in (node.module, f"{node.module}.{alias.name}"))
    return {name.removeprefix(f"{PACKAGE.name}.") for name in names if name.startswith(PACKAGE.name)} & TREES.keys()


def layer(module):
    return LAYERS.index(module.partition(".")[0])


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_imports_only_those_before_it(name):
    own = [module for module in TREES if layer(module) == LAYERS.index(name)]

    assert own
    assert [(module, other) for module in own for other in imported_by(module) if layer(other) > layer(module)] == []


def test_there_is_no_import_cycle():
    order = TopologicalSorter({module: imported_by(module) for module in TREES}).static_order()

    assert set(order) == set(TREES)


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))

    assert [name for name, count in names.items() if count > 1] == []
