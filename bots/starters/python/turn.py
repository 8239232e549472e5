"""What the strategy is given."""

from random import Random
from types import SimpleNamespace


# Importing dataclasses and typing would make the bot take half as long again to start.
class Turn(SimpleNamespace):
    """All that the bot knows when it has a choice."""

    game: str  # "down-under" or "crazy-eights"
    rules: dict  # every house rule with its value
    seats: int
    seat: int  # yours, from 0
    legal: list[str]  # the moves to choose from
    view: dict  # your hand and the table
    events: list[dict]  # the whole match so far, oldest first
    time_ms: int  # all the time there is for this move
    random: Random  # seeded for each match, so that the match can be played again
    metrics: dict[str, float]  # put numbers here, and a duel prints their means
    note: str = ""  # set it, and replays show it beside the move
