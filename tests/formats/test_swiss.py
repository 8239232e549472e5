"""Bots on like points meet, never twice."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest

from arena.audit.file import audit_lines
from arena.audit.verify import verify_lines
from arena.base.errors import BadInput, CheckFailed
from arena.formats import format_named
from arena.formats.swiss import Round, Swiss, SwissStandings
from arena.formats.swiss_pairing import pair_round, pair_with_repeats
from arena.model.parts import TieResult
from arena.store import roster
from arena.store.home import Home
from arena.store.loading import load_named
from arena.tournament.qualifying import qualify
from tests import played
from tests.playing import misbehaving, play

GAMES = [played.division("down-under"), played.division("crazy-eights")]
SEVEN = ["plain", "bold", "plain-2", "clumsy", "bold-2", "noter", "clumsy-2"]


def pairs(points, met=(), is_last=True):
    return sorted(pair_round(tuple(enumerate(points, 1)), frozenset(met), is_last=is_last))


def standings(arena):
    return json.loads(arena("leaderboard", "t", "--format", "json").stdout)["standings"]


def test_the_upper_half_of_a_group_meets_its_lower_half():
    assert pairs([0] * 6) == [(1, 4), (2, 5), (3, 6)]
    assert pairs([1, 1, 1, 0, 0, 0]) == [(1, 2), (3, 4), (5, 6)]


def test_a_group_stays_together_where_it_can():
    assert pairs([1, 1, 1, 1, 0, 0], met=[(2, 4)]) == [(1, 4), (2, 3), (5, 6)]


def test_the_bye_goes_to_the_lowest_bot_that_has_had_none():
    assert pairs([1, 1, 1, 0, 0])[0] == (0, 5)
    assert pairs([1, 1, 1, 1, 1], met=[(0, 5)])[0] == (0, 4)


def test_the_leaders_give_way_when_the_last_two_have_met():
    assert pairs([2, 2, 0, 0], met=[(3, 4)]) == [(1, 3), (2, 4)]
    assert pairs([0, 0, 0], met=combinations(range(1, 4), 2)) == []


@pytest.mark.parametrize("bots", [*range(2, 13), 33, 100])
def test_any_results_allow_the_default_rounds_with_no_repeat(bots):
    rounds = min((bots - 1).bit_length() + 2, bots - 1 + bots % 2)
    for seed in range(20 if bots < 10 else 2):
        rng, points, met = random.Random(seed), dict.fromkeys(range(1, bots + 1), 0.0), set()
        for number in range(1, rounds + 1):
            playing = tuple(sorted(points.items(), key=lambda each: -each[1]))
            drawn = pair_round(playing, frozenset(met), is_last=number == rounds)
            assert sorted(each for pair in drawn for each in pair if each) == sorted(points)
            assert met.isdisjoint(drawn)
            met.update(drawn)
            for a, b in drawn:
                won = rng.choice([0, 0.5, 1]) if a else 1
                points[b] += won
                if a:
                    points[a] += 1 - won


def test_a_second_bye_comes_before_a_repeat_and_as_few_pairs_repeat_as_can():
    byes = [(0, 1), (0, 2), (0, 3)]
    assert pair_with_repeats([1, 2, 3], Counter([*byes, (1, 2), (2, 3)])) == [(0, 2), (1, 3)]
    assert pair_with_repeats([1, 2, 3, 4], Counter([(1, 2), (1, 3), (1, 4), (3, 4)])) == [(1, 3), (2, 4)]
    everyone = Counter(combinations(range(1, 5), 2))
    assert pair_with_repeats([1, 2, 3, 4], everyone + Counter([(1, 2), (3, 4)])) == [(1, 3), (2, 4)]


def test_a_field_that_shrinks_still_plays_its_rounds_on_new_deals(arena):
    with Home(arena.home) as home:
        bots = ["broken", "plain", "bold", "noter", "clumsy"]
        tournament = played.play(home, "t", bots, GAMES[:1], kind="swiss", out_after=5)
    rounds = tournament.standings.rounds
    results = [
        result
        for each in rounds
        for result in each.results.values()
        if result.decided_by != "disqualification"
    ]
    assert (len(rounds), max(result.meeting for result in results)) == (5, 1)
    assert {result.matches for result in results} == {6}
    assert sum("broken" not in match["bots"] for match in arena.export("t")) == 6 * len(results)
    arena("close", "t", "--out", "audit")
    assert tournament.standings.as_text(markdown=False) in arena("verify", "audit").stdout


WITH_REPEATS = ["broken", "plain", "bold", "noter", "clumsy"]


@pytest.mark.parametrize("name", WITH_REPEATS[1:])
def test_forgetting_a_bot_keeps_each_of_its_meetings(arena, name):
    with Home(arena.home) as home:
        roster.add(home, name, "Ada", played.bot(name).source_hash, is_strangers=False)
        before = played.play(home, "t", WITH_REPEATS, GAMES[:1], kind="swiss", out_after=5).standings
        arena("forget", "--author", "Ada", "--yes")
        after = load_named(home, "t").standings
    assert [row._replace(bot="") for row in after.rows] == [row._replace(bot="") for row in before.rows]
    assert [[r.points for r in each.results.values()] for each in after.rounds] == [
        [r.points for r in each.results.values()] for each in before.rounds
    ]
    arena("verify", "t")


def test_a_void_drops_a_second_meeting_that_was_paired_from_its_matches(arena):
    with Home(arena.home) as home:
        before = played.play(home, "t", WITH_REPEATS, GAMES[:1], kind="swiss", out_after=5)
        for name in WITH_REPEATS[1:]:
            arena("void", "t", "--bot", name, "--reason", "a bad hour", "--yes")
            left = load_named(home, "t").standings.ties
            seed_of = {name: seed for seed, name in enumerate(before.standings.names, 1)}
            for match in arena.export("t"):
                pair = tuple(sorted(seed_of[each] for each in match["bots"]))
                assert match["deal_number"] < 3 * (left[pair].meeting + 1)
            assert (
                played.play(home, "t", WITH_REPEATS, GAMES[:1], kind="swiss", out_after=5).standings
                == before.standings
            )


def test_unplayed_rounds_do_not_lower_a_tiebreak():
    def won(winner, how="points"):
        return TieResult(how, winner)

    rounds = [
        Round({(1, 2): won(1), (3, 4): won(3)}, 5),
        Round({(1, 3): won(1, "disqualification"), (4, 5): won(5)}, 2),
    ]
    rounds.append(Round({(1, 5): won(1), (2, 4): won(2)}, None))

    def tiebreaks(edition):
        rows = SwissStandings("abcde", rounds, 3, edition, is_finished=True).rows
        return [row.tiebreak for row in sorted(rows)]

    # The points are 3, 2, 1, 0 and 2. Seed 3 has left before the last round.
    assert tiebreaks(1) == [2 + 1 + 2, 3 + 0, 0 + 3, 1 + 2 + 2, 0 + 3]
    assert tiebreaks(2) == [2 + 3 + 2, 3 + 2 + 0, 0 + 3, 1.5 + 2 + 2, 2 + 0 + 3]


def test_a_stored_swiss_keeps_the_edition_that_it_began_with():
    assert format_named("swiss", {"rounds": 3}) == Swiss(3, edition=1)
    assert format_named("swiss", Swiss(3).settings) == Swiss(3, edition=2)


def test_the_standings_follow_from_the_matches(arena):
    with Home(arena.home) as home:
        tournament = played.play(home, "t", SEVEN, GAMES, kind="swiss")
    ahead, matches = Counter(), Counter()
    for match in arena.export("t"):
        (a, b), (first, second) = match["bots"], match["places"]
        ahead.update({(a, b): second - first, (b, a): first - second})
        matches[frozenset((a, b))] += 1
    assert Counter(matches.values()) == {12: 5 * 3}

    rows = standings(arena)
    points = {row["bot"]: row["points"] for row in rows}
    for row in rows:
        leads = {b: lead for (a, b), lead in ahead.items() if a == row["bot"]}
        assert row["byes"] == 5 - len(leads) <= 1
        assert row["points"] == row["byes"] + sum((lead > 0) + (lead == 0) / 2 for lead in leads.values())
        assert row["tiebreak"] == sum(map(points.get, leads)) + row["byes"] * row["points"]
    assert 0 in ahead.values()
    assert rows == sorted(rows, key=lambda row: (-row["points"], -row["tiebreak"]))
    assert len(arena.boards("t")["overall"]["rows"]) == 7
    qualified = [points[each.name] for each in qualify(tournament, "next", None)[0]]
    assert qualified == [row["points"] for row in rows]


def test_it_resumes_and_then_closes_verifies_and_has_its_page(arena, tmp_path):
    with Home(tmp_path / "unbroken") as home:
        unbroken = played.play(home, "t", SEVEN, GAMES, kind="swiss", rounds=3).standings
    with Home(arena.home) as home:
        played.play(home, "t", SEVEN, GAMES, kind="swiss", rounds=3, rotations=[0])
        assert "round 1 of 3 is not finished" in arena("leaderboard", "t").stdout
        assert "--force" in arena.error("close", "t", "--out", "audit")
        assert played.play(home, "t", SEVEN, GAMES, kind="swiss", rounds=3).standings == unbroken
    arena("close", "t", "--out", "audit")
    assert unbroken.as_text(markdown=False) in arena("verify", "audit").stdout
    arena("report", "t", "site")
    assert "Round&nbsp;3" in (arena.folder / "site/index.html").read_text()


def test_an_audit_cannot_have_other_seeds_or_fewer_rounds(tmp_path):
    with Home(tmp_path) as home:
        text, *lines = audit_lines(home, played.play(home, "t", SEVEN, GAMES[:1], kind="swiss", rounds=2))
    header = json.loads(text)
    for changes in ({"seeds": header["seeds"][::-1]}, {"format_keys": {"rounds": 1, "edition": 2}}):
        with pytest.raises(CheckFailed, match="do not bring together"):
            verify_lines([json.dumps(header | changes), *lines], "audit")


def test_a_disqualified_bot_loses_its_pairing_and_plays_no_further_round(arena):
    with Home(arena.home) as home:
        played.play(home, "t", ["broken", "plain", "bold", "noter"], GAMES, kind="swiss", out_after=5)
    assert standings(arena)[-1] | {"tiebreak": 0} == {"bot": "broken", "points": 0, "byes": 0, "tiebreak": 0}
    assert {frozenset(m["bots"]) for m in arena.export("t") if "broken" in m["bots"]} == {
        frozenset(["broken", "bold"])
    }
    arena("verify", "t")


def test_forgetting_a_bot_changes_nobodys_points(arena):
    with Home(arena.home) as home:
        roster.add(home, "bold", "Ada", played.bot("bold").source_hash, is_strangers=False)
        played.play(home, "t", SEVEN, GAMES, kind="swiss")
    before = json.dumps(standings(arena))
    arena("forget", "--author", "Ada", "--yes")
    assert json.dumps(standings(arena)) == before.replace('"bold"', '"(forgotten)"')
    arena("verify", "t")


def test_a_void_drops_the_rounds_that_were_paired_from_its_matches(arena):
    with Home(arena.home) as home:
        before = played.play(home, "t", SEVEN, GAMES, kind="swiss").standings
        arena("void", "t", "--bot", "plain", "--reason", "a bad hour", "--yes")
        assert (len(load_named(home, "t").standings.rounds), len(arena.export("t"))) == (1, 2 * 12)
        assert played.play(home, "t", SEVEN, GAMES, kind="swiss").standings == before


def test_a_run_plays_every_round_and_then_keeps_its_rounds(arena):
    keys = {
        "format": "swiss",
        "bots": ["greedy", "random", misbehaving("dead", "--exit", 1, "--at", 0), misbehaving("first")],
        "seed": 1,
    }
    play(arena.home, **keys, rounds=2)
    assert sum(row["points"] for row in standings(arena)) == 4
    assert "Nothing to play" in play(arena.home, **keys, rounds=2)
    with pytest.raises(BadInput, match='other "rounds"'):
        play(arena.home, **keys, rounds=3)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"rounds": 3}, '"rounds" has no effect without format = "swiss"'),
        ({"format": "swiss", "rounds": 0}, '"rounds" must be at least 1'),
        ({"format": "swiss", "deals": "auto"}, "fixed number of deals"),
        ({"format": "swiss", "division": {"game": "down-under", "seats": 3}}, "two seats"),
    ],
)
def test_keys_that_do_not_fit_are_refused(tmp_path, keys, words):
    with pytest.raises(BadInput, match=words):
        play(tmp_path, bots=["greedy", "random"], **keys)


def test_it_has_no_result_before_it_has_seeds(tmp_path):
    with Home(tmp_path) as home:
        unseeded = replace(played.play(home, "t", SEVEN, GAMES, kind="swiss"), seeds=())
    assert (unseeded.standings.is_finished, unseeded.standings.outcome) == (False, "it has not begun")


def test_a_round_that_is_decided_without_a_match_has_a_result(arena):
    dead = {"name": "dead", "bot": str(arena.write("dead.py", "raise SystemExit(1)"))}
    for seed in (1, 2, 3):
        play(
            arena.home, name=f"t{seed}", format="swiss", rounds=1, seed=seed, bots=["greedy", dead, "random"]
        )
        with Home(arena.home) as home:
            assert load_named(home, f"t{seed}").standings.is_finished
