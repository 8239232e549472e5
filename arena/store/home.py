"""The home folder: opening its database, transactions, and the lock of a running tournament."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from hashlib import sha256
from pathlib import Path
from typing import NoReturn, Self

from arena.base.durable import sync
from arena.base.errors import ArenaError, BadInput, StoreError, is_disk_full
from arena.base.locks import try_lock, wait_for_lock
from arena.base.text import one_line
from arena.bots.names import name_key
from arena.bots.source_store import SourceStore
from arena.referees import shelf
from arena.store import damage, migrations

_BUSY_SECONDS = 60
_IS_HELD = "Another program is holding it. Close that, and try again."


def home_path(given: str | os.PathLike[str] | None) -> Path:
    return Path(given or os.environ.get("ARENA_HOME") or ".arena").expanduser().absolute()


class Home:
    """One connection to a home, for one thread. Use it in a `with` block.

    Unless `create` is set, a home that does not exist reads as empty and is not made.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, create: bool = True) -> None:
        self.path = home_path(path)
        self.sources = SourceStore(self.path)
        shelf.look_in(self.path)
        self._is_open = False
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
            self._is_in_memory, self._is_writing = location != file, False
            try:
                self._prepare()
                if location == file:
                    self._leave_mark()
                self.db.execute("PRAGMA query_only = OFF")
                self._opened()
                # A write outside `writing` would not hold the lock that it takes.
                self.db.execute("PRAGMA query_only = ON")
            except BaseException:
                self.db.close()
                raise
        self._is_open = True

    def _opened(self) -> None:
        """A subclass may add temporary views here."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if isinstance(error, sqlite3.DatabaseError):
                self._raise_explained(error)
            # Rows that no longer fit each other fail far from where they were read.
            is_unforeseen = isinstance(error, damage.UNREADABLE) and not isinstance(error, ArenaError)
            found = damage.find_damage(self.db) if is_unforeseen else ""
            if found:
                raise damage.Damaged(self.path, found) from error
        finally:
            self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self, *, keep: bool = True) -> Iterator[None]:
        """All of the block's changes are stored, or none. Without `keep`, none. Blocks may nest."""
        with self.as_only_writer(), self._transaction("BEGIN IMMEDIATE", keep):
            yield

    @contextmanager
    def as_only_writer(self) -> Iterator[None]:
        """Let no other connection write or checkpoint during the block.

        SQLite's own lock does not cover checkpoints. Up to version 3.51.2, a write that comes just as another
        connection begins a checkpoint can damage the file: see "The WAL-Reset Bug" in sqlite.org/wal.html.
        A commit makes its automatic checkpoint before it returns, so that lies inside the block too.
        """
        if self._is_writing:
            yield
            return
        with ExitStack() as stack:
            if not self._is_in_memory:
                stack.enter_context(self._locked_folder())
            self.db.execute("PRAGMA query_only = OFF")
            self._is_writing = True
            try:
                yield
            finally:
                self._is_writing = False
                self.db.execute("PRAGMA query_only = ON")

    @contextmanager
    def _locked_folder(self) -> Iterator[None]:
        descriptor, deadline = os.open(self.path, os.O_RDONLY), time.monotonic() + _BUSY_SECONDS
        try:
            while not try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise StoreError(f"the store in {self.path} cannot be used. {_IS_HELD}")
                time.sleep(0.002)
            yield
        finally:
            os.close(descriptor)

    def make_durable(self) -> None:
        """Wait until every commit is on the disk. Call it before doing what a power cut would not undo."""
        # A checkpoint has synced whatever is no longer in the log.
        with suppress(FileNotFoundError):
            sync(self.path / "arena.db-wal")
        sync(self.path)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The block sees the store as of one moment, while a run goes on."""
        with nullcontext() if self.db.in_transaction else self._transaction("BEGIN", keep=True):
            yield

    @contextmanager
    def running(self, tournament: str, *, refusal: str = "") -> Iterator[None]:
        """Hold the right to add to a tournament. The kernel frees it however this process ends."""
        (self.path / "locks").mkdir(exist_ok=True)
        path = self._lock_path(tournament)
        with path.open("w") as file, path.with_suffix(".sign").open("w") as sign:
            if not try_lock(file.fileno()):
                raise BadInput(
                    refusal
                    or f"the tournament {tournament} is already running in another process. "
                    f"Wait until it has nothing to play; `arena leaderboard {tournament}` works meanwhile."
                )
            # `is_running` tries this second lock. A try at the first could make a run that starts just then
            # fail.
            wait_for_lock(sign)
            yield

    def is_running(self, tournament: str) -> bool:
        """Return whether any process is inside `running` for this tournament."""
        try:
            with self._lock_path(tournament).with_suffix(".sign").open() as sign:
                return not try_lock(sign, shared=True)
        except OSError:
            return False

    def _lock_path(self, tournament: str) -> Path:
        return self.path / "locks" / sha256(name_key(tournament).encode()).hexdigest()[:32]

    @contextmanager
    def _transaction(self, begin: str, keep: bool) -> Iterator[None]:
        is_nested = self.db.in_transaction
        try:
            self.db.execute("SAVEPOINT inner" if is_nested else begin)
            try:
                yield
            except BaseException:
                keep = False
                raise
            finally:
                self._end_transaction(is_nested, keep)
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    def _end_transaction(self, is_nested: bool, keep: bool) -> None:
        if not is_nested:
            try:
                if keep:
                    self.db.commit()
            finally:
                self.db.rollback()
        # After some errors, such as a full disk, SQLite has rolled everything back itself.
        elif self.db.in_transaction:
            if not keep:
                self.db.execute("ROLLBACK TO inner")
            self.db.execute("RELEASE inner")

    @contextmanager
    def translating(self) -> Iterator[None]:
        """The block's failures to read or write become errors that say what to do."""
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeError, OSError) as error:
            self._raise_explained(error)

    def _raise_explained(self, error: Exception) -> NoReturn:
        """Raise a StoreError that says what to do, or the error itself if it is a bug of ours."""
        cause = error.strerror if isinstance(error, OSError) else str(error)
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or is_disk_full(error):
            hint = "The disk may be full. What was stored is safe: make room and run the command again."
        elif name.startswith("SQLITE_BUSY"):
            hint = _IS_HELD
        elif name == "SQLITE_READONLY" and self._is_open and not self._is_writing:
            raise error
        elif isinstance(error, OSError) or name.startswith(
            ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
        ):
            hint = "Check that you may write there, or choose another --home."
        elif not self._is_open or damage.explains(self.db, error):
            hint = "It is damaged or is no arena store. Restore a backup, or choose another --home."
        else:
            raise error
        message = f"the store in {self.path} cannot be used: {one_line(str(cause)[:200])}. {hint}"
        raise StoreError(message) from error

    def _check_format(self, db: sqlite3.Connection) -> None:
        try:
            self._format(db)
        finally:
            db.close()

    def _format(self, db: sqlite3.Connection) -> int:
        found, objects = db.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if found > migrations.FORMAT:
            raise StoreError(
                f"the store in {self.path} has format {found}, from a newer release; this one reads up to "
                f"format {migrations.FORMAT}. It was left untouched. Upgrade arena, "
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
        mark = self.path / damage.MARK
        if not mark.exists():
            # The mark must not outlast a power cut that the store's first commit does not.
            with suppress(OSError):
                self.make_durable()
                mark.touch()

    def _prepare(self) -> None:
        is_current = self._format(self.db) == migrations.FORMAT
        if self.db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # SQLite does not wait for its own lock here, when two processes make one home at once.
            with self.as_only_writer():
                self.db.execute("PRAGMA journal_mode = WAL")
        # In WAL mode a power cut can then lose the last commits, but never damages the store.
        self.db.execute("PRAGMA synchronous = NORMAL")
        if not is_current:
            with self.writing():
                # Another process may have migrated it while this one waited for the lock.
                migrations.migrate(self.db, self.path, self._format(self.db))
        self.db.execute("PRAGMA foreign_keys = ON")


def is_exposed(path: Path) -> bool:
    """Whether other users may read a home's store. Some file systems, such as WSL's /mnt/c, keep no modes."""
    store = path / "arena.db"
    return store.exists() and bool(path.stat().st_mode & 0o011 and store.stat().st_mode & 0o044)
