"""The commands, the built-in opponent and the pages work with OpenSpiel's games."""

import json
import shutil
import subprocess
import sys
from random import Random

import pytest

from arena.games import get_game, simulate
from arena.protocol.wire import to_line
from arena.store.home import Home
from tests import needs, played
from tests.cli_helper import ROOT
from tests.served import BOT, Server

pyspiel = pytest.importorskip("pyspiel")

FOUR = "openspiel:connect_four"


def division(name, **rules):
    return played.division(f"openspiel:{name}", **rules)


def test_a_kit_and_the_search_play_connect_four_and_a_submission_is_then_checked_in_it(arena):
    arena("new", "mine")
    arena(
        "run",
        "--bot",
        "./mine",
        "--bot",
        "mcts",
        "--game",
        FOUR,
        "--deals",
        5,
        "--seed",
        1,
        "--name",
        "t",
        "--move-ms",
        20_000,
    )
    (board, _) = arena.boards("t").values()
    assert [(row["bot"], row["forfeits"]) for row in board["rows"]] == [("mcts", 0), ("mine", 0)]
    matches = arena.export("t")
    assert [each["moves"][:4] for each in matches[::2]] == [each["moves"][:4] for each in matches[1::2]]
    assert len({tuple(each["moves"][:4]) for each in matches}) == 5
    told = arena("replay", 1).stdout
    assert "the random opening is over" in told
    assert " 0  1  2  3  4  5  6" in told

    checked = arena("submit", "./mine").stdout
    assert (FOUR in checked, "down-under" in checked) == (True, False)
    assert "no evaluator" in arena.error("review", "t", "--bot", "mine")
    arena("close", "t", "--out", "audit")
    assert "10 matches verified" in arena("verify", "audit").stdout


def test_a_match_is_refused_under_another_release_of_the_library_and_its_board_stays(arena, monkeypatch):
    with Home(arena.home) as home:
        played.play(home, "t", ["plain", "bold"], [division("connect_four")])
    boards = arena.boards("t")
    with monkeypatch.context() as patch:
        patch.setattr(pyspiel, "__version__", "9.1.0")
        get_game.cache_clear()
        try:
            assert "revision 90100 is installed" in arena.error("replay", 1)
            assert arena.boards("t") == boards
        finally:
            get_game.cache_clear()


def test_a_replay_from_one_seat_shows_only_that_seats_text(arena):
    with Home(arena.home) as home:
        played.play(home, "t", ["plain", "bold"], [division("universal_poker", hands=2)], deals=1)
    names = arena.export("t")[0]["bots"]
    whole, own = arena("replay", 1).stdout, arena("replay", 1, "--seat", 0).stdout
    assert [f"{names[1]} sees" in whole, "chance:" in whole, "hand 2 ends" in whole] == [True] * 3
    assert [f"{names[1]} sees" in own, "chance:" in own, f"{names[0]} sees" in own] == [False, False, True]


@pytest.mark.edge
def test_a_page_draws_a_board_and_shows_a_seat_only_its_own_text(arena, page):
    with Home(arena.home) as home:
        for name in ("connect_four", "liars_dice"):
            played.play(home, name, ["plain", "bold"], [division(name)], deals=1)
    with Server(arena.home) as server:
        page.goto(f"{server.url}matches/1#move=4")
        assert [page.locator(each).count() for each in (".grid td", ".grid .disc", ".grid .last")] == [
            42,
            5,
            1,
        ]
        assert page.locator("#eyes").is_hidden()
        page.goto(f"{server.url}matches/3#move=0&seat=1")
        assert [page.locator(f'[data-seat="{seat}"] pre').count() for seat in (0, 1)] == [0, 1]
        assert all(
            FOUR in server.ask(path).text for path in ("rules", "protocol", "tournaments/connect_four")
        )
        assert "openspiel:chess" not in server.ask("rules").text


