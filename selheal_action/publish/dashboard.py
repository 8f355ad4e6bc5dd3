"""The one issue that lists what has no pull request. A run rewrites only the entries that it has checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from pydantic import BaseModel

from selheal_action.errors import PublishError
from selheal_action.publish.forge import Forge, Issue
from selheal_action.publish.memo import MEMO_LIMIT, pack, unpack
from selheal_action.publish.news import Entry
from selheal_action.publish.settings import Published
from selheal_action.report.markdown_text import VISIBLE_LIMIT, code, fit

# Only people with access can label an issue, so a stranger's can't pass for the dashboard.
LABEL = "selheal-dashboard"
INTRODUCTION = (
    "These need a person, and have no pull request. selheal updates this issue, and closes it when all is well."
)
ALL_WELL = "All is well. selheal reopens this issue when something needs a person."
DUPLICATE = "selheal closed this, since another run opened the same issue at the same moment."
CONDENSED = "- Something here needs a person. The run's summary has the details."


class Board(BaseModel):
    name: str
    entries: list[Entry] = []


def update(
    forge: Forge, name: str, fresh: Sequence[Entry], superseded: Callable[[Entry], bool], published: Published
) -> None:
    """`name` tells this dashboard from those of other shards and bases."""
    issue, old = _find(forge, name)
    known = {entry[:-1]: entry for entry in old}
    entries = {entry[:3]: known.get(entry[:-1], entry) for entry in fresh}
    entries |= {entry[:3]: entry for entry in old if entry[:3] not in entries and not superseded(entry)}
    board = _within_limit(Board(name=name, entries=sorted(entries.values(), key=lambda entry: entry.file)))
    if not board.entries:
        if issue and (issue.is_open or old):
            forge.edit_issue(issue, ALL_WELL + pack(board), is_open=False)
            published.events.append(f"Closed the dashboard: {issue.url}")
        return
    body = fit(_blocks(board.entries), VISIBLE_LIMIT) + pack(board)
    if issue is None:
        opened = forge.open_issue(f"selheal dashboard{f' ({name})' if name else ''}", body, LABEL)
        issue = _find(forge, name)[0] or opened
        published.events.append(f"Opened the dashboard: {issue.url}")
    elif set(board.entries) != set(old):
        # A person who closed it has seen what it listed, so only something else reopens it.
        is_news = not {entry[:3] for entry in board.entries} <= {entry[:3] for entry in old}
        forge.edit_issue(issue, body, is_open=issue.is_open or is_news)
        published.events.append(f"Updated the dashboard: {issue.url}")
    else:
        published.events.append(f"Already on the dashboard: {issue.url}")
    published.dashboard = issue.url


def _find(forge: Forge, name: str) -> tuple[Issue | None, list[Entry]]:
    boards = [(issue, unpack(issue.body, Board)) for issue in forge.issues(LABEL)]
    found = [(issue, board.entries) for issue, board in boards if board and board.name == name]
    for duplicate, _ in found[1:]:
        with suppress(PublishError):  # the other run may be closing it too, and the next one tries again
            forge.edit_issue(duplicate, DUPLICATE, is_open=False)
    return found[0] if found else (None, [])


def _within_limit(board: Board) -> Board:
    """Too many entries become one a file, which only a check of that whole file clears."""
    if len(pack(board)) <= MEMO_LIMIT:
        return board
    entries = [Entry(file, "", "", "", CONDENSED) for file in dict.fromkeys(entry.file for entry in board.entries)]
    while len(pack(board := Board(name=board.name, entries=entries))) > MEMO_LIMIT:
        entries = entries[: len(entries) * 3 // 4]
    return board


def _blocks(entries: Sequence[Entry]) -> Iterator[str]:
    yield INTRODUCTION
    for file, group in groupby(entries, key=lambda entry: entry.file):
        yield f"\n### {code(file)}\n"
        yield from (entry.text for entry in group)
