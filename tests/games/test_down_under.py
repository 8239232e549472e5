from collections import Counter

import pytest

from arena.games import new_match
from arena.games.game import MOVE_LIMIT
from tests.games.positions import down_under, hand, kinds, play

SPECIALS = dict.fromkeys(["11", "22", "33", "44", "55", "66", "76"], 1) | {
    "-10": 4,
    "0": 4,
    "reverse": 5,
    "x2": 4,
}


def cards_of(state):
    return Counter(card for pile in (*state.hands, state.piles.stock, state.piles.discards) for card in pile)


def test_the_deck_has_56_cards_and_no_tens():
    assert cards_of(new_match("down-under", seed=1)) == dict.fromkeys("23456789", 4) | SPECIALS


def test_the_lobo_deck_has_three_each_of_2_to_9_and_eight_tens():
    state = new_match("down-under", rules={"deck": "lobo"}, seed=1)
    assert cards_of(state) == dict.fromkeys("23456789", 3) | {"10": 8} | SPECIALS


@pytest.mark.parametrize("card", [*"23456789", "10", "11", "22", "33", "44", "55", "66", "76"])
def test_a_number_adds_its_value(card):
    assert down_under(card, "2", total=1).play(card)[0]["total"] == 1 + int(card)


def test_minus_ten_subtracts_and_the_total_may_go_negative():
    assert down_under("-10", "2", total=3).play("-10")[0]["total"] == -7


@pytest.mark.parametrize("card", ["0", "reverse", "x2"])
def test_zero_reverse_and_x2_leave_the_total(card):
    assert down_under(card, "2", total=30).play(card)[0]["total"] == 30


def test_reverse_flips_the_direction_at_once():
    state = down_under("reverse", "2", "3")
    state.play("reverse")
    assert (state.to_move, state.view(0)["direction"]) == (2, -1)


def test_after_x2_the_next_seat_plays_two_cards_and_neither_may_be_x2():
    state = down_under("x2", "x2 2 3")
    state.play("x2")
    assert (state.legal_moves(), state.view(1)["to_play"], state.view(1)["doubled"]) == (["2", "3"], 2, True)
    state.play("2")
    assert (state.legal_moves(), state.view(1)["to_play"], state.view(1)["doubled"]) == (["3"], 1, True)
    with pytest.raises(ValueError, match="not a legal move"):
        state.play("x2")
    state.play("3")
    assert (state.to_move, state.view(0)["doubled"]) == (0, False)


def test_each_seat_starts_with_three_chips():
    assert new_match("down-under", seats=3, seed=1).view(0)["chips"] == [3, 3, 3]


def test_a_round_shuffles_all_56_cards_and_deals_five_to_each_seat_in_play():
    state = down_under("9", "2", "3", total=70, chips=[0, 3, 3])
    deal = state.play("9")[-1]
    assert [len(cards) for cards in deal["hands"]] == [0, 5, 5]
    assert (cards_of(state).total(), state.view(1)["stock"]) == (56, 46)


def test_a_round_starts_at_total_0_in_direction_1():
    state = down_under("reverse", "2", "9", total=70)
    play(state, "reverse 9")
    assert (state.view(0)["total"], state.view(0)["direction"]) == (0, 1)


def test_a_turn_is_any_one_card_and_then_a_draw_back_up_to_five():
    state = down_under("2 3 4 5 76", "2", total=1, stock="9 8")
    assert state.legal_moves() == ["2", "3", "4", "5", "76"]
    assert state.play("4")[1] == {"event": "draw", "seat": 0, "cards": ["9"]}
    assert state.to_move == 1


def test_a_multiple_of_11_costs_one_chip():
    assert down_under("3", "2", total=30).play("3")[1] == {"event": "chip", "seat": 0, "chips": 2}


def test_going_over_77_costs_one_chip():
    assert down_under("8", "2", total=70).play("8")[1] == {"event": "chip", "seat": 0, "chips": 2}


def test_a_seat_plays_on_with_no_chips():
    state = down_under("3", "2", total=30, chips=[1, 3])
    play(state, "3 2")
    assert (state.to_move, state.view(0)["chips"], state.view(0)["out"]) == (0, [0, 3], [False, False])


def test_a_seat_that_owes_a_chip_and_has_none_is_out():
    state = down_under("3", "2", "4", total=30, chips=[0, 3, 3])
    assert state.play("3")[1] == {"event": "out", "seat": 0}
    play(state, "2 4")
    assert (state.to_move, state.view(1)["out"]) == (1, [True, False, False])


def test_a_total_over_77_ends_the_round_at_once_and_nobody_draws():
    assert kinds(down_under("8", "2", total=70).play("8")) == ["play", "chip", "deal"]


def test_the_next_first_is_the_nearest_seat_in_play_left_of_the_previous_first():
    state = down_under("2", "3", "4", "76", total=6, chips=[3, 0, 3, 3])
    deal = play(state, "2 3 4 76")[-1]
    assert (deal["round"], deal["first"], state.to_move) == (2, 2, 2)


