"""Dealing the unseen cards afresh."""

from collections import Counter

import pytest

from arena.games.keys import key_from_seed
from arena.match.referee import play_match
from arena.play.redeal import can_redeal, redeal
from tests.played import Player, division

DEAL = key_from_seed("redeal")


def moves_of(terms):
    return play_match(terms.load_game(), terms, DEAL, [Player("plain") for _ in range(terms.seats)]).moves


def after(terms, deal, moves):
    state = terms.load_game().start(deal, terms.seats, terms.rules)
    return state, [*state.opening, *(event for move in moves for event in state.play(move))]


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
@pytest.mark.parametrize(
    "terms",
    [division("down-under"), division("down-under", 8), division("crazy-eights", 3, points=True)],
    ids=lambda terms: f"{terms.game}-{terms.seats}",
)
def test_the_seat_sees_the_same_past_and_the_stock_is_new(terms, share):
    moves = moves_of(terms)
    moves = moves[: int(share * len(moves))]
    assert can_redeal(terms, DEAL, moves)
    (old, old_events), (new, new_events) = (
        after(terms, deal, moves) for deal in (DEAL, redeal(terms, DEAL, moves, 1))
    )
    conceal = terms.load_game().conceal
    assert (conceal(new_events, 1), new.view(1)) == (conceal(old_events, 1), old.view(1))
    assert (new.hands, new.piles.stock) != (old.hands, old.piles.stock)
    assert new.deal != DEAL


def test_the_opponents_old_cards_are_no_likelier_than_others():
    terms = division("crazy-eights")
    old = set(after(terms, DEAL, [])[0].hands[1])
    kept = Counter(
        card in old for _ in range(12) for card in after(terms, redeal(terms, DEAL, [], 0), [])[0].hands[1]
    )
    # By chance, 7 of 44 are old ones: 13 of these 84, and 32 once in ten million runs.
    assert kept[True] < 32


@pytest.mark.parametrize(
    ("name", "is_offered"),
    [("connect_four", True), ("backgammon", True), ("phantom_ttt", False), ("kuhn_poker", False)],
)
def test_a_game_whose_secrets_are_not_shuffled_cards_is_not_offered(name, is_offered):
    pytest.importorskip("pyspiel")
    terms = division(f"openspiel:{name}")
    assert can_redeal(terms, DEAL, moves_of(terms)) == is_offered
