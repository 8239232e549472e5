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
from tests.cli_helper import ROOT, Arena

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


READINGS_3 = [
    ["leaderboard", "swiss", "--format", "json"],
    ["leaderboard", "openings", "--format", "json"],
    ["grades", "marked", "--format", "json"],
]


ASSIGNMENT = """
against = ["greedy"]
deals = 2
max_deals = 4
deadline = 2100-01-01T00:00:00Z
[marks]
works = 50
beats = { greedy = 50 }
[exceptions]
"8" = { points = -5, reason = "no report" }
[[division]]
game = "GAME"
"""
SWISS = 'format = "swiss"\nrounds = 2\nbots = ["careful", "greedy", "random", "mine"]\ndeals = 2\n'
CUP = 'title = "The Cup"\nformat = "knockout"\nmethod = "elo"\nfrom = "swiss"\ntop = 2\ndeals = 2\n'
READINGS_4 = [
    ["grades", "lab-1", "--format", "json"],
    ["grades", "lab-2", "--format", "json"],
    ["leaderboard", "bids", "--format", "json", "--times"],
    ["leaderboard", "swiss", "--format", "json"],
    ["leaderboard", "cup", "--format", "json"],
    ["bots", "bidder", "--format", "json"],
    ["tournaments", "--format", "json"],
]
BIDS = ["run", "--bot", "bidder@*", "--bot", "auction/bots/high.py", "--game", "./auction", "--name", "bids"]


def use_formats(arena):
    division = '[[division]]\ngame = "down-under"\n'
    arena("run", arena.write("swiss.toml", SWISS + division))
    arena("run", arena.write("cup.toml", CUP + division))
    arena("close", "cup", "--out", "cup.jsonl")
    return json.loads(arena(*DUEL, code=1).stdout)


def use_a_program(arena):
    """A league of two versions with notes, in a game whose moves are not listed. `bids` stays open."""
    shutil.copytree(ROOT / "tests" / "referees" / "auction", arena.folder / "auction")
    for bid in (1, 2):
        source = arena.write("bidder.py", f"def bid(view):\n    return {{'bid': {bid}}}\n")
        arena("submit", source, "--game", "./auction", "--note", f"bids {bid}")
    arena(*BIDS, "--deals", 2)
    arena(*BIDS[:-1], "sold", "--deals", 1)
    arena("close", "sold", "--out", "sold.jsonl")


def use_a_class(arena):
    """A closed assignment, and an open one with another list, in which two students are a team."""
    people = "id,name,team\n7,A Student,TEAM\n8,Another Student,TEAM\n9,A Third Student,\n"
    for number, game, team in ((1, "down-under", ""), (2, "crazy-eights", "Red")):
        file = arena.write(f"lab-{number}.toml", ASSIGNMENT.replace("GAME", game))
        for student, choice in ((7, "0"), (9, "-1")):
            source = BOT.replace("CHOICE", choice).replace("== 33", f"== {1000 + number}")
            arena.write(f"in-{number}/{student}.py", source)
        class_list = arena.write("class.csv", people.replace("TEAM", team))
        arena("submit", "--each", f"in-{number}", "--people", class_list, "--for", file)
        arena("run", file)
    arena("close", "lab-1", "--out", "lab-1.jsonl")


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
    duel = use_formats(arena)
    use_a_program(arena)
    use_a_class(arena)
    expected = {
        "token": arena("token", "add", "An Author").stdout.strip(),
        "bots": json.loads(arena("bots", "--format", "json").stdout),
        "boards": arena.boards("spring", "--all-versions"),
        "export": arena.export("spring"),
        "duel": duel,
        "readings": [json.loads(arena(*words).stdout) for words in READINGS_4],
        "moves": arena.export("bids", "--moves"),
    }
    assert any(match["faults"] for match in expected["export"])
    folder.mkdir()
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    for audit in arena.folder.glob("*.jsonl"):
        shutil.copy(audit, folder)
    shutil.copytree(
        arena.folder / "auction", folder / "auction", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.rmtree(arena.home / "builds")
    shutil.make_archive(folder / "home", "zip", arena.home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        write(Arena(name), folder_of(FORMAT))
