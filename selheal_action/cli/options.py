"""Arguments and options that several commands share. Each is a decorator, and names the parameter that it passes."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import click

from selheal_action.choosers.settings import ChooserName, ChooserSettings
from selheal_action.errors import UsageError
from selheal_action.files import disk
from selheal_action.files.paths import BASELINE_SUFFIX, DEFAULT_FOLDER, SUFFIXES
from selheal_action.run.scope import Only, Shard

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
WAYBACK_MACHINE = "https://web.archive.org"
SDKS = {"jev": ("typesafe_sdk", "typesafe-sdk"), "ollama": ("ollama", "ollama")}
_OPENING = 4096
_REPORT = re.compile(
    rb'\s*\Z|\{\s*"fields":\s*\[\s*(?:\]|\{\s*"file":)|\{\s*"candidates":\s*\[|<.*<title>selheal review</title>',
    re.DOTALL,
)


def report_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """`--json selectors/news.yml`, typed as if the option took no value, must not write over that file."""
    if path is None or disk.is_stream(path):
        return path
    real = Path(os.path.realpath(path))
    if str(path) == "-" or any(each.name.lower().endswith((*SUFFIXES, BASELINE_SUFFIX)) for each in (path, real)):
        raise click.BadParameter(f"it needs a file name for the report, and {path} can't be used as one.")
    if path.is_file() and not _is_a_report(path):
        raise click.BadParameter(
            f"{path} is not an earlier report, so it is not overwritten. Remove it, or name another."
        )
    if ctx.meta.setdefault(f"selheal.report.{real}", param) is not param:
        raise click.BadParameter(f"the other report goes to {path}. Give each its own file.")
    return path


def _is_a_report(path: Path) -> bool:
    """Or empty. Judged by content, since which files a run reads is known only once it has followed their links."""
    with path.open("rb") as file:
        return _REPORT.match(file.read(_OPENING)) is not None


def _saved_pages(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, tuple[Path, ...]]:
    pages: dict[str, tuple[Path, ...]] = {}
    for text in given:
        name, _, file = text.partition("=")
        if not name or not file:
            raise click.BadParameter(f"write NAME=FILE, such as front=saved/front.html, not {text!r}.")
        pages[name] = (*pages.get(name, ()), Path(str(INPUT_FILE.convert(file, param, ctx))))
    return pages


def _shard(ctx: click.Context, param: click.Parameter, given: str | None) -> Shard | None:
    if given is None:
        return None
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", given)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"write I/N with I from 1 to N, such as 2/4, not {given!r}.")
    return Shard(int(found[1]), int(found[2]))


# paths: tuple[Path, ...], never empty
paths_argument = click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path), callback=lambda ctx, param, paths: paths or (DEFAULT_FOLDER,)
)
# only: Only
only_option = click.option(
    "--only",
    multiple=True,
    metavar="PAGE.FIELD",
    callback=lambda ctx, param, names: Only(names),
    help="Use only this field, or only this PAGE. May be repeated.",
)
# saved_pages: dict[str, tuple[Path, ...]]
page_option = click.option(
    "--page",
    "saved_pages",
    multiple=True,
    metavar="NAME=FILE",
    callback=_saved_pages,
    help="Read page NAME from a file that your scraper saved. May be repeated.",
)
# json_path: Path | None
json_option = click.option(
    "--json", "json_path", type=OUTPUT_FILE, callback=report_path, help="Also write the report to this file, as JSON."
)
# shard: Shard | None
shard_option = click.option("--shard", metavar="I/N", callback=_shard, help="Only part I of N of the selector files.")
# memory: Path | None
memory_option = click.option(
    "--memory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the last healthy run's values in this folder, as evidence for repairs.",
)
# ranker: Path | None
ranker_option = click.option("--ranker", type=INPUT_FILE, help="Use a ranking model that you trained.")


def archive_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `archive: str | None`, the URL of the archive that may be asked."""

    @click.option("--archive", is_flag=True, help="Take the baseline from a web archive's newest capture that works.")
    @click.option("--archive-url", metavar="URL", help=f"Like --archive, on this server.  [default: {WAYBACK_MACHINE}]")
    @functools.wraps(command)
    def wrapper(*, archive: bool, archive_url: str | None, **others: Any) -> Any:
        if archive_url is None:
            return command(archive=WAYBACK_MACHINE if archive else None, **others)
        from selheal_action.fetch.targets import Origin

        if not Origin.of(archive_url) or re.search(r"[@?#\s]", archive_url):
            raise UsageError("--archive-url takes a plain http or https URL, such as http://localhost:8080/my-crawls.")
        return command(archive=archive_url, **others)

    return wrapper


def chooser_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `chooser: ChooserSettings` to the command."""

    @click.option(
        "--chooser",
        type=click.Choice(get_args(ChooserName)),
        default="local",
        show_default=True,
        help="What picks the repair. Only jev and ollama receive samples of a page.",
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
