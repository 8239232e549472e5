"""What a person is shown once their match is over."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.analysis.judge import network_for, why_no_review
from arena.analysis.review import Split, decisions_of, split_of
from arena.boards.mistakes import WORTH_TELLING, Mistake, worst_of
from arena.match.record import Division, Fault, Record

_MOST_DECISIONS = 200


class Afterwards(NamedTuple):
    deal: bytes
    record: Record
    """Without the words of other people's bots."""
    split: Split | None = None
    mistakes: Sequence[Mistake] | None = None
    """None where no move can be judged."""
    decisions: int = 0
    """How many of the person's last decisions were judged."""


def review_for_person(
    division: Division, deal: bytes, record: Record, seat: int, is_own: Sequence[bool], *, first_move: int
) -> Afterwards:
    """Judge the person's play from `first_move` on. `is_own` says by seat whose words they may read."""
    record = _without_others_words(record, is_own)
    network = network_for(division.game, division.seats, division.rules)
    if network is None or any(fault.starting for fault in record.faults):
        return Afterwards(deal, record)
    split = split_of(network, division, deal, record, seat=seat, first_move=first_move)
    if why_no_review(division.game, division.seats, division.rules):
        return Afterwards(deal, record, split)

    decisions = decisions_of(network, division, deal, record)
    own = [decision for decision in decisions if decision.seat == seat and decision.move >= first_move]
    judged = own[-_MOST_DECISIONS:]
    mistakes = worst_of(judged, division, worst=3)
    worth_telling = [mistake for mistake in mistakes if mistake.loss >= WORTH_TELLING]
    return Afterwards(deal, record, split, worth_telling, len(judged))


def _without_others_words(record: Record, is_own: Sequence[bool]) -> Record:
    faults = []
    for fault in record.faults:
        wordless = Fault(fault.move, fault.seat, fault.kind, "", fault.starting)
        faults.append(fault if is_own[fault.seat] else wordless)
    notes = [note for note in record.notes if is_own[note.seat]]
    logs = {seat: log for seat, log in record.logs.items() if is_own[seat]}
    return replace(record, notes=notes, faults=faults, logs=logs)
