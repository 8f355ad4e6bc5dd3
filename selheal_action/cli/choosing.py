"""The options that name a chooser."""

from __future__ import annotations

import functools
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, get_args

import click

from selheal_action.choosers.settings import ChooserName, ChooserSettings
from selheal_action.errors import UsageError

SDKS = {"jev": ("typesafe_sdk", "typesafe-sdk"), "ollama": ("ollama", "ollama")}


def chooser_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `chooser: ChooserSettings` to the command."""

    @click.option(
        "--chooser",
        type=click.Choice(get_args(ChooserName)),
        default="local",
        show_default=True,
        help="Who picks among the candidates. Only jev and ollama are sent samples of a page.",
    )
    @click.option("--model", metavar="NAME", help="The chooser's model.  [default: jev-latest, gemma3:4b]")
    @click.option(
        "--chooser-timeout",
        type=click.FloatRange(0, 86400, min_open=True),
        metavar="SECONDS",
        help="How long to wait for an answer.  [default: 10 for jev, 300 for ollama]",
    )
    @functools.wraps(command)
    def wrapper(*, chooser: ChooserName, model: str | None, chooser_timeout: float | None, **others: Any) -> Any:
        return command(chooser=_usable(ChooserSettings(chooser, model or None, chooser_timeout)), **others)

    return wrapper


def _usable(settings: ChooserSettings) -> ChooserSettings:
    if settings.name == "local":
        if settings.model:
            raise UsageError("--model names a model for a chooser: add --chooser jev or --chooser ollama.")
        return settings
    module, package = SDKS[settings.name]
    if find_spec(module) is None:
        raise UsageError(f"--chooser {settings.name} needs selheal's {settings.name} extra: pip install {package}")
    return settings
