"""A match as the store keeps it. Workers pack their matches, so that the coordinator only inserts them."""

import struct
import zlib
from typing import NamedTuple

import msgspec

from arena.games.game import Scores
from arena.match.record import Fault, Metrics, Note, Record

_LARGEST_HALF = 65504.0
_Extras = tuple[list[tuple[int, int, str]], list[tuple[int, int]]]
_decode_moves = msgspec.json.Decoder(list[str]).decode


class Packed(NamedTuple):
    deal_number: int
    seating: bytes
    places: bytes
    asked: int
    moves: bytes
    scores: str | None
    reason: str | None
    seconds: bytes | None
    notes: list[Note]
    banks: list[tuple[int, int]]
    faults: list[Fault]
    logs: dict[int, str]
    metrics: list[Metrics]

    def bare_record(self) -> Record:
        """Return the record without its notes, banks, logs and metrics."""
        return unpack(self.places, self.asked, self.moves, None, self.faults, self.scores, self.reason)


def pack(deal_number: int, seating: list[int], record: Record) -> Packed:
    return Packed(
        deal_number,
        bytes(seating),
        bytes(record.places),
        record.asked,
        _deflate(record.moves),
        None if record.scores is None else msgspec.json.encode(record.scores).decode(),
        record.reason,
        _pack_seconds(record.seconds) if record.seconds else None,
        record.notes,
        record.banks,
        record.faults,
        record.logs,
        record.metrics,
    )


def _pack_seconds(by_seat: dict[int, list[float]]) -> bytes:
    """Return the times as half-precision numbers, which keep three digits in two bytes."""
    try:
        halves = {seat: struct.pack(f"<{len(times)}e", *times) for seat, times in by_seat.items()}
    except OverflowError:
        return _pack_seconds({seat: [min(time, _LARGEST_HALF) for time in by_seat[seat]] for seat in by_seat})
    return msgspec.msgpack.encode(halves)


def unpack_seconds(packed: bytes) -> dict[int, list[float]]:
    halves = msgspec.msgpack.decode(packed, type=dict[int, bytes])
    return {seat: [time for (time,) in struct.iter_unpack("<e", data)] for seat, data in halves.items()}


def pack_extras(notes: list[Note], banks: list[tuple[int, int]]) -> bytes | None:
    return (
        _deflate([[(note.move, note.seat, note.text) for note in notes], banks]) if notes or banks else None
    )


def pack_metrics(metrics: list[Metrics]) -> bytes:
    return _deflate(metrics)


def unpack_metrics(packed: bytes) -> list[Metrics]:
    return msgspec.json.decode(zlib.decompress(packed, -15), type=list[Metrics])


def unpack_scores(scores: str) -> Scores:
    return msgspec.json.decode(scores, type=Scores)


def unpack(
    places: bytes,
    asked: int,
    moves: bytes,
    extras: bytes | None,
    faults: list[Fault],
    scores: str | None = None,
    reason: str | None = None,
) -> Record:
    played = _decode_moves(zlib.decompress(moves, -15))
    record = Record(played, list(places), asked, faults=faults, reason=reason)
    if extras:
        notes, record.banks = msgspec.json.decode(zlib.decompress(extras, -15), type=_Extras)
        record.notes = [Note(*note) for note in notes]
    if scores is not None:
        record.scores = unpack_scores(scores)
    return record


def _deflate(value: object) -> bytes:
    # With zlib's default window and tables, setting up costs more than packing a match.
    packer = zlib.compressobj(1, zlib.DEFLATED, -10, 3)
    return packer.compress(msgspec.json.encode(value)) + packer.flush()
