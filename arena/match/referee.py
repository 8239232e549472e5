"""One match, from the first cards to the places. Live play, replays and audits all go through here."""

from collections.abc import Callable, Sequence
from typing import Protocol

from arena.games import Event, Game, Move, State, View
from arena.games.game import places_by
from arena.games.keys import bot_seed, stand_in_move
from arena.match.record import Division, Fault, Record


class Forfeit(Exception):
    """A player's way to give up its match."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Player(Protocol):
    """Whoever sits in a seat. `begin` and `choose` may raise Forfeit."""

    def begin(self, seat: int, seed: int, record: Record) -> None: ...
    def choose(self, legal: Sequence[Move], view: View, events: Sequence[Event]) -> Move: ...
    def finish(self, places: Sequence[int], events: Sequence[Event]) -> None: ...


# Called after the opening, each forfeit and each move, with the seat, the move, the events and the state.
Watcher = Callable[[int | None, Move | None, Sequence[Event], State], None]


def play_match(
    game: Game, division: Division, deal: bytes, players: Sequence[Player], watcher: Watcher | None = None
) -> Record:
    """Referee one match between these players, given by seat."""
    record = Record()
    state = game.start(deal, division.seats, division.rules)
    events = list(state.opening)
    told = [0] * division.seats
    present: list[Player | None] = list(players)
    if watcher:
        watcher(None, None, state.opening, state)

    def forfeit(fault: Fault) -> None:
        record.faults.append(fault)
        present[fault.seat] = None
        events.append({"event": "forfeit", "seat": fault.seat})
        if watcher:
            watcher(fault.seat, None, events[-1:], state)

    for number, newcomer in enumerate(players):
        try:
            newcomer.begin(number, bot_seed(deal, number), record)
        except Forfeit as failed:
            forfeit(failed.fault)

    moves, conceal, asked = record.moves, game.conceal, 0
    contested = len(record.faults) < division.seats - 1
    while contested and (seat := state.to_move) is not None:
        legal = state.legal_moves()
        player = present[seat]
        if len(legal) == 1:
            move = legal[0]
        elif player is None:
            move = stand_in_move(deal, len(moves), legal)
        else:
            news = conceal(events[told[seat] :], seat)
            told[seat] = len(events)
            asked += 1
            try:
                move = player.choose(legal, state.view(seat), news)
            except Forfeit as failed:
                forfeit(failed.fault)
                contested = len(record.faults) < division.seats - 1
                continue
        moves.append(move)
        happened = state.play(move)
        events.extend(happened)
        if watcher:
            watcher(seat, move, happened, state)

    record.asked = asked
    record.places = _places(state.places(), record.faults)
    for seat, player in enumerate(present):
        if player is not None:
            player.finish(record.places, conceal(events[told[seat] :], seat))
    return record


def _places(by_rules: Sequence[int], faults: Sequence[Fault]) -> list[int]:
    """Seats that forfeited come last, a later forfeit ahead of an earlier. Those that never started tie."""
    scores = [(1, -place) for place in by_rules]
    for order, fault in enumerate(faults, 1):
        scores[fault.seat] = (0, 0 if fault.starting else order)
    return places_by(scores)
