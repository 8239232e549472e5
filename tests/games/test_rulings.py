"""No offered rule gives a false result, and stored matches keep the rules that they were played by."""

import json
import sqlite3
from random import Random

import pytest

from arena.base.errors import BadInput, SetupError
from arena.games import get_game
from arena.games.stepping import SteppedMatch
from arena.match.record import Division
from arena.protocol.wire import Limits

pytest.importorskip("pyspiel")

from arena.games.openspiel import rulings

AS_IT_COMES = 20002
GO = "B b1, W a2, B c2, W b2, B d1, W e5, B PASS, W g5, B PASS, W e7, B a1, W c1"


def after(name, moves, *, is_corrected=True, **rules):
    game = get_game(f"openspiel:{name}")
    game = game if is_corrected else game.earlier[AS_IT_COMES]
    state = game.start(bytes(32), 2, game.rules(2, rules))
    for move in moves.split(", "):
        state.play(move)
    return state


@pytest.mark.parametrize(
    ("name", "rules", "moves", "repeat"),
    [("go", {"board_size": 9}, GO, "B b1"), ("lines_of_action", {}, "b1-b3, a2-c2, b3-b1", "c2-a2")],
)
def test_a_move_that_brings_back_a_board_is_forbidden_and_once_drew(name, rules, moves, repeat):
    now, before = (after(name, moves, is_corrected=each, **rules) for each in (True, False))
    assert set(before.legal_moves()) - set(now.legal_moves()) == {repeat}
    before.play(repeat)
    assert (before.to_move, before.places()) == (None, [1, 1])


@pytest.mark.parametrize(("name", "rules"), [("go", {"board_size": 3, "komi": 0.5}), ("lines_of_action", {})])
def test_exactly_the_moves_that_would_draw_by_repetition_are_forbidden(name, rules):
    game, forbidden = get_game(f"openspiel:{name}"), 0
    for seed in range(60 if name == "go" else 3):
        state, rng = game.start(bytes(32), 2, game.rules(2, rules)), Random(seed)
        while state.to_move is not None and state._state.move_number() < 80:
            inner = state._state
            children = {action: inner.child(action) for action in inner.legal_actions()}
            sound = [action for action, child in children.items() if not rulings._draws(child)]
            assert list(state.actions().values()) == sound
            forbidden += len(children) - len(sound)
            state.play(rng.choice(state.legal_moves()))
    assert forbidden > 0


def test_a_perpetual_check_must_stop_in_xiangqi():
    opening = "R(9,0)-(8,0), a(0,3)-(1,4), R(8,0)-(8,5), g(0,4)-(0,3), R(8,5)-(4,5), s(3,0)-(4,0)"
    there, back = "R(4,5)-(4,3), a(1,4)-(2,3)", "R(4,3)-(4,5), a(2,3)-(1,4)"
    moves = ", ".join([opening, there, back, there, back])
    now, before = (after("xiangqi", moves, is_corrected=each) for each in (True, False))
    assert set(before.legal_moves()) - set(now.legal_moves()) == {"R(4,5)-(4,3)"}


def test_a_check_in_xiangqi_is_one_that_openspiel_makes_the_other_side_answer():
    game, checks = get_game("openspiel:xiangqi"), 0
    for seed in range(4):
        state, rng = game.start(bytes(32), 2, game.rules(2)), Random(seed)
        while (player := state.to_move) is not None:
            state.play(rng.choice(state.legal_moves()))
            board = state._ruling._board
            assert board == "".join(str(state._state).split())
            # No legal move leaves the mover in check, and every mate is a check here.
            assert not rulings._gives_check(board, 1 - player)
            checks += rulings._gives_check(board, player)
    assert checks > 20


