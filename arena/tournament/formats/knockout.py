"""The ties of a bracket are played as soon as both their bots are known."""

from collections.abc import Sequence

from arena.boards.bracket import stored_bracket
from arena.errors import BadInput
from arena.store import seedings
from arena.store.home import Home
from arena.store.tournaments import DivisionPlan, Entrant, StoredDivision, Tournament
from arena.text import counted


def check(divisions: Sequence[DivisionPlan]) -> None:
    for terms, _, _, margin in divisions:
        if terms.seats != 2:
            raise BadInput(
                f"a knockout is played at two seats, and {terms.name} has {terms.seats}. Set seats = 2."
            )
        if margin:
            raise BadInput(
                'a knockout\'s ties have a fixed length, so deals cannot be "auto". Give a number.'
            )


def shortage(seats: int, bots: int, opponents: int) -> str:
    return "" if bots >= 2 else f"needs 2 bots for a tie, and has {counted(bots, 'bot')}"


def wanted(
    home: Home, tournament: Tournament, division: StoredDivision, field: list[Entrant], most: int
) -> dict[tuple[int, ...], int]:
    bracket, seeded = stored_bracket(home, tournament), seedings.of_tournament(home, tournament)
    assert bracket is not None
    position = {entrant.id: index for index, entrant in enumerate(field)}
    found = {}
    for seeds, result in bracket.meetings().items():
        pair = [
            entrant for seed in seeds if (entrant := seeded[seed - 1]) is not None and entrant in position
        ]
        if len(pair) == 2 and result.decided_by != "disqualification":
            found[tuple(sorted(pair, key=position.__getitem__))] = division.deals + result.further_deals
    return found
