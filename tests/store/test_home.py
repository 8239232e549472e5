import sqlite3
from contextlib import closing

import pytest

from arena.errors import BadInput, StoreError
from arena.store import roster, schema
from arena.store.home import Home


def sql(path, statement):
    with closing(sqlite3.connect(path / "arena.db", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def snapshot(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.is_file()}


def test_a_new_home_is_private_in_wal_mode_and_has_format_2(tmp_path):
    Home(tmp_path / "home").close()
    assert sql(tmp_path / "home", "PRAGMA journal_mode") == [("wal",)]
    assert sql(tmp_path / "home", "PRAGMA user_version") == [(2,)]
    assert (tmp_path / "home").stat().st_mode & 0o777 == 0o700


def test_reading_makes_no_home(tmp_path):
    with Home(tmp_path / "home", create=False) as home:
        assert roster.every(home) == []
    assert not (tmp_path / "home").exists()


def test_a_store_from_a_newer_release_is_refused_and_left_untouched(arena):
    Home(arena.home).close()
    sql(arena.home, "PRAGMA user_version = 99")
    before = snapshot(arena.home)
    for command in (["tournaments"], ["run", "demo"]):
        assert "format 99, from a newer release" in arena.error(*command)
    assert snapshot(arena.home) == before
    assert [path for path in arena.home.iterdir() if path.is_dir()] == []


@pytest.mark.parametrize("is_sqlite", [True, False])
def test_another_program_s_file_is_refused_and_left_untouched(tmp_path, is_sqlite):
    if is_sqlite:
        sql(tmp_path, "CREATE TABLE recipes (name)")
    else:
        (tmp_path / "arena.db").write_bytes(b"no database at all" * 100)
    before = snapshot(tmp_path)
    with pytest.raises(StoreError, match="--home"):
        Home(tmp_path)
    assert snapshot(tmp_path) == before


def test_a_migration_keeps_what_is_stored(tmp_path, monkeypatch):
    with Home(tmp_path) as home:
        roster.add(home, "mine", "", "0" * 64, is_strangers=False)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "ALTER TABLE bots ADD COLUMN motto;\n"])
    Home(tmp_path).close()
    assert sql(tmp_path, "SELECT name, motto FROM bots") == [("mine", None)]
    assert sql(tmp_path, "PRAGMA user_version") == [(3,)]


def test_a_migration_that_fails_changes_nothing(tmp_path, monkeypatch):
    Home(tmp_path).close()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DROP TABLE logs;\nnonsense;\n"])
    with pytest.raises(StoreError):
        Home(tmp_path)
    assert sql(tmp_path, "SELECT count(*) FROM logs") == [(0,)]
    assert sql(tmp_path, "PRAGMA user_version") == [(2,)]


def test_a_tournament_runs_in_one_place_at_a_time(tmp_path):
    with (
        Home(tmp_path) as first,
        Home(tmp_path) as second,
        first.running("Spring"),
        second.running("autumn"),
        pytest.raises(BadInput, match="already running"),
        second.running("spring"),
    ):
        pass
