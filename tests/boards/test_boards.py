"""Boards from made-up results, and what they say."""

import csv
import io
import json
from collections import Counter

import pytest

from arena.boards.rated import rate, tournament_boards
from arena.boards.remarks import head_to_head
from arena.boards.rendering import render
from arena.boards.results import Competitor, Results
from arena.match.record import Division
from arena.protocol.wire import Limits
from arena.rating.tally import Tally
from arena.store.home import Home
from tests import played

DIVISION = Division("lobo", "down-under", 2, {"deck": "lobo", "repeats_cost": False}, Limits(), 1)
HOSTILE = '=SUM(A1);@x "q" <b>\x1b[31m|\né'


def tally(won, split, lost):
    """Deals that the first entrant won twice, once and never."""
    first, second = (b"\0\1", b"\1\0")
    result = Tally(2)
    result.add([[(first, b"\1\2"), (second, b"\2\1")]] * won)
    result.add([[(first, b"\1\2"), (second, b"\1\2")]] * split)
    result.add([[(first, b"\2\1"), (second, b"\1\2")]] * lost)
    return result


def boards(tables, *, author="", margin=None, **third):
    field = [
        Competitor("ant", author, "a1"),
        Competitor("bee", "", "b1"),
        Competitor("cat", "", "c1", **third),
    ]
    results = Results(DIVISION, field, [(pair, tally(*counts)) for pair, counts in tables.items()])
    results.margin, results.max_deals = margin, 100
    return rate([results], field)


CLOSE = {(0, 1): (26, 50, 24), (0, 2): (100, 0, 0), (1, 2): (100, 0, 0)}


def test_a_board_says_who_is_too_close_who_never_won_and_who_forfeited():
    text = render(boards(CLOSE, forfeits=Counter(timeout=2), first_forfeit=412), refer=lambda name, _: name)
    assert text.startswith("lobo · down-under · 2 seats · deck=lobo · 600 matches\n")
    assert [line.split()[:2] for line in text.splitlines()[2:5]] == [
        ["1–2", "ant"],
        ["1–2", "bee"],
        ["3", "cat"],
    ]
    assert "ant and bee are too close to call: arena duel ant bee --game down-under --rule deck=lobo" in text
    assert "cat never won" in text
    assert "cat forfeited 2 matches (timeout): arena replay 412" in text


def test_level_results_share_a_rank_whatever_the_names():
    for rated in boards({(0, 1): (0, 100, 0), (0, 2): (80, 20, 0), (1, 2): (80, 20, 0)}):
        assert [row.rank for row in rated.board.rows] == [1, 1, 3]


def test_a_clear_order_needs_no_remark():
    assert (
        len(render(boards({(0, 1): (50, 40, 10), (0, 2): (70, 27, 3), (1, 2): (50, 40, 10)})).splitlines())
        == 5
    )


def test_circular_results_are_said_to_be():
    text = render(boards({(0, 1): (80, 15, 5), (1, 2): (80, 15, 5), (0, 2): (5, 15, 80)}))
    assert "circular" in text
    assert "cat beats ant" in text


def test_an_auto_board_says_which_pairs_are_separated_level_and_open():
    text = render(boards(CLOSE, margin=0.02))
    assert "separated: bee > cat" in text
    assert "still open at max_deals: ant and bee" in text
    assert "level within 0.3: ant and bee" in render(boards(CLOSE, margin=0.3))


def test_head_to_head_and_seat_worth_give_the_scores():
    board = json.loads(render(boards(CLOSE), "json", head_to_head=True, seat_worth=True))["boards"][0]
    scores = {(pair["bot"], pair["against"]): pair["score"] for pair in board["head_to_head"]}
    assert (scores["ant", "bee"], scores["bee", "ant"], scores["cat", "ant"]) == pytest.approx(
        (0.51, 0.49, 0)
    )
    assert board["seat_worth"][0]["score"] == pytest.approx(350 / 600)
    assert "51.0%" in render(boards(CLOSE), head_to_head=True)
    assert "58.3%" in render(boards(CLOSE), seat_worth=True)


def test_the_overall_board_is_last_has_no_game_and_lists_the_disqualified_last():
    division, overall = json.loads(render(boards({(0, 1): (5, 5, 9)}, reason="build: no"), "json"))["boards"]
    assert (division["game"], overall["name"], "game" in overall) == ("down-under", "overall", False)
    assert [row["bot"] for row in overall["rows"]] == ["bee", "ant", "cat"]
    last = overall["rows"][-1]
    assert (last["status"], last["reason"]) == ("disqualified", "build: no")
    assert [last[key] for key in ("rank", "rank_range", "mu", "sigma", "interval")] == [None] * 5


def test_a_stranger_s_text_stays_text_in_every_format():
    made = boards(CLOSE, author=HOSTILE)
    assert json.loads(render(made, "json"))["boards"][0]["rows"][0]["author"] == HOSTILE
    assert all("\x1b" not in render(made, form) for form in ("table", "json", "csv", "markdown"))
    assert len(render(made).splitlines()) == len(render(boards(CLOSE)).splitlines())
    assert r"\<b\>" in render(made, "markdown")
    assert r"\|" in render(made, "markdown")
    text = render(made, "csv")
    assert text.startswith("\ufeffboard,rank,rank_range,bot,")
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]


@pytest.mark.parametrize("deals", range(1, 9))
def test_with_two_bots_the_rank_is_sure_exactly_when_their_score_is(tmp_path, deals):
    with Home(tmp_path) as home:
        tournament = played.play(home, "t", ["plain", "broken"], [played.division("down-under")], deals=deals)
    division, overall = tournament_boards(tournament)
    is_sure = head_to_head(division)[1][0][1].interval[0] > 0.5
    assert is_sure == (deals >= 5)
    assert [each.board.rows[0].rank_range for each in (division, overall)] == [(1, 1 if is_sure else 2)] * 2
