import pytest

from arena.base.errors import BadInput
from arena.games import new_match, simulate
from arena.games.keys import bot_seed, key_from_seed


def recorder(messages):
    def player(message):
        messages.append(message)
        return message["legal"][-1] if message["type"] == "turn" else "ignored"

    return player


def test_a_number_its_text_and_its_key_are_the_same_seed():
    first, *others = (new_match("down-under", seed=seed).opening for seed in (42, "42", key_from_seed(42)))
    assert others == [first, first]


def test_without_a_seed_the_cards_are_new_each_time():
    assert new_match("crazy-eights").opening != new_match("crazy-eights").opening


def test_a_player_gets_the_messages_of_the_protocol():
    messages = []
    outcome = simulate("Crazy Eights", [recorder([]), recorder(messages)], rules={"points": True}, seed=1)
    hello, start, *turns, end = messages
    assert (hello["type"], hello["game"], hello["seats"], hello["rules"]["target"]) == (
        "hello",
        "crazy-eights",
        2,
        100,
    )
    assert start == {"type": "start", "seat": 1, "seed": bot_seed(key_from_seed(1), 1)}
    assert [turn["id"] for turn in turns] == list(range(1, len(turns) + 1))
    assert {tuple(turn) for turn in turns} == {("type", "id", "time_ms", "legal", "view", "events")}
    assert min(len(turn["legal"]) for turn in turns) == 2
    assert (end["type"], end["places"]) == ("end", outcome.places)


def test_a_player_is_told_each_event_once_with_the_hidden_cards_hidden():
    messages = []
    outcome = simulate("down-under", [recorder(messages), recorder([])], seed=1)
    events = [event for message in messages for event in message.get("events", [])]
    assert [event["card"] for event in events if event["event"] == "play"] == outcome.moves
    assert {card for event in events if event.get("seat") == 1 for card in event.get("cards", [])} == {"?"}


def test_an_outcomes_moves_repeat_the_match():
    outcome = simulate("crazy-eights", [recorder([])] * 4, seed="again")
    state = new_match("crazy-eights", seats=4, seed="again")
    for move in outcome.moves:
        state.play(move)
    assert (state.to_move, state.places()) == (None, outcome.places)


@pytest.mark.parametrize("answer", [None, 7, "100", {"move": "7"}])
def test_an_illegal_answer_names_the_seat_and_the_legal_moves(answer):
    with pytest.raises(BadInput, match=r"seat 1: .* is not a legal move. The legal moves are"):
        simulate("down-under", [recorder([]), lambda message: answer], seed=1)
