"""The home folder: opening its database, transactions, and the lock of a running tournament."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Self

from arena.errors import ArenaError, BadInput, StoreError, is_disk_full
from arena.roster.names import name_key
from arena.roster.source_store import SourceStore
from arena.store import damage, schema, tidying
from arena.text import one_line

_BUSY_SECONDS = 60


def timestamp(time: datetime | None = None) -> str:
    """A time, or the present one, as the store writes it. Such texts sort by time."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def microseconds(stamp: str) -> int:
    """A `timestamp` as a match has it, in a fifth of the space."""
    return (datetime.fromisoformat(stamp) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def to_the_minute(stamp: str) -> str:
    """A `timestamp` for people."""
    return stamp[:16].replace("T", " ")


class Home:
    """One connection to a home, for one thread. Use it in a `with` block.

    Unless `create` is set, a home that does not exist reads as empty and is not made.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, create: bool = True) -> None:
        self.path = Path(path or os.environ.get("ARENA_HOME") or ".arena").expanduser().absolute()
        self.sources = SourceStore(self.path)
        file = self.path / "arena.db"
        with self.translating():
            if self.path.exists() and not self.path.is_dir():
                raise BadInput(f"{self.path} is a file, not a home folder. Name a folder with --home.")
            # This is looked at first, because another process may be making the home just now.
            self._was_used = damage.has_been_used(self.path)
            if self._was_used and not (file.exists() and file.stat().st_size):
                raise self._emptied()
            if create and not self.path.exists():
                # The home holds secret seeds.
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.path / ".gitignore").write_text("*\n")
            self.is_new = create and not file.exists()
            if self.is_new:
                file.touch(mode=0o600)
            if file.with_name("arena.db-wal").exists():
                # Closing a connection that can write would fold a newer release's log into its file.
                self._check_format(
                    sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=_BUSY_SECONDS)
                )
            location = file if file.exists() else ":memory:"
            self.db = sqlite3.connect(location, timeout=_BUSY_SECONDS, isolation_level=None)
            try:
                self._prepare()
                played = self.db.execute("SELECT files FROM played_in_format_1")
                self.sources.of_format_1 = frozenset(each for (each,) in played)
                if location == file:
                    self._leave_mark()
                self._opened()
            except BaseException:
                self.db.close()
                raise

    def _opened(self) -> None:
        # A removal that was killed is finished by whoever comes next, and by a later one if that cannot.
        with suppress(ArenaError, OSError, sqlite3.OperationalError):
            tidying.tidy(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if isinstance(error, sqlite3.DatabaseError):
                raise self._explained(error) from error
            # Rows that no longer fit each other fail far from where they were read.
            is_unforeseen = isinstance(error, damage.UNREADABLE) and not isinstance(error, ArenaError)
            if is_unforeseen and (found := damage.find_damage(self.db)):
                raise damage.Damaged(self.path, found) from error
        finally:
            self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self, *, keep: bool = True) -> Iterator[None]:
        """All of the block's changes are stored, or none. Without `keep`, none. Blocks may nest."""
        with self._transaction("BEGIN IMMEDIATE", keep):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The block sees the store as of one moment, while a run goes on."""
        with self._transaction("BEGIN", keep=True):
            yield

    @contextmanager
    def running(self, tournament: str, *, refusal: str = "") -> Iterator[None]:
        """Hold the right to add to a tournament. The kernel frees it however this process ends."""
        (self.path / "locks").mkdir(exist_ok=True)
        with (self.path / "locks" / sha256(name_key(tournament).encode()).hexdigest()[:32]).open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(
                    refusal
                    or f"the tournament {tournament} is already running in another process. "
                    f"Wait until it has nothing to play; `arena leaderboard {tournament}` works meanwhile."
                ) from None
            yield

    @contextmanager
    def _transaction(self, begin: str, keep: bool) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        try:
            self.db.execute(begin)
            yield
            if keep:
                self.db.commit()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error
        finally:
            self.db.rollback()

    @contextmanager
    def translating(self) -> Iterator[None]:
        """The block's failures to read or write become errors that say what to do."""
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeError, OSError) as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> StoreError:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or is_disk_full(error):
            way_on = "The disk may be full. What was stored is safe: make room and run the command again."
        elif name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")) or (
            name in ("", "SQLITE_ERROR") and not isinstance(error, OSError)
        ):
            # The last two are text that is not UTF-8, and a table or column that has gone.
            way_on = "It is damaged or is no arena store. Restore a backup, or choose another --home."
        elif name.startswith("SQLITE_BUSY"):
            way_on = "Another program is holding it. Close that, and try again."
        else:
            way_on = "Check that you may write there, or choose another --home."
        return StoreError(f"the store in {self.path} cannot be used: {one_line(str(cause)[:200])}. {way_on}")

    def _check_format(self, db: sqlite3.Connection) -> None:
        try:
            self._format(db)
        finally:
            db.close()

    def _format(self, db: sqlite3.Connection) -> int:
        found, objects = db.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if found > len(schema.MIGRATIONS):
            raise StoreError(
                f"the store in {self.path} has format {found}, from a newer release; this one reads up to "
                f"format {len(schema.MIGRATIONS)}. It was left untouched. Upgrade arena, "
                "or choose another --home."
            )
        if found < 1 and objects:
            raise StoreError(f"{self.path}/arena.db is another program's database. Choose another --home.")
        if found < 1 and self._was_used:
            raise self._emptied()
        return int(found)

    def _emptied(self) -> StoreError:
        return damage.Damaged(self.path, "the folder has been used, and its arena.db is now empty or missing")

    def _leave_mark(self) -> None:
        if not (mark := self.path / damage.MARK).exists():
            # The mark must not outlast a power cut that the store's first commit does not.
            with suppress(OSError):
                self.db.execute("PRAGMA wal_checkpoint(PASSIVE)")
                mark.touch()

    def _prepare(self) -> None:
        is_current = self._format(self.db) == len(schema.MIGRATIONS)
        self._use_wal()
        # In WAL mode a power cut can then lose the last commits, but never damages the store.
        self.db.execute("PRAGMA synchronous = NORMAL")
        if not is_current:
            with self.writing():
                # Another process may have migrated it while this one waited for the lock.
                for migration in schema.MIGRATIONS[self._format(self.db) :]:
                    for statement in migration.split(";\n"):
                        self.db.execute(statement)
                self.db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
        self.db.execute("PRAGMA foreign_keys = ON")

    def _use_wal(self) -> None:
        # SQLite does not wait for this lock, which two processes that make one home at once both want.
        for attempts_left in reversed(range(100)):
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or not attempts_left:
                    raise
                time.sleep(0.05)


def is_exposed(path: Path) -> bool:
    """Whether other users may read a home's store. Some file systems, such as WSL's /mnt/c, keep no modes."""
    store = path / "arena.db"
    return store.exists() and bool(path.stat().st_mode & 0o011 and store.stat().st_mode & 0o044)
