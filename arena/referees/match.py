"""One match of a program's game, stepped from choice to choice as any other match is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from arena.base.text import one_line
from arena.games import Event, Game, Move, Rules
from arena.games.game import REASON_LIMIT, Scores, places_by
from arena.games.stepping import Foul, SteppedMatch, Watcher
from arena.referees.dialogue import Answer, Dialogue, seed_of, start_line
from arena.referees.game import ProgramGame
from arena.referees.moves import json_of, move_words, value_of

_NULL = b"null"


class Position:
    """What a watcher is shown after each step. It is the match's `state`."""

    opening: Sequence[Event] = ()

    def __init__(self, seats: int) -> None:
        self.answer = Answer()
        self.step = 0
        self.moves: list[StepMove] = []
        """Those of the last step. They are kept only for a watcher."""
        self.forfeits: list[int] = []
        """The seats that forfeited in the last step."""
        self.to_move: int | None = None
        self._seats = seats

    def view(self, seat: int) -> Any:
        """Return what the seat is shown in this step, or None if it is not asked."""
        turn = self.answer.turns[seat] if self.answer.turns else None
        return msgspec.json.decode(turn.view) if turn else None

    def events(self, seat: int) -> list[Any]:
        """Return what the seat is told in this step."""
        turn = self.answer.turns[seat] if self.answer.turns else None
        told = None
        if turn:
            told = turn.events
        elif self.answer.events:
            told = self.answer.events[seat]
        return [msgspec.json.decode(event) for event in told or ()]

    def scores(self) -> Scores:
        return self.answer.scores or [None] * self._seats

    def reason(self) -> str | None:
        return self.answer.reason

    def places(self) -> list[int]:
        return places_by([(score is not None, score or 0) for score in self.scores()])


class StepMove(NamedTuple):
    number: int
    """Its index in the match's moves."""
    seat: int
    move: Move


class RefereedMatch(SteppedMatch):
    """The seats of a step are asked one after another, and the referee gets all their moves at once.

    A watcher is called once for each step, with no seat and no move.
    """

    plays_on_alone = True

    def __init__(
        self, game: Game, deal: bytes, seats: int, rules: Rules, watcher: Watcher | None, **start: object
    ) -> None:
        self.position = Position(seats)
        self.state = self.position  # type: ignore[assignment]  # it can be looked at, but not played on
        self.seat, self.legal, self.moves, self.events = None, (), [], []
        self.failed_move = None
        self.forfeited = {}
        self.fouls: list[Foul] = []
        self.view_to_send = self._raw_view
        self._game, self._deal, self._watcher = game, deal, watcher
        self._start = start_line(seats, rules, seed_of(deal), **{"watched": watcher is not None, **start})
        self._seats = seats
        self._chosen = [_NULL] * seats
        self._faults = [_NULL] * seats
        self._last_moves: list[Move | None] = [None] * seats
        self._untold: list[list[Raw]] = [[] for _ in range(seats)]
        assert isinstance(game, ProgramGame)
        self.dialogue = Dialogue(game, seats)

    def begin(self) -> None:
        self._hear(self.dialogue.say(self._start))
        self._go_on(0)

    def play(self, move: Move) -> None:
        seat = self.seat
        assert seat is not None
        self._note_move(seat, move)
        self._go_on(seat + 1)

    def announce_forfeit(self, seat: int, kind: str) -> None:
        # Seats that forfeit in the same step tie.
        self._note_forfeit(seat, kind, len(self.dialogue.sent))
        if seat == self.seat:
            self._go_on(seat + 1)

    def close(self) -> None:
        self.dialogue.close()

    def _note_move(self, seat: int, move: Move) -> None:
        if self._watcher:
            self.position.moves.append(StepMove(len(self.moves), seat, move))
        self.moves.append(move)
        self._chosen[seat], self._last_moves[seat] = json_of(move), move

    def _note_forfeit(self, seat: int, kind: str, step: int) -> None:
        self.forfeited[seat] = step
        self.position.forfeits.append(seat)
        self._faults[seat] = b'"%b"' % kind.encode()

    def _go_on(self, first: int) -> None:
        """Go to the next seat with a choice, from seat `first` on. After the last seat, play the step."""
        while (turns := self._turns) is not None:
            for seat in range(first, self._seats):
                turn = turns[seat]
                if turn is None or seat in self.forfeited:
                    continue
                if turn.events:
                    # Without a copy, each would keep the whole of its line in memory.
                    self._untold[seat] += [event.copy() for event in turn.events]
                legal = turn.legal or ()
                if len(legal) != 1:
                    self.seat, self.legal, self._view = seat, legal, turn.view
                    return
                self._note_move(seat, legal[0])
                self._last_moves[seat] = None
            moves, faults = b",".join(self._chosen), b",".join(self._faults)
            self._chosen, self._faults = [_NULL] * self._seats, [_NULL] * self._seats
            self._hear(self.dialogue.say(b'{"type":"moves","moves":[%b],"faults":[%b]}\n' % (moves, faults)))
            first = 0
        self.seat, self.legal = None, ()

    def _hear(self, answer: Answer) -> None:
        self.position.answer, self._turns = answer, answer.turns
        if answer.illegal:
            self._judge(answer.illegal)
        if answer.scores is not None:
            self._end(answer.scores, answer.events)
        if self._watcher:
            self._show(self._watcher)

    def _judge(self, illegal: Sequence[str | None]) -> None:
        for seat, why in enumerate(illegal):
            if why is None or seat in self.forfeited:
                continue
            move = self._last_moves[seat]
            if move is None:
                self.dialogue.fail(f"called a move of seat {seat} illegal, which its bot did not choose")
            self._note_forfeit(seat, "illegal", len(self.dialogue.sent) - 1)
            message = one_line(why)[:REASON_LIMIT] or "its move broke the rules"
            self.fouls.append(Foul(len(self.moves), seat, message, move_words(move, 4096)))

    def _end(self, scores: Scores, events: Sequence[list[Raw] | None] | None) -> None:
        for seat, score in enumerate(scores):
            if score is None and seat not in self.forfeited:
                self.dialogue.fail(f"gave no score to seat {seat}, which has not forfeited")
        for untold, last in zip(self._untold, events or (), strict=False):
            untold += last or ()
        self._turns = None
        self.dialogue.end()

    def _show(self, watcher: Watcher) -> None:
        position = self.position
        position.step = len(self.dialogue.sent) - 1
        events: list[Event] = [
            {"event": "move", "step": position.step, "seat": seat, "move": value_of(move)}
            for _, seat, move in position.moves
        ]
        events += [{"event": "forfeit", "seat": seat} for seat in position.forfeits]
        watcher(None, None, events, self.state)
        position.moves, position.forfeits = [], []

    def _raw_view(self, seat: int) -> Raw:
        return self._view

    def news(self, seat: int) -> list[Any]:
        news = self._untold[seat]
        if news:
            self._untold[seat] = []
        return news
