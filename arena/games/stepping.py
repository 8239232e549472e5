"""One match, stepped from choice to choice, with the messages that each seat is sent."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from arena.games.game import OPENING_MOVES, Event, Game, Message, Move, Rules, State
from arena.games.keys import bot_seed, opening_choice

PROTOCOL = 1
DEFAULT_LIMITS = {"start_ms": 10_000, "move_ms": 1000, "bank_ms": 2000, "memory_mb": 512}

Watcher = Callable[[int | None, Move | None, Sequence[Event], State], None]
"""Is called with the seat, the move, the events and the state: at the start, after each forfeit and each
move, and at the end of a random opening. Only a forfeit has a seat and no move.
"""


def hello_message(game: str, seats: int, rules: Rules, limits: Mapping[str, int]) -> Message:
    terms = {"game": game, "seats": seats, "rules": dict(rules), "limits": dict(limits)}
    return {"type": "hello", "protocol": PROTOCOL, **terms}


class Foul(NamedTuple):
    """A move that the game took, and then found to be illegal."""

    moves_made: int
    seat: int
    message: str
    move: str


class SteppedMatch:
    """After `begin` and each `play`, either `seat` has a choice among `legal`, or `seat` is None.

    Forced moves are made without asking. Each event goes into one message for each seat.
    """

    plays_on_alone = False
    """Whether the match goes on when all seats but one have forfeited."""
    fouls: Sequence[Foul] = ()

    def __init__(
        self, game: Game, deal: bytes, seats: int, rules: Rules, watcher: Watcher | None = None
    ) -> None:
        self.state = game.start(deal, seats, rules)
        self.seat: int | None = None
        self.legal: Sequence[Move] = ()
        self.moves: list[Move] = []
        self.failed_move: Move | None = None
        """The move that the game could not make, if there is one."""
        self.forfeited: dict[int, int] = {}
        """By seat, a number that is higher for a later forfeit."""
        self.view_to_send: Callable[[int], object] = self.state.view
        self._game, self._deal, self._rules = game, deal, rules
        self._move_limit = game.move_limit
        self._conceal = game.conceal
        self._watcher = watcher
        self.events = list(self.state.opening)
        """From the start of the match, with every card shown."""
        self._told = [0] * seats
        if watcher:
            watcher(None, None, self.state.opening, self.state)

    def begin(self) -> None:
        """Go on to the first choice that a player makes. A game without chance first gets its opening."""
        self._go_to_choice()
        opening = self._opening() if self._game.has_chance is False else []
        for move in opening:
            self.play(move)
        if opening:
            self._announce(None, {"event": "opening_over"})

    def _go_to_choice(self) -> None:
        self.seat, self.legal = self.state.to_move, self.state.legal_moves()
        if self.seat is not None and len(self.legal) == 1:
            self.play(self.legal[0])

    def _opening(self) -> list[Move]:
        """Return the choices that the deal makes. They leave at least one choice to the players."""
        chosen: list[Move] = []
        trial = self._after(chosen)
        while len(chosen) < int(self._rules[OPENING_MOVES]) and trial.seat is not None:
            legal = trial.legal
            first = opening_choice(self._deal, len(chosen), len(legal))
            for index in range(first, first + len(legal)):
                trial.play(legal[index % len(legal)])
                if trial.seat is not None:
                    chosen.append(legal[index % len(legal)])
                    break
                trial = self._after(chosen)
            else:
                break
        return chosen

    def _after(self, choices: Sequence[Move]) -> "SteppedMatch":
        trial = SteppedMatch(self._game, self._deal, len(self._told), self._rules)
        trial._go_to_choice()
        for move in choices:
            trial.play(move)
        return trial

    def play(self, move: Move) -> None:
        """Make the move that `seat` chose, and go on to the next choice."""
        state, moves, events = self.state, self.moves, self.events
        while True:
            try:
                happened = state.play(move)
            except BaseException:
                self.failed_move = move
                raise
            moves.append(move)
            events += happened
            if self._watcher:
                self._watcher(self.seat, move, happened, state)
            self.seat = seat = state.to_move if len(moves) < self._move_limit else None
            if seat is None:
                return
            self.legal = legal = state.legal_moves()
            if len(legal) != 1:
                return
            move = legal[0]

    def announce_forfeit(self, seat: int, kind: str) -> None:
        self.forfeited[seat] = len(self.forfeited) + 1
        self._announce(seat, {"event": "forfeit", "seat": seat})

    def close(self) -> None:
        """Free what the match holds, whether it is over or not."""

    def _announce(self, seat: int | None, event: Event) -> None:
        self.events.append(event)
        if self._watcher:
            self._watcher(seat, None, [event], self.state)

    def start_message(self, seat: int) -> Message:
        return {"type": "start", "seat": seat, "seed": bot_seed(self._deal, seat)}

    def turn_message(self, seat: int, number: int, time_ms: int) -> Message:
        choice = {"legal": list(self.legal), "view": self.state.view(seat), "events": self.news(seat)}
        return {"type": "turn", "id": number, "time_ms": time_ms, **choice}

    def end_message(self, seat: int, places: Sequence[int]) -> Message:
        return {"type": "end", "places": list(places), "events": self.news(seat)}

    def news(self, seat: int) -> list[Event]:
        """What has happened since the seat was last told, as it may see it."""
        events, told = self.events, self._told
        news = events[told[seat] :]
        told[seat] = len(events)
        return self._conceal(news, seat)
