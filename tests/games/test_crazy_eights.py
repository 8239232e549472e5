from collections import Counter

import pytest

from arena.base.errors import BadInput
from arena.games import get_game, new_match, shuffled
from arena.games.crazy_eights.rules import DECK
from arena.games.game import MOVE_LIMIT
from tests.games.positions import crazy_eights, hand, kinds, play, turned_up


@pytest.mark.parametrize(("seats", "decks"), [(2, 1), (5, 1), (6, 2), (8, 2)])
def test_up_to_five_seats_use_one_deck_and_more_use_two(seats, decks):
    state = new_match("crazy-eights", seats=seats, seed=1)
    cards = Counter(card for pile in (*state.hands, state.piles.stock, [state.top]) for card in pile)
    assert cards == {rank + suit: decks for rank in "A23456789TJQK" for suit in "CDHS"}


@pytest.mark.parametrize(("seats", "cards"), [(2, 7), (3, 5), (8, 5)])
def test_two_seats_are_dealt_seven_cards_and_more_are_dealt_five(seats, cards):
    assert new_match("crazy-eights", seats=seats, seed=1).view(0)["hand_sizes"] == [cards] * seats


def test_the_next_card_is_turned_up_and_the_direction_is_1():
    state = new_match("crazy-eights", seed=1)
    top = shuffled(DECK, state.deal)[14]
    assert (state.view(0)["top"], state.view(0)["suit"], state.view(0)["direction"]) == (top, top[1], 1)


def test_a_turned_eight_goes_under_the_stock_and_the_next_card_is_turned():
    deal = next(deal for deal in (bytes([n]) * 32 for n in range(256)) if shuffled(DECK, deal)[14] == "8D")
    state = new_match("crazy-eights", seed=deal)
    assert (state.top, state.piles.stock[0]) == (shuffled(DECK, deal)[15], "8D")


def test_a_card_must_match_the_suit_or_the_rank_or_be_an_eight():
    state = crazy_eights("KS 5H 6H 8D", "2C", top="5S")
    assert {move[:2] for move in state.legal_moves()} == {"KS", "5H", "8D"}


def test_an_eight_names_the_suit_to_follow():
    state = crazy_eights("8H 2D", "3H 3S 3C", top="5C")
    assert state.play("8H:S") == [{"event": "play", "seat": 0, "card": "8H", "suit": "S"}]
    assert state.legal_moves() == ["3S"]


def test_an_eight_gives_four_moves_also_as_the_last_card():
    assert crazy_eights("8H", "2C", top="5C").legal_moves() == ["8H:C", "8H:D", "8H:H", "8H:S"]


def test_a_seat_with_a_playable_card_must_play():
    state = crazy_eights("KS 2D", "2C", top="5S")
    with pytest.raises(ValueError, match="The legal moves are KS"):
        state.play("draw")


def test_a_stuck_seat_can_only_draw_and_takes_one_card():
    state = crazy_eights("2D", "2C", top="5S", stock="3H 4H")
    assert state.legal_moves() == ["draw"]
    assert state.play("draw") == [{"event": "draw", "seat": 0, "cards": ["3H"]}]


def test_a_seat_may_play_the_card_it_drew():
    state = crazy_eights("2D", "2C", top="5S", stock="3S")
    state.play("draw")
    assert (state.to_move, state.view(0)["drawn"], state.view(1)["drawn"]) == (0, "3S", "")
    state.play("3S")
    assert (state.to_move, hand(state, 0)) == (1, "2D")


def test_a_seat_may_keep_the_card_it_drew():
    state = crazy_eights("2D", "2C", top="5S", stock="3S")
    assert play(state, "draw pass")[-1] == {"event": "pass", "seat": 0}
    assert (state.to_move, hand(state, 0), state.view(1)["drawn"]) == (1, "2D 3S", "")


def test_a_seat_that_drew_an_unplayable_card_passes():
    state = crazy_eights("2D", "2C", top="5S", stock="3H")
    state.play("draw")
    assert state.legal_moves() == ["pass"]


@pytest.mark.parametrize(("top", "legal"), [("5S", ["QS"]), ("QH", ["QS"]), ("5H", ["draw"])])
def test_the_queen_of_spades_is_played_on_spades_or_on_a_queen(top, legal):
    assert crazy_eights("QS 2D", "2C", top=top).legal_moves() == legal


def test_the_next_seat_draws_five_in_one_move_and_its_turn_is_over():
    state = crazy_eights("QS 3D", "4S", "4H", top="5S")
    state.play("QS")
    assert (state.view(1)["owed"], state.legal_moves()) == (5, ["draw"])
    assert state.play("draw") == [{"event": "draw", "seat": 1, "cards": ["3C", "4C", "5C", "6C", "7C"]}]
    assert state.to_move == 2


