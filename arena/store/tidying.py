"""Taking what removed rows leave behind off the disk. It follows their commit, and can be repeated."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal

from arena.errors import BadInput, StoreError
from arena.process import folders
from arena.roster import cleaning

if TYPE_CHECKING:
    from arena.store.home import Home

Untidy = Literal["", "space", "traces"]
"""Freeing space leaves the files of bots alone while any may be in use. Removing traces waits for them."""


def note_removal(home: "Home", untidy: Untidy = "") -> None:
    """Call it in the removal's transaction, before any match is dropped."""
    home.db.execute(
        "UPDATE removals SET count = count + 1, untidy = max(untidy, ?),"
        " last_match = max(last_match, (SELECT coalesce(max(id), 0) FROM matches))",
        (untidy,),
    )


def removal_count(home: "Home") -> int:
    return int(home.db.execute("SELECT count FROM removals").fetchone()[0])


@contextmanager
def at_rest(home: "Home") -> Iterator[None]:
    """No ladder runs and no bot is built or played during the block, so no file waits for its row."""
    with (
        home.running("/ladder", refusal=f"a ladder is running in {home.path}. Stop it, and try again."),
        cleaning.builds_at_rest(home.path, "Try again once that has ended."),
    ):
        yield


def tidy(home: "Home") -> None:
    """Finish the last removal, if that is still to do."""
    count, untidy = home.db.execute("SELECT count, untidy FROM removals").fetchone()
    if not untidy:
        return
    with home.running("/tidy", refusal="another command is freeing the space, and will finish."):
        if untidy == "traces":
            _remove_files(home, caches=True)
        else:
            with suppress(BadInput):
                _remove_files(home, caches=False)
        home.db.execute("VACUUM")
        is_busy, *_ = home.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise StoreError("another program is reading the store. Any command finishes the work after it.")
        home.db.execute("UPDATE removals SET untidy = '' WHERE count = ?", (count,))


def _remove_files(home: "Home", *, caches: bool) -> None:
    with at_rest(home):
        used = home.db.execute("SELECT files FROM entrants UNION SELECT files FROM submissions")
        cleaning.remove_versions(home.path, but={each for (each,) in used})
        if caches:
            # A cache does not say whose it is.
            folders.remove(home.path / "caches")
