"""A program's game in the match loop, with players in this process and a real referee."""

import json
import shlex
import subprocess

import pytest

from arena.base.errors import GameFailed
from arena.games.keys import key_from_seed
from arena.match.record import Division, Fault
from arena.match.referee import Forfeit, play_match
from arena.match.retell import WrongRecord, check_record, messages_of, play_again
from arena.protocol.wire import to_line
from arena.referees import dialogue, process, trial
from arena.referees.finding import find_game
from arena.referees.moves import as_move, is_too_deep, json_of, value_of
from tests.cli_helper import ROOT

DEAL = key_from_seed(1)
AUCTION = str(ROOT / "tests" / "referees" / "auction")


class Bidder:
    """Makes these moves, and then repeats the last. The name of a fault forfeits."""

    def __init__(self, *moves):
        self.moves = list(moves)

    def begin(self, match, seat, record):
        self.seat = seat

    def choose(self, match):
        move = self.moves.pop(0) if len(self.moves) > 1 else self.moves[0]
        if move in ("timeout", "crash"):
            raise Forfeit(Fault(len(match.moves), self.seat, move, ""))
        return as_move({"bid": move} if isinstance(move, int) else move)

    def finish(self, match, places):
        pass


def played(*players, **rules):
    game = find_game(AUCTION)
    division = Division.of(game, len(players), rules)
    return division, play_match(game, division, DEAL, players)


def lines_of(division, record):
    return play_again(division, DEAL, record).dialogue.sent


def test_the_referee_gets_the_moves_of_a_step_together_and_its_scores_give_the_places():
    division, record = played(Bidder(1), Bidder(2))
    start, *steps = map(json.loads, lines_of(division, record))
    rules = {"rounds": 3, "trouble": "", "padding": 0}
    assert start == {"type": "start", "seats": 2, "rules": rules, "seed": 0, "watched": False} | {
        "seed": dialogue.seed_of(DEAL)
    }
    assert 2**32 < start["seed"] < 2**53
    assert steps == [{"type": "moves", "moves": [{"bid": 1}, {"bid": 2}], "faults": [None, None]}] * 3
    assert (record.places, record.scores[0], record.reason) == ([2, 1], 0, "the lots are sold")
    assert (division.limits.move_ms, division.limits.bank_ms) == (5000, 2000)


def test_a_bot_is_sent_its_own_view_and_events_and_an_empty_list_of_moves():
    division, record = played(Bidder(1), Bidder(2))
    _, turn, _, _, end = (json.loads(to_line(sent)) for sent in messages_of(division, DEAL, record, 1))
    assert (turn["legal"], turn["events"]) == ([], [{"event": "lot", "step": 0}])
    assert list(turn["view"]) == ["worth", "padding"]
    assert end == {"type": "end", "places": [2, 1], "events": [{"event": "closed"}]}


def test_a_seat_that_forfeits_is_reported_once_and_the_match_goes_on_without_it():
    division, record = played(Bidder(9, "timeout"), Bidder(1))
    _, _, second, third = map(json.loads, lines_of(division, record))
    assert (second["moves"], second["faults"]) == ([None, {"bid": 1}], ["timeout", None])
    assert (third["moves"], third["faults"]) == ([None, {"bid": 1}], [None, None])
    assert (record.places, record.scores[0], record.asked) == ([2, 1], None, 5)


@pytest.mark.parametrize(
    ("players", "places"),
    [
        ([["crash"], ["timeout"], [1]], [2, 2, 1]),
        ([[["no bid"]], ["timeout"], [1]], [2, 2, 1]),
        ([[1, "crash"], [None], [1]], [2, 3, 1]),
        ([["crash"], [1, None], [1, 1, "crash"]], [3, 2, 1]),
    ],
)
def test_seats_that_forfeit_in_one_step_tie_and_a_later_forfeit_is_ahead(players, places):
    division, record = played(*(Bidder(*moves) for moves in players))
    assert record.places == places
    check_record(division, DEAL, record)


def test_a_move_that_the_referee_calls_illegal_forfeits_with_its_words_and_cannot_be_hidden():
    division, record = played(Bidder(1), Bidder(1, [7]))
    assert record.faults == [Fault(4, 1, "illegal", "that is no bid", received="[7]")]
    record.faults.clear()
    with pytest.raises(WrongRecord, match="fault"):
        check_record(division, DEAL, record)


@pytest.mark.parametrize(("key", "value"), [("scores", [5, 6]), ("scores", None), ("reason", "bribery")])
def test_a_record_with_another_result_is_wrong(key, value):
    division, record = played(Bidder(1), Bidder(2))
    setattr(record, key, value)
    with pytest.raises(WrongRecord, match=key):
        check_record(division, DEAL, record)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("crash", "exited with code 1"),
        ("text", "not JSON"),
        ("latin-1", "not UTF-8"),
        ("short", '"turns" for 1 seat, and there are 2'),
        ("no-view", "missing required field view"),
        ("numbers", "as strings"),
        ("nothing", 'neither "turns" nor "scores"'),
        ("unscored", "no score to seat 1"),
        ("both", 'both "turns" and "scores"'),
        ("twice", "more than one line"),
    ],
)
def test_a_fault_of_the_referee_is_no_bot_s(trouble, cause):
    with pytest.raises(GameFailed, match="No bot was blamed") as failed:
        played(Bidder(1), Bidder(2), trouble=trouble)
    assert cause in str(failed.value)
    assert '  sent      {"type":"moves"' in str(failed.value)


@pytest.mark.edge
def test_the_error_has_the_log_and_a_command_that_repeats_the_match():
    with pytest.raises(GameFailed, match="log       the referee's last words") as failed:
        played(Bidder(1), Bidder(2), trouble="crash")
    command = shlex.split(str(failed.value).partition("  repeat ")[2])
    again = subprocess.run(command, capture_output=True, text=True)
    assert (again.returncode, "the referee's last words" in again.stderr) == (2, True)
    assert again.stdout.splitlines()[-1].startswith('> {"type":"moves","moves":[{"bid":1},{"bid":2}]')


@pytest.mark.edge
@pytest.mark.parametrize(
    ("limit", "value", "rules", "cause"),
    [
        ((process, "REPLY_SECONDS"), 3, {"trouble": "hang"}, "no answer within 3 s"),
        ((process, "LINE_LIMIT"), 2**20, {"padding": 2**20}, "over 1 MiB"),
        ((dialogue, "STEP_LIMIT"), 50, {"rounds": 51}, "after 50 steps"),
    ],
)
def test_a_referee_has_limits(monkeypatch, limit, value, rules, cause):
    monkeypatch.setattr(*limit, value)
    with pytest.raises(GameFailed, match=cause):
        played(Bidder(1), Bidder(2), **rules)


def test_the_order_of_keys_is_no_difference_and_a_seed_that_is_not_used_is_noticed():
    for trouble, matters in (("any-order", True), ("no-chance", False)):
        lines = lines_of(*played(Bidder(1), Bidder(2), trouble=trouble, rounds=20))
        trial.require_repeatable(find_game(AUCTION), lines, later=False)
        assert trial.seed_matters(find_game(AUCTION), lines) == matters


@pytest.mark.parametrize("value", ["N", "", "1", 1, 1.5, None, True, "\0[1]", {"é": [None, 2**70]}, []])
def test_any_json_value_is_a_move(value):
    move = as_move(value)
    assert (value_of(move), json.loads(json_of(move)), type(value_of(move))) == (value, value, type(value))


def test_a_move_may_be_nested_32_deep():
    assert [is_too_deep(json.loads("[" * depth + "]" * depth)) for depth in (32, 33)] == [False, True]
