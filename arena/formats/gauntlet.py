"""Each challenger plays each opponent, whose copies fill the table."""

from collections.abc import Sequence

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.store.home import Home
from arena.store.tournaments import DivisionPlan, Entrant, StoredDivision, Tournament


def check(divisions: Sequence[DivisionPlan]) -> None:
    if any(division.margin for division in divisions):
        raise BadInput(
            'a gauntlet gives every challenger the same deals, so "auto" is no use. Give a number.'
        )


def shortage(seats: int, bots: int, opponents: int) -> str:
    if 0 < opponents < bots:
        return ""
    return (
        f"has {counted(bots - opponents, 'challenger')} and {counted(opponents, 'opponent')} that can play it"
    )


def wanted(
    home: Home, tournament: Tournament, division: StoredDivision, field: list[Entrant], most: int
) -> dict[tuple[int, ...], int]:
    copies = division.terms.seats - 1
    return {
        (challenger.id, *[opponent.id] * copies): division.deals
        for challenger in field
        for opponent in field
        if opponent.is_opponent and not challenger.is_opponent
    }
