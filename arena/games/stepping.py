"""One match, stepped from choice to choice, with the messages that each seat is sent."""

from collections.abc import Callable, Mapping, Sequence

from arena.games.game import Event, Game, Message, Move, Rules, State
from arena.games.keys import bot_seed

PROTOCOL = 1
DEFAULT_LIMITS = {"start_ms": 10_000, "move_ms": 1000, "bank_ms": 2000, "memory_mb": 512}

Watcher = Callable[[int | None, Move | None, Sequence[Event], State], None]
"""Called after the opening, each forfeit and each move, with the seat, the move, the events and the state."""


def hello_message(game: str, seats: int, rules: Rules, limits: Mapping[str, int]) -> Message:
    terms = {"game": game, "seats": seats, "rules": dict(rules), "limits": dict(limits)}
    return {"type": "hello", "protocol": PROTOCOL, **terms}


class SteppedMatch:
    """After `begin` and each `play`, either `seat` has a choice among `legal`, or `seat` is None.

    Forced moves are made without asking. Each event goes into one message for each seat.
    """

    def __init__(
        self, game: Game, deal: bytes, seats: int, rules: Rules, watcher: Watcher | None = None
    ) -> None:
        self.state = game.start(deal, seats, rules)
        self.seat: int | None = None
        self.legal: Sequence[Move] = ()
        self.moves: list[Move] = []
        self._deal = deal
        self._conceal = game.conceal
        self._watcher = watcher
        self._events = list(self.state.opening)
        self._told = [0] * seats
        if watcher:
            watcher(None, None, self.state.opening, self.state)

    def begin(self) -> None:
        """Go on to the first choice."""
        self.seat, self.legal = self.state.to_move, self.state.legal_moves()
        if self.seat is not None and len(self.legal) == 1:
            self.play(self.legal[0])

    def play(self, move: Move) -> None:
        """Make the move that `seat` chose, and go on to the next choice."""
        state, watcher = self.state, self._watcher
        while True:
            happened = state.play(move)
            self.moves.append(move)
            self._events += happened
            if watcher:
                watcher(self.seat, move, happened, state)
            self.seat = state.to_move
            if self.seat is None:
                return
            self.legal = legal = state.legal_moves()
            if len(legal) != 1:
                return
            move = legal[0]

    def announce_forfeit(self, seat: int) -> None:
        self._events.append({"event": "forfeit", "seat": seat})
        if self._watcher:
            self._watcher(seat, None, self._events[-1:], self.state)

    def start_message(self, seat: int) -> Message:
        return {"type": "start", "seat": seat, "seed": bot_seed(self._deal, seat)}

    def turn_message(self, seat: int, number: int, time_ms: int) -> Message:
        choice = {"legal": list(self.legal), "view": self.state.view(seat), "events": self.news(seat)}
        return {"type": "turn", "id": number, "time_ms": time_ms, **choice}

    def end_message(self, seat: int, places: Sequence[int]) -> Message:
        return {"type": "end", "places": list(places), "events": self.news(seat)}

    def news(self, seat: int) -> list[Event]:
        """What has happened since the seat was last told, as it may see it."""
        news = self._events[self._told[seat] :]
        self._told[seat] += len(news)
        return self._conceal(news, seat)
