"""Naming damage to a home, so that it is never taken for a bug, a bot's fault or a fresh start."""

import re
import sqlite3
import zlib
from pathlib import Path

import msgspec

from arena.errors import ArenaError, StoreError

MARK = ".arena-home"
"""A file that says that the folder has held a store."""

# What reading a row raises when its bytes or types are not those that were written.
UNREADABLE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    StopIteration,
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
    """A block that decodes stored values, and names `what` they were if that fails."""

    def __init__(self, path: Path, what: str) -> None:
        self._path, self._what = path, what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, UNREADABLE) and not isinstance(error, ArenaError):
            raise Damaged(self._path, f"{self._what} cannot be read") from error


def has_been_used(path: Path) -> bool:
    """Whether the folder shows that its store once held something. Format 1 left no mark."""
    log = path / "arena.db-wal"
    versions = (path / "sources").glob("*")
    return (
        (path / MARK).exists()
        or any(re.fullmatch("[0-9a-f]{64}", each.name) for each in versions)
        or (log.exists() and not (path / "arena.db").exists())
    )


def find_damage(db: sqlite3.Connection) -> str:
    """What SQLite finds wrong with the whole file, or "". It reads every page."""
    try:
        (finding,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if finding != "ok":
            return f"SQLite finds {' '.join(finding.split())!r}"
        if orphan := db.execute("PRAGMA foreign_key_check").fetchone():
            return f"a row of {orphan[0]} refers to one of {orphan[2]} that is not there"
    except (sqlite3.DatabaseError, UnicodeError) as error:
        return f"SQLite finds {str(error)!r}"
    return ""
