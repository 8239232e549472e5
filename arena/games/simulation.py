"""Matches inside one Python process, with no referee: for training and for tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import SystemRandom

from arena.errors import located
from arena.games.catalogue import get_game
from arena.games.game import Event, Message, Move, State, illegal
from arena.games.keys import bot_seed, key_from_seed

# These are the arena's defaults. Players here are told them, so that they think as long; none is enforced.
LIMITS = {"start_ms": 10_000, "move_ms": 1000, "bank_ms": 2000, "memory_mb": 512}


@dataclass(frozen=True)
class Outcome:
    """How a simulated match went. Its moves, played on `new_match` with the same seed, repeat it."""

    places: list[int]
    moves: list[Move]


def new_match(
    game: str,
    *,
    seats: int = 2,
    rules: Mapping[str, object] | None = None,
    seed: int | str | bytes | None = None,
) -> State:
    """A match before its first move. The seed fixes the cards; bytes are taken as the deal itself."""
    found = get_game(game)
    return found.start(_deal(seed), seats, found.rules(seats, rules))


def simulate(
    game: str,
    players: Sequence[Callable[[Message], Move | None]],
    *,
    rules: Mapping[str, object] | None = None,
    seed: int | str | bytes | None = None,
) -> Outcome:
    """Play one match. Each player, by seat, is called with every message that a bot would be sent.

    It answers a `turn` with a move; its other answers are ignored. An illegal move raises ValueError.
    """
    found, seats, deal = get_game(game), len(players), _deal(seed)
    chosen = found.rules(seats, rules)
    state = found.start(deal, seats, chosen)
    hello = {"type": "hello", "protocol": 1, "game": found.name, "seats": seats}
    for seat, player in enumerate(players):
        player(hello | {"rules": chosen.copy(), "limits": LIMITS.copy()})
        player({"type": "start", "seat": seat, "seed": bot_seed(deal, seat)})

    events = list(state.opening)
    moves = []
    told, turns = [0] * seats, [0] * seats

    def news(seat: int) -> list[Event]:
        start, told[seat] = told[seat], len(events)
        return found.conceal(events[start:], seat)

    while (mover := state.to_move) is not None:
        legal = state.legal_moves()
        move = legal[0]
        if len(legal) > 1:
            turns[mover] += 1
            turn = {"type": "turn", "id": turns[mover], "time_ms": LIMITS["move_ms"] + LIMITS["bank_ms"]}
            turn |= {"legal": list(legal), "view": state.view(mover), "events": news(mover)}
            answer = players[mover](turn)
            if answer is None or answer not in legal:
                with located(f"seat {mover}"):
                    raise illegal(answer, legal)
            move = answer
        moves.append(move)
        events += state.play(move)

    for seat, player in enumerate(players):
        player({"type": "end", "places": list(state.places()), "events": news(seat)})
    return Outcome(list(state.places()), moves)


def _deal(seed: int | str | bytes | None) -> bytes:
    if seed is None:
        return SystemRandom().randbytes(32)
    return seed if isinstance(seed, bytes) else key_from_seed(seed)
