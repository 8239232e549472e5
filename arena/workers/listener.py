"""How a run tells its user what is going on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.workers.tasks import HandshakeResult


class Listener:
    """Hears nothing. The command line overrides what it shows."""

    def note(self, text: str) -> None:
        """Something that the user should know, as a sentence."""

    def refused(self, name: str, divisions: list[str], result: "HandshakeResult") -> None:
        """An entrant failed to build or to start."""

    def progress(self, done: float, total: float, label: str) -> None:
        """How far the run has come. The total may change."""
