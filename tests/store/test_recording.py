import random

import pytest

from arena.match.record import Fault, Note, Record
from arena.rating.tally import Tally
from arena.store import matches, recording, tables
from arena.store.home import Home
from arena.store.packing import pack
from arena.tournament.enrol import enrol
from arena.tournament.plan import plan_flags
from arena.tournament.wanted import reschedule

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
        (self.want,) = reschedule(home, enrol(home, plan_flags(home, settings, copy_to=home.sources))[0], 200)
        self.home, self.id = home, self.want.tables[0].id

    def add(self, number, rotation=0, record=None):
        packed = pack(number, [rotation, 1 - rotation], record or Record(["7"], [1, 2], 1))
        return recording.add_leg(self.home, self.want.division, self.id, rotation, [packed])

    @property
    def table(self):
        return tables.by_id(self.home, self.id)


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
        assert book.table.tally() == expected
        assert book.table.complete_deals == min(set(range(31)) - set(whole))
        assert tables.missing(book.home, book.table) == 60 - count


def test_a_match_cannot_be_stored_twice(book):
    book.add(0)
    with pytest.raises(Exception, match="UNIQUE"):
        book.add(0)
    assert book.table.played == 1


def test_only_forfeits_in_a_row_disqualify(book):
    lost = Record([], [2, 1], 1, faults=[FAULT])
    outs = [book.add(number, record=None if number == 4 else lost) for number in range(10)]
    assert outs[:9] == [{}] * 9
    assert list(outs[9].values()) == ["crash: 5 forfeits in a row; in match 10, it exited with code 1"]


def test_beyond_its_budget_a_bot_keeps_logs_and_notes_only_for_forfeits(book, monkeypatch):
    monkeypatch.setattr(recording, "LOG_BUDGET", 1000)
    for number, faults in enumerate([[], [], [FAULT]]):
        notes = [Note(0, 0, "mine"), Note(1, 1, "theirs")]
        book.add(number, record=Record([], [1, 2], 0, notes, faults, logs={0: "x" * 1000, 1: "y"}))
    assert [sorted(matches.logs(book.home, match)) for match in (1, 2, 3)] == [[0, 1], [1], [0, 1]]
    assert [len(matches.get(book.home, match).record.notes) for match in (1, 2, 3)] == [2, 1, 2]
