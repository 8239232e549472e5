"""Our games pass the shipped suite, and keep their cards as only a look inside a state can show."""

from collections import Counter
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games import get_game, new_match
from arena.games.game import MOVE_LIMIT
from arena.games.testing import check_game
from tests.games.matches import policies, setups

pytestmark = [
    pytest.mark.usefixtures("plugin"),
    pytest.mark.parametrize("name", ["down-under", "crazy-eights", "high-card"]),
]
some_matches = settings(max_examples=20)


def test_the_game_passes_the_shipped_suite(name):
    check_game(get_game(name), matches=3)


def test_an_illegal_move_is_named(name):
    with pytest.raises(ValueError, match="not a legal move"):
        new_match(name).play("")


def steps(name, data):
    """One match, as its state with the latest events: at the opening and after each move."""
    setup, policy = data.draw(setups(name)), data.draw(policies)
    state, rng = new_match(name, **setup), Random(setup["seed"])
    yield state, state.opening
    for _ in range(MOVE_LIMIT):
        if state.to_move is None:
            return
        yield state, state.play(policy(state.legal_moves(), rng))
    assert state.to_move is None


def stock_of(state):
    return state.piles.stock if hasattr(state, "piles") else []


@some_matches
@given(data=st.data())
def test_cards_are_conserved(name, data):
    played, counts = [], []
    for state, events in steps(name, data):
        played += [event["card"] for event in events if event["event"] == "play"]
        discards = state.piles.discards if hasattr(state, "piles") else played
        counts.append(sorted(card for pile in (*state.hands, stock_of(state), discards) for card in pile))
    assert all(cards == counts[0] for cards in counts)


@some_matches
@given(data=st.data())
def test_a_view_stays_the_same_when_the_hidden_cards_change(name, data):
    for number, (state, _) in enumerate(steps(name, data)):
        seat = number % len(state.hands)
        other = deepcopy(state)
        for pile in (*other.hands[:seat], *other.hands[seat + 1 :], stock_of(other)):
            pile[:] = ["secret"] * len(pile)
        if seat != state.to_move:
            other.drawn = "secret"
        assert other.view(seat) == state.view(seat)


def words_in(value):
    if isinstance(value, dict):
        return words_in(list(value.values()))
    return [word for item in value for word in words_in(item)] if isinstance(value, list) else [value]


@some_matches
@given(data=st.data())
def test_events_show_a_seat_its_own_cards_and_those_face_up_and_no_other(name, data):
    for number, (state, events) in enumerate(steps(name, data)):
        if number == 0:
            deck = {card for pile in (*state.hands, stock_of(state)) for card in pile}
        for seat in {0, number % len(state.hands), len(state.hands) - 1}:
            for event, seen in zip(events, get_game(name).conceal(events, seat), strict=True):
                known = [
                    event.get("card"),
                    event.get("top"),
                    *(event["hands"][seat] if "hands" in event else []),
                ]
                known += event.get("cards", []) if event.get("seat") == seat else []
                shown = Counter(word for word in words_in(seen) if word in deck)
                assert shown == Counter(card for card in known if card in deck)
                assert len(words_in(seen)) == len(words_in(event))
