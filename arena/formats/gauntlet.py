"""The gauntlet: each challenger plays each opponent, and copies of the opponent fill the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from arena.base.errors import BadInput
from arena.base.text import counted, quoted
from arena.model.parts import DivisionPlan, StoredDivision
from arena.model.tournament import Format, Tournament


@dataclass(frozen=True)
class Gauntlet(Format):
    name: ClassVar = "gauntlet"
    has_opponents: ClassVar = True
    shares_deals: ClassVar = True
    reads_each_deal: ClassVar = True
    why_no_ladder: ClassVar = "each upload would get cards that its author has already seen"

    def check(self, divisions: Sequence[DivisionPlan]) -> None:
        if any(division.margin for division in divisions):
            raise BadInput(
                'a gauntlet gives every challenger the same deals, so they cannot be "auto". Give a number.'
            )

    def shortage(self, seats: int, bots: int, opponents: int) -> str:
        if 0 < opponents < bots:
            return ""
        return (
            f"has {counted(bots - opponents, 'challenger')} and {counted(opponents, 'opponent')} that can "
            "play it"
        )

    def wanted(self, tournament: Tournament, division: StoredDivision) -> dict[tuple[int, ...], int]:
        entrants, copies = tournament.entrants_in_play(division), division.terms.seats - 1
        opponents = [each for each in entrants if each.is_opponent]
        return {
            (challenger.id, *[opponent.id] * copies): division.deals
            for challenger in entrants
            for opponent in opponents
            if not challenger.is_opponent
        }

    def why_impossible(self, tournament: Tournament) -> str:
        for division in tournament.divisions:
            for table in division.tables:
                challenger, *copies = (tournament.entrants[each] for each in table.entrants)
                if challenger.is_opponent or not copies[0].is_opponent or len(set(copies)) > 1:
                    name = quoted(division.terms.name)
                    return f"a table of {name} is not a challenger with copies of one opponent"
        return ""
