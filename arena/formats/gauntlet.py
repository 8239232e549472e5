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
        entrants = tournament.entrants_in_play(division)
        challengers = [entrant.id for entrant in entrants if not entrant.is_opponent]
        opponents = [entrant.id for entrant in entrants if entrant.is_opponent]
        copies = division.terms.seats - 1
        tables = [
            (challenger,) + (opponent,) * copies for challenger in challengers for opponent in opponents
        ]
        return dict.fromkeys(tables, division.deals)

    def why_impossible(self, tournament: Tournament) -> str:
        for division in tournament.divisions:
            for table in division.tables:
                challenger, *copies = (tournament.entrants[entrant] for entrant in table.entrants)
                if challenger.is_opponent or not copies[0].is_opponent or len(set(copies)) > 1:
                    name = quoted(division.terms.name)
                    return f"a table of {name} is not a challenger with copies of one opponent"
        return ""
