"""Trying a referee out, to see what it answers, and what that depends on."""

import json
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any

import msgspec

from arena.base.errors import ArenaError
from arena.games import Rules
from arena.games.keys import key_from_seed
from arena.referees.dialogue import Dialogue, seed_of, start_line
from arena.referees.game import ProgramGame

_FOR_WATCHERS = ("frame", "text", "record")
_OTHER_SEEDS = 3


def require_repeatable(
    game: ProgramGame, lines: Sequence[bytes], *, seconds: float = float("inf"), later: bool = True
) -> None:
    """Raise GameFailed unless these lines get the same answers in another process, watched or not.

    With `later`, the second match begins in another second, which shows a seed from the clock.
    """
    watched: dict[str, object] = {"watched": True}
    if not _answers_differ(game, lines, watched, seconds, fresh=True, later=later):
        return
    # These two look for the cause, and raise if they find it.
    _answers_differ(game, lines, {}, seconds, fresh=True, later=True, fault="does not repeat a match")
    _answers_differ(game, lines, watched, seconds, fault="plays another match when it is watched")
    # It has differed once, and that is enough.
    with closing(Dialogue(game, _start(lines)["seats"])) as dialogue:
        dialogue.sent += lines
        dialogue.fail("does not always repeat a match. Take all chance from the seed")


def seed_matters(game: ProgramGame, lines: Sequence[bytes], *, seconds: float = float("inf")) -> bool:
    """Return whether these moves get other answers under any of a few other seeds."""
    seed = _start(lines)["seed"]
    others = [(seed * (2 * number + 3) + 1) % 2**53 for number in range(_OTHER_SEEDS)]
    return any(_answers_differ(game, lines, {"seed": other}, seconds / _OTHER_SEEDS) for other in others)


def _start(lines: Sequence[bytes]) -> dict[str, Any]:
    return {**json.loads(lines[0]), "watched": False}


def _answers_differ(
    game: ProgramGame,
    lines: Sequence[bytes],
    change: dict[str, object],
    seconds: float,
    *,
    fresh: bool = False,
    later: bool = False,
    fault: str = "",
) -> bool:
    """Play the lines twice side by side, once with `change` in the start. Return whether the answers differ.

    With `fault`, raise GameFailed for a difference. The comparison stops after `seconds`.
    """
    start = _start(lines)
    seats = start["seats"]
    with closing(Dialogue(game, seats)) as one:
        answer = one.say(msgspec.json.encode(start) + b"\n")
        if later:
            time.sleep(1.01 - time.time() % 1)
        with closing(Dialogue(game, seats, fresh=fresh)) as other:
            other.say(msgspec.json.encode(start | change) + b"\n")
            deadline = time.monotonic() + seconds
            rest = iter(lines[1:])
            while not (where := _where_they_differ(one.line, other.line)):
                if answer.scores is not None:
                    one.end()
                    other.end()
                    return False
                line = next(rest, None)
                if line is None or time.monotonic() > deadline:
                    return False
                answer = one.say(line)
                other.say(line)
            if fault:
                other.fail(f"{fault}: {where}. The seed and the moves must fix the whole match")
            return True


def _where_they_differ(one: bytes, other: bytes) -> str:
    """Describe the first difference between two answers as JSON values, or return ""."""
    if one == other:
        return ""
    left, right = json.loads(one), json.loads(other)
    for key in _FOR_WATCHERS:
        left.pop(key, None)
        right.pop(key, None)
    return _first_difference(left, right, "")


def _first_difference(left: Any, right: Any, path: str) -> str:
    if left == right:
        return ""
    parts = []
    if isinstance(left, dict) and isinstance(right, dict):
        parts = [(left.get(key), right.get(key), f"{path}.{key}") for key in left | right]
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        parts = [(*pair, f"{path}[{index}]") for index, pair in enumerate(zip(left, right, strict=True))]
    for part in parts:
        found = _first_difference(*part)
        if found:
            return found
    return f"{path.lstrip('.')} was {json.dumps(left):.80}, and then {json.dumps(right):.80}"


def first_turn(game: ProgramGame, seats: int, rules: Rules) -> dict[str, Any] | None:
    """Return the first turn of an example match, as JSON values, or None if the referee gives none."""
    with suppress(ArenaError):
        return _first_turn(game, start_line(seats, rules, seed_of(key_from_seed("example"))))
    return None


@lru_cache(maxsize=64)
def _first_turn(game: ProgramGame, start: bytes) -> dict[str, Any] | None:
    with closing(Dialogue(game, json.loads(start)["seats"])) as dialogue:
        for turn in filter(None, dialogue.say(start).turns or ()):
            found = {"legal": turn.legal or [], "view": turn.view, "events": turn.events or []}
            return dict(json.loads(msgspec.json.encode(found)))
    return None
