"""Duels and tunings at more than two seats."""

import json
from statistics import fmean

import pytest

import arena as api
from tests.served import BOT

FOUR = ("--game", "down-under", "--seats", 4, "--seed", 1)


def score_of(name, matches):
    """How often the bot finished ahead of each other seat."""
    shares = []
    for match in (played for played in matches if name in played["bots"]):
        places = list(match["places"])
        own = places.pop(match["bots"].index(name))
        shares += [(own < place) + (own == place) / 2 for place in places]
    return fmean(shares)


def test_new_takes_each_seat_among_copies_of_old(arena):
    words = "duel", "greedy", "random", *FOUR, "--max-deals", 50, "--name", "d"
    result = json.loads(arena(*words, "--format", "json").stdout)
    matches = arena.export("d")
    assert (result["verdict"], result["matches"], result["draws"], result["elo"]) == (
        "stronger",
        200,
        None,
        None,
    )
    assert {(match["deal_number"], match["bots"].index("greedy")) for match in matches} == {
        (deal, seat) for deal in range(50) for seat in range(4)
    }
    assert {match["bots"].count("random") for match in matches} == {3}
    assert result["score"] == pytest.approx(score_of("greedy", matches))
    firsts = sum(match["places"][match["bots"].index("greedy")] == 1 for match in matches)
    assert f"It came first in {firsts} of its 200 matches" in arena(*words).stdout
    arena("verify", "d")


def test_a_bot_scores_a_half_against_itself(arena):
    bot = arena.write("first.py", BOT)
    result = api.duel(bot, bot, "crazy-eights", seats=3, max_deals=4, home=arena.home)
    assert (result.verdict, result.matches, result.score) == ("undecided", 12, pytest.approx(0.5))


def test_against_opponents_the_score_is_a_half_plus_the_lead(arena):
    words = "duel", "greedy", "random", *FOUR, "--against", "careful", "--max-deals", 5, "--name", "d"
    result = json.loads(arena(*words, "--format", "json", code=1).stdout)
    new, old = (score_of(name, arena.export("d")) for name in ("greedy", "random"))
    assert (result["matches"], result["score"]) == (40, pytest.approx(min(1, 0.5 + new - old)))


def test_a_table_that_the_game_lacks_is_refused(arena):
    assert "seats" in arena.error("duel", "greedy", "random", "--game", "down-under", "--seats", 99)


@pytest.mark.edge
def test_a_tuning_spends_its_matches_at_the_larger_table(arena):
    arena.write("first.py", BOT)
    words = "tune", "first.py", *FOUR, "--param", "x=1:9", "--name", "t", "--matches"
    assert "at least 80" in arena.error(*words, 79)
    assert json.loads(arena(*words, 160, "--format", "json", code=1).stdout)["search_matches"] == 160
    assert {len(match["bots"]) for match in arena.export("t")} == {4}
