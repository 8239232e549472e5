"""What every game must do, the plug-in included."""

import json
from collections import Counter
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games import get_game, new_match
from arena.games.game import MOVE_LIMIT
from tests.games.matches import policies, setups

pytestmark = [
    pytest.mark.usefixtures("plugin"),
    pytest.mark.parametrize("name", ["down-under", "crazy-eights", "high-card"]),
]
some_matches = settings(max_examples=20)


def steps(name, data):
    """One match, as its state with the latest events: at the opening and after each move."""
    setup, policy = data.draw(setups(name)), data.draw(policies)
    state, rng = new_match(name, **setup), Random(setup["seed"])
    yield state, state.opening
    while state.to_move is not None:
        yield state, state.play(policy(state.legal_moves(), rng))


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
def test_a_match_offers_distinct_moves_until_it_ends_with_places(name, data):
    for number, (state, _) in enumerate(steps(name, data)):
        legal = state.legal_moves()
        assert number <= MOVE_LIMIT
        assert len(set(legal)) == len(legal)
        assert bool(legal) == (state.to_move is not None)
    places = state.places()
    assert len(places) == len(state.hands)
    assert all(place == 1 + sum(other < place for other in places) for place in places)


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


@some_matches
@given(data=st.data())
def test_the_same_deal_and_moves_give_the_same_match_in_json_values(name, data):
    setup, policy = data.draw(setups(name)), data.draw(policies)
    state, rng = new_match(name, **setup), Random(0)
    again = new_match(name, **setup)
    # The first telling is kept as text and the second as it was returned, so a list that the state
    # goes on changing shows as a difference.
    texts, values = [json.dumps(state.opening)], [again.opening]
    while (seat := state.to_move) is not None:
        move = policy(state.legal_moves(), rng)
        texts += [json.dumps(state.view(seat)), json.dumps(state.play(move))]
        values += [again.view(seat), again.play(move)]
        get_game(name).conceal(values[-1], 0)
    assert [json.loads(text) for text in texts] == values
    assert state.places() == again.places()


@some_matches
@given(data=st.data())
def test_an_illegal_move_raises_and_changes_nothing(name, data):
    for state, _ in steps(name, data):
        seat = state.to_move or 0
        before = state.to_move, state.legal_moves(), state.view(seat)
        for move in {"", "draw", "pass", state.hands[seat - 1][0] if state.hands[seat - 1] else ""} - {
            *before[1]
        }:
            with pytest.raises(ValueError, match="not a legal move"):
                state.play(move)
        assert (state.to_move, state.legal_moves(), state.view(seat)) == before


@some_matches
@given(data=st.data())
def test_a_deep_copy_plays_on_alike_and_apart(name, data):
    state, rng = new_match(name, **data.draw(setups(name))), Random(0)
    while (seat := state.to_move) is not None:
        move, view, places = rng.choice(state.legal_moves()), state.view(seat), state.places()
        events = deepcopy(state).play(move)
        assert (state.view(seat), state.places()) == (view, places)
        assert state.play(move) == events


def test_conceal_passes_on_events_that_it_does_not_know(name):
    events = [{"event": "forfeit", "seat": 1}]
    assert get_game(name).conceal(events, 0) == events


def test_the_rules_of_a_hello_are_welcome_back(name):
    game = get_game(name)
    for seats in range(game.min_seats, game.max_seats + 1):
        assert game.rules(seats, game.rules(seats)) == game.rules(seats)