@pytest.mark.edge
def test_duels_tunings_and_a_class_work_in_such_a_game(arena):
    assert "is stronger" in arena("duel", "mcts", "random", "--game", FOUR).stdout
    search = "--param", "simulations=2:60", "--against", "random", "--matches", 40, "--seed", 1
    tuned = arena("tune", "mcts", "--game", FOUR, *search, code=1)
    assert "--simulations" in tuned.stdout
    arena.write("class/ada.py", BOT)
    arena("submit", "--each", "class", "--people", arena.write("list.csv", "id,name\nada,Ada"))
    arena("run", arena.write("c.toml", f'against = ["mcts"]\ndeals = 20\n[[division]]\ngame = "{FOUR}"'))
    (grade,) = json.loads(arena("grades", "c", "--against", "mcts", "--format", "json").stdout)
    assert grade["verdict"] == "not-stronger"
    arena("feedback", "c", "notes")
    assert next((arena.folder / "notes").iterdir()).read_text().count(" 0  1  2  3  4  5  6") > 2


@pytest.mark.edge
def test_the_uci_adapter_seats_stockfish(arena):
    needs.sandbox("bubblewrap")
    if not shutil.which("/usr/games/stockfish"):
        pytest.skip("it needs Debian's stockfish")
    engine = f"{ROOT / 'examples' / 'uci'} --nodes 2000"
    arena("run", "--bot", engine, "--bot", "random", "--game", "openspiel:chess", "--deals", 2, "--name", "t")
    best = arena.boards("t")["overall"]["rows"][0]
    assert (best["bot"], best["wins"], best["forfeits"]) == ("uci", 4, 0)


ODD_ENGINE = r"""#!/usr/bin/env python3
import sys
for line in sys.stdin:
    word = line.split()[0]
    print(line, file=sys.stderr, end="")
    answers = {
        "uci": b"id author Ren\xe9\noption name Skill Level type spin default 20\nuciok\n",
        "isready": b"readyok\n",
        "go": b"info string bestmove soon\n  bestmove a7b8Q ponder a8b8\n",
    }
    sys.stdout.buffer.write(answers.get(word, b""))
    sys.stdout.flush()
"""


def test_the_uci_adapter_takes_an_odd_engine_and_refuses_an_option_that_it_lacks(tmp_path):
    (tmp_path / "engine").write_text(ODD_ENGINE)
    (tmp_path / "engine").chmod(0o755)
    turn = {"type": "turn", "id": 1, "view": {"observation": "8/P7/8/8/8/8/8/k1K5 w - - 0 1"}, "events": []}
    lines = f'{{"type": "hello", "limits": {{"move_ms": 100}}}}\n{json.dumps(turn)}\n'

    def adapted(option):
        command = [sys.executable, ROOT / "examples/uci/bot.py", tmp_path / "engine", "--option", option]
        return subprocess.run(command, input=lines, capture_output=True, text=True)

    done = adapted("skill level=0")
    assert done.stdout.splitlines() == ['{"ready": true}', '{"id": 1, "move": "a7b8q"}']
    assert "setoption name Skill Level value 0" in done.stderr
    refused = adapted("SkillLevel=0")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "no option 'SkillLevel'. It has: Skill Level" in refused.stderr


def test_the_uci_adapter_sends_just_enough_moves_to_see_every_repetition(tmp_path):
    chess = pytest.importorskip("chess")
    (tmp_path / "engine").write_text(ODD_ENGINE)
    (tmp_path / "engine").chmod(0o755)
    messages, rng = [], Random(1)

    def player(message):
        return rng.choice(message["legal"]) if message["type"] == "turn" else None

    def recorded(message):
        messages.append(message)
        return player(message)

    for seed in range(2):
        simulate("openspiel:chess", [recorded, player], seed=seed)
    command = [sys.executable, ROOT / "examples/uci/bot.py", tmp_path / "engine"]
    done = subprocess.run(command, input=b"".join(map(to_line, messages)), capture_output=True, check=True)
    sent = [line for line in done.stderr.decode().splitlines() if line.startswith("position")]
    turns = [message for message in messages if message["type"] == "turn"]
    assert len(turns) > 100
    for line, turn in zip(sent, turns, strict=True):
        start, _, moves = line.removeprefix("position ").partition(" moves ")
        board = chess.Board() if start == "startpos" else chess.Board(start.removeprefix("fen "))
        for move in moves.split():
            board.push_uci(move)
        assert board.fen() == chess.Board(turn["view"]["observation"]).fen()
        assert board.halfmove_clock <= len(board.move_stack) <= board.halfmove_clock + 6
