"""Finding where a rerun first differs from the original match."""

from collections.abc import Sequence

from arena.games import Move
from arena.match.record import Record
from arena.match.retell import check_record
from arena.model.match import Match


def first_difference(before: Match, after: Record, names: Sequence[str]) -> str:
    """Return a sentence about the first move that differs. `names` are the names in `after`, by seat."""
    movers: list[int] = []
    check_record(
        before.division,
        before.deal,
        before.record,
        lambda seat, move, *_: movers.append(seat or 0) if move else None,
    )
    old = before.record
    for index in range(max(len(old.moves), len(after.moves)) + 1):
        was, now = (_at(record, index) for record in (old, after))
        if was != now:
            faulty = [fault.seat for fault in (*old.faults, *after.faults) if fault.move == index]
            seat = faulty[0] if faulty and (was[1] != now[1]) else movers[index]
            return (
                f"Move {index} is the first that differs: {names[seat]} in seat {seat} {_act(now, seat)}, "
                f"where {before.entrants[seat].name} in match {before.id} {_act(was, seat)}."
            )
    return f"No move differs: all {len(old.moves)} are the same."


def _at(record: Record, index: int) -> tuple[list[Move], dict[int, str]]:
    return record.moves[index : index + 1], {f.seat: f.kind for f in record.faults if f.move == index}


def _act(step: tuple[list[Move], dict[int, str]], seat: int) -> str:
    moves, faults = step
    return (
        f"forfeited ({faults[seat]})" if seat in faults else f"played {moves[0]}" if moves else "made no move"
    )
