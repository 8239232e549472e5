"""A small home and an audit file from each released store format.

`python -m tests.release.homes` writes those of the present format. It never replaces released ones.
"""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from arena.store.migrations import FORMAT
from tests.cli_helper import Arena

HERE = Path(__file__).parent

SPRING = """
bots = ["greedy", "random", "mine"]
deals = 4

[limits]
max_forfeits = 0

[[division]]
game = "down-under"

[[division]]
name = "eights-party"
game = "crazy-eights"
seats = 3
rules = { twos_draw_two = true }
"""

# It knows its check by the move time, and otherwise forfeits now and then.
BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        is_check = message["limits"]["move_ms"] == 999
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print("a line of the log", file=sys.stderr)
        move = "resign" if message["view"].get("total") == 33 and not is_check else message["legal"][CHOICE]
        print(json.dumps({"id": message["id"], "move": move, "note": "à propos"}), flush=True)
"""


def within(old, new):
    """Whether `new` has all of `old`. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return new == (pytest.approx(old, abs=1e-4) if isinstance(old, float) else old)


def folder_of(number):
    return HERE / f"format-{number}"


def restore(number, home, folder=""):
    with zipfile.ZipFile(folder_of(number) / folder / "home.zip") as archive:
        archive.extractall(home)
    return json.loads((folder_of(number) / folder / "expected.json").read_text())


DUEL = ["duel", "careful", "greedy", "--game", "crazy-eights", "--max-deals", "5", "--format", "json"]
TUNE = ["tune", "search", "--game", "crazy-eights", "--param", "playouts=1:9", "--matches", "40"]
READINGS = [
    ["leaderboard", "cup", "--format", "json", "--times"],
    ["grades", "class", "--against", "greedy", "--format", "json"],
    ["tournaments", "--format", "json"],
]


def use_format_2(arena):
    """A class, a voided gauntlet, a knockout, a duel without luck and a tuning. Return what they say."""
    division = '\ndeals = 2\n[[division]]\ngame = "crazy-eights"'
    arena.write("handed-in/7.py", BOT.replace("CHOICE", "0"))
    people = arena.write("class.csv", "id,name\n7,A Student\n8,Another Student\n")
    arena("submit", "--each", "handed-in", "--people", people, "--anonymous", "--move-ms", 999)
    (pseudonym,) = (
        bot["name"] for bot in json.loads(arena("bots", "--format", "json").stdout) if not bot["author"]
    )
    arena.write("class.toml", f'bots = ["{pseudonym}"]\nagainst = ["greedy"]{division}')
    arena("run", "class.toml")
    arena("void", "class", "--reason", "a bad hour", "--yes")
    arena("run", "class.toml")
    arena("retire", pseudonym)
    top = 'title = "The Cup"\nformat = "knockout"\nmethod = "elo"\nbots = ["careful", "greedy", "random"]'
    arena("run", arena.write("cup.toml", top + division))
    arena("close", "cup", "--out", "cup.jsonl")
    answers = {"duel": json.loads(arena(*DUEL, code=1).stdout), "tune": arena(*TUNE).stdout.splitlines()[-1]}
    return answers | {"readings": [json.loads(arena(*words).stdout) for words in READINGS]}


MARKED = """
bots = ["*"]
against = ["greedy"]
deals = 2
since = 2020-01-01
deadline = 2100-01-01
[marks]
works = 50
beats = { greedy = 50 }
[exceptions]
"8" = { deadline = 2100-02-01, reason = "an extension" }
[[division]]
game = "crazy-eights"
"""
SWISS = """
format = "swiss"
rounds = 2
play = true
bots = ["careful", "greedy", "random", "counter.py"]
deals = 2
[[division]]
game = "down-under"
"""
READINGS_3 = [
    ["leaderboard", "swiss", "--format", "json"],
    ["leaderboard", "openings", "--format", "json"],
    ["grades", "marked", "--format", "json"],
]


def use_format_3(arena):
    """Marks and an exception, Swiss with play allowed, metrics, and a game with openings.

    Return what they say.
    """
    arena.write("later/8.py", BOT.replace("CHOICE", "-1"))
    arena("submit", "--each", "later", "--move-ms", 999)
    arena("run", arena.write("marked.toml", MARKED))
    arena("close", "marked", "--out", "marked.jsonl")
    counter = (
        BOT.replace("CHOICE", "0")
        .replace("== 33", "== -1")
        .replace('"note"', '"metrics": {"depth": 2}, "note"')
    )
    arena.write("counter.py", counter)
    arena("run", arena.write("swiss.toml", SWISS))
    arena("close", "swiss", "--out", "swiss.jsonl")
    bots = ["--bot", "random", "--bot", "counter.py"]
    arena("run", *bots, "--game", "openspiel:tic_tac_toe", "--deals", 2, "--name", "openings")
    readings = [json.loads(arena(*words).stdout) for words in READINGS_3]
    return {"readings": readings, "moves": arena.export("swiss", "--moves", "--bot", "counter")[:3]}


def write(arena, folder):
    arena.write("spring.toml", SPRING)
    for choice in ("0", "-1"):
        source = arena.write("source/mine/bot.py", BOT.replace("CHOICE", choice)).parent
        arena.write("source/mine/bot.toml", 'run = "python3 bot.py"\nseats = [2, 3]\n')
        arena("submit", source, "--author", "An Author", "--move-ms", 999)
        arena("run", "spring.toml")
    arena("run", "spring.toml", "--name", "winter", "--deals", 2)
    arena("close", "winter", "--out", "audit.jsonl")
    arena("play", "crazy-eights", "mine", "random")
    newer = use_format_2(arena)
    expected = {
        "newer": newer,
        "format 3": use_format_3(arena),
        "token": arena("token", "add", "An Author").stdout.strip(),
        "bots": json.loads(arena("bots", "--format", "json").stdout),
        "boards": arena.boards("spring", "--all-versions"),
        "export": arena.export("spring"),
    }
    assert any(match["faults"] for match in expected["export"])
    folder.mkdir()
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    for audit in arena.folder.glob("*.jsonl"):
        shutil.copy(audit, folder)
    shutil.rmtree(arena.home / "builds")
    shutil.make_archive(folder / "home", "zip", arena.home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        write(Arena(name), folder_of(FORMAT))
