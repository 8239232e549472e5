"""Cleaning the disk after rows are removed. This runs after the removal commits, and can be repeated."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from arena.base.errors import ArenaError, BadInput, StoreError
from arena.build import cleaning
from arena.process import folders
from arena.store import tournaments
from arena.store.home import Home

Untidy = Literal["", "space", "traces"]
"""The clean-up that is still to do. "space" skips the files of bots while any may be in use. "traces" is not
finished until those files can be removed.
"""


def note_removal(home: Home, untidy: Untidy = "") -> None:
    """Record a removal. Call this in the removal's transaction, before any match is deleted."""
    home.db.execute(
        "UPDATE removals SET count = count + 1, untidy = max(untidy, ?),"
        " last_match = max(last_match, (SELECT coalesce(max(id), 0) FROM matches))",
        (untidy,),
    )


def removal_count(home: Home) -> int:
    return int(home.db.execute("SELECT count FROM removals").fetchone()[0])


@contextmanager
def at_rest(home: Home) -> Iterator[None]:
    """Keep ladders, builds and matches from running during the block.

    Then no file exists whose row is still to be written.
    """
    with (
        home.running("/ladder", refusal=f"a ladder is running in {home.path}. Stop it, and try again."),
        cleaning.builds_at_rest(home.path, "Try again once that has ended."),
    ):
        yield


def tidy(home: Home) -> None:
    """Finish cleaning up after the last removal, if needed. Raises StoreError if something prevents it."""
    count, untidy = home.db.execute("SELECT count, untidy FROM removals").fetchone()
    if not untidy:
        return
    try:
        with home.translating(), home.running("/tidy", refusal="another command is doing that now."):
            # Otherwise a power cut could bring back rows whose files are gone.
            home.make_durable()
            if untidy == "traces":
                _remove_files(home, caches=True)
            else:
                with suppress(BadInput):
                    _remove_files(home, caches=False)
            _rewrite(home)
            with home.writing():
                home.db.execute("UPDATE removals SET untidy = '' WHERE count = ?", (count,))
    except ArenaError as error:
        raise StoreError(
            f"what was removed is still on the disk, and the next command tries again to free it: {error}"
        ) from None


def _rewrite(home: Home) -> None:
    with home.as_only_writer():
        try:
            home.db.execute("VACUUM")
        except sqlite3.OperationalError as error:
            megabytes = (home.path / "arena.db").stat().st_size // 10**6 + 1
            raise StoreError(
                f"the store cannot be rewritten ({error}). That needs {megabytes:,} MB free in {home.path}, "
                "and as much in the folder for temporary files, which SQLITE_TMPDIR can name."
            ) from None
        is_busy, *_ = home.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise StoreError("another program is reading the store.")


def _remove_files(home: Home, *, caches: bool) -> None:
    with at_rest(home):
        used = home.db.execute("SELECT files FROM entrants UNION SELECT files FROM submissions")
        referees = tournaments.referees(home)
        cleaning.remove_versions(home.path, but={files for (files,) in used}.union(referees))
        if caches:
            # A cache does not say whose it is.
            folders.remove(home.path / "caches")
