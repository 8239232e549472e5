from collections import Counter
from contextlib import suppress
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.base.errors import BadInput
from arena.games import Observer, get_game, new_match, simulate
from arena.games.cards import hidden
from tests.games.matches import at_random, policies, setups, stalling
from tests.games.undoing import could_have_happened

both_games = pytest.mark.parametrize("name", ["down-under", "crazy-eights"])


def turns(name, setup, policy, *, forfeit=False):
    """At each move of seat 0: its observer, the real state, and the events so far with every card shown."""
    game, state, rng = get_game(name), new_match(name, **setup), Random(setup["seed"])
    observer = Observer()
    rules = game.rules(setup["seats"], setup["rules"])
    observer.observe({"type": "hello", "game": name, "seats": setup["seats"], "rules": rules})
    observer.observe({"type": "start", "seat": 0, "seed": 0})
    events, told = list(state.opening), 0
    while state.to_move is not None:
        if forfeit and rng.random() < 0.1:
            events.append({"event": "forfeit", "seat": 1})
        if state.to_move == 0:
            observer.observe(
                {"type": "turn", "view": state.view(0), "events": game.conceal(events[told:], 0)}
            )
            told = len(events)
            yield observer, state, events
        events += state.play(policy(state.legal_moves(), rng))


def public(state):
    """Everything in a state but the hidden cards and the source of later shuffles."""
    fields = {
        key: value
        for key, value in vars(state).items()
        if key not in ("deal", "opening", "piles", "hands", "buried")
    }
    everything = Counter(card for pile in (*state.hands, state.piles.stock) for card in pile)
    return fields, state.view(0), [len(hand) for hand in state.hands], state.piles.discards, everything


@both_games
@settings(max_examples=25)
@given(data=st.data())
def test_a_real_history_always_gives_a_sample_with_all_that_is_public(name, data):
    setup, rng = data.draw(setups(name)), Random(0)
    for number, (observer, state, _) in enumerate(turns(name, setup, data.draw(policies), forfeit=True)):
        if number % 3 == 0:
            assert public(observer.sample(rng)) == public(state)


def verdicts(name, seats, rules, sampled):
    """The independent check's verdicts on late positions, with whether the round had a reshuffle."""
    found = Counter()
    for seed in range(5):
        setup, rng = {"seats": seats, "rules": rules, "seed": seed}, Random(seed)
        for number, (observer, state, events) in enumerate(turns(name, setup, stalling)):
            if number % 5 == 4 and state.piles.reshuffles < 3:
                with suppress(TimeoutError):
                    verdict = could_have_happened(
                        sampled(observer, state, rng), events, get_game(name).rules(seats, rules)
                    )
                    found[verdict, state.piles.reshuffles > 0] += 1
            if number > 40:
                break
    return found


SETUPS = [
    ("down-under", 8, {}),
    ("crazy-eights", 2, {"draw_until_playable": True}),
    ("crazy-eights", 5, {"twos_draw_two": True, "jacks_skip": True, "aces_reverse": True, "points": True}),
    ("crazy-eights", 4, {"draw_until_playable": True, "queen_draws_five": False}),
    ("crazy-eights", 6, {"draw_until_playable": True, "twos_draw_two": True, "aces_reverse": True}),
    ("crazy-eights", 8, {"draw_until_playable": True, "twos_draw_two": True}),
]


@pytest.mark.edge
@pytest.mark.parametrize(("name", "seats", "rules"), SETUPS)
def test_a_sample_can_be_played_back_to_a_deal_through_all_that_was_seen(name, seats, rules):
    found = verdicts(name, seats, rules, lambda observer, state, rng: observer.sample(rng))
    assert found[False, False] == found[False, True] == 0
    assert found[True, False] > 0
    assert found[True, True] > 0


@pytest.mark.parametrize(("name", "seats", "rules"), SETUPS[:3])
def test_the_independent_check_refuses_hidden_cards_that_are_merely_shuffled(name, seats, rules):
    def blind(observer, state, rng):
        state = deepcopy(state)
        piles = [*state.hands[1:], state.piles.stock]
        cards = [card for pile in piles for card in pile]
        rng.shuffle(cards)
        for pile in piles:
            pile[:] = [cards.pop() for _ in pile]
        return state

    assert verdicts(name, seats, rules, blind)[False, True] > 0


def seen(*events, rules=None):
    """Seat 0's observer after a deal of Crazy Eights with 5S on top, its play of 6S, and these events."""
    mine = ["6S", "AC", "2C", "3C", "4C", "5C", "6C"]
    deal = {"event": "deal", "round": 1, "first": 0, "hands": [mine, ["?"] * 7], "top": "5S"}
    play = {"event": "play", "seat": 0, "card": "6S", "suit": "S"}
    view = {
        "hand": mine[1:],
        "top": "6S",
        "suit": "S",
        "direction": 1,
        "owed": 0,
        "drawn": "",
        "scores": [0, 0],
    }
    observer = Observer()
    observer.observe(
        {
            "type": "hello",
            "game": "crazy-eights",
            "seats": 2,
            "rules": get_game("crazy-eights").rules(2, rules),
        }
    )
    observer.observe({"type": "start", "seat": 0})
    observer.observe({"type": "turn", "view": view, "events": [deal, play, *events]})
    return observer


