"""parsel's translation of CSS into XPath, without the rest of parsel."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module, machinery, util


def _translator() -> Callable[[str], str]:
    """Importing the package loads urllib, ssl and email, a fifth of a hook's time. This module needs only cssselect."""
    name, package = "parsel.csstranslator", util.find_spec("parsel")
    spec = package and machinery.PathFinder.find_spec(name, package.submodule_search_locations)
    if spec and spec.loader:
        spec.loader.exec_module(module := util.module_from_spec(spec))
    else:
        module = import_module(name)
    return module.css2xpath  # type: ignore[no-any-return]


css2xpath = _translator()
