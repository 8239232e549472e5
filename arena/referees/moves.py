"""Moves that are any JSON value. A `Move` is a string, so every other value is kept as marked JSON."""

from typing import Any

import msgspec

from arena.base.errors import BadInput
from arena.games import Move

DEPTH_LIMIT = 32
"""How deeply a move may be nested. Many JSON parsers fail on much more, and a referee must not."""
MOST_BYTES = 16 * 1024 * 1024
"""Of one seat's moves in one match, where they are not listed. All of them are stored."""

_MARK = "\0"
# JSON allows these in a string, and Java's Scanner ends a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Unlisted(BadInput):
    """A player can only choose from a list, and the referee gives none."""


def unlisted(who: str, game: str) -> Unlisted:
    return Unlisted(
        f"{who} cannot play {game}, whose moves are not listed. Name a bot that is written for that game."
    )


def as_move(value: object) -> Move:
    """Return the move for a JSON value. Equal texts of JSON give the same move, however they are spaced."""
    if isinstance(value, str) and not value.startswith(_MARK):
        return value
    return _MARK + msgspec.json.encode(value).decode()


def value_of(move: Move) -> Any:
    return msgspec.json.decode(move[1:]) if move.startswith(_MARK) else move


def json_of(move: Move) -> bytes:
    text = move[1:].encode() if move.startswith(_MARK) else msgspec.json.encode(move)
    return text if move.isascii() else text.decode().translate(_LINE_BREAKS).encode()


def move_words(move: Move, most: int = 200) -> str:
    """Return the move for a person to read, cut after this many characters."""
    text = move.removeprefix(_MARK)
    return text if len(text) <= most else text[:most] + "…"


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEPTH_LIMIT):
        lists = [item for item in level if isinstance(item, list)]
        lists += [list(item.values()) for item in level if isinstance(item, dict)]
        level = [item for items in lists for item in items]
    return any(isinstance(item, list | dict) for item in level)
