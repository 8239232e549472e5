"""Reporting damage to a home, so that it is never mistaken for a bug, a bot's fault or an empty home."""

import re
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import msgspec

from arena.base.errors import ArenaError, StoreError
from arena.store import migrations

MARK = ".arena-home"
"""A file that says that the folder has held a store."""

# What reading a row raises when its bytes or types are not those that were written.
UNREADABLE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    StopIteration,
    struct.error,
    zlib.error,
    msgspec.DecodeError,
)


class Damaged(StoreError):
    def __init__(self, path: Path, what: str) -> None:
        super().__init__(path, what)

    def __str__(self) -> str:
        path, what = self.args
        return f"the store in {path} is damaged: {what}. Restore a backup, or choose another --home."


class unreadable_as:
    """A context manager that turns a decoding error into Damaged. `what` names the values being read."""

    def __init__(self, path: Path, what: str) -> None:
        self._path, self._what = path, what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, UNREADABLE) and not isinstance(error, ArenaError):
            raise Damaged(self._path, f"{self._what} cannot be read") from error


def has_been_used(path: Path) -> bool:
    """Return whether the folder shows any sign that its store once held something."""
    log = path / "arena.db-wal"
    versions = (path / "sources").glob("*")
    return (
        (path / MARK).exists()
        or any(re.fullmatch("[0-9a-f]{64}", version.name) for version in versions)
        or (log.exists() and not (path / "arena.db").exists())
    )


def explains(db: sqlite3.Connection, error: Exception) -> bool:
    """Return whether damage is the cause of an error. If not, the statement itself is wrong."""
    name = getattr(error, "sqlite_errorname", "")
    is_bad_text = str(error).startswith(("Could not decode", "malformed JSON"))
    is_bad_value = isinstance(error, UnicodeError) or is_bad_text
    return is_bad_value or name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")) or bool(find_damage(db))


def _columns(db: sqlite3.Connection) -> set[tuple[str, str, str]]:
    query = (
        "SELECT m.type, m.name, c.name FROM main.sqlite_master m"
        " LEFT JOIN pragma_table_info(m.name, 'main') c"
    )
    return set(db.execute(query))


def _expected_columns() -> set[tuple[str, str, str]]:
    with closing(sqlite3.connect(":memory:")) as fresh:
        migrations.migrate(fresh, Path(), 0)
        return _columns(fresh)


def find_damage(db: sqlite3.Connection) -> str:
    """Return what SQLite finds wrong with the file, or "" if nothing. This reads every page."""
    try:
        (finding,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if finding != "ok":
            return f"SQLite finds {' '.join(finding.split())!r}"
        lost = _expected_columns() - _columns(db)
        if lost:
            kind, name, _ = min(lost)
            return f"the {kind} {name} is missing, or has lost a column"
        orphan = db.execute("PRAGMA foreign_key_check").fetchone()
        if orphan:
            return f"a row of {orphan[0]} refers to one of {orphan[2]} that is not there"
    except (sqlite3.DatabaseError, UnicodeError) as error:
        return f"SQLite finds {str(error)!r}"
    return ""
