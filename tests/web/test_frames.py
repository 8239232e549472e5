"""What the viewer is given to draw."""

import pytest

from arena.games.keys import key_from_seed
from arena.match.referee import play_match
from arena.match.retell import steps_of
from arena.web.frames import frames_of
from arena.web.plots import axis_for, shade
from tests.web.played import Player, division


def replay(terms, names):
    deal = key_from_seed("frames")
    record = play_match(terms.load_game(), terms, deal, [Player(name) for name in names])
    return record, frames_of(terms.load_game(), names, steps_of(terms, deal, record), record)


@pytest.mark.parametrize(
    "terms",
    [
        division("down-under"),
        division("down-under", 8),
        division("crazy-eights", 3, points=True, twos_draw_two=True, jacks_skip=True),
    ],
)
def test_each_move_has_one_frame_with_its_card_on_the_pile(terms):
    record, frames = replay(terms, [f"bot{seat}" for seat in range(terms.seats)])
    moves = [frame for frame in frames if "number" in frame]
    assert [frame["anchor"] for frame in moves] == [f"move={index}" for index in range(len(record.moves))]
    for move, frame in zip(record.moves, moves, strict=True):
        assert move in ("draw", "pass") or frame["table"]["pile"][-1] == move.partition(":")[0]
    assert len({frame["anchor"] for frame in frames}) == len(frames)


def test_the_card_that_ends_a_round_is_shown_before_the_next_deal():
    _, frames = replay(division("down-under"), ["one", "two"])
    index = [frame["anchor"] for frame in frames].index("round=2")
    before, last, dealt = (frame["table"] for frame in frames[index - 2 : index + 1])
    assert last["total"] > 77
    assert sum(last["chips"]) == sum(before["chips"]) - 1
    assert sum(map(len, last["hands"])) == sum(map(len, before["hands"])) - 1
    assert (dealt["total"], dealt["pile"], dealt["round"]) == (0, [], 2)


def test_only_the_seat_that_draws_is_told_the_card():
    _, frames = replay(division("down-under"), ["one", "two"])
    assert frames[1]["said"].endswith(f"draws {frames[1]['table']['hands'][0][-1]}")
    assert list(frames[1]["seen"]) == [1]
    assert frames[1]["seen"][1].endswith("draws 1 card")


def test_a_forfeit_has_a_frame_and_can_end_the_match():
    _, frames = replay(division("down-under"), ["one", "clumsy"])
    assert frames[-1]["anchor"] == "forfeit=1"
    assert frames[-1]["fault"].startswith("illegal: ")
    assert (frames[-1]["table"]["forfeited"], frames[-1]["table"]["to_move"]) == ([1], None)


@pytest.mark.parametrize("values", [[], [25.0], [24.9, 25.1], [-31.5, 80.2]])
def test_an_axis_holds_its_values_with_a_few_ticks(values):
    axis = axis_for(values)
    assert 2 <= len(axis.ticks) <= 6
    assert all(axis.low <= value <= axis.high for value in values)


def test_shades_are_even_about_a_half():
    assert [shade(score) for score in (0, 0.4, 0.5, 0.6, 1)] == [-4, -1, 0, 1, 4]
