"""Which chooser the user named."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from selheal_action.choosers.protocol import Chooser

ChooserName = Literal["local", "jev", "ollama"]
# The right candidate is nearly always among the ranker's first few, and each further one costs time and tokens.
OPTIONS_A_FIELD = 5


@dataclass(frozen=True)
class ChooserSettings:
    name: ChooserName = "local"
    model: str | None = None
    timeout: float | None = None

    @property
    def wanted(self) -> int:
        """How many suggestions a field this chooser looks at."""
        return 1 if self.name == "local" else OPTIONS_A_FIELD

    def connect(self) -> Chooser | None:
        """The model to ask. The local chooser has none: the ranker's order stands."""
        if self.name == "jev":
            from selheal_action.choosers.jev import Jev

            return Jev(self.model, self.timeout)
        if self.name == "ollama":
            from selheal_action.choosers.ollama import Ollama

            return Ollama(self.model, self.timeout)
        return None
