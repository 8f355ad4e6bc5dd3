"""`selheal init`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from selheal_action.choosers.settings import ChooserSettings
from selheal_action.cli import options
from selheal_action.cli.console import complain, say
from selheal_action.errors import UsageError
from selheal_action.files.spec import Kind
from selheal_action.wording import counted, shortened

if TYPE_CHECKING:
    from selheal_action.run.init.draft import Draft, InitRequest

Named = dict[str, list[str]]
PREVIEWED = 3
VALUE_LENGTH = 90


def _named(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> Named:
    named: Named = {}
    for text in given:
        name, _, value = map(str.strip, text.partition("="))
        # The Windows command prompt passes single quotes on.
        value = quoted[1].strip() if (quoted := re.fullmatch(r"'(.*)'", value, re.DOTALL)) else value
        if not name or not value:
            raise click.BadParameter(f"write NAME=TEXT, such as price='$9.50', not {text!r}. Single quotes keep a $.")
        named.setdefault(name, []).append(value)
    return named


@click.command("init")
@click.argument("url", required=False)
@click.option(
    "--field",
    "examples",
    multiple=True,
    metavar="NAME=EXAMPLE",
    callback=_named,
    help="A field, and one of its values on the page. May be repeated.",
)
@click.option(
    "--describe",
    "descriptions",
    multiple=True,
    metavar="NAME=TEXT",
    callback=_named,
    help="A field, and what it is. May be repeated.",
)
@click.option("--kind", type=click.Choice(get_args(Kind)), help="Rows of records, or one item.  [default: inferred]")
@click.option("--name", default="main", show_default=True, help="The page's name in the selector file.")
@click.option("--write", "path", type=options.OUTPUT_FILE, help="The file to create.  [default: selectors/SITE.yml]")
@click.option("--render", is_flag=True, help="Load the page in a browser.")
@click.option("--workflow", is_flag=True, help="Also add the scheduled GitHub workflow. With no URL, add only that.")
@click.option("--dry-run", is_flag=True, help="Show the selector file and the records, and write nothing.")
@options.chooser_options
def command(
    url: str | None,
    examples: Named,
    descriptions: Named,
    kind: Kind | None,
    name: str,
    path: Path | None,
    render: bool,
    workflow: bool,
    dry_run: bool,
    chooser: ChooserSettings,
) -> int:
    """Write a first selector file and its baseline, from values that you see on a page.

    URL is a live page, or a saved one. One example stands for its whole column of a list. No file is overwritten.

    \b
    selheal init https://shop.example/lamps --field name='Arc lamp' --field price='$89.00'
    """
    from selheal_action.ranking.examples.evidence import WantedField
    from selheal_action.run.init.draft import InitRequest, default_path
    from selheal_action.run.init.new_files import add_workflow

    names = dict.fromkeys([*examples, *descriptions])
    wanted_fields = [WantedField(each, examples.get(each, ()), " ".join(descriptions.get(each, ()))) for each in names]
    status = 0
    if url and wanted_fields:
        path = path or default_path(url)
        status = _start(InitRequest(url, wanted_fields, path, name, kind, render, chooser), dry_run)
    elif url or wanted_fields or not workflow:
        raise UsageError("give a page and at least one field: selheal init URL --field title='a title on that page'")
    if workflow and not dry_run and (path is None or path.exists()):
        say(add_workflow(path))
    return status


def _start(request: InitRequest, dry_run: bool) -> int:
    from selheal_action.fetch.results import Unchecked
    from selheal_action.run.init import new_files
    from selheal_action.run.init.draft import MissingFields, first_draft

    if not dry_run:
        new_files.require_free(request.path)
    draft = first_draft(request)
    if isinstance(draft, Unchecked):
        complain(str(draft).replace("Set `render: true`", "Add --render"))
        return 3
    for note in draft.notes:
        say(note, err=True)
    if isinstance(draft, MissingFields):
        complain("\n".join([*(f"{name}: {why}." for name, why in draft.fields.items()), "Nothing was written."]))
        return 1
    _preview(draft, whole_file=dry_run)
    for name, doubt in draft.doubts.items():
        say(f"Check the values of {name}: {doubt}.", colour="yellow")
    if not dry_run:
        new_files.save(request.path, draft.content, draft.visit)
        say(f"Wrote {request.path} and its baseline. `selheal extract` prints all the records.", colour="green")
    return 0


def _preview(draft: Draft, *, whole_file: bool) -> None:
    page, matches = draft.visit.page, draft.visit.readings[0].matches
    width = max(map(len, page.all_fields))
    selectors = (f"{n:<{width}}  {f.selector}  ({len(matches[n])})" for n, f in page.all_fields.items())
    for line in draft.content.decode().splitlines() if whole_file else selectors:
        say(line)
    say()
    shown = [] if page.settings.private else draft.records[:PREVIEWED]
    say(counted(len(draft.records), "record") + ("" if shown else ", not shown since the page is private"), bold=True)
    for record in shown:
        for name, value in record.items():
            text = " | ".join(map(str, value)) if isinstance(value, list) else "(none)" if value is None else str(value)
            say(f"  {name:<{width}}  {shortened(text, VALUE_LENGTH)}")
        say()
