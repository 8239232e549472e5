"""Messages as bytes, for the per-move loop. A test checks these structs against the models in `messages`."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from arena.games import Event, Message, Move
from arena.games.stepping import DEFAULT_LIMITS

LINE_LIMIT = 64 * 1024
NOTE_LIMIT = 200
_NO_METRICS = msgspec.Raw()


class Limits(msgspec.Struct, frozen=True):
    start_ms: int = DEFAULT_LIMITS["start_ms"]
    move_ms: int = DEFAULT_LIMITS["move_ms"]
    bank_ms: int = DEFAULT_LIMITS["bank_ms"]
    memory_mb: int = DEFAULT_LIMITS["memory_mb"]


class Turn(msgspec.Struct, tag="turn", gc=False):
    """`SteppedMatch.turn_message` for live play, where the dict would add 4% to a move's instructions."""

    id: int
    time_ms: int
    legal: Sequence[Move]
    view: object
    events: Sequence[Event]


class Ready(msgspec.Struct):
    ready: bool


class Reply(msgspec.Struct, gc=False):
    id: int
    move: Move
    note: str | None = None
    metrics: msgspec.Raw = _NO_METRICS


class UnlistedReply(Reply):
    """The reply to a turn that lists no moves."""

    move: Any


FaultKind = Literal["timeout", "crash", "malformed", "illegal", "memory"]

_encoder = msgspec.json.Encoder()
encode, encode_into = _encoder.encode, _encoder.encode_into
_decode_ready = msgspec.json.Decoder(Ready).decode
_decode_reply = msgspec.json.Decoder(Reply).decode
_decode_unlisted = msgspec.json.Decoder(UnlistedReply).decode


def to_line(message: Message) -> bytes:
    return encode(message) + b"\n"


def is_ready(line: bytes) -> bool:
    try:
        return _decode_ready(line.decode()).ready
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False


def read_unlisted_reply(line: bytes) -> Reply | None:
    try:
        return _decode_unlisted(line.decode())
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def read_reply(line: bytes) -> Reply | None:
    """Return the reply on this line, or None if the line does not have the shape of a reply."""
    try:
        # msgspec does not check the UTF-8 of the fields that it skips.
        return _decode_reply(line.decode())
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
