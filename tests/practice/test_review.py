"""Luck and reviews on the command line."""

import json

import pytest

from arena.analysis.judge import network_for
from arena.analysis.review import decisions_of
from arena.games import get_game
from arena.games.crazy_eights import rules
from arena.games.keys import key_from_seed
from arena.match.referee import play_match
from arena.store.home import Home
from benchmarks.luck import GAMES
from benchmarks.strength import player, win_rate
from tests.analysis.test_luck import Last
from tests.cli_helper import ROOT, Arena
from tests.played import division, play

# It throws a chip away now and then, and says so in a note.
BLUNDERER = (
    (ROOT / "bots" / "careful" / "bot.py")
    .read_text()
    .replace(
        """            return {"id": message["id"], "move": self.choose(message)}""",
        """            move, costs = self.choose(message), self.strategy.costs
            total = message["view"]["total"]
            bad = [card for card in message["legal"] if costs(card, total)]
            if bad and not costs(move, total) and self.rng.random() < 0.04:
                return {"id": message["id"], "move": bad[0], "note": "planted"}
            return {"id": message["id"], "move": move}""",
    )
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("stored"))
    with Home(arena.home) as home:
        play(
            home, "mixed", ["plain", "noter", "clumsy"], [division("down-under"), division("crazy-eights", 3)]
        )
        play(home, "house", ["plain", "noter"], [division("down-under", deck="lobo")])
    return arena


def test_export_gives_each_seats_luck_where_an_evaluator_fits(stored):
    assert "crazy-eights cannot be judged" in stored("export", "mixed", "--luck").stderr
    for match in stored.export("mixed", "--luck"):
        if match["game"] == "down-under":
            assert match["luck"][0] == -match["luck"][1] != 0
        else:
            assert match["luck"] is None
    assert "luck" not in stored.export("mixed")[0]


@pytest.mark.parametrize(
    "words", ["export house --luck", "leaderboard house --without-luck", "review house --bot plain"]
)
def test_a_command_that_needs_an_evaluator_says_why_there_is_none(stored, words):
    assert "is for the default rules" in stored.error(*words.split())


def test_a_board_without_luck_keeps_its_ratings_and_agrees_with_the_export(stored):
    real, adjusted = (
        stored.boards("mixed", flag)["down-under"] for flag in ("--head-to-head", "--without-luck")
    )
    assert adjusted["rows"] == real["rows"]
    assert [pair["raw_score"] for pair in adjusted["head_to_head"]] == [
        pair["score"] for pair in real["head_to_head"]
    ]
    pair = next(
        pair for pair in adjusted["head_to_head"] if (pair["bot"], pair["against"]) == ("plain", "clumsy")
    )
    own = [
        (m, m["bots"].index("plain"))
        for m in stored.export("mixed", "--luck")
        if set(m["bots"]) == {"plain", "clumsy"}
    ]
    shares = [(match["places"][seat] == 1) - match["luck"][seat] for match, seat in own]
    assert pair["score"] == pytest.approx(min(1, sum(shares) / len(shares)), abs=1e-4)
    assert "without luck, ahead of" in stored("leaderboard", "mixed", "--without-luck").stdout


@pytest.mark.edge
@pytest.mark.parametrize(
    "words",
    [
        "export mixed",
        "export mixed --luck --events",
        "export mixed --moves",
        "leaderboard mixed --without-luck",
    ],
)
def test_several_processes_give_what_one_does(stored, request, words):
    alone = stored(*words.split()).stdout
    request.getfixturevalue("spread_at_once")
    assert stored(*words.split()).stdout == alone


