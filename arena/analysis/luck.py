"""How much the cards helped a seat.

A card's luck is what it added to the seat's chance, minus the mean of that over all the cards that could have
come. No bot knows the stock's order, so the mean luck is zero, however the bots play and however poor the
evaluator is.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.analysis.judge import result_of
from arena.analysis.network import Network
from arena.games import Event, Position, State
from arena.match.record import Division, Record
from arena.match.retell import check_record


class Swing(NamedTuple):
    """The opening, a move or a forfeit, from seat 0's side and with every card known."""

    seat: int | None
    chance: float
    """Seat 0's chance of winning after this step."""
    luck: float
    """How much the cards drawn in this step added to that chance."""
    play: float | None
    """How much the seat's choice, or its forfeit, added to that chance. None if it had no choice."""
    drift: float
    """The rest of the change, which is nobody's doing: the worth of the seats, and the judge's error."""


def luck_of(
    network: Network, division: Division, deal: bytes, record: Record, *, opening: bool = True
) -> float:
    """Return seat 0's luck, as a share of a win. Seat 1's luck is the opposite.

    Both seatings of a deal have the same opening, so their sum can leave it out.
    """
    positions: list[Position] = []
    # A bot that fails to start has seen no card, so leaving its match out biases nothing.
    if not any(fault.starting for fault in record.faults):
        state = division.load_game().start(deal, 2, division.rules)
        steps = network.evaluator.chance_steps
        if opening:
            positions += steps(state, state.opening)
        for move in record.moves:
            events = state.play(move)
            if state.to_move is not None:
                positions += steps(state, events)
    # Each match is judged by itself: the last bits of a product can depend on the rows beside it.
    return round(float(network.judge(positions)[1].sum()), 6) if positions else 0.0


def swings_of(network: Network, division: Division, deal: bytes, record: Record) -> Iterator[Swing]:
    """Yield a swing for each step of `steps_of`. Starting from 0.5, they add up to seat 0's result."""
    steps: list[tuple[int | None, list[Position], bool]] = []
    has_choice = False

    def watch(seat: int | None, move: str | None, events: Sequence[Event], state: State) -> None:
        nonlocal has_choice
        is_forfeit = seat is not None and move is None
        positions = []
        if state.to_move is not None and not is_forfeit:
            positions = [*network.evaluator.chance_steps(state, events), network.evaluator.position(state)]
        steps.append((seat, positions, has_choice or is_forfeit))
        has_choice = len(state.legal_moves()) > 1

    check_record(division, deal, record, watch)
    has_begun = not any(fault.starting for fault in record.faults)
    before = 0.5
    for seat, positions, is_own in steps:
        chance, luck = result_of(record.places), 0.0
        if positions:
            chances, lucks = network.judge(positions)
            chance, luck = (float(chances[-1]), float(lucks.sum())) if has_begun else (0.5, 0.0)
        rest = chance - before - luck
        if is_own:
            yield Swing(seat, chance, luck, play=rest, drift=0.0)
        else:
            yield Swing(seat, chance, luck, play=None, drift=rest)
        before = chance
