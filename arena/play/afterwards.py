"""What a person is shown once their match is over."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.analysis.judge import network_for, result_of, why_no_review
from arena.analysis.luck import swings_of
from arena.analysis.review import GLANCE, decisions_of
from arena.boards.mistakes import WORTH_TELLING, Mistake, judge_closely, worst_first
from arena.match.record import Division, Fault, Record

_MOST_DECISIONS = 200
_SUSPECTS = 8


class Split(NamedTuple):
    """How the person's chance of winning got from `start` to `result`."""

    start: float
    luck: float
    own: float
    other: float
    drift: float
    result: float


class Afterwards(NamedTuple):
    deal: bytes
    record: Record
    """Without the words of other people's bots."""
    split: Split | None = None
    mistakes: Sequence[Mistake] | None = None
    """None where no move can be judged."""
    decisions: int = 0
    """How many of the person's last decisions were judged."""


def look_back(
    division: Division, deal: bytes, record: Record, seat: int, is_own: Sequence[bool], *, first_move: int
) -> Afterwards:
    """Judge the person's play from `first_move` on. `is_own` says by seat whose words they may read."""
    record = replace(
        record,
        notes=[each for each in record.notes if is_own[each.seat]],
        faults=[
            each if is_own[each.seat] else Fault(each.move, each.seat, each.kind, "", each.starting)
            for each in record.faults
        ],
        logs={each: log for each, log in record.logs.items() if is_own[each]},
    )
    network = network_for(division.game, division.seats, division.rules)
    if network is None or any(each.starting for each in record.faults):
        return Afterwards(deal, record)

    sign, swings = (-1 if seat else 1), list(swings_of(network, division, deal, record))
    start = swings[first_move].chance if first_move else 0.5
    swings = swings[first_move + 1 :] if first_move else swings
    split = Split(
        start=seat + sign * start,
        luck=sign * sum(each.luck for each in swings),
        own=sign * sum(each.play or 0 for each in swings if each.seat == seat),
        other=sign * sum(each.play or 0 for each in swings if each.seat != seat),
        drift=sign * sum(each.drift for each in swings),
        result=seat + sign * result_of(record.places),
    )
    if why_no_review(division.game, division.seats, division.rules):
        return Afterwards(deal, record, split)
    decisions = decisions_of(network, division, deal, record)
    own = [each for each in decisions if each.seat == seat and each.move >= first_move][-_MOST_DECISIONS:]
    suspects = heapq.nlargest(_SUSPECTS, own, key=lambda each: each.judge(GLANCE).loss)
    mistakes = worst_first([judge_closely(each, division) for each in suspects])
    return Afterwards(
        deal, record, split, [each for each in mistakes[:3] if each.loss >= WORTH_TELLING], len(own)
    )
