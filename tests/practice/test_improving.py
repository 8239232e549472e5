"""An author's loop: duels, tuning, times, and arguments."""

import json
import sqlite3
from contextlib import closing
from random import Random
from statistics import median

import numpy as np
import pytest

from arena.base.errors import BadInput
from arena.match.times import Times
from arena.practice.parameters import read_parameters
from arena.practice.tuning import DEFAULT_MATCHES, NEGLIGIBLE, share_out
from arena.rating.sequential import Duel
from arena.rating.surface import Surface, Trial, spread_out
from arena.submissions.lookup import split_arguments
from benchmarks import tune
from tests.cli_helper import ROOT

GAME = ("--game", "down-under", "--seed", 1, "--sandbox", "none", "--move-ms", 20_000)
GREEDY = (ROOT / "bots" / "greedy" / "bot.py").read_text()
# `greedy` with a share of random moves, which is least at --aim 7. It may also crash, think or hoard.
ADJUSTABLE = (
    GREEDY.partition('if __name__ == "__main__"')[0]
    + """
import argparse, time
parser = argparse.ArgumentParser()
for name, default in {"aim": 1.0, "idle": 0.0, "crash": 0.0, "think": 0.0, "hoard": 0.0}.items():
    parser.add_argument(f"--{name}", type=float, default=default)
options, bot = parser.parse_args(), Bot()
hoard = b"x" * int(options.hoard * 2**20)
for line in sys.stdin:
    message = json.loads(line)
    reply = bot.answer(message)
    if message["type"] == "start":
        is_first, is_doomed = True, bot.rng.random() < options.crash
    elif message["type"] == "turn":
        assert not is_doomed
        time.sleep(options.think * is_first)
        is_first = False
        if bot.rng.random() < abs(options.aim - 7) / 10:
            reply["move"] = bot.rng.choice(message["legal"])
    if reply:
        print(json.dumps(reply), flush=True)
"""
)


@pytest.fixture
def arena(arena):
    arena.write("mine/bot.py", ADJUSTABLE)
    return arena


def duel(arena, *words, code=0):
    return json.loads(arena("duel", *words, *GAME, "--format", "json", code=code).stdout)


def test_a_duel_goes_by_results_less_luck_and_keeps_its_method(arena):
    result = duel(arena, "careful", "greedy", "--name", "d", "--max-deals", 20, code=1)
    used = [match for match in arena.export("d", "--luck") if match["deal_number"] < result["matches"] / 2]
    own = [(match, match["bots"].index("careful")) for match in used]
    assert result["raw_score"] == pytest.approx(np.mean([match["places"][seat] == 1 for match, seat in own]))
    assert result["raw_score"] - result["score"] == pytest.approx(
        np.mean([m["luck"][seat] for m, seat in own]), abs=1e-4
    )
    again = arena("duel", "careful", "greedy", "--name", "d", "--max-deals", 20, "--keep-luck", *GAME, code=1)
    assert "stays so" in again.stderr
    assert f"scored {result['score']:.1%}" in again.stdout
    assert f"With it, the score is {result['raw_score']:.1%}" in again.stdout
    with closing(sqlite3.connect(next(arena.home.glob("*.db")))) as db, db:
        db.execute("UPDATE tournaments SET judged_by = 'another'")
    assert "evaluator that is not installed" in arena.error("duel", "greedy", "random", "--name", "d", *GAME)


@pytest.mark.parametrize("flags", [["--keep-luck"], ["--rule", "deck=lobo"]])
def test_a_duel_keeps_its_luck_when_asked_or_without_an_evaluator(arena, flags):
    result = duel(arena, "greedy", "random", *flags)
    assert result["score"] == result["raw_score"]
    assert result["forfeits"] == {"new": 0, "old": 0}


@pytest.mark.edge
def test_a_clean_up_is_not_worse_and_a_blunder_is(arena):
    same = duel(arena, "./mine --aim 7", "greedy", "--not-worse")
    assert (same["verdict"], same["score"]) == ("not-worse", 0.5)
    assert duel(arena, "./mine", "greedy", "--not-worse", code=1)["verdict"] == "worse"


@pytest.mark.parametrize(("score", "wrong", "most"), [(0.4, "not-worse", 0.065), (0.5, "worse", 0.08)])
def test_not_worse_errs_as_rarely_as_the_usual_question(score, wrong, most):
    rng, tests = Random(1), [Duel(0.1, not_worse=True) for _ in range(600)]
    for test in tests:
        while test.verdict == "undecided":
            test.add(sum(rng.random() < score for _ in range(2)))
    assert 0.005 < np.mean([test.verdict == wrong for test in tests]) < most


