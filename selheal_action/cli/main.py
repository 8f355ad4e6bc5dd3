"""The `selheal` command: it loads the one command that was asked for, and is the error boundary of them all."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from selheal_action.errors import BrokenFieldError, FileError, PublishError, SelhealError

# Kept here so that `--help` imports no command.
COMMANDS = {
    "baseline": "Record what each field looks like while it works.",
    "check": "Fetch the pages and test every selector.",
    "heal": "Repair the broken selectors, in place or as a pull request.",
    "lint": "Check selector files and baselines, offline.",
    "extract": "Print a selector file's records.",
    "import": "Run a Python scraper once, and write its selector file.",
    "init": "Write a first selector file from example values.",
    "discover": "Rank selectors for the article body of a feed's pages.",
    "demo": "Watch a site break and heal, offline.",
}
INTERRUPTED = 130
# Python's own, 700, has the collector take a tenth of a short command's time and find nothing.
GC_THRESHOLD = 50_000
# Work is spread over processes, so a thread pool in each would only fight the others for the cores.
BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Commands(click.Group):
    """Command NAME is `command` in `cli/NAME.py`. It returns its exit status, or None for 0."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"selheal_action.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if ctx.params["traceback"]:
                sys.excepthook = _show_traceback
                raise
            status = _explain(error)
        ctx.exit(status or 0)


def _show_traceback(_kind: object, error: BaseException, _frames: object) -> None:
    """Python's own hook would show any secret in the error's message."""
    from traceback import format_exception

    from selheal_action.cli.console import complain

    complain("".join(format_exception(error)))


def _explain(error: BaseException) -> int:
    from selheal_action.cli.console import complain

    if isinstance(error, KeyboardInterrupt):
        complain("Interrupted. Run the command again to finish.")
        return INTERRUPTED
    if isinstance(error, FileError):
        complain("\n".join(map(str, (error, *error.more))))
    elif isinstance(error, SelhealError | OSError):
        complain(str(error))
    else:
        complain(f"selheal failed, which is a bug: {error!r}. Run `selheal --traceback ...` to see where.")
    return 1 if isinstance(error, BrokenFieldError | PublishError) else 2


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="selheal", prog_name="selheal")
@click.option("--traceback", is_flag=True, help="Show where an error came from.")
def main(traceback: bool) -> None:
    """Find a scraper's broken selectors, verify new ones and open a pull request.

    \b
    Exit status: 0 all is well, or was repaired; 1 something needs a person;
    2 bad usage or a bad file; 3 a page could not be checked.
    """
    for name in BLAS_THREADS:
        os.environ.setdefault(name, "1")
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # spares the interpreter its last pass over everything
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console's code page may lack a page's characters
        sys.stdout.reconfigure(errors="backslashreplace")
