"""Finding where a rerun first differs from the original match."""

from collections.abc import Sequence

from arena.games import Event, Move, State
from arena.match.record import Record
from arena.match.retell import check_record
from arena.model.match import Match
from arena.referees.moves import move_words


def first_difference(before: Match, after: Record, names: Sequence[str]) -> str:
    """Return a sentence about the first move that differs. `names` are the names in `after`, by seat."""
    movers: list[int] = []
    steps: list[int] = []

    def watch(seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        if seat is not None and move is not None:
            movers.append(seat)
        for event in events if before.division.referee else ():
            if event["event"] == "move":
                movers.append(event["seat"])
                steps.append(event["step"])

    check_record(before.division, before.deal, before.record, watch)
    old = before.record
    for index in range(max(len(old.moves), len(after.moves)) + 1):
        was, now = (_at(record, index) for record in (old, after))
        if was != now:
            faulty = [fault.seat for fault in (*old.faults, *after.faults) if fault.move == index]
            is_by_fault = faulty and (was[1] != now[1] or index >= len(movers))
            seat = faulty[0] if is_by_fault else movers[min(index, len(movers) - 1)]
            step = f", in step {steps[index]}," if index < len(steps) else ""
            return (
                f"Move {index}{step} is the first that differs: {names[seat]} in seat {seat} "
                f"{_act(now, seat)}, where {before.entrants[seat].name} in match {before.id} "
                f"{_act(was, seat)}."
            )
    return f"No move differs: all {len(old.moves)} are the same."


def _at(record: Record, index: int) -> tuple[list[Move], dict[int, str]]:
    return record.moves[index : index + 1], {f.seat: f.kind for f in record.faults if f.move == index}


def _act(step: tuple[list[Move], dict[int, str]], seat: int) -> str:
    moves, faults = step
    return (
        f"forfeited ({faults[seat]})"
        if seat in faults
        else f"played {move_words(moves[0])}"
        if moves
        else "made no move"
    )
