"""Matches that repeat, and moves that a game conceals."""

import json
from pathlib import Path

import pytest

from arena.games import get_game
from arena.games.chance import deal_matters
from arena.publish.frames import replay_of
from arena.store import matches
from arena.store.home import Home
from tests.played import division, play
from tests.playing import misbehaving

SMALL = Path(__file__).with_name("small")
BOTS = ["plain", "bold"]


@pytest.fixture
def home(arena, monkeypatch):
    monkeypatch.syspath_prepend(SMALL)
    with Home(arena.home) as home:
        yield home
    get_game.cache_clear()


def test_a_game_has_chance_if_its_deal_ever_matters(home):
    found = {name: deal_matters(name, 2, get_game(name).rules(2)) for name in ("bids", "coin", "down-under")}
    assert found == {"bids": False, "coin": True, "down-under": True}


@pytest.mark.parametrize(
    "keys", [{}, {"kind": "gauntlet", "opponents": ["plain"]}], ids=["round robin", "gauntlet"]
)
def test_the_same_two_matches_a_hundred_times_are_as_sure_as_once(arena, home, keys):
    for name, deals in (("once", 1), ("often", 100)):
        play(home, name, BOTS, [division("bids")], deals=deals, **keys)
    once, often = (arena.boards(name, "--head-to-head")["bids"] for name in ("once", "often"))
    assert [row["rank_range"] for row in often["rows"]] == [[1, 2], [1, 2]]
    assert (often["rows"][0]["bot"], often["rows"][0]["wins"]) == ("bold", 200)
    for key in ("rows", "head_to_head", *(["scores"] if keys else [])):
        assert often[key][0]["interval"] == pytest.approx(once[key][0]["interval"], abs=1e-5)
    assert "198 of these matches repeat another" in arena("leaderboard", "often").stdout
    arena("verify", "often")


def test_a_short_game_with_chance_may_repeat_honestly(arena, home):
    play(home, "t", BOTS, [division("coin")], deals=100)
    assert [row["rank_range"] for row in arena.boards("t")["coin"]["rows"]] == [[1, 1], [2, 2]]
    assert "repeat" not in arena("leaderboard", "t").stdout


def test_a_tie_of_identical_matches_is_not_clear(arena, home):
    play(home, "t", BOTS, [division("bids")], deals=50, kind="knockout")
    ((tie,),) = json.loads(arena("leaderboard", "t", "--format", "json").stdout)["bracket"]
    assert (tie["winner"], tie["clear"]) == ("bold", False)
    arena("verify", "t")


@pytest.mark.edge
def test_a_duel_and_auto_deals_stop_once_matches_only_repeat(arena):
    arena.env["PYTHONPATH"] = str(SMALL)
    first = misbehaving("first")["bot"]
    last = arena.write("last.py", Path(first).read_text().replace('["legal"][0]', '["legal"][-1]'))
    said = arena("duel", last, first, "--game", "bids", code=1).stdout
    assert "undecided whether last is stronger" in said
    assert "98 of those repeat another" in said
    arena("run", "--bot", last, "--bot", first, "--game", "bids", "--deals", "auto", "--name", "t")
    assert arena.boards("t")["bids"]["matches"] == 40


def test_a_replay_from_one_seat_tells_no_concealed_move(arena, home):
    play(home, "t", ["plain", "plain-too"], [division("bids")], deals=1)
    assert "walrus" in arena("replay", 1).stdout
    assert "walrus" in arena("replay", 1, "--seat", 0).stdout
    assert "walrus" not in arena("replay", 1, "--seat", 1).stdout
    match = matches.get(home, 1)
    frame = replay_of(match.division, match.deal, match.record, match.names).frames[1]
    assert ("walrus" in frame.said, "walrus" in frame.seen[1]) == (True, False)