@pytest.mark.edge
def test_against_others_both_get_the_same_cards(arena):
    result = duel(arena, "greedy", "./mine", "--against", "careful", "--against", "random", "--name", "d")
    used = [match for match in arena.export("d") if match["deal_number"] < result["matches"] / 8]
    won = {
        name: np.mean([m["places"][m["bots"].index(name)] == 1 for m in used if name in m["bots"]])
        for name in ("greedy", "mine")
    }
    assert result["raw_score"] == pytest.approx(0.5 + won["greedy"] - won["mine"])
    assert not any({"greedy", "mine"} == set(match["bots"]) for match in used)
    assert "missing" not in arena("leaderboard", "d").stderr
    arena("close", "d", "--out", "d.audit")
    assert "missing" not in arena("verify", "d.audit").stdout
    assert (
        duel(arena, "./mine --aim 7", "greedy", "--against", "careful", "--max-deals", 5, code=1)["score"]
        == 0.5
    )


@pytest.mark.edge
def test_a_fault_fails_the_gate_whatever_the_verdict(arena):
    words = "./mine --aim 7 --crash 0.08", "random"
    assert duel(arena, *words)["verdict"] == "stronger"
    gated = duel(arena, *words, "--fail-on-fault", code=1)
    assert gated["verdict"] == "stronger"
    assert gated["forfeits"]["new"] > gated["forfeits"]["old"] == 0
    assert duel(arena, "./mine --crash 1", "random", "--fail-on-fault", code=1)["verdict"] == "undecided"


def test_a_bot_that_is_not_worse_still_fails_if_it_forfeits(arena):
    words = "./mine --aim 7 --crash 0.2", "random", "--not-worse", "--margin", 0.3, "--max-forfeits", 0
    result = duel(arena, *words, "--keep-luck", code=1)
    assert (result["verdict"], result["forfeits"]["new"] > 0) == ("not-worse", True)


@pytest.mark.edge
def test_tuning_finds_the_better_arguments_resumes_and_stays_off_the_boards(arena):
    words = (
        "tune",
        "./mine",
        "--param",
        "aim=0:10",
        "--param",
        "idle=-1.0:1",
        "--matches",
        960,
        "--keep-luck",
        *GAME,
    )
    tuned = json.loads(arena(*words, "--format", "json").stdout)
    assert [type(value) for value in tuned["best"].values()] == [int, float]
    assert abs(tuned["best"]["aim"] - 7) <= 2
    assert (tuned["verdict"], tuned["search_matches"]) == ("stronger", 960)
    # So few matches cannot show that a parameter is worth under five points.
    assert (tuned["unimportant"], list(tuned["undecided"])) == ([], ["idle"])
    (before,) = json.loads(arena("tournaments", "--format", "json").stdout)
    assert arena(*words).stdout.splitlines()[-1] == "--aim {aim} --idle {idle}".format(**tuned["best"])
    (after,) = json.loads(arena("tournaments", "--format", "json").stdout)
    assert (after["matches"], after["public"]) == (before["matches"], False)
    assert "no tournament" in arena.error("leaderboard", "--all")


@pytest.mark.edge
def test_a_small_search_in_a_bad_range_keeps_other_arguments_and_claims_nothing(arena):
    words = "--param", "aim=0:1", "--matches", 40, "--keep-luck", *GAME
    said = arena("tune", "./mine --aim 7 --idle=0.5", *words, code=1).stdout
    assert "ran with --idle=0.5 --aim " in said
    assert "best arguments" not in said
    tuned = json.loads(arena("tune", "./mine --aim 7 --idle=0.5", *words, "--format", "json", code=1).stdout)
    assert (tuned["best"], tuned["tried"]["aim"] in (0, 1)) == (None, True)
    assert "Keep the bot as it is" in said
    assert "does not matter" not in said


def test_arguments_that_differ_only_in_sign_give_different_names(arena):
    bots = "./mine --idle -0.5", "./mine --idle 0.5"
    board = arena("run", "--bot", bots[0], "--bot", bots[1], "--deals", 1, *GAME).stdout
    story = arena("play", "down-under", *bots).stdout
    assert all(name in text for name in ("mine-idle-minus-0.5", "mine-idle-0.5") for text in (board, story))


def test_a_bot_that_rejects_an_argument_is_reported_before_any_match(arena):
    said = arena.error("tune", "./mine", "--param", "depth=1:5", *GAME)
    assert "cannot play with --depth" in said
    assert "unrecognized arguments" in said
    assert (
        sum(stored["matches"] for stored in json.loads(arena("tournaments", "--format", "json").stdout)) == 0
    )


