"""How a run tells its user what is going on."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.workers.tasks import HandshakeResult


class Listener:
    """Ignores every event. The command line overrides the methods for the events that it shows."""

    def note(self, text: str) -> None:
        """Report a sentence that the user should read."""

    def refused(self, name: str, divisions: list[str], result: "HandshakeResult") -> None:
        """Report that an entrant failed to build or to start."""

    def standing(self, tell: Callable[[], str]) -> None:
        """Offer a line on who leads. Making it costs as much as a leaderboard, so call `tell` seldom."""

    def progress(self, done: float, total: float, label: str) -> None:
        """Report how far the run has come. The total may change."""
