"""One match, from the first cards to the places. Live play, replays and audits all go through here."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Protocol

from arena.base.errors import SetupError
from arena.base.text import one_line
from arena.games import Game, Move, State
from arena.games.game import REASON_LIMIT, are_scores, places_by
from arena.games.keys import stand_in_move
from arena.games.stepping import SteppedMatch, Watcher
from arena.match.guard import Guard
from arena.match.record import Division, Fault, Record
from arena.referees.moves import Unlisted


class Forfeit(Exception):
    """Raised by a player to give up its match."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Player(Protocol):
    """Whoever sits in a seat. `begin` and `choose` may raise Forfeit."""

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None: ...
    def choose(self, match: SteppedMatch) -> Move: ...
    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None: ...


class RandomPlayer:
    """Makes the moves of the built-in bot `random` in this process, which saves starting one."""

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self._rng = Random(match.start_message(seat)["seed"])

    def choose(self, match: SteppedMatch) -> Move:
        if not match.legal:
            raise Unlisted("the game does not list its moves, so none can be made at random.")
        return self._rng.choice(match.legal)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass


def play_match(
    game: Game,
    division: Division,
    deal: bytes,
    players: Sequence[Player],
    watcher: Watcher | None = None,
    start: Mapping[str, object] = {},
) -> Record:
    """Referee one match between these players, given by seat. Raises GameFailed for a fault of the game.

    `start` has further keys for the first line to a game that is a program.
    """
    with Guard(game, division, deal) as guard:
        if division.referee:
            from arena.referees.match import RefereedMatch

            guard.match = RefereedMatch(game, deal, division.seats, division.rules, watcher, **start)
        else:
            guard.match = SteppedMatch(game, deal, division.seats, division.rules, watcher)
        try:
            return _play(guard.match, division, deal, players)
        finally:
            guard.match.close()


def _play(match: SteppedMatch, division: Division, deal: bytes, players: Sequence[Player]) -> Record:
    record = Record(match.moves)
    present: list[Player | None] = list(players)

    def forfeit(fault: Fault) -> None:
        record.faults.append(fault)
        present[fault.seat] = None
        match.announce_forfeit(fault.seat, fault.kind)

    def is_contested() -> bool:
        return match.plays_on_alone or len(record.faults) < division.seats - 1

    for number, newcomer in enumerate(players):
        try:
            newcomer.begin(match, number, record)
        except Forfeit as failed:
            forfeit(failed.fault)

    asked = 0
    if is_contested():
        match.begin()
    while (seat := match.seat) is not None:
        player = present[seat]
        if player is None:
            move = stand_in_move(deal, len(match.moves), match.legal)
        else:
            asked += 1
            try:
                move = player.choose(match)
            except Forfeit as failed:
                forfeit(failed.fault)
                if is_contested():
                    continue
                break
        match.play(move)

    record.asked = asked
    places = [*match.state.places()]
    if len(places) != division.seats:
        raise _wrong_result(division, "place", places)
    for moves_made, seat, message, move in match.fouls:
        record.faults.append(Fault(moves_made, seat, "illegal", message, received=move))
        record.faults.sort(key=lambda fault: match.forfeited[fault.seat])
    record.places = _places(places, record.faults, match.forfeited)
    # The game's own result counts only if the game has ended the match.
    if match.seat is None and is_contested():
        _keep_result(match.state, division, record)
    for player in filter(None, present):
        player.finish(match, record.places)
    return record


def _keep_result(state: State, division: Division, record: Record) -> None:
    # A state may well keep a list under either name, which is no answer to these questions.
    scores, reason = getattr(state, "scores", None), getattr(state, "reason", None)
    if callable(scores):
        given = list(scores())
        if not are_scores(given, division.seats):
            raise _wrong_result(division, "score", given)
        record.scores = [score if score is None else _plain_number(score) for score in given]
    if callable(reason):
        record.reason = one_line(str(reason() or ""))[:REASON_LIMIT] or None


def _wrong_result(division: Division, what: str, given: object) -> SetupError:
    return SetupError(
        f"the game {division.game} gave {given} from {what}s(), for {division.seats} seats. "
        f"Return one {what} for each seat, and test the game with check_game."
    )


def _plain_number(score: float) -> int | float:
    return int(score) if score == int(score) else float(score)


def _places(by_rules: Sequence[int], faults: Sequence[Fault], forfeited: Mapping[int, int]) -> list[int]:
    """Return the places by seat, allowing for forfeits.

    Seats that forfeited come last, with a later forfeit ahead of an earlier one. Seats that never started
    tie.
    """
    scores = [(1, -place) for place in by_rules]
    for fault in faults:
        scores[fault.seat] = (0, 0 if fault.starting else forfeited[fault.seat])
    return places_by(scores)
