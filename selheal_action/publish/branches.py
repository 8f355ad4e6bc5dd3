"""One branch for each selector file, with one commit on it that selheal can tell from a person's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from selheal_action.files.digests import digest
from selheal_action.files.paths import baseline_of
from selheal_action.publish.checkout import Checkout, Commit
from selheal_action.publish.forges.base import Forge
from selheal_action.publish.versions import Version
from selheal_action.report.markdown import CHOSEN, confidence_of
from selheal_action.run.results import PERSON, FieldResult

PREFIX = "selheal/"
NAME_LIMIT = 150
_SEAL = re.compile(r"^Selheal-Seal: (\w+) (\w+)$", re.MULTILINE)
RECORDED = "recorded again"
_ROW = re.compile(rf"^- (.+): (?:({RECORDED})|confidence ([01]\.\d+)(, {CHOSEN})?)$", re.MULTILINE)


class CommittedRow(NamedTuple):
    confidence: float | None
    chooser: str | None
    is_recorded_again: bool


def branch_name(file: str, other_base: str | None) -> str:
    """`selheal/` and the file's path. A path that git or a URL can't hold, or another base, adds a digest."""
    safe = re.sub(r"[^\w./-]+|\.(?=\.|lock/)|(?:^|(?<=/))\.", "-", file, flags=re.ASCII)[:NAME_LIMIT]
    return PREFIX + (safe if safe == file and not other_base else f"{safe}-{digest(file, other_base or '', length=8)}")


def version_at(checkout: Checkout, commit: str, path: Path) -> Version:
    def read(file: Path) -> bytes | None:
        return checkout.read(commit, checkout.name(file))

    return Version(path, read(path), read(baseline_of(path))).with_code(read)


def write_commit(
    checkout: Checkout,
    parent: str,
    base: Version,
    repaired: Version,
    title: str,
    rows: Sequence[FieldResult],
    signer: Forge | None,
) -> str:
    """A commit that `signer` makes is fetched, so that it is pushed like any other: the API has no lease."""
    contents = {base.path: repaired.content, baseline_of(base.path): repaired.baseline_content}
    contents |= {path: content for path, content in repaired.code.items() if content != base.code[path]}
    files = [checkout.tree_file(parent, checkout.name(path), content or b"") for path, content in contents.items()]
    tree = checkout.write_tree(parent, files)
    # No selector is quoted: it may hold a page's text, and a forge obeys what it reads in a commit message.
    facts = [RECORDED if row.is_recorded_again else f"confidence {confidence_of(row)}" for row in rows]
    fields = "\n".join(f"- {row.page}.{row.field}: {fact}" for row, fact in zip(rows, facts, strict=True))
    seal = f"Selheal-Seal: {digest(tree, parent)} {base.digest}"
    message = f"{title}\n\nThe site changed, and these fields stopped working:\n\n{fields}\n\n{seal}"
    commit = Commit(tree, (parent,), message)
    if signer is None:
        return checkout.write_commit(commit)
    signed = signer.signed_commit(commit, checkout.commit(parent).tree, files)
    checkout.fetch([signed], history=True)
    return signed


def made_from(checkout: Checkout, commit: str) -> str | None:
    """The digest of the base's files when selheal wrote this commit, or None if the commit is a person's.

    The seal covers the tree and the parent, so an amended or rebased commit is a person's too, whatever its author.
    """
    tree, parents, message, _ = checkout.commit(commit)
    seal = _SEAL.search(message)
    return seal[2] if seal and seal[1] == digest(tree, *parents) else None


def committed_rows(checkout: Checkout, commit: str) -> dict[str, CommittedRow]:
    """By PAGE.FIELD. If a run died before it wrote the pull request, these facts are nowhere else."""
    return {
        name: CommittedRow(float(figure) if figure else None, PERSON if recorded or chosen else None, bool(recorded))
        for name, recorded, figure, chosen in _ROW.findall(checkout.commit(commit).message)
    }
