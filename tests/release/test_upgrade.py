"""A migration happens whole or not at all."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.release.homes import restore

KILLED_HALFWAY = """
import os, sqlite3
connect = sqlite3.connect
def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda statement: "INSERT INTO recipes" in statement and os.kill(os.getpid(), 9))
    return db
sqlite3.connect = doomed
from arena.cli import main
main(["tournaments"])
"""


def dump(home):
    with closing(sqlite3.connect(home / "arena.db")) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


@pytest.mark.parametrize("number", [1, 2])
def test_a_migration_that_is_killed_changes_nothing_and_is_done_by_the_next_command(arena, number):
    expected = restore(number, arena.home)
    before = dump(arena.home)
    killed = subprocess.run([sys.executable, "-c", KILLED_HALFWAY], cwd=arena.folder, env=arena.env)
    assert (killed.returncode, dump(arena.home)) == (-9, before)
    assert arena.export("spring") == expected["export"]
