"""A league of one bot's versions."""

import json
import re

import pytest

from arena.cli import console
from tests.served import BOT

GAME = ["--game", "down-under"]


def submit(arena, number, *flags, code=0):
    arena.write("mine.py", f"# {number}\n{BOT}" if code == 0 else "oops")
    return arena("submit", "mine.py", *GAME, *flags, code=code)


def test_versions_are_numbered_and_a_new_one_plays_only_its_own_tables(arena, monkeypatch):
    assert "mine@v1" in submit(arena, 1, "--note", "=first <try>").stderr
    submit(arena, 2, code=1)
    submit(arena, 3)
    league = ["run", "--bot", "mine@*", *GAME, "--deals", 1, "--workers", 1]
    assert "=first <try>" in arena(*league).stdout
    submit(arena, 4, "--note", "wider search")
    monkeypatch.setattr(console, "_STANDING_EVERY_SECONDS", 0)
    told = arena(*league).stderr
    assert "Played 4 matches" in told
    assert "So far in down-under" in told

    rows = arena.boards()["down-under"]["rows"]
    notes = {"mine@v1": "=first <try>", "mine@v3": "", "mine@v4": "wider search"}
    assert {row["bot"]: row["note"] for row in rows} == notes
    versions = json.loads(arena("bots", "mine", "--format", "json").stdout)
    assert [(row["number"], row["status"], row["current"]) for row in versions] == [
        (1, "passed", False),
        (2, "failed", False),
        (3, "passed", False),
        (4, "passed", True),
    ]
    (stored,) = json.loads(arena("tournaments", "--format", "json").stdout)
    moves = arena.export(stored["name"], "--moves", "--bot", "mine@v3")
    assert {move["bot"] for move in moves} == {"mine@v3"}
    assert all(0 < move["ms"] < 3000 for move in moves)


@pytest.mark.edge
def test_a_numbered_version_is_taken_wherever_a_bot_is(arena):
    submit(arena, 1, "--note", "first")
    submit(arena, 2, "--author", "Ada")
    arena("run", "--bot", "mine", "--bot", "random", *GAME, "--deals", 2, "--name", "t")
    played = arena("run", "--bot", "mine@*", "--bot", "random", *GAME, "--deals", 2, "--name", "t")
    assert "Played 8 matches" in played.stderr
    arena("duel", "greedy", "random", "--against", "mine@*", *GAME, "--max-deals", 2, "--name", "d", code=1)
    assert {name for match in arena.export("d") for name in match["bots"]} >= {"mine@v1", "mine@v2"}
    arena("duel", "mine@v2", "mine@v1", *GAME, "--max-deals", 2, code=1)
    arena("check", "mine@v1", *GAME)
    arena("play", "down-under", "mine@v1", "mine@v2")
    assert "no version v3" in arena.error("check", "mine@v3")
    assert "every version" in arena.error("duel", "mine@*", "random", *GAME)

    submit(arena, 1)
    assert "first" in arena("bots", "mine").stdout
    arena("report", "t", "site")
    assert "<small>first</small>" in (arena.folder / "site" / "index.html").read_text()
    assert (arena.folder / "site" / "bots" / "mine@v1.html").exists()
    arena("close", "t", "--out", "t.audit")
    assert "first" in arena("verify", "t.audit").stdout
    arena("forget", "--author", "Ada", "--yes")
    assert "first" not in {row["note"] for row in arena.boards("t")["down-under"]["rows"]}


@pytest.mark.edge
def test_each_name_that_a_league_prints_is_taken_back(arena):
    submit(arena, 1)
    submit(arena, 2)
    arena("run", "--bot", "mine@*", "--bot", "random", *GAME, "--deals", 1, "--name", "t")
    second = json.loads(arena("bots", "mine", "--format", "json").stdout)[1]["version"]
    in_full = f"mine@v2@{second[:7]}"
    arena("play", "down-under", in_full, "random")
    assert len(arena.export("t", "--bot", in_full)) == 4
    assert len(arena.export("t", "--bot", "mine@*")) == 6
    arena("report", "t", "site")
    assert "version&nbsp;2" in (arena.folder / "site" / "bots" / "mine@v2.html").read_text()

    arena("void", "t", "--bot", "mine@v2", "--reason", "a test", "--yes")
    assert {name for match in arena.export("t") for name in match["bots"]} == {"mine@v1", "random"}
    arena("retire", "mine")
    assert "mine is retired" in arena.error("run", "--bot", "mine@*", *GAME)


@pytest.mark.edge
def test_a_class_is_marked_against_a_numbered_version(arena):
    submit(arena, 1)
    submit(arena, 2)
    arena.write("in/ada.py", BOT)
    terms = 'against = ["mine@v1"]\ndeals = 2\n[marks]\nbeats = { "mine@v1" = 10 }\n'
    arena.write("class.toml", terms + '[[division]]\ngame = "down-under"')
    arena("submit", "--each", "in", "--for", "class.toml")
    arena("run", "class.toml")
    assert {name for match in arena.export("class") for name in match["bots"]} == {"ada", "mine@v1"}
    assert re.search(r"ada +ok +0 ", arena("grades", "class").stdout)


def test_a_duel_against_all_versions_plays_the_other_ones(arena):
    for number in (1, 2, 3):
        submit(arena, number)
    words = "mine@v3", "mine@v2", "--against", "mine@*", "--max-deals", 1, "--keep-luck", "--name", "d"
    arena("duel", *words, *GAME, code=1)
    tables = {tuple(sorted(match["bots"])) for match in arena.export("d")}
    assert tables == {("mine@v1", "mine@v2"), ("mine@v1", "mine@v3")}


def test_void_takes_a_numbered_version_outside_a_league(arena):
    for number in (1, 2):
        submit(arena, number)
        arena("run", "--bot", "mine", "--bot", "random", *GAME, "--deals", number, "--name", "t")
    said = arena("void", "t", "--bot", "mine@v1", "--reason", "a test", "--yes").stdout
    assert "drops 2 matches" in said
    assert len(arena.export("t")) == 4
