"""Damage to a home is named, and a backup is a home."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import chdir, closing

import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.store.home import Home
from tests.cli_helper import Arena, eventually
from tests.playing import match_count
from tests.release.homes import restore

COMMANDS = [
    "verify spring",
    "replay 2",
    "export spring --events",
    "leaderboard spring --all-bots --method classic",
    "leaderboard --all",
    "matches spring",
    "bots --all",
    "tournaments",
    "token list",
    "close spring --force --out audit",
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    home = tmp_path_factory.mktemp("whole")
    restore(1, home)
    Home(home).close()
    return (home / "arena.db").read_bytes()


def overwrite(arena, store, at, noise):
    shutil.rmtree(arena.home, ignore_errors=True)
    (arena.folder / "audit").unlink(missing_ok=True)
    arena.write(".arena/arena.db", store[:at] + noise + store[at + len(noise) :])


def blob(store, tmp_path, query):
    (tmp_path / "copy").write_bytes(store)
    with closing(sqlite3.connect(tmp_path / "copy")) as db:
        (value,) = db.execute(query).fetchone()
    return value.encode() if isinstance(value, str) else value


def try_everywhere(arena, store, seed, times):
    rng = random.Random(seed)
    used = [at for at in range(0, len(store) - 16, 8) if any(store[at : at + 16])]
    for _ in range(times):
        at, noise = rng.choice(used), rng.choice([b"\xff" * 16, bytes(16), rng.randbytes(16), b"7" * 16])
        overwrite(arena, store, at, noise)
        for command in COMMANDS:
            with chdir(arena.folder):
                done = CliRunner(env={"ARENA_HOME": None}).invoke(main, command.split())
            assert done.exception is None or isinstance(done.exception, SystemExit), (
                at,
                noise,
                command,
                done.exc_info,
            )


@pytest.mark.edge
def test_sixteen_overwritten_bytes_anywhere_give_no_traceback(arena, store):
    try_everywhere(arena, store, 1, 15)


def test_a_damaged_match_is_named_and_closes_nothing(arena, store, tmp_path):
    overwrite(
        arena,
        store,
        store.index(blob(store, tmp_path, "SELECT moves FROM matches WHERE id = 2")),
        b"\xff" * 16,
    )
    assert "is damaged: match 2 cannot be read" in arena("verify", "spring", code=1).stderr
    for command in ("replay 2", "export spring", "close spring --out audit --force"):
        assert "match 2 cannot be read. Restore a backup" in arena.error(*command.split())
    assert not json.loads(arena("tournaments", "--format", "json").stdout)[0]["closed"]


def test_a_damaged_tally_gives_no_board(arena, store, tmp_path):
    at = store.rindex(blob(store, tmp_path, "SELECT tally FROM tables WHERE id = 1"))
    overwrite(arena, store, at + 2, b"\x70" * 4)
    assert re.search(
        r"the tally of table \d+ cannot be read", arena.error("leaderboard", "--all", "--all-versions")
    )


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
@pytest.mark.parametrize("format_1", [True, False])
def test_a_home_that_has_lost_its_store_is_not_taken_for_a_new_one(arena, damage, format_1):
    if format_1:
        restore(1, arena.home)
    else:
        arena("token", "add", "Ada")
    damage(arena.home / "arena.db")
    before = sorted((path, path.stat().st_size) for path in arena.home.rglob("*"))
    for command in ("tournaments", "run demo", "token add Bo", "backup copy"):
        assert "arena.db is now empty or missing" in arena.error(*command.split())
    assert sorted((path, path.stat().st_size) for path in arena.home.rglob("*")) == before


def test_a_home_that_others_can_read_gets_a_warning(arena):
    assert "Warning" not in arena("token", "add", "Ada").stderr
    for path in (arena.home, arena.home / "arena.db"):
        path.chmod(0o777)
    assert "other users can read the secret seeds" in arena("token", "add", "Bo").stderr


def test_a_backup_is_a_private_home_and_can_be_made_again(arena):
    expected = restore(1, arena.home)
    arena("backup", "copies/today")
    copy = arena.folder / "copies" / "today"
    assert [path.stat().st_mode & 0o077 for path in (copy, copy / "arena.db")] == [0, 0]
    assert arena.export("spring", "--home", copy) == arena.export("spring")
    arena("token", "add", "Newcomer")
    arena("backup", copy)
    assert "Newcomer" in arena("token", "list", "--home", copy).stdout

    assert "No move differs" in arena("rerun", expected["export"][0]["id"], "--home", copy).stdout
    assert "has changed since it was backed up" in arena.error("backup", copy)
    assert "is the home itself" in arena.error("backup", ".arena")
    assert "is not a backup of this home" in arena.error("backup", "copies")
    assert "there is no home" in arena.error("backup", "new", "--home", "nowhere")


def test_damage_never_spoils_an_earlier_backup(arena):
    restore(1, arena.home)
    arena("backup", "copy")
    for path in arena.home.glob("sources/*/mine.py"):
        path.write_text("")
    arena("backup", "copy")
    assert all(path.stat().st_size for path in arena.folder.glob("copy/sources/*/mine.py"))
    assert "a version of mine are damaged" in arena("backup", "other", code=1).stderr

    with (arena.home / "arena.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 16)
    assert "damaged" in arena.error("backup", "copy")
    assert "matches verified" in arena("verify", "spring", "--home", "copy").stdout


@pytest.mark.parametrize(
    "change",
    [
        "matches SET moves = x'ffff' WHERE id = 2",
        "tables SET tally = x'70707070' WHERE id = 1",
        "faults SET detail = '{'",
        "submissions SET report = '{'",
    ],
)
def test_a_value_that_cannot_be_read_never_replaces_a_backup(arena, change):
    restore(1, arena.home)
    arena("backup", "copy")
    before = (arena.folder / "copy/arena.db").read_bytes()
    with Home(arena.home) as home, home.writing():
        home.db.execute(f"UPDATE {change}")
    assert "cannot be read" in arena.error("backup", "copy")
    assert (arena.folder / "copy/arena.db").read_bytes() == before


def test_another_home_at_the_same_path_never_replaces_a_backup(arena):
    restore(1, arena.home)
    arena("backup", "copy")
    arena.home.rename(arena.folder / "old")
    arena("token", "add", "Ada")
    assert "holds a tournament that this home does not" in arena.error("backup", "copy")
    assert "matches verified" in arena("verify", "spring", "--home", "copy").stdout

    shutil.rmtree(arena.home)
    shutil.copytree(arena.folder / "copy", arena.home)
    arena("backup", "copy")


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ("DELETE FROM submissions WHERE id = 2", "a submission"),
        ("DELETE FROM tokens", "a token"),
        ("DELETE FROM matches WHERE id = (SELECT max(id) FROM matches)", "a match"),
    ],
)
def test_an_older_state_of_the_home_never_replaces_a_backup(arena, change, what):
    restore(1, arena.home)
    arena("backup", "copy")
    with Home(arena.home) as home, home.writing():
        for table in ("logs", "faults"):
            home.db.execute(f"DELETE FROM {table}")
        home.db.execute(change)
    assert f"holds {what} that this home does not" in arena.error("backup", "copy")


def test_a_backup_made_during_a_run_verifies(tmp_path):
    arena = Arena(tmp_path)
    flags = ["--bot", "greedy", "--bot", "random", "--game", "down-under", "--name", "t", "--workers", 1]
    with arena.start("run", *flags, "--deals", 10**6, "--sandbox", "none") as run:
        try:
            eventually(lambda: match_count(arena.home))
            arena("backup", "copy")
            assert run.poll() is None
        finally:
            run.terminate()
            run.communicate()
    assert f"{match_count(tmp_path / 'copy'):,} match" in arena("verify", "t", "--home", "copy").stdout


def test_a_reader_that_came_before_the_store_does_not_mark_it_as_used(tmp_path):
    class Overtaken(Home):
        def _prepare(self):
            (tmp_path / "arena.db").touch()
            super()._prepare()

    Overtaken(tmp_path, create=False).close()
    assert match_count(tmp_path) == 0
