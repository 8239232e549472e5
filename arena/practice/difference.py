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
        old_faults, new_faults = _faults_at(old, index), _faults_at(after, index)
        if old.moves[index : index + 1] == after.moves[index : index + 1] and old_faults == new_faults:
            continue
        faulty = [*old_faults, *new_faults]
        is_by_fault = faulty and (old_faults != new_faults or index >= len(movers))
        seat = faulty[0] if is_by_fault else movers[min(index, len(movers) - 1)]
        step = f", in step {steps[index]}," if index < len(steps) else ""
        return (
            f"Move {index}{step} is the first that differs: {names[seat]} in seat {seat} "
            f"{_what_it_did(after, index, seat)}, where {before.entrants[seat].name} in match {before.id} "
            f"{_what_it_did(old, index, seat)}."
        )
    return f"No move differs: all {len(old.moves)} are the same."


def _faults_at(record: Record, index: int) -> dict[int, str]:
    """Return the kind of each fault at this move, by seat."""
    return {fault.seat: fault.kind for fault in record.faults if fault.move == index}


def _what_it_did(record: Record, index: int, seat: int) -> str:
    faults = _faults_at(record, index)
    if seat in faults:
        return f"forfeited ({faults[seat]})"
    if index < len(record.moves):
        return f"played {move_words(record.moves[index])}"
    return "made no move"
