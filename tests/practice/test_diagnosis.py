"""`new`, `check`, `play`, `matches`, `replay` and `rerun`, through the real command line."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from arena.bots.starters import KITS
from tests import needs
from tests.cli_helper import Arena
from tests.playing import MISBEHAVING

BUGGY = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready": true}', flush=True)
    elif message["type"] == "turn":
        print("thinking \\x1b[2J", file=sys.stderr)
        risk = 1 / (message["view"]["total"] % 20 - 19)
        reply = {"id": message["id"], "move": message["legal"][-1], "note": "last \\x1b[2J"}
        print(json.dumps(reply), flush=True)
"""


@pytest.fixture(scope="module")
def lost(tmp_path_factory):
    """A tournament with a bot that divides by zero, and the match that the board points to."""
    arena = Arena(tmp_path_factory.mktemp("lost"))
    arena.write("bots/mine.py", BUGGY)
    flags = ["--game", "down-under", "--deals", 15, "--seed", 1, "--name", "t", "--max-forfeits", 0]
    board = arena("run", "--bot", "bots/mine.py", "--bot", "greedy", *flags).stdout
    arena.hint = shlex.split(re.search(r"mine forfeited \d+ match\w* \(crash\): arena (.*)", board)[1])
    arena.match = next(match for match in arena.export("t") if match["id"] == int(arena.hint[1]))
    arena.seat = arena.match["bots"].index("mine")
    return arena


def test_a_bug_is_found_from_the_leaderboard_s_own_hint(lost):
    text = lost(*lost.hint).stdout
    assert "ZeroDivisionError" in text
    assert re.search(r'sent .*"total":[135]9,', text)
    assert "mine holds" in text
    assert "greedy holds" in text
    assert "place 2: mine (forfeit: crash)" in text
    assert "\x1b" not in text


def test_a_seat_s_replay_hides_the_other_seat_s_cards_notes_and_log(lost):
    text = lost(*lost.hint, "--seat", 1 - lost.seat).stdout
    assert "greedy holds" in text
    assert not re.search(r"mine holds|mine plays.*held|# last|ZeroDivisionError", text)


def test_the_input_reproduces_the_crash_and_the_log_shows_it(lost):
    sent = lost(*lost.hint, "--seat", lost.seat, "--input").stdout
    done = subprocess.run(
        [sys.executable, lost.folder / "bots/mine.py"], input=sent, capture_output=True, text=True
    )
    assert "ZeroDivisionError" in done.stderr
    assert [json.loads(line)["type"] for line in sent.splitlines()[:3]] == ["hello", "start", "turn"]
    log = lost(*lost.hint, "--log").stdout
    assert "ZeroDivisionError" in log
    assert r"thinking \x1b[2J" in log


def test_a_duel_names_forfeits_and_arguments(lost):
    flags = ["--game", "down-under", "--seed", 1, "--max-forfeits", 0, "--max-deals", 15, "--home", "duels"]
    text = lost("duel", "bots/mine.py --depth 2", "greedy", *flags, code=1).stdout
    assert "mine ran with --depth 2" in text
    hint = re.search(r"mine forfeited \d+ match\w* \(crash\): arena (.*)", text)[1]
    assert re.search(r"seat \d: mine@\w+ --depth 2", lost(*shlex.split(hint)).stdout)


def test_the_python_kit_can_be_stepped_through_in_the_debugger(lost):
    lost("new", "kit")
    saved = lost.write("input.txt", lost(*lost.hint, "--seat", lost.seat, "--input").stdout)
    done = subprocess.run(
        [sys.executable, "-m", "pdb", "bot.py"],
        input="import strategy\nbreak strategy.choose\ncontinue\np 'seat', turn.seat\nquit\ny\n",
        cwd=lost.folder / "kit",
        env={**lost.env, "BOT_INPUT": str(saved)},
        capture_output=True,
        text=True,
    )
    assert f"('seat', {lost.seat})" in done.stdout + done.stderr


def test_matches_finds_losses_and_faults(lost):
    def ids(*flags):
        return {int(line.split()[0]) for line in lost("matches", "t", *flags).stdout.splitlines()[1:]}

    lines = lost.export("t")
    assert ids("--faults") == {line["id"] for line in lines if line["faults"]}
    assert ids("--bot", "greedy", "--faults") == set()
    assert ids("--bot", "MINE", "--lost") == {
        m["id"] for m in lines if m["places"][m["bots"].index("mine")] == 2
    }