def test_when_one_seat_is_left_the_match_ends_at_once_and_it_wins():
    state = down_under("8", "2", total=70, chips=[0, 0])
    assert kinds(state.play("8")) == ["play", "out"]
    assert (state.to_move, state.places()) == (None, [2, 1])


def test_places_follow_the_order_of_going_out():
    state = down_under("2", "9", "11", chips=[0, 0, 0])
    play(state, "2 9 11")
    assert state.places() == [1, 3, 2]


def test_at_the_move_limit_the_seats_in_play_are_placed_by_chips():
    state = down_under("11", "2", "3", "4", chips=[0, 0, 2, 2])
    state.moves_made = MOVE_LIMIT - 2
    play(state, "11 2")
    assert (state.to_move, state.places()) == (None, [4, 3, 1, 1])


def test_88_costs_one_chip_not_two():
    state = down_under("22", "2", total=66)
    state.play("22")
    assert state.view(0)["chips"] == [2, 3]


def test_a_total_of_0_costs_nothing():
    assert kinds(down_under("-10", "2", total=10).play("-10")) == ["play", "draw"]


@pytest.mark.parametrize("total", [-1, -12])
def test_a_negative_multiple_of_11_costs_a_chip(total):
    assert "chip" in kinds(down_under("-10", "2", total=total).play("-10"))


def test_opening_a_round_with_22_costs_a_chip():
    assert "chip" in kinds(down_under("22", "2").play("22"))


def test_exactly_77_costs_a_chip_and_the_round_goes_on():
    state = down_under("7", "2", total=70)
    assert kinds(state.play("7")) == ["play", "chip", "draw"]
    assert state.view(1)["total"] == 77


@pytest.mark.parametrize("card", ["0", "reverse", "x2"])
def test_zero_reverse_and_x2_cost_nothing_on_a_multiple_of_11(card):
    assert "chip" not in kinds(down_under(card, "2", total=33).play(card))


@pytest.mark.parametrize("card", ["0", "reverse", "x2"])
def test_with_repeats_cost_they_cost_a_chip_on_any_multiple_but_0(card):
    assert "chip" in kinds(down_under(card, "2", total=33, repeats_cost=True).play(card))
    assert "chip" not in kinds(down_under(card, "2", total=0, repeats_cost=True).play(card))


def test_each_card_after_x2_is_judged_by_itself_and_the_seat_draws_after_the_second():
    state = down_under("x2 2 2 2 2", "3 11 4 5 6", total=30, stock="7 8 9")
    state.play("x2")
    assert kinds(state.play("3")) == ["play", "chip"]
    assert kinds(state.play("11")) == ["play", "chip", "draw"]
    assert hand(state, 1) == "4 5 6 8 9"


def test_there_is_no_second_card_if_the_first_ends_the_round():
    state = down_under("x2", "9 2", total=70)
    assert kinds(play(state, "x2 9"))[-1] == "deal"
    assert (state.view(1)["to_play"], state.view(1)["doubled"]) == (1, False)


def test_there_is_no_second_card_if_the_first_puts_the_seat_out():
    state = down_under("x2", "3 2", "4", total=30, chips=[3, 0, 3])
    play(state, "x2 3")
    assert (state.to_move, state.view(2)["to_play"], state.view(2)["doubled"]) == (2, 1, False)


def test_after_a_reverse_as_the_first_card_the_same_seat_plays_the_second():
    state = down_under("x2", "reverse 2", "4")
    play(state, "x2 reverse")
    assert state.to_move == 1
    state.play("2")
    assert state.to_move == 0


def test_with_two_seats_in_play_the_other_is_next_after_a_reverse():
    state = down_under("11", "reverse", "2", chips=[0, 3, 3])
    play(state, "11 reverse")
    assert state.to_move == 2


def test_going_out_does_not_end_the_round_and_the_seat_draws_nothing():
    state = down_under("3 4 5", "2", "2", total=30, chips=[0, 3, 3])
    assert kinds(state.play("3")) == ["play", "out"]
    assert (state.to_move, state.view(1)["total"]) == (1, 33)


def test_the_hand_of_a_seat_that_is_out_is_set_aside_and_not_reshuffled():
    state = down_under("3 76 66", "2", "2", total=30, chips=[0, 3, 3], stock="")
    assert play(state, "3 2")[-1] == {"event": "draw", "seat": 1, "cards": ["3"]}


@pytest.mark.parametrize(("card", "to_move", "to_play"), [("reverse", 2, 1), ("x2", 1, 2)])
def test_the_card_that_put_a_seat_out_keeps_its_effect(card, to_move, to_play):
    state = down_under(card, "2", "3", total=33, chips=[0, 3, 3], repeats_cost=True)
    state.play(card)
    assert (state.to_move, state.view(1)["to_play"]) == (to_move, to_play)