def playable_on_6s(observer):
    """For each of many samples, how many of seat 1's cards could follow 6S."""
    rng = Random(0)
    hands = [observer.sample(rng).view(1)["hand"] for _ in range(200)]
    return Counter(sum(card[0] in "68" or card[1] == "S" for card in hand) for hand in hands)


def test_a_seat_that_drew_when_stuck_holds_nothing_playable_but_perhaps_that_card():
    observer = seen({"event": "draw", "seat": 1, "cards": ["?"]}, {"event": "pass", "seat": 1})
    assert set(playable_on_6s(observer)) == {0, 1}


def test_a_seat_that_drew_and_played_holds_nothing_that_was_playable():
    observer = seen(
        {"event": "draw", "seat": 1, "cards": ["?"]}, {"event": "play", "seat": 1, "card": "6H", "suit": "H"}
    )
    assert set(playable_on_6s(observer)) == {0}


def test_the_cards_drawn_before_a_playable_one_were_not_playable():
    draw, play = (
        {"event": "draw", "seat": 1, "cards": ["?"] * 4},
        {"event": "play", "seat": 1, "card": "6H", "suit": "H"},
    )
    assert set(playable_on_6s(seen(draw, play, rules={"draw_until_playable": True}))) == {0}


def test_a_penalty_shows_nothing_about_a_hand():
    two, draw = (
        {"event": "play", "seat": 1, "card": "2S", "suit": "S"},
        {"event": "draw", "seat": 1, "cards": ["?"] * 4},
    )
    answer = {"event": "play", "seat": 0, "card": "2C", "suit": "C"}
    observer, rng = seen(two, answer, draw, rules={"twos_draw_two": True}), Random(0)
    assert any("2H" in observer.sample(rng).view(1)["hand"][:6] for _ in range(100))


def test_every_hidden_card_turns_up_in_a_hand_about_equally_often():
    observer, rng = seen(), Random(0)
    held = Counter(card for _ in range(1000) for card in observer.sample(rng).view(1)["hand"])
    assert len(held) == 44
    assert all(110 < count < 210 for count in held.values())  # 159 expected, with a deviation of 12


@both_games
def test_a_sample_and_its_later_shuffles_come_from_the_rng_alone(name):
    rules = {"points": True} if name == "crazy-eights" else {}
    observer, _, _ = next(turns(name, {"seats": 3, "rules": rules, "seed": 1}, at_random))

    def later_deals(seed):
        state, events = observer.sample(Random(seed)), []
        while state.to_move is not None:
            events += state.play(state.legal_moves()[0])
        return [event["hands"] for event in events if event["event"] == "deal"]

    assert later_deals(1)[0] != later_deals(2)[0]
    assert later_deals(1) == later_deals(1)


def test_a_round_that_defeats_the_auction_still_gives_samples(monkeypatch):
    monkeypatch.setattr(hidden, "TRIES", ((10_000, 0), hidden.TRIES[-1]))
    history = turns(
        "down-under", {"seats": 8, "rules": {}, "seed": 11}, lambda legal, rng: stalling(legal, Random(0))
    )
    observer, state, _ = next(turn for turn in history if turn[1].piles.reshuffles > 12)
    assert public(observer.sample(Random(0))) == public(state)


def test_an_observer_follows_one_process_through_many_matches():
    observer, agreed = Observer(), []

    def player(message):
        observer.observe(message)
        if message["type"] != "turn":
            return None
        agreed.append(observer.sample(Random(0)).legal_moves() == message["legal"])
        return message["legal"][0]

    for game in ("crazy-eights", "down-under", "crazy-eights"):
        simulate(game, [lambda message: message.get("legal", [None])[0], player], seed=1)
    assert set(agreed) == {True}
    with pytest.raises(BadInput, match="no turn to sample"):
        observer.sample(Random(0))


def test_an_impossible_history_is_refused():
    observer = seen({"event": "play", "seat": 1, "card": "6C", "suit": "C"})  # seat 0 holds that card
    with pytest.raises(BadInput, match="no deal agrees"):
        observer.sample(Random(0))


@pytest.mark.usefixtures("plugin")
def test_a_game_without_a_sampler_says_so():
    observer, _, _ = next(turns("high-card", {"seats": 2, "rules": {}, "seed": 1}, at_random))
    with pytest.raises(BadInput, match="high-card has no sampler"):
        observer.sample(Random(0))