def test_nothing_answers_the_queen_not_even_an_eight():
    state = crazy_eights("QS 3D", "8H QH QS 4S", top="5S")
    state.play("QS")
    assert state.legal_moves() == ["draw"]


def test_the_queens_penalty_is_never_passed_on():
    state = crazy_eights("QS 3D", "4H", "4S 4D", top="5S")
    play(state, "QS draw")
    assert (state.view(2)["owed"], state.legal_moves()) == (0, ["4S"])


def test_the_cards_drawn_for_the_queen_wait_for_the_next_turn():
    state = crazy_eights("QS 3S 3D", "4H", top="5S", stock="KS 4C 5C 6C 7C")
    play(state, "QS draw 3S")
    assert state.legal_moves() == ["KS"]


def test_other_queens_are_plain_cards():
    state = crazy_eights("QH 3D", "4H", top="5H")
    state.play("QH")
    assert state.legal_moves() == ["4H"]


def test_the_queen_as_the_first_top_makes_first_draw_five_as_its_whole_turn():
    state = turned_up("QS")
    assert (state.to_move, state.legal_moves()) == (0, ["draw"])
    state.play("draw")
    assert (state.to_move, state.view(0)["hand_sizes"]) == (1, [12, 7])


@pytest.mark.parametrize("card", ["QS", "2S", "JS"])
def test_a_last_card_wins_at_once_and_has_no_other_effect(card):
    state = crazy_eights(card, "4H", top="5S", twos_draw_two=True, jacks_skip=True)
    assert kinds(state.play(card)) == ["play"]
    assert (state.to_move, state.view(1)["owed"], hand(state, 1)) == (None, 0, "4H")


def test_nothing_is_owed_after_a_last_two_answers_a_two():
    state = crazy_eights("2S 4D", "2H", top="5S", twos_draw_two=True)
    play(state, "2S 2H")
    assert (state.places(), state.view(0)["owed"]) == ([2, 1], 0)


def test_the_winner_is_first_and_the_others_are_placed_by_how_few_cards_they_hold():
    state = crazy_eights("3S", "AC AD AH", "8C 8D", top="5S")
    state.play("3S")
    assert state.places() == [1, 3, 2]


def test_at_the_move_limit_seats_are_placed_by_how_few_cards_they_hold():
    state = crazy_eights("3S 4S 6S", "AC", "8C 8D", top="5S")
    state.moves_made = MOVE_LIMIT - 1
    state.play("3S")
    assert (state.to_move, state.places()) == (None, [2, 1, 2])


def test_without_queen_draws_five_the_queen_is_a_plain_card():
    state = crazy_eights("QS 3D", "4S", top="5S", queen_draws_five=False)
    state.play("QS")
    assert state.legal_moves() == ["4S"]


@pytest.mark.parametrize("card", ["2S", "JS", "AS"])
def test_twos_jacks_and_aces_are_plain_cards_by_default(card):
    state = crazy_eights(f"{card} 3D", "4S", "6S", top="5S")
    state.play(card)
    assert (state.to_move, state.legal_moves()) == (1, ["4S"])


def test_a_two_of_any_suit_adds_two_to_what_the_next_seat_owes():
    state = crazy_eights("2S 3D", "2H 4D", "6S", top="5S", twos_draw_two=True)
    state.play("2S")
    assert state.view(1)["owed"] == 2
    state.play("2H")
    assert state.view(2)["owed"] == 4


def test_a_draw_takes_all_that_is_owed_and_ends_the_turn():
    state = crazy_eights("2S 3D", "2H 4D", "6S", top="5S", twos_draw_two=True)
    play(state, "2S 2H draw")
    assert (hand(state, 2), state.to_move, state.view(0)["owed"]) == ("6S 3C 4C 5C 6C", 0, 0)


def test_a_seat_may_draw_while_holding_a_two():
    state = crazy_eights("2S 3D", "2H", top="5S", twos_draw_two=True)
    play(state, "2S draw")
    assert hand(state, 1) == "2H 3C 4C"


def test_no_eight_and_no_queen_answers_a_two():
    state = crazy_eights("2S 3D", "8S QS 4S", top="5S", twos_draw_two=True)
    state.play("2S")
    assert state.legal_moves() == ["draw"]


def test_a_two_does_not_answer_the_queen():
    state = crazy_eights("QS 3D", "2S", top="5S", twos_draw_two=True)
    state.play("QS")
    assert state.legal_moves() == ["draw"]


def test_once_the_cards_are_drawn_the_two_on_top_is_a_plain_card():
    state = crazy_eights("2S 3S 2D 4D", "4H", top="5S", twos_draw_two=True)
    play(state, "2S draw")
    assert state.legal_moves() == ["3S", "2D"]


def test_a_jack_makes_the_next_seat_lose_its_turn():
    state = crazy_eights("JS 3D", "4S", "6S", top="5S", jacks_skip=True)
    assert state.play("JS")[1] == {"event": "skip", "seat": 1}
    assert state.to_move == 2


