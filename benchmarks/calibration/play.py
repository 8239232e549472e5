"""Simulated matches between bots of known strength.

In a match each bot performs at its strength plus normal luck, and places follow performance. However that
luck is divided, a bot finishes ahead of another as often as the TrueSkill model says.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arena.rating.models import BETA, Floats
from arena.rating.tally import Placing, TalliedTable, Tally


class Luck(NamedTuple):
    """The shares of the luck that last for a whole deal. The rest is drawn afresh for each match."""

    cards: float = 0.0
    """It stays with the seat, so rotating the bots cancels it."""
    style: float = 0.0
    """It stays with the bot, as when a deal suits one way of playing, so rotations repeat it."""


NO_DEAL_LUCK = Luck()
CARDS = Luck(cards=0.6)
STYLE = Luck(cards=0.2, style=0.3)


def play(rng: np.random.Generator, strengths: Floats, deals: int, luck: Luck) -> list[list[Placing]]:
    """Play deals in every rotation at the table of bots with these strengths."""
    seats = len(strengths)
    turned = np.add.outer(np.arange(seats), np.arange(seats)) % seats
    seating = rng.random((deals, seats)).argsort()[:, turned]
    performance = strengths[seating] + BETA * (
        math.sqrt(luck.cards) * rng.standard_normal((deals, 1, seats))
        + math.sqrt(luck.style) * rng.standard_normal((deals, seats))[:, turned]
        + math.sqrt(1 - luck.cards - luck.style) * rng.standard_normal((deals, seats, seats))
    )
    places = (-performance).argsort().argsort() + 1
    seatings, results = (
        np.ascontiguousarray(array, dtype=np.uint8).view(f"V{seats}")[..., 0].tolist()
        for array in (seating, places)
    )
    return [list(zip(*deal, strict=True)) for deal in zip(seatings, results, strict=True)]


def empty_tables(count: int, seats: int) -> list[TalliedTable]:
    return [(entrants, Tally(seats)) for entrants in combinations(range(count), seats)]


def play_up_to(
    rng: np.random.Generator,
    strengths: Floats,
    tables: Sequence[TalliedTable],
    wanted: Sequence[int],
    luck: Luck,
) -> None:
    """Bring each table to its wanted number of deals."""
    for (entrants, tally), deals in zip(tables, wanted, strict=True):
        if deals > tally.deals:
            tally.add(play(rng, strengths[list(entrants)], deals - tally.deals, luck))


def round_robin(
    rng: np.random.Generator, strengths: Floats, seats: int, deals: int, luck: Luck
) -> list[TalliedTable]:
    tables = empty_tables(len(strengths), seats)
    play_up_to(rng, strengths, tables, [deals] * len(tables), luck)
    return tables
