"""A migration happens whole or not at all."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests import needs
from tests.cli_helper import eventually
from tests.release.homes import restore, within
from tests.release.terms import grades_of
from tests.served import Server

KILLED_HALFWAY = """
import os, sqlite3, sys
connect = sqlite3.connect
def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda statement: sys.argv[1] in statement and os.kill(os.getpid(), 9))
    return db
sqlite3.connect = doomed
from arena.cli import main
main(["tournaments"])
"""


def dump(home):
    with closing(sqlite3.connect(home / "arena.db")) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def killed_at(arena, statement):
    command = [sys.executable, "-c", KILLED_HALFWAY, statement]
    return subprocess.run(command, cwd=arena.folder, env=arena.env).returncode


@pytest.mark.parametrize("number", [1, 2])
def test_a_migration_that_is_killed_changes_nothing_and_is_done_by_the_next_command(arena, number):
    expected = restore(number, arena.home)
    before = dump(arena.home)
    assert (killed_at(arena, "INSERT INTO recipes"), dump(arena.home)) == (-9, before)
    assert arena.export("spring") == [
        {**match, "scores": None, "reason": None} for match in expected["export"]
    ]


@pytest.mark.edge
def test_a_class_of_release_1_2_0_outlives_killed_migrations_and_its_site_names_nobody(arena):
    grades = restore(3, arena.home, "term")["grades"]
    before = dump(arena.home)
    for statement in ("CREATE TABLE owners", "DROP TABLE old_hand_ins", "user_version = 4"):
        assert (killed_at(arena, statement), dump(arena.home)) == (-9, before)
    for name, rows in grades.items():
        assert [row["bot"] for row in grades_of(arena, name)] == [row["bot"] for row in rows]

    bots = {row["bot"] for rows in grades.values() for row in rows if row["bot"]}
    paths = ["", "api/tournaments", *(f"matches/{number}" for number in range(1, 200, 7))]
    for name in grades:
        paths += [f"tournaments/{name}", *(f"tournaments/{name}/bots/{bot}" for bot in bots)]
    with Server(arena.home) as server:
        pages = "".join(server.ask(path).text for path in paths)
    assert grades["lab-1"][0]["bot"] in pages
    assert [row["name"] for row in grades["lab-1"] if row["name"] in pages] == []


@pytest.mark.edge
def test_a_home_that_release_1_1_0_left_in_mid_term_goes_on_and_keeps_its_secrets(arena):
    """It has a class with pseudonyms, a private run, an unfinished knockout, and a frozen ladder whose server
    was killed with an upload pending.
    """
    needs.sandbox("bubblewrap")
    expected = restore(2, arena.home, "mid-term")
    before = dump(arena.home)
    for statement in ("ADD COLUMN bot_id", "DROP TABLE old_hand_ins", "user_version = 4"):
        assert (killed_at(arena, statement), dump(arena.home)) == (-9, before)
    for name, text in expected["files"].items():
        arena.write(name, text)

    assert within(expected["matches"], {name: arena.export(name) for name in expected["matches"]})
    assert within(expected["grades"], json.loads(arena("grades", "class", "--format", "json").stdout))
    assert within(expected["cup"], json.loads(arena("leaderboard", "cup", "--format", "json").stdout))
    assert "champion: " in arena("run", "cup.toml").stdout
    assert "matches verified" in arena("verify", "cup").stdout

    with Server(arena.home, "--ladder", arena.folder / "club.toml", "--workers", 1) as server:
        assert server.checked(expected["token"], "waiting")["status"] == "passed"
        eventually(lambda: any("waiting" in match["bots"] for match in arena.export("club")))
        assert within(expected["frozen board"], server.ask("api/tournaments/club/leaderboard").json)
        assert sorted(each["name"] for each in server.ask("api/tournaments").json) == expected["public"]
        paths = ["", "api/play", *(f"tournaments/{name}" for name in expected["matches"])]
        pages = "".join(server.ask(path).text for path in [*paths, *(f"matches/{n}" for n in range(1, 60))])
        hidden = [*expected["matches"]["secret"], *expected["matches"]["class"]]
        assert {server.ask(f"matches/{match['id']}").status for match in hidden} == {404}
    assert [each for each in ("Student", "after-the-freeze", "waiting") if each in pages] == []
