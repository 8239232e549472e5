"""A record that does not follow from its deal is caught, and named."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from arena.base.errors import SetupError
from arena.match.record import Fault
from arena.match.retell import WrongRecord, check_record, play_again
from tests.match.tables import bot, deal, division, leg

TABLE = division("crazy-eights", seats=3)


@cache
def honest():
    return leg(TABLE, [bot(), bot("--at", 2, "--illegal"), bot()]).matches[0].record


@pytest.mark.parametrize(
    ("field", "change", "words"),
    [
        ("places", lambda places: places[1:] + places[:1], "the places are given as"),
        ("moves", lambda moves: ["joker", *moves[1:]], 'move 0, "joker", is illegal'),
        ("moves", lambda moves: moves[:-1], "before the match is over"),
        ("moves", lambda moves: [*moves, "draw"], "the match ends after"),
        ("asked", lambda asked: asked + 1, "turns are given as asked"),
        ("faults", lambda faults: faults * 2, "was not being asked"),
        ("faults", lambda faults: [*faults, Fault(3, 7, "crash", "")], "was not being asked"),
    ],
)
def test_a_changed_record_is_wrong(field, change, words):
    record = replace(honest(), **{field: change(getattr(honest(), field))})
    with pytest.raises(WrongRecord, match=words):
        check_record(TABLE, deal(0), record)


def test_a_record_fits_only_its_own_deal():
    assert play_again(TABLE, deal(0), honest()).moves == honest().moves
    with pytest.raises(WrongRecord):
        check_record(TABLE, deal(1), honest())


@given(move=st.integers(-1, 40), seat=st.integers(-2, 4), starting=st.booleans())
def test_an_invented_fault_is_wrong(move, seat, starting):
    record = replace(honest(), faults=[*honest().faults, Fault(move, seat, "crash", "", starting)])
    with pytest.raises(WrongRecord):
        check_record(TABLE, deal(0), record)


def test_another_revision_of_the_rules_is_refused():
    with pytest.raises(SetupError, match="revision 99"):
        check_record(replace(TABLE, revision=99), deal(0), honest())