@pytest.mark.edge
def test_a_review_finds_planted_blunders(arena):
    arena.write("mine.py", BLUNDERER)
    arena(
        "run",
        "--name",
        "t",
        "--bot",
        "mine.py",
        "--bot",
        "careful",
        "--game",
        "down-under",
        "--deals",
        20,
        "--seed",
        1,
    )
    done = arena("review", "t", "--bot", "mine", "--decisions", 1000, "--format", "json")
    worst, by_id = json.loads(done.stdout), {match["id"]: match for match in arena.export("t")}
    assert [list(mistake) for mistake in worst] == [["match", "move", "seat", "played", "best", "loss"]] * 10
    assert [mistake["loss"] for mistake in worst] == sorted(
        (mistake["loss"] for mistake in worst), reverse=True
    )
    for mistake in worst:
        match = by_id[mistake["match"]]
        assert (match["moves"][mistake["move"]], match["bots"][mistake["seat"]]) == (
            mistake["played"],
            "mine",
        )
    assert (
        sum(any(n["move"] == mistake["move"] for n in by_id[mistake["match"]]["notes"]) for mistake in worst)
        >= 7
    )
    assert "of 40 matches. --decisions 0" in done.stderr
    assert "can be wrong" in done.stderr


def test_a_match_is_split_into_luck_and_play(stored):
    match = next(
        played for played in stored.export("mixed", "--luck") if played["luck"] and not played["faults"]
    )
    lines = stored("review", match["id"]).stdout.splitlines()
    assert any(line.split() == ["the", "cards", f"{match['luck'][0]:+.0%}"] for line in lines)
    assert all(any(line.startswith(f"{name}'s play") for line in lines) for name in match["bots"])
    assert "with --bot" in stored.error("review", "mixed")


def test_a_judgement_does_not_depend_on_the_cards_that_the_seat_cannot_see(monkeypatch):
    terms = division("crazy-eights")
    network, game, deal = (
        network_for("crazy-eights", 2, terms.rules),
        get_game("crazy-eights"),
        key_from_seed(2),
    )

    def first_judgement():
        record = play_match(game, terms, deal, [Last(), Last()])
        decision = next(decisions_of(network, terms, deal, record))
        return decision.move, decision.judge(20), record.moves

    before, deal_round = first_judgement(), rules.deal_round

    def dealt_otherwise(*arguments):
        hands, piles = deal_round(*arguments)
        hands[1], piles.stock[:7] = piles.stock[:7], hands[1]
        return hands, piles

    monkeypatch.setattr("arena.games.crazy_eights.rules.deal_round", dealt_otherwise)
    after = first_judgement()
    assert before[0] == 0
    assert after[:2] == before[:2]
    assert after[2] != before[2]


def test_export_has_a_line_for_each_decision(stored):
    by_id, lines = {match["id"]: match for match in stored.export("mixed")}, stored.export("mixed", "--moves")
    assert len(lines) == sum(match["asked"] - len(match["faults"]) for match in by_id.values())
    for line in lines:
        match = by_id[line["match"]]
        assert line["move"] == match["moves"][line["index"]]
        assert (line["bot"], line["place"]) == (match["bots"][line["seat"]], match["places"][line["seat"]])
        assert line["move"] in line["legal"]
        assert line["view"]["hand"]
    assert stored.export("mixed", "--moves", "--bot", "noter") == [
        line for line in lines if line["bot"] == "noter"
    ]
    assert "whole matches" in stored.error("export", "mixed", "--moves", "--luck")


@pytest.mark.edge
@pytest.mark.parametrize("game", GAMES)
def test_expert_clearly_beats_random(game):
    rate, margin = win_rate(game, player("expert", 8), player("random"), 60, "test")
    assert rate - margin > 0.55


@pytest.mark.edge
def test_expert_plays_as_search_where_no_evaluator_fits_and_no_folder_takes_its_name(arena):
    def moves(bot, *flags):
        arena("play", "crazy-eights", bot, "greedy", "--seed", 3, "--move-ms", 20_000, *flags)
        name = json.loads(arena("tournaments", "--format", "json").stdout)[-1]["name"]
        (match,) = arena.export(name)
        assert not match["faults"]
        return match["moves"]

    assert moves("expert", "--seats", 3) == moves("search", "--seats", 3)
    own = moves("expert")
    arena.write("expert/bot.py", (ROOT / "bots" / "random" / "bot.py").read_text())
    assert moves("expert") == own != moves("random")