@pytest.mark.parametrize("is_hyper", [False, True])
def test_whoever_bears_off_all_checkers_wins(is_hyper):
    game, rng = get_game("openspiel:backgammon"), Random(1)
    state = game.start(bytes(32), 2, game.rules(2, {"hyper_backgammon": is_hyper}))
    while state.to_move is not None:
        last = state.to_move
        state.play(rng.choice(state.legal_moves()))
    assert (state.places()[last], state.places()[1 - last]) == (1, 2)


@pytest.mark.parametrize("name", ["hex", "havannah"])
def test_a_bot_chooses_whether_to_swap(name):
    game = get_game(f"openspiel:{name}")
    match, plain = (SteppedMatch(game, bytes(32), 2, game.rules(2, {"swap": each})) for each in (True, False))
    match.begin()
    assert len(match.moves) == 1
    assert len(match.legal) == len(plain.state.legal_moves())


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("connect_four", {"x_in_row": 8}),
        ("mnk", {"m": 3, "n": 4, "k": 5}),
        ("gomoku", {"size": 5, "connect": 6}),
        ("blotto", {"fields": 2}),
        ("pig", {"winscore": 1000, "horizon": 100}),
        ("go", {"board_size": 5, "komi": 25}),
        ("chinese_checkers", {"max_moves": 10}),
    ],
)
def test_rules_that_decide_every_match_alike_are_refused_unless_they_are_stored(name, rules):
    game = get_game(f"openspiel:{name}")
    with pytest.raises(BadInput, match="cannot be played by these rules"):
        game.rules(2, rules)
    assert game.read_rules(2, rules).items() >= rules.items()


def test_a_ruling_is_stated(arena):
    assert "pot or all in" in arena("rules", "openspiel:universal_poker").stdout
    assert "earlier board is forbidden" in arena("rules", "openspiel:go").stdout


@pytest.mark.parametrize("revision", [10601, 1060101])
def test_a_match_of_another_release_is_refused_with_the_command_that_installs_it(revision):
    with pytest.raises(SetupError, match=r"pip install open-spiel==1\.6\.1$"):
        Division("go", "openspiel:go", 2, {}, Limits(), revision).load_game()


def test_a_tournament_goes_on_and_verifies_by_the_rules_that_it_began_with(arena, monkeypatch):
    words = "run", "--bot", "random", "--bot", "mcts --simulations 2", "--name", "t", "--workers", 1
    words += "--game", "openspiel:backgammon", "--rule", "hyper_backgammon=true", "--deals"
    with monkeypatch.context() as patch:
        before = get_game("openspiel:backgammon").earlier[AS_IT_COMES]
        patch.setattr("arena.tournament.planning.find_game", lambda name, folder: before)
        arena(*words, 1)
    assert "goes on by the rules" in arena(*words, 2).stderr
    assert [match["places"] for match in arena.export("t")] == [[1, 1]] * 4
    arena("close", "t", "--out", "audit")
    arena("verify", "audit")


def test_a_report_that_cannot_replay_says_why_and_keeps_the_earlier_one(arena):
    arena.write("t.toml", 'bots = ["random", "greedy"]\ndeals = 1\n[[division]]\ngame = "openspiel:nim"')
    arena("run", "t.toml", "--workers", 1)
    arena("report", "t", "site")
    with sqlite3.connect(arena.home / "arena.db") as db:
        (terms,) = db.execute("SELECT terms FROM divisions").fetchone()
        db.execute("UPDATE divisions SET terms = ?", [json.dumps(json.loads(terms) | {"revision": 10601})])
    assert "pip install open-spiel==1.6.1" in arena.error("report", "t", "site")
    assert len(list(arena.folder.glob("site/matches/*"))) == 2


@pytest.mark.edge
def test_mcts_keeps_to_the_allowed_moves(arena):
    words = "--game", "openspiel:lines_of_action", "--deals", 1, "--name", "t"
    arena("run", "--bot", "mcts --simulations 3", "--bot", "random", *words)
    assert [match["faults"] for match in arena.export("t")] == [[], []]
