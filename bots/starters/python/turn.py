"""What the strategy is given."""

import sys
from random import Random
from time import process_time
from types import SimpleNamespace


# Importing dataclasses and typing would make the bot take half as long again to start.
class Turn(SimpleNamespace):
    """All that the bot knows when it has a choice."""

    game: str  # the game's name
    rules: dict  # every house rule with its value
    seats: int
    seat: int  # yours, from 0
    legal: list[str]  # the moves to choose from
    view: dict  # what you can see now
    events: list[dict]  # the whole match so far, oldest first
    time_ms: int  # all the time there is for this move, with the bank
    deadline: float  # the CPU time, in seconds, at which move_ms is used up
    random: Random  # seeded for each match, so that the match can be played again
    metrics: dict[str, float]  # put numbers here, and a duel prints their means
    note: str = ""  # set it, and replays show it beside the move

    def ms_left(self) -> float:
        """How much of move_ms is left. It counts CPU time, so a busy machine takes none of it."""
        return 1000 * (self.deadline - process_time())

    def parameter(self, name: str, default: float) -> float:
        """The number after --NAME among the bot's arguments, which `arena tune` varies."""
        words = [part for word in sys.argv for part in word.split("=", 1)]
        given = [words[at] for at in range(1, len(words)) if words[at - 1] == f"--{name}"]
        return float(given[-1]) if given else default
