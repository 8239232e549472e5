"""Messages as bytes, for the per-move loop. A test holds these structs to the models in `messages`."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from arena.games import Event, Move, Rules, View
from arena.games.simulation import LIMITS

PROTOCOL = 1
LINE_LIMIT = 64 * 1024
NOTE_LIMIT = 200


class Limits(msgspec.Struct, frozen=True):
    start_ms: int = LIMITS["start_ms"]
    move_ms: int = LIMITS["move_ms"]
    bank_ms: int = LIMITS["bank_ms"]
    memory_mb: int = LIMITS["memory_mb"]


class Hello(msgspec.Struct, tag="hello"):
    protocol: int
    game: str
    seats: int
    rules: Rules
    limits: Limits


class Start(msgspec.Struct, tag="start"):
    seat: int
    seed: int


class Turn(msgspec.Struct, tag="turn", gc=False):
    id: int
    time_ms: int
    legal: Sequence[Move]
    view: View
    events: Sequence[Event]


class End(msgspec.Struct, tag="end"):
    places: Sequence[int]
    events: Sequence[Event]


class Ready(msgspec.Struct):
    ready: bool


class Reply(msgspec.Struct, gc=False):
    id: int
    move: Move
    note: str | None = None


FaultKind = Literal["timeout", "crash", "malformed", "illegal", "memory"]

encode = msgspec.json.Encoder().encode
_decode_ready = msgspec.json.Decoder(Ready).decode
_decode_reply = msgspec.json.Decoder(Reply).decode


def to_line(message: Hello | Start | Turn | End) -> bytes:
    return encode(message) + b"\n"


def is_ready(line: bytes) -> bool:
    try:
        return _decode_ready(line.decode()).ready
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False


def read_reply(line: bytes) -> Reply | None:
    """The reply on this line, or None if it has not the shape of one."""
    try:
        # msgspec does not check the UTF-8 of the fields that it skips.
        return _decode_reply(line.decode())
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
