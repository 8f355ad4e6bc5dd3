"""`selheal lint`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from selheal_action.cli import options
from selheal_action.cli.console import complain, say, write_json
from selheal_action.run.scope import Only
from selheal_action.wording import counted

if TYPE_CHECKING:
    from selheal_action.run.lint.findings import Finding, LintResult


@click.command("lint")
@options.paths_argument
@options.only_option
@options.json_option
def command(paths: tuple[Path, ...], only: Only, json_path: Path | None) -> int:
    """Check selector files and their baselines, with no network.

    PATHS are selector files or folders (default: selectors). With only warnings, the exit status is 0.
    """
    from selheal_action.run.lint.findings import lint
    from selheal_action.run.scope import named_files

    linted = lint(named_files(paths, only), only)
    _show(linted)
    if json_path:
        from selheal_action.report.json_report import report

        findings = [{"file": path.as_posix(), **finding._asdict()} for path, finding in linted.findings]
        write_json(json_path, report(linted.result) | {"findings": findings})
    return linted.result.exit_status()


def _show(linted: LintResult) -> None:
    from selheal_action.report.terminal import COLOURS

    for path, finding in linted.findings:
        say(_line(path, finding), colour="yellow" if finding.level == "warning" else COLOURS[finding.level])
    errors = linted.result.complaints
    for error in errors:
        complain(error)
    warnings = sum(finding.level == "warning" for _, finding in linted.findings)
    problems = len(errors) + len(linted.findings) - warnings
    tally = f"{counted(problems, 'problem')}, {counted(warnings, 'warning')}"
    say(f"{counted(len(linted.result.files), 'selector file')}: {tally}")


def _line(path: Path, finding: Finding) -> str:
    place = f"{path}:{finding.line}" if finding.line else str(path)
    name = ".".join(filter(None, (finding.page, finding.field)))
    return ": ".join(filter(None, (place, finding.level, name, finding.message)))