def test_with_two_seats_the_same_seat_plays_again_after_a_jack():
    state = crazy_eights("JS 3D", "4S", top="5S", jacks_skip=True)
    state.play("JS")
    assert state.to_move == 0


def test_an_ace_flips_the_direction():
    state = crazy_eights("AS 3D", "4S", "6S", top="5S", aces_reverse=True)
    state.play("AS")
    assert (state.to_move, state.view(0)["direction"]) == (2, -1)


def test_with_two_seats_the_other_seat_is_next_after_an_ace():
    state = crazy_eights("AS 3D", "4S", top="5S", aces_reverse=True)
    state.play("AS")
    assert state.to_move == 1


def test_draw_until_playable_takes_cards_until_one_is_playable_and_it_must_be_played():
    state = crazy_eights("2D", "2C", top="5S", stock="3H 4H KS 6S", draw_until_playable=True)
    assert state.play("draw")[0]["cards"] == ["3H", "4H", "KS"]
    assert state.legal_moves() == ["KS"]


def test_if_the_cards_run_out_first_the_seat_passes():
    state = crazy_eights("2D", "2C", top="5S", stock="3H", discards="4H", draw_until_playable=True)
    assert state.play("draw")[-1]["cards"] == ["3H", "4H"]
    assert state.legal_moves() == ["pass"]


def test_draw_until_playable_leaves_penalties_unchanged():
    state = crazy_eights("QS 2D", "2C", top="5S", stock="KS 3H 4H 6H 7H 9H", draw_until_playable=True)
    play(state, "QS draw")
    assert (hand(state, 1), state.to_move) == ("2C KS 3H 4H 6H 7H", 0)


@pytest.mark.parametrize(
    ("cards", "points"),
    [("8C", 50), ("TC JC QC KC", 40), ("QS", 10), ("AC", 1), ("2C 3C 4C 5C 6C 7C 9C", 36)],
)
def test_a_rounds_winner_scores_the_cards_left_in_all_other_hands(cards, points):
    state = crazy_eights("3S", cards, "2D", top="5S", points=True)
    assert state.play("3S")[1] == {"event": "score", "scores": [points + 2, 0, 0]}


def test_rounds_go_on_until_a_seat_has_the_target():
    short = crazy_eights("3S", "9C", top="5S", points=True, target=10)
    assert kinds(short.play("3S")) == ["play", "score", "deal"]
    enough = crazy_eights("3S", "TC", top="5S", points=True, target=10)
    assert (kinds(enough.play("3S")), enough.to_move) == (["play", "score"], None)


def test_first_moves_one_seat_left_each_round():
    state = new_match("crazy-eights", seats=3, rules={"points": True, "target": 999}, seed=1)
    deals = list(state.opening)
    while len(deals) < 4:
        deals += [event for event in state.play(state.legal_moves()[0]) if event["event"] == "deal"]
    assert [(deal["round"], deal["first"]) for deal in deals] == [(1, 0), (2, 1), (3, 2), (4, 0)]


def test_places_follow_the_points():
    state = crazy_eights("3S", "8C", "2D 3D", top="5S", points=True, target=50)
    state.scores = [0, 5, 20]
    state.play("3S")
    assert state.places() == [1, 3, 2]


def test_places_follow_the_points_at_the_move_limit():
    state = crazy_eights("3S 4S", "2D 3D 4D", top="5S", points=True)
    state.scores, state.moves_made = [5, 20], MOVE_LIMIT - 1
    state.play("3S")
    assert (state.to_move, state.places()) == (None, [2, 1])


def test_the_target_is_50_for_each_seat():
    assert get_game("crazy-eights").rules(5, {"points": True})["target"] == 250


def test_setting_the_target_without_points_is_an_error():
    with pytest.raises(BadInput, match='"target" has no effect without "points"'):
        new_match("crazy-eights", rules={"target": 100})


def test_a_jack_skips_in_the_direction_that_an_ace_left():
    state = crazy_eights("AS 3D", "4S", "6S", "JS 4D", top="5S", aces_reverse=True, jacks_skip=True)
    assert play(state, "AS JS")[-1] == {"event": "skip", "seat": 2}
    assert state.to_move == 1


def test_a_two_as_the_first_top_makes_first_owe_two():
    state = turned_up("2H", seats=4, twos_draw_two=True)
    assert (state.to_move, state.view(0)["owed"]) == (0, 2)


def test_a_jack_as_the_first_top_skips_first():
    state = turned_up("JH", seats=4, jacks_skip=True)
    assert (state.to_move, state.opening[1]) == (1, {"event": "skip", "seat": 0})


def test_an_ace_as_the_first_top_gives_the_turn_two_places_right_of_first():
    state = turned_up("AH", seats=5, aces_reverse=True)
    assert (state.to_move, state.view(0)["direction"]) == (3, -1)
