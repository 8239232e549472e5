"""Forfeits, places, stand-ins, secrecy and legs, with real processes."""

import json
import os

import pytest

from arena.base.errors import SetupError
from arena.games import new_match
from arena.games.keys import bot_seed, stand_in_move
from arena.match.leg import Contender, seated, shake_hands
from arena.match.referee import play_match
from arena.match.retell import events_of, input_of, messages_of, steps_of
from arena.process.program import Program, Stage
from tests.match.tables import NO_SANDBOX, bot, deal, division, leg

GAMES = ["down-under", "crazy-eights"]


def match(table, jobs):
    with Stage(NO_SANDBOX) as stage, seated(jobs, table, stage) as players:
        return play_match(table.load_game(), table, deal(0), players)


@pytest.fixture
def sent(monkeypatch):
    """By process, in the order of their starts, all the bytes that it was sent."""
    everything = {}

    def recording(method):
        def record(program, data, *rest):
            everything[program] = everything.get(program, b"") + data
            return method(program, data, *rest)

        return record

    monkeypatch.setattr(Program, "exchange", recording(Program.exchange))
    monkeypatch.setattr(Program, "dismiss", recording(Program.dismiss))
    return everything.values()


def test_a_forfeit_that_leaves_one_seat_ends_the_match_at_once():
    record = match(division(), [bot("--at", 3, "--illegal"), bot()])
    assert record.places == [2, 1]
    assert len(record.moves) == record.faults[0].move


def test_a_later_forfeit_is_placed_ahead_of_an_earlier_and_behind_all_others():
    record = match(
        division(seats=4), [bot("--at", 1, "--illegal"), bot(), bot("--at", 4, "--exit", 1), bot()]
    )
    assert [fault.seat for fault in record.faults] == [0, 2]
    assert (record.places[0], record.places[2]) == (4, 3)


def test_seats_that_never_start_tie_for_last():
    broken = bot("--at", 0, "--exit", 1)
    assert match(division(seats=4), [broken, bot("--illegal"), broken, bot()]).places == [3, 2, 3, 1]
    assert match(division(), [broken, broken]).places == [1, 1]


def test_a_stand_in_makes_the_moves_that_the_deal_fixes_and_the_others_are_told(sent):
    table = division(seats=3)
    record = match(table, [bot("--illegal"), bot(), bot()])
    state, chosen = table.load_game().start(deal(0), 3, table.rules), 0
    for index, move in enumerate(record.moves):
        if state.to_move == 0 and len(legal := state.legal_moves()) > 1:
            assert move == stand_in_move(deal(0), index, legal)
            chosen += 1
        state.play(move)
    assert chosen > 1
    assert state.to_move is None
    assert [lines.count(b'{"event":"forfeit","seat":0}') for lines in sent] == [0, 1, 1]


@pytest.mark.parametrize("game", GAMES)
def test_a_seat_is_sent_every_event_once_and_no_card_of_another(game, sent):
    table = division(game, seats=3)
    record = match(table, [bot(), bot("--note", "psst"), bot()])
    truth = events_of(table, deal(0), record)
    for seat, lines in enumerate(sent):
        hello, start, *turns, end = map(json.loads, lines.splitlines())
        assert set(hello) == {"type", "protocol", "game", "seats", "rules", "limits"}
        assert start == {"type": "start", "seat": seat, "seed": bot_seed(deal(0), seat)}
        assert [turn["id"] for turn in turns] == list(range(1, len(turns) + 1))
        assert all(len(turn["legal"]) > 1 for turn in turns)
        assert end["places"] == record.places
        assert b"psst" not in lines
        told = [event for message in (*turns, end) for event in message["events"]]
        assert told == [as_seen_from(seat, event) for event in truth]


def as_seen_from(seat, event):
    if event["event"] == "deal":
        hands = [hand if owner == seat else ["?"] * len(hand) for owner, hand in enumerate(event["hands"])]
        return event | {"hands": hands}
    if event["event"] == "draw" and event["seat"] != seat:
        return event | {"cards": ["?"] * len(event["cards"])}
    return event


@pytest.mark.edge
@pytest.mark.parametrize("game", GAMES)
def test_retelling_gives_the_very_bytes_that_each_seat_was_sent(game, sent):
    table = division(game, seats=3, move_ms=20, bank_ms=30_000)
    record = match(table, [bot("--at", 1, "--sleep", 200), bot("--at", 2, "--illegal"), bot()])
    assert record.banks
    assert record.faults
    assert [input_of(table, deal(0), record, seat) for seat in range(3)] == list(sent)


def test_steps_hold_the_opening_every_move_and_every_forfeit():
    table = division(seats=3)
    record = match(table, [bot(), bot("--at", 2, "--illegal"), bot()])
    opening, *steps = steps_of(table, deal(0), record)
    assert (opening.seat, opening.events[0]["event"], len(opening.views)) == (None, "deal", 3)
    assert [step.move for step in steps if step.move] == record.moves
    assert [step.seat for step in steps if not step.move] == [1]
    turns = [
        told
        for seat in range(3)
        for told in messages_of(table, deal(0), record, seat)
        if told["type"] == "turn"
    ]
    assert len(turns) == record.asked


def test_one_process_plays_a_whole_leg(sent):
    assert len(leg(division(), [bot(), bot()], deals=4).matches) == 4
    counts = [[lines.count(b'"type":"%s"' % kind) for kind in (b"hello", b"start", b"end")] for lines in sent]
    assert counts == [[1, 4, 4]] * 2


def test_the_rotations_of_a_deal_put_each_bot_in_each_seat():
    seatings = [leg(division(seats=3), [bot()] * 3, rotation=turn).matches[0].seating for turn in range(3)]
    assert [sorted(seat) for seat in zip(*seatings, strict=True)] == [[0, 1, 2]] * 3


def test_the_match_after_a_fault_gets_a_new_process():
    matches = leg(division(), [bot("--one-in", 2, "--exit", 1), bot()], deals=6).matches
    due = [bot_seed(deal(played.deal_number), played.seating.index(0)) % 2 == 0 for played in matches]
    assert [bool(played.record.faults) for played in matches] == due
    assert set(due) == {True, False}


def test_a_leg_stops_when_a_bot_keeps_forfeiting_or_its_time_is_up():
    assert len(leg(division(), [bot("--illegal"), bot()], deals=9, max_forfeits=2).matches) == 2
    assert len(leg(division(), [bot(), bot()], deals=9, seconds=0).matches) == 1


def test_a_cancelled_leg_holds_no_unfinished_match():
    reading, writing = os.pipe()
    os.close(writing)
    outcome = leg(division(), [bot("--sleep", 60_000), bot()], cancel=reading)
    os.close(reading)
    assert (outcome.matches, outcome.starved) == ([], None)


def test_greeting_gives_the_fault_of_a_bot_that_does_not_start():
    with Stage(NO_SANDBOX) as stage:
        assert shake_hands(division(), Contender(bot()), stage) is None
        fault = shake_hands(division(), Contender(bot("--at", 0, "--log", "no model", "--exit", 2)), stage)
        assert stage.programs == []
    assert (fault.message, fault.log) == ("it exited with code 2", "no model\n")


def test_a_game_that_places_too_few_seats_is_named_and_gives_no_record(monkeypatch):
    table = division()
    monkeypatch.setattr(type(new_match(table.game, seats=2)), "places", lambda state: [1])
    with pytest.raises(SetupError, match=r"gave \[1\] from places"):
        match(table, [bot(), bot()])
