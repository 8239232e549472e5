import random
import re

import pytest

from arena.match.record import Fault, Note, Record
from arena.rating.tally import Tally
from arena.store import disqualifications, matches, recording
from arena.store.home import Home
from arena.store.loading import load_table
from arena.store.packing import pack
from arena.tournament.enrol import enrol
from arena.tournament.planning import plan_flags

FAULT = Fault(0, 0, "crash", "it exited with code 1", sent="{}", log="boom", hint="look")


class Book:
    """A table of two, and a way to add its matches."""

    def __init__(self, home):
        settings = {
            "name": "t",
            "bots": ["greedy", "random"],
            "deals": 30,
            "division": {"game": "down-under"},
        }
        self.plan = plan_flags(home, settings, copy_to=home.sources)
        (self.division,) = enrol(home, self.plan).tournament.divisions
        self.home, self.id = home, self.division.tables[0].id

    def add(self, number, rotation=0, record=None):
        packed = pack(number, [rotation, 1 - rotation], record or Record(["7"], [1, 2], 1))
        return recording.add_leg(self.home, self.division, self.id, rotation, [packed])

    @property
    def table(self):
        return load_table(self.home, self.division, self.id)


@pytest.fixture
def book(tmp_path):
    with Home(tmp_path) as home:
        yield Book(home)


def test_a_record_comes_back_as_it_went_in(book):
    record = Record(["7", "x2", "é"], [2, 1], 3, [Note(1, 1, "naïve \x1b")], [FAULT], [(2, 1500)])
    book.add(4, record=record)
    assert matches.get(book.home, 1).record == record


def test_in_any_order_of_arrival_only_whole_deals_are_counted(book):
    slots = [(number, rotation) for number in range(30) for rotation in range(2)]
    random.Random(1).shuffle(slots)
    for count, slot in enumerate(slots, 1):
        book.add(*slot)
        whole = [number for number in range(31) if {(number, 0), (number, 1)} <= set(slots[:count])]
        expected = Tally(2)
        expected.add([[(b"\0\1", b"\1\2"), (b"\1\0", b"\1\2")]] * len(whole))
        assert book.table.tally == expected
        assert book.table.complete_deals == min(set(range(31)) - set(whole))
        assert book.table.missing == 60 - count


def test_a_match_cannot_be_stored_twice(book):
    book.add(0)
    with pytest.raises(Exception, match="UNIQUE"):
        book.add(0)
    assert book.table.played == 1


def forfeiting(book, slots, lost):
    """Store these matches, of which the table's first entrant forfeits those in `lost`."""
    for number, rotation in slots:
        fault = Fault(0, rotation, "crash", f"at deal {number}")
        record = (
            Record([], [2 - rotation, 1 + rotation], 1, faults=[fault])
            if (number, rotation) in lost
            else None
        )
        book.add(number, rotation, record)
    return [
        re.sub(r"match \d+", "match N", why.text)
        for why in disqualifications.of_division(book.home, book.division.id).values()
    ]


SLOTS = [(number, rotation) for number in range(12) for rotation in range(2)]


@pytest.mark.parametrize(
    ("lost", "reasons"),
    [
        (SLOTS[::2], []),
        (SLOTS[:4] + SLOTS[5:9], []),
        (SLOTS[3:8], ["crash: 5 forfeits in a row; in match N, at deal 3"]),
        (SLOTS[1:10] + SLOTS[14:], ["crash: 5 forfeits in a row; in match N, at deal 2"]),
    ],
    ids=["one rotation", "four and four", "five", "two streaks"],
)
@pytest.mark.parametrize("order", ["by deal", "by rotation", "backwards", 1, 2, 3])
def test_disqualification_follows_from_the_matches_in_any_order_of_arrival(book, order, lost, reasons):
    orders = {"by deal": SLOTS, "by rotation": SLOTS[::2] + SLOTS[1::2], "backwards": SLOTS[::-1]}
    slots = orders.get(order) or random.Random(order).sample(SLOTS, len(SLOTS))
    assert forfeiting(book, slots, lost) == reasons


def test_beyond_its_budget_a_bot_keeps_logs_and_notes_only_for_forfeits(book, monkeypatch):
    monkeypatch.setattr(recording, "LOG_BUDGET", 1000)
    for number, faults in enumerate([[], [], [FAULT]]):
        notes = [Note(0, 0, "mine"), Note(1, 1, "theirs")]
        book.add(number, record=Record([], [1, 2], 0, notes, faults, logs={0: "x" * 1000, 1: "y"}))
    assert [sorted(matches.logs(book.home, match)) for match in (1, 2, 3)] == [[0, 1], [1], [0, 1]]
    assert [len(matches.get(book.home, match).record.notes) for match in (1, 2, 3)] == [2, 1, 2]
