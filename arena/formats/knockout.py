"""The ties of a bracket are played as soon as both their bots are known."""

from collections.abc import Sequence

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.boards.bracket import stored_bracket
from arena.store import seedings, tables, tournaments
from arena.store.home import Home
from arena.store.tournaments import DivisionPlan, Entrant, StoredDivision, Tournament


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
    found, waiting = {}, set[int]()
    for seeds, result in bracket.meetings().items():
        pair = [
            entrant for seed in seeds if (entrant := seeded[seed - 1]) is not None and entrant in position
        ]
        is_cut_short = result.decided_by == "disqualification"
        if len(pair) == 2 and waiting.isdisjoint(seeds):
            further = 0 if is_cut_short else result.further_deals
            found[tuple(sorted(pair, key=position.__getitem__))] = division.deals + further
        # The other bot may yet be disqualified in another division, whichever was played first.
        if waiting.intersection(seeds) or (
            is_cut_short and _plays_on(home, tournament, {seeded[seed - 1] for seed in seeds})
        ):
            waiting.update(seeds)
    return found


def _plays_on(home: Home, tournament: Tournament, pair: set[int | None]) -> bool:
    """Whether these two have deals left in a division from which neither is disqualified."""
    return any(
        not any(
            set(table.entrants) == pair and table.complete_deals >= division.deals
            for table in tables.of_division(home, division.id)
        )
        for division in tournaments.divisions(home, tournament)
        if division.is_current and pair <= tournaments.in_play(home, division.id)
    )