def test_the_search_beats_the_luckiest_trial():
    rng = np.random.default_rng(2)
    optima = rng.uniform(0.1, 0.9, (3, 2))
    misses = [
        [
            np.abs(point[:2] - optimum).max()
            for point in (tune.tuned(optimum, 0.1, rng)[0], tune.at_random(optimum, 0.1, rng))
        ]
        for optimum in optima
    ]
    ours, theirs = np.transpose(misses)
    assert ours.max() < 0.2
    assert ours.mean() < theirs.mean()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n=1:9", ["1", "5", "9"]),
        ("--x = -1:1.", ["-1.0", "0.0", "1.0"]),
        ("r=1e-5:3e-5", ["0.00001", "0.00002", "0.00003"]),
    ],
)
def test_a_parameter_is_whole_only_if_its_bounds_are(text, words):
    assert [read_parameters([text])[0].word(share) for share in (0, 0.5, 1)] == words


@pytest.mark.parametrize(
    "given", [["n"], ["n=3:1"], ["n=0,5:1"], ["n=1:nan"], ["n=1:2", "n=1:3"], ["n=1:1e99"]]
)
def test_a_bad_parameter_is_refused(given):
    with pytest.raises(BadInput, match="--param"):
        read_parameters(given)


def test_times_add_up_to_the_median_of_all_moves():
    rng, total, every = Random(1), Times(), []
    for _ in range(5):
        part, seconds = Times(), [rng.lognormvariate(-7, 2) for _ in range(401)]
        part.count_moves(seconds)
        total, every = total + part, every + seconds
    assert total.median_ms == pytest.approx(1000 * median(every), rel=0.03)
    assert (total.worst_ms, sum(total.moves.values())) == (1000 * max(every), len(every))


@pytest.mark.edge
def test_times_show_what_a_bot_used_and_a_check_warns(arena):
    bot, limits = "./mine --think 0.1 --hoard 80", ("--move-ms", 40, "--bank-ms", 60_000, "--memory-mb", 150)
    arena(
        "run", "--name", "t", "--bot", bot, "--bot", "random", "--game", "down-under", "--deals", 2, *limits
    )
    mine, other = arena.boards("t", "--times")["down-under"]["times"]
    assert mine["worst_ms"] > 50 > mine["median_ms"] > 0
    assert mine["bank_ms"] > 10
    assert mine["memory_mb"] > 80 > other["memory_mb"] > 1
    assert "peak memory" in arena("leaderboard", "t", "--times").stdout
    checked = arena("check", bot, "--game", "down-under", "--seats", 2, "--times", *limits).stdout
    assert "close to a limit: a move took" in checked
    assert "of 150 MB" in checked
    assert "median move" in checked
    assert len(duel(arena, "greedy", "random", "--max-deals", 2, "--times", code=1)["times"]) == 2


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        ("./mine --depth 3", ("./mine", ("--depth", "3"))),
        ("search --book 'a b/c'", ("search", ("--book", "a b/c"))),
        ("search fast", ("search", ("fast",))),
        ("my bot -v", ("my bot -v", ())),
        ("my bot -v --deep", ("my bot -v", ("--deep",))),
        ("'my bot -v' 3", ("my bot -v", ("3",))),
        ("./mine book/a.txt", ("./mine", ("book/a.txt",))),
        ("old bots/ann.py", ("old bots/ann.py", ())),
        ("./no such.py", ("./no such.py", ())),
    ],
)
def test_arguments_follow_a_bot_and_a_path_that_exists_stays_whole(arena, given, parts):
    arena.write("my bot -v/bot.py", "")
    assert split_arguments(given, arena.folder) == parts


@pytest.mark.edge
def test_arguments_go_wherever_a_bot_is_named(arena):
    arena(
        "run",
        "--name",
        "t",
        "--bot",
        "./mine --aim 7",
        "--bot",
        "./mine --aim 2",
        "--against",
        "./mine",
        "--deals",
        1,
        *GAME,
    )
    assert {name for match in arena.export("t") for name in match["bots"]} == {
        "mine-aim-7",
        "mine-aim-2",
        "mine",
    }
    assert "--aim 3" in arena("play", "down-under", "./mine --aim 3", "greedy").stdout
    assert "forfeit" in arena("rerun", 1, "--seat", 0, "--bot", "./mine --crash 1").stdout
    arena.write("t.toml", 'bots = ["greedy"]\ndeals = 1\n[[division]]\ngame = "down-under"')
    assert "against mine" in arena("run", "t.toml", "--name", "f", "--against", "./mine --aim 7").stdout


def test_the_default_search_can_tell_that_a_parameter_does_not_matter():
    budget, rng = share_out(DEFAULT_MATCHES, 1), np.random.default_rng(1)
    matches = 2 * budget.deals
    trials = []
    for number in range(budget.rounds):
        for point in spread_out(budget.trials, 2, rng):
            chance = 0.6 - 0.4 * (point[0] - 0.5) ** 2
            trials.append(Trial(point, rng.binomial(matches, chance) / matches, 0.25 / matches, number))
    surface = Surface(trials)
    assert surface.matters(0)
    assert surface.most_effect(1) < NEGLIGIBLE
