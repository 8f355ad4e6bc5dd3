import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "selheal_action"
LAYERS = [
    "errors",
    "wording",
    "page",
    "files",
    "fetch",
    "elements",
    "writer",
    "ranking",
    "repair",
    "choosers",
    "discover",
    "run",
    "api",
    "report",
    "publish",
    "demo",
    "cli",
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == PACKAGE.name and name[1:] and name[1] in LAYERS)


def test_every_subpackage_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_a_layer_imports_only_those_before_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    modules = (PACKAGE / layer).rglob("*.py")
    assert [(path.name, other) for path in modules for other in imported_layers(path) if other in later] == []
