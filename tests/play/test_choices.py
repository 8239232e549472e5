"""Which cards and cells make a move."""

from dataclasses import replace

import pytest

from arena.games import get_game
from arena.play.choices import choices_in


def choices(game, *moves, hand=None):
    rules = game.rules(2)
    state = game.start(b"choices", 2, rules)
    events = [*state.opening, *(event for move in moves for event in state.play(move))]
    if hand:
        state.hands[state.to_move] = hand
    return {choice.move: choice for choice in choices_in(game, rules, state, events, 2)}


def test_an_eight_is_one_card_and_then_a_suit():
    found = choices(get_game("crazy-eights"), hand=["8H"])
    assert [(choice.cards, choice.label.split()[-1]) for choice in found.values()] == [
        ([0], suit) for suit in ("clubs", "diamonds", "hearts", "spades")
    ]


def test_a_card_is_found_wherever_the_picture_puts_it():
    game = get_game("down-under")

    def backwards(scene):
        picture = game.draw(scene)
        return replace(picture, seats=[replace(seat, hand=seat.hand[::-1]) for seat in picture.seats])

    found = choices(replace(game, draw=backwards), hand=["2", "-10", "2", "x2", "22"])
    assert {move: choice.cards for move, choice in found.items()} == {
        "2": [2, 4],
        "-10": [3],
        "x2": [1],
        "22": [0],
    }


def test_a_board_move_has_its_cells_and_a_pass_has_none():
    pytest.importorskip("pyspiel")
    assert choices(get_game("openspiel:chess"))["g1f3"].cells == [(7, 6), (5, 5)]
    assert choices(get_game("openspiel:connect_four"), "x3")["o3"].cells == [(4, 3)]
    assert choices(get_game("openspiel:go"), "B a1")["W PASS"].cells == []


def test_a_promotion_is_chosen_by_the_name_of_the_piece():
    pytest.importorskip("pyspiel")
    found = choices(
        get_game("openspiel:chess"), "a2a4", "b7b5", "a4b5", "a7a6", "b5a6", "c8b7", "a6b7", "h7h6"
    )
    labels = {choice.label for choice in found.values() if choice.cells == [(1, 1), (0, 0)]}
    assert labels == {"Queen", "Rook", "Bishop", "Knight"}


def test_the_swap_of_hex_is_a_button():
    pytest.importorskip("pyspiel")
    game = get_game("openspiel:hex")
    swapping = replace(game, adjust_rules=lambda seats, rules, given: rules | {"swap": True})
    swap = choices(swapping, "c2")["swap"]
    assert (swap.label, swap.cells) == ("Swap", [])


def test_a_grid_without_a_last_move_is_played_by_what_changes():
    pytest.importorskip("pyspiel")
    game = get_game("openspiel:chess")

    def unmarked(scene):
        picture = game.draw(scene)
        return replace(picture, grid=replace(picture.grid, last=()))

    assert choices(replace(game, draw=unmarked))["g1f3"].cells == [(7, 6), (5, 5)]
