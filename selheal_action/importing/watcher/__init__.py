"""What runs inside the scraper's own Python, as its `sitecustomize`.

That Python may be as old as 3.8 and lack selheal, so this package imports only itself and the standard library.
"""

from __future__ import annotations

import importlib
import os
import sys
import time
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

FOLDER_VARIABLE = "_SELHEAL_TRACE"


class AfterImport:
    """A finder that finds nothing itself. It has a library patched as soon as that is loaded."""

    def __init__(self, patches: dict[str, Any]) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._patches:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader, self._patches[name])  # type: ignore[assignment]
        return spec


class _PatchingLoader:
    def __init__(self, loader: Any, patch: Any) -> None:
        self._loader, self._patch = loader, patch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        with suppress(Exception):  # In a release that is built otherwise, the calls run unseen.
            self._patch(module)


def _start(folder: Path) -> None:
    from . import clients, parsers, recorder

    watching = recorder.Recorder(folder)
    watching.write("start", time=time.time(), program=sys.argv[0])
    watching.guard.watch()
    patches = {**clients.patches(watching.traffic), **parsers.patches(watching)}
    for name in patches.keys() & sys.modules.keys():
        patches.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, AfterImport(patches))


def _run_the_hidden_one(folder: Path) -> None:
    """The environment may have a `sitecustomize` of its own."""
    sys.path[:] = [entry for entry in sys.path if Path(entry) != folder]
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


if __name__ == "sitecustomize":
    _start(Path(os.environ[FOLDER_VARIABLE]))
    _run_the_hidden_one(Path(os.environ[FOLDER_VARIABLE]))
