"""Playing a stored match again through the referee, to get its events and to check its record."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from arena.base.errors import CheckFailed, GameFailed
from arena.base.text import quoted
from arena.games import Event, Message, Move, State, View
from arena.games.stepping import SteppedMatch, Watcher
from arena.match.record import Division, Fault, Record
from arena.match.referee import Forfeit, play_match
from arena.protocol.wire import to_line


class WrongRecord(CheckFailed):
    """A record does not follow from its deal and the rules."""


def not_repeated(division: Division, which: str, error: WrongRecord) -> GameFailed:
    return GameFailed(
        f"the referee of {division.game} does not repeat {which}: {error}. The seed and the moves must fix "
        "the whole match. Test the game with `arena check` and its folder."
    )


class Step(NamedTuple):
    """The opening (no seat), a forfeit (no move), or a move."""

    seat: int | None
    move: Move | None
    events: Sequence[Event]
    views: list[View]
    """Each seat's view after this step."""
    to_move: int | None


class Choice(NamedTuple):
    """A move that a bot made itself: not a forced one, and not a stand-in's."""

    move: int
    """The move's index in the match."""
    seat: int
    start: Message
    turn: Message
    played: Move


def check_record(division: Division, deal: bytes, record: Record, watcher: Watcher | None = None) -> None:
    """Raise WrongRecord unless the record is what the referee gives."""
    play_again(division, deal, record, watcher)


def with_result(division: Division, deal: bytes, record: Record, watcher: Watcher | None = None) -> Record:
    """Check a record, and return it with the scores and the reason that playing it again gives."""
    again = _replayed(division, deal, record, (), watcher)[0].made
    return structs.replace(record, scores=again.scores, reason=again.reason)


def messages_of(division: Division, deal: bytes, record: Record, seat: int) -> list[Message]:
    return _replayed(division, deal, record, [seat])[seat].messages


def choices_of(division: Division, deal: bytes, record: Record) -> list[Choice]:
    players = _replayed(division, deal, record, range(division.seats))
    return sorted(choice for player in players for choice in player.choices)


def play_again(
    division: Division,
    deal: bytes,
    record: Record,
    watcher: Watcher | None = None,
    start: Mapping[str, object] = {},
) -> SteppedMatch:
    """Return the match at its end. Raises WrongRecord unless the record is what the referee gives."""
    return _replayed(division, deal, record, (), watcher, start)[0].match


def _replayed(
    division: Division,
    deal: bytes,
    record: Record,
    keeping: Sequence[int],
    watcher: Watcher | None = None,
    start: Mapping[str, object] = {},
) -> list["_Script"]:
    """Play the record, check it, and return the players. Those in the seats `keeping` have their messages."""
    players = [_Script(division, record, keeps_messages=seat in keeping) for seat in range(division.seats)]
    again = play_match(division.load_game(), division, deal, players, watcher, start)
    _compare(again, record, division)
    return players


def _compare(again: Record, record: Record, division: Division) -> None:
    _check_moves(again.moves, record.moves)
    if len(record.moves) > len(again.moves):
        raise WrongRecord(f"the match ends after {len(again.moves)} moves, and {len(record.moves)} are given")
    if _outline(again.faults) != _outline(record.faults):
        raise WrongRecord("a fault is given for a seat that was not being asked, or one is missing")
    if again.places != record.places:
        raise WrongRecord(f"the places are given as {record.places[:8]}, and the moves give {again.places}")
    # A Python game may have begun to give scores, or have reworded its reasons, since the match was stored.
    if again.scores != record.scores and (division.referee or record.scores is not None):
        given = record.scores and record.scores[:16]
        raise WrongRecord(f"the scores are given as {given}, and the moves give {again.scores}")
    if again.reason != record.reason and division.referee:
        raise WrongRecord(f"the reason is given as {quoted(record.reason)}, and is {quoted(again.reason)}")
    if again.asked != record.asked:
        raise WrongRecord(f"{record.asked} turns are given as asked, and the moves give {again.asked}")


def _outline(faults: Sequence[Fault]) -> list[tuple[int, int, str, bool]]:
    return [(fault.move, fault.seat, fault.kind, fault.starting) for fault in faults]


def events_of(division: Division, deal: bytes, record: Record) -> list[Event]:
    """Return every event of the match, with every card shown."""
    events: list[Event] = []
    check_record(division, deal, record, lambda seat, move, new, state: events.extend(new))
    return events


def steps_of(division: Division, deal: bytes, record: Record) -> list[Step]:
    steps: list[Step] = []
    check_record(division, deal, record, step_watcher(division.seats, steps.append))
    return steps


def step_watcher(seats: int, take: Callable[[Step], None]) -> Watcher:
    """Return a watcher for the referee that gives each step to `take`."""

    def watch(seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        take(Step(seat, move, events, [state.view(viewer) for viewer in range(seats)], state.to_move))

    return watch


def input_of(division: Division, deal: bytes, record: Record, seat: int) -> bytes:
    """Return the lines that this seat's bot was sent, numbered as if its process began with this match."""
    return division.hello() + b"".join(map(to_line, messages_of(division, deal, record, seat)))


def _check_moves(made: Sequence[Move], given: Sequence[Move]) -> None:
    """Check the moves that nobody is asked for: forced ones and a stand-in's."""
    for index, move in enumerate(made):
        if index == len(given):
            raise WrongRecord(f"the moves stop at {index}, before the match is over")
        if move != given[index]:
            raise WrongRecord(
                f"move {index}, {quoted(given[index])}, is illegal: it can only be {quoted(move)}"
            )


class _Script:
    """A player that does what a record says. Making its messages is most of the cost of that."""

    def __init__(self, division: Division, record: Record, *, keeps_messages: bool) -> None:
        self.messages: list[Message] = []
        self.choices: list[Choice] = []
        self._keeps_messages = keeps_messages
        self._given = record
        self._limits = division.limits
        self._bank_ms = division.limits.bank_ms
        self._banks = dict(record.banks)

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self.match, self.made, self._seat = match, record, seat
        self._fault = next((fault for fault in self._given.faults if fault.seat == seat), None)
        if self._fault and self._fault.starting and self._fault.move == 0:
            raise Forfeit(self._fault)
        if self._keeps_messages:
            self.messages.append(match.start_message(seat))

    def choose(self, match: SteppedMatch) -> Move:
        index, given = len(match.moves), self._given.moves
        if self._keeps_messages:
            time_ms = self._limits.move_ms + self._bank_ms
            self.messages.append(match.turn_message(self._seat, len(self.messages), time_ms))
        if self._fault and self._fault.move == index and not self._fault.starting:
            raise Forfeit(self._fault)
        if index >= len(given) or (match.legal and given[index] not in match.legal):
            _check_moves(match.moves, given)
            if index >= len(given):
                raise WrongRecord(f"the moves stop at {index}, before the match is over")
            raise WrongRecord(f"move {index}, {quoted(given[index])}, is illegal")
        if self._keeps_messages:
            self._bank_ms = self._banks.get(index, self._bank_ms)
            self.choices.append(Choice(index, self._seat, self.messages[0], self.messages[-1], given[index]))
        return given[index]

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        if self._keeps_messages:
            self.messages.append(match.end_message(self._seat, places))