def test_rerun_repeats_a_match_and_names_the_move_that_a_fix_changes(lost):
    assert "No move differs" in lost("rerun", lost.match["id"]).stdout
    lost.write("fixed.py", BUGGY.replace("- 19", "- 19.5"))
    text = lost("rerun", lost.match["id"], "--seat", lost.seat, "--bot", "fixed.py").stdout
    assert (
        f"Move {lost.match['faults'][0]['move']} is the first that differs: fixed in seat {lost.seat} played"
        in text
    )
    assert "forfeited (crash)" in text


def test_a_name_on_a_board_can_be_played_although_it_came_by_path(lost):
    assert "seat 0: mine@" in lost("play", "down-under", "mine", "random").stdout


def test_the_seed_alone_fixes_the_cards_of_play(arena):
    def first_hands(*bots):
        return re.findall(r" holds (.*)", arena("play", "crazy-eights", *bots).stdout)[:2]

    assert first_hands("random", "random", "--seed", 7) == first_hands("greedy", "careful", "--seed", 7)
    assert first_hands("random", "random", "--seed", 7) != first_hands("random", "random", "--seed", 8)
    assert arena.export("play-2")[0]["bots"] == ["greedy", "careful"]


def test_a_human_plays_from_the_keyboard_and_sees_only_their_own_cards(arena):
    cards = "nonsense 2 3 4 5 6 7 8 9 11 22 33 44 55 66 76 -10 0 REVERSE x2".replace(" ", "\n") + "\n"
    done = arena("play", "down-under", "human", "greedy", "--seed", 1, input=cards * 200)
    assert "That is not a legal move" in done.stdout
    assert "human holds" in done.stdout
    assert "greedy holds" not in done.stdout
    assert "Stored as play-1" in done.stderr
    assert arena.export("play-1")[0]["bots"] == ["human", "greedy"]
    assert "input ended" in arena.error("play", "down-under", "human", "greedy", input="")


def test_a_human_may_type_a_move_with_a_space_and_in_any_case(arena):
    words = [f"{rank}{suit}" for rank in "a2345679tjqk" for suit in "cdhs"] + [
        f"8{suit} h" for suit in "cdhs"
    ]
    arena("play", "crazy-eights", "human", "greedy", "--seed", 2, input="\n".join([*words, ""]) * 60)
    (match,) = arena.export("play-1", "--events")
    assert {"seat": 0, "suit": "H"}.items() <= next(
        event for event in match["events"] if event.get("seat") == 0 and event.get("card", "").startswith("8")
    ).items()


@pytest.mark.edge
def test_check_tries_several_tables_and_house_rules(arena):
    done = arena("check", "search", "--game", "crazy-eights")
    assert len(re.findall(r"ms +ok", done.stdout)) == 3
    assert "house rules" in done.stdout
    assert "with a limit of 1,000 ms a move" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert {len(match["bots"]) for match in arena.export("check-search-1")} == {2, 3, 6}
    # The check makes the moves of `random` without starting it.
    assert "No move differs" in arena("rerun", arena.export("check-search-1")[-1]["id"]).stdout


def test_check_explains_a_fault_and_fails(arena):
    arena.write("mine/bot.py", MISBEHAVING.read_bytes())
    arena.write("mine/bot.toml", """run = ["python3", "bot.py", "--say", '{"id": $id, "move": 7}']""")
    text = arena("check", "mine", code=1).stdout
    assert "FAILED" in text
    assert re.search(r'sent +\{"type":"turn"', text)
    assert re.search(r'received +\{"id": 1, "move": 7\}', text)
    assert 'send "7", not 7' in text


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("import no_such_module", "activate an environment"),
        ("open('/no/weights.npy')", "use a relative path"),
    ],
)
def test_check_says_how_a_bot_gets_its_packages_and_data(arena, code, hint):
    assert hint in arena("check", arena.write("mine.py", code), code=1).stdout


@pytest.mark.edge
def test_a_kit_in_every_language_plays_a_tournament_with_no_fault(arena):
    for language in KITS:
        needs.toolchain(language)
        arena("new", language, "--lang", language)
    assert "exists already" in arena.error("new", "python")
    bots = [word for language in KITS for word in ("--bot", language)]
    terms = ["--seats", len(KITS), "--game", "crazy-eights", "--deals", 1]
    arena("run", *bots, *terms, "--name", "t")
    assert [(match["faults"], len(match["bots"])) for match in arena.export("t")] == [([], 8)] * 8
