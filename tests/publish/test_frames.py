"""What the viewer is given to draw."""

import json
from itertools import accumulate

import pytest

from arena.games.keys import key_from_seed
from arena.match.referee import play_match
from arena.publish.frames import replay_of
from arena.web.plots import axis_for, shade
from tests.played import Player, division
from tests.served import with_changes


def replay(terms, names):
    deal = key_from_seed("frames")
    record = play_match(terms.load_game(), terms, deal, [Player(name) for name in names])
    return record, replay_of(terms, deal, record, names)


@pytest.mark.parametrize(
    "terms",
    [
        division("down-under"),
        division("down-under", 8),
        division("crazy-eights", 3, points=True, twos_draw_two=True, jacks_skip=True),
    ],
)
def test_each_move_has_one_frame_with_its_card_on_the_pile(terms):
    record, told = replay(terms, [f"bot{seat}" for seat in range(terms.seats)])
    moves = [frame for frame in told.frames if frame.number is not None]
    assert [frame.anchor for frame in moves] == [f"move={index}" for index in range(len(record.moves))]
    for move, frame in zip(record.moves, moves, strict=True):
        assert move in ("draw", "pass") or name_of(told.cards[frame.table.pile[-1]]) == move.partition(":")[0]
    assert len({frame.anchor for frame in told.frames}) == len(told.frames)


def name_of(card):
    """From "10 of hearts" to "TH"."""
    rank, _, suit = card.label.partition(" of ")
    return rank.replace("10", "T") + suit[0].upper() if suit else rank


def test_the_card_that_ends_a_round_is_shown_before_the_next_deal():
    frames = replay(division("down-under"), ["one", "two"])[1].frames
    index = [frame.anchor for frame in frames].index("round=2")
    before, last, dealt = (frame.table for frame in frames[index - 2 : index + 1])
    assert (int(last.dial.face) > 77, last.dial.look) == (True, "alarm")
    assert sum(seat.chips[0] for seat in last.seats) == sum(seat.chips[0] for seat in before.seats) - 1
    assert sum(len(seat.hand) for seat in last.seats) == sum(len(seat.hand) for seat in before.seats) - 1
    assert (dealt.dial.face, dealt.pile, dealt.status) == ("0", [], "round 2 · ↻ clockwise")


def test_only_the_seat_that_draws_is_told_the_card():
    _, told = replay(division("down-under"), ["one", "two"])
    frame = told.frames[1]
    assert frame.said.endswith(f"draws {told.cards[frame.table.seats[0].hand[-1]].face}")
    assert list(frame.seen) == [1]
    assert frame.seen[1].endswith("draws 1 card")


def test_a_forfeit_has_a_frame_and_can_end_the_match():
    last = replay(division("down-under"), ["one", "clumsy"])[1].frames[-1]
    assert last.anchor == "forfeit=1"
    assert last.fault.startswith("illegal: ")
    assert (last.table.forfeited, last.table.to_move) == ([1], None)


@pytest.mark.parametrize("values", [[], [25.0], [24.9, 25.1], [-31.5, 80.2]])
def test_an_axis_holds_its_values_with_a_few_ticks(values):
    axis = axis_for(values)
    assert 2 <= len(axis.ticks) <= 6
    assert all(axis.low <= value <= axis.high for value in values)


def test_shades_are_even_about_a_half():
    assert [shade(score) for score in (0, 0.4, 0.5, 0.6, 1)] == [-4, -1, 0, 1, 4]


@pytest.mark.parametrize("terms", [division("crazy-eights", 3, points=True), division("openspiel:othello")])
def test_a_page_has_only_what_changes_and_the_frames_follow_from_it(terms):
    _, told = replay(terms, [f"bot{seat}" for seat in range(terms.seats)])
    whole, changes = (json.dumps(frames, default=vars) for frames in (told.frames, told.for_page()["frames"]))
    assert list(accumulate(json.loads(changes), with_changes)) == json.loads(whole)
    assert len(changes) < 0.75 * len(whole)
