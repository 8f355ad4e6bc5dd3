"""What `baseline`, `check` and `heal` share: find the files, run with progress, and report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from selheal_action.cli.console import complain, progress, say, write_json
from selheal_action.report import json_report, terminal
from selheal_action.run.results import History, RunResult
from selheal_action.run.runner import run
from selheal_action.run.scope import Shard, named_files
from selheal_action.run.settings import RunSettings


def files_to_run(paths: Sequence[Path], settings: RunSettings, shard: Shard | None = None) -> list[Path]:
    files = named_files(paths, settings.only, settings.saved_pages, settings.accepted)
    ours = [path for path in files if shard is None or path in shard]
    if not ours:
        say(f"Shard {shard} has none of the {len(files)} selector files." if shard else "No selector files.")
    return ours


def run_and_report(
    files: Sequence[Path], settings: RunSettings, json_path: Path | None, histories: Mapping[Path, History] = {}
) -> RunResult:
    with progress(hidden=settings.picker is not None) as show:
        result = run(
            files, settings, histories, lambda done, pages: show(f"{done} of {len(files)} files, {pages} pages")
        )
    if settings.verify:
        from selheal_action.run.verify import verified

        result = verified(result, settings.verify, keep=settings.write)
    try:
        if json_path:  # first, since a reader such as `head` may end the printing early
            write_json(json_path, json_report.report(result))
    finally:
        _print(result, settings)
    return result


def _print(result: RunResult, settings: RunSettings) -> None:
    for line in terminal.lines(result, recording=settings.command == "baseline"):
        say(line.text, colour=line.colour)
    for error in result.complaints:
        complain(error)
    if result.counts["new"]:
        say("Run `selheal baseline` to record the new fields.")
