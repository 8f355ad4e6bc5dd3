"""What a GitHub Actions job is told: outputs, a summary, and annotations on the selector files' lines."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from selheal_action.publish.settings import Published
from selheal_action.report.markdown import summary
from selheal_action.report.markdown_text import prose
from selheal_action.report.plain import plain
from selheal_action.run.results import FieldResult, RunResult, Status

LEVELS = {"broken": "error", "review": "warning", "unchecked": "warning", "new": "warning", "repaired": "notice"}
ANNOTATION_LIMIT = 4_096  # characters; the runner cuts a longer one


def write_results(result: RunResult, published: Published | None) -> None:
    counts = result.counts
    published = published or Published()
    outputs: dict[str, object] = {status: counts[status] for status in get_args(Status)}
    outputs |= {"pull-requests": json.dumps(published.pull_requests), "dashboard": plain(published.dashboard or "")}
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    preface = [f"- Pull request: <{url}>" for url in published.pull_requests]
    preface += [f"- Dashboard: <{published.dashboard}>"] if published.dashboard else []
    preface += [f"- **Not published:** {prose(failure)}" for failure in published.failures]
    _append("GITHUB_STEP_SUMMARY", summary(result, preface))


def annotate(result: RunResult, published: Published | None) -> Iterator[str]:
    """Workflow commands, to be printed as they are. A step shows ten of each level, so failures go first."""
    if published:
        yield from (_command("error", failure, title="selheal") for failure in published.failures)
        yield from (_command("warning", warning, title="selheal") for warning in published.warnings)
    for file in result.files:
        if error := file.error:
            yield _command("error", error.problem, file=_in_workspace(error.path), line=error.line or 1)
        for field in file.fields:
            if level := LEVELS.get(field.status):
                title = f"{field.page}.{field.field}: {field.status}"
                yield _command(level, _message(field), file=_in_workspace(file.path), line=field.line, title=title)


def _message(field: FieldResult) -> str:
    label = "New selector" if field.status == "repaired" else "Best suggestion"
    selector = [f"{label}: {field.new_shown}"] if field.new_selector else []
    return "; ".join([*selector, *field.reasons]) or field.status


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escape(message)}"


def _escape(text: str) -> str:
    return plain(text)[:ANNOTATION_LIMIT].replace("%", "%25")


def _in_workspace(path: Path) -> str:
    workspace, full = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), path.resolve()
    return (full.relative_to(workspace) if full.is_relative_to(workspace) else path).as_posix()


def _append(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)
