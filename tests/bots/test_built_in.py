import runpy
import shlex
import subprocess
import sys
import tomllib
from collections import Counter

import pytest

from arena.base.bundled import DATA
from arena.games import get_game, simulate
from benchmarks import strength
from tests.bots.piped import piped
from tests.games.conftest import plugin  # noqa: F401 (a fixture)
from tests.games.positions import crazy_eights, down_under

HOUSE_RULES = dict.fromkeys(
    ["twos_draw_two", "jacks_skip", "aces_reverse", "draw_until_playable", "points"], True
)
TABLES = [
    ("down-under", 2, {}),
    ("down-under", 8, {"deck": "lobo", "repeats_cost": True}),
    ("crazy-eights", 2, {"queen_draws_five": False}),
    ("crazy-eights", 7, HOUSE_RULES),
    ("high-card", 3, {}),
]


def command(name):
    manifest = tomllib.loads((DATA / "bots" / name / "bot.toml").read_text())
    return [word.format(python=sys.executable) for word in shlex.split(manifest["run"])]


def code(name):
    return runpy.run_path(str(DATA / "bots" / name / "bot.py"))


@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize("name", ["random", "greedy", "careful", "search"])
@pytest.mark.parametrize(("game", "seats", "rules"), TABLES)
def test_a_process_makes_the_legal_moves_of_a_fresh_bot_whatever_it_played_before(name, game, seats, rules):
    others = [strength.player("greedy") for _ in range(seats - 1)]
    with piped(command(name) + ["--playouts", "8"] * (name == "search"), DATA / "bots" / name) as process:
        simulate(game, [process, *others], rules=rules, seed="before")
        outcome = simulate(game, [*others, process], rules=rules, seed=1)
    fresh = strength.player(name, 8) if name == "search" else strength.player(name)
    assert simulate(game, [*others, fresh], rules=rules, seed=1) == outcome


@pytest.mark.parametrize(
    ("game", "state", "move"),
    [
        ("down-under", down_under("2 9 8 0 76", "2", total=24), "8"),
        ("crazy-eights", crazy_eights("8H 3S KS", "2C", top="5S"), "KS"),
        ("crazy-eights", crazy_eights("8H 3D 4D KC", "2C", top="5S"), "8H:D"),
    ],
)
def test_greedy_plays_its_highest_safe_card_and_its_eights_last(game, state, move):
    assert (
        code("greedy")["STRATEGIES"][game](state.legal_moves(), state.view(0), get_game(game).rules(2))
        == move
    )


@pytest.mark.parametrize(("game", "seats", "rules"), TABLES[:4])
def test_carefuls_count_is_the_stock_and_the_other_hands(game, seats, rules):
    rules = get_game(game).rules(seats, rules)
    state, count = (
        get_game(game).start(bytes(32), seats, rules),
        code("careful")["STRATEGIES"][game](seats, rules).count,
    )
    events = state.opening
    while state.to_move is not None:
        count.follow(get_game(game).conceal(events, 0))
        hidden = Counter(card for pile in (*state.hands[1:], state.piles.stock) for card in pile)
        assert +Counter(count.unseen(state.hands[0])) == hidden
        events = state.play(state.legal_moves()[-1])


def test_search_refuses_to_play_without_playouts():
    run = [sys.executable, DATA / "bots" / "search" / "bot.py", "--playouts", "0"]
    result = subprocess.run(run, input="", capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (
        2,
        "bot.py: error: --playouts must be at least 1",
    )


def test_both_seatings_of_a_deal_cancel_out_between_equal_bots():
    assert strength.win_rate(
        "crazy-eights", strength.player("greedy"), strength.player("greedy"), 20, "even"
    ) == (0.5, 0)


@pytest.mark.parametrize("game", ["down-under", "crazy-eights"])
def test_greedy_clearly_beats_random(game):
    rate, margin = strength.win_rate(game, strength.player("greedy"), strength.player("random"), 100, "quick")
    assert rate - margin > 0.5
