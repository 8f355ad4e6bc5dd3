"""Pages that stand in the place of the one that was asked for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from selheal_action.page.document import Document
from selheal_action.page.outline import Outline, outline

WallKind = Literal["bot check", "consent", "login", "maintenance", "script-only shell", "error page", "redirect"]


@dataclass(frozen=True)
class Wall:
    kind: WallKind
    message: str


def wall(document: Document, usual: Outline | None = None, *, rendered: bool = False) -> Wall | None:
    if usual and usual.characters > 2000 and outline(document).characters * 50 < usual.characters:
        return Wall("error page", "error page: it holds next to nothing of its usual content")
    return None


def named_kind(document: Document) -> WallKind | None:
    return None
