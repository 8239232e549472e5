import pytest

from arena.base.errors import BadInput
from arena.games import new_match, shuffled
from arena.games.game import MOVE_LIMIT
from tests.games.positions import crazy_eights, down_under, hand, kinds, play

both_games = pytest.mark.parametrize("game", ["down-under", "crazy-eights"])


@both_games
@pytest.mark.parametrize("seats", [1, 9])
def test_a_match_has_two_to_eight_seats(game, seats):
    with pytest.raises(BadInput, match=f"takes 2 to 8 seats, not {seats}"):
        new_match(game, seats=seats)


@both_games
def test_seat_0_is_first_in_round_1(game):
    state = new_match(game, seats=5, seed=1)
    assert (state.opening[0]["round"], state.opening[0]["first"], state.to_move) == (1, 0, 0)


def test_direction_1_goes_to_the_next_higher_seat_and_round_to_0():
    state = down_under("2", "3", "4")
    assert [event["seat"] for event in play(state, "2 3 4") if event["event"] == "play"] == [0, 1, 2]
    assert state.to_move == 0


def test_a_hand_keeps_its_cards_in_the_order_they_came():
    state = down_under("9 x2 3 76 0", "2", stock="4")
    state.play("3")
    assert hand(state, 0) == "9 x2 76 0 4"


def test_legal_holds_each_distinct_move_once_in_the_order_of_the_hand():
    assert down_under("9 0 9 2 0", "2").legal_moves() == ["9", "0", "2"]
    assert crazy_eights("KS 3S KS", *["2C"] * 5, top="5S").legal_moves() == ["KS", "3S"]


def test_an_eights_suits_come_as_cdhs():
    state = crazy_eights("KS 8H 3S", "2C", top="5S")
    assert state.legal_moves() == ["KS", "8H:C", "8H:D", "8H:H", "8H:S", "3S"]


def test_draw_and_pass_come_last():
    state = crazy_eights("2S 4D", "2H 4H", top="5S", twos_draw_two=True)
    state.play("2S")
    assert state.legal_moves() == ["2H", "draw"]
    state = crazy_eights("4D", "4H", top="5S", stock="KS")
    state.play("draw")
    assert state.legal_moves() == ["KS", "pass"]


def test_seats_that_tie_share_the_better_place():
    state = crazy_eights("3S", "2C 3C", "2D 3D", "2H 3H 4H", top="5S")
    state.play("3S")
    assert state.places() == [1, 2, 2, 4]


def test_an_empty_stock_is_made_anew_from_the_discards_under_the_top_card():
    state = down_under("2 3 4 5 6", "2", stock="", discards="7 8 9")
    events = state.play("2")
    order = shuffled(["7", "8", "9"], state.deal, 1, 1)
    assert events[1:] == [{"event": "reshuffle"}, {"event": "draw", "seat": 0, "cards": order[:1]}]
    assert (state.piles.discards, state.piles.stock[::-1]) == (["2"], order[1:])


def test_the_last_card_of_the_stock_is_drawn_without_a_reshuffle():
    state = down_under("2 3 4 5 6", "2", stock="9", discards="7 8")
    assert kinds(state.play("2")) == ["play", "draw"]


def test_with_no_discards_to_shuffle_a_seat_draws_nothing_more():
    state = crazy_eights("QS 4D", "4H", top="5S", stock="KC")
    events = play(state, "QS draw")
    assert events[1:] == [{"event": "reshuffle"}, {"event": "draw", "seat": 1, "cards": ["KC", "5S"]}]
    assert state.play("draw") == [{"event": "draw", "seat": 0, "cards": []}]


def test_a_match_stops_after_its_10000th_move():
    state = crazy_eights("4D", "4H 3H", top="5S", stock="")
    play(state, "draw pass " * (MOVE_LIMIT // 2 - 1) + "draw")
    assert state.to_move == 1
    state.play("pass")
    assert (MOVE_LIMIT, state.to_move, state.legal_moves()) == (10_000, None, [])
