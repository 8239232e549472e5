"""A copy of a home as of one moment, which works as a home itself."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from arena.base.durable import replace_durably, write_durably
from arena.base.errors import BadInput, StoreError
from arena.base.text import one_line
from arena.bots.files import is_vacant
from arena.bots.source_store import SourceStore
from arena.store import damage, matches, people, roster, tables, tokens, tournaments
from arena.store.home import Home

_MARK = ".arena-backup"

_SEEDS = "(SELECT name_key, seed FROM {0}.tournaments UNION SELECT name_key, seed FROM {0}.unused_seeds)"

# What only a removal takes away: what one is called, its rows, and the columns that tell it from another.
_LASTING = [
    ("a tournament", _SEEDS, "name_key, seed"),
    ("a submission", "{0}.submissions", "id, files"),
    ("a token", "{0}.tokens", "digest"),
    ("a match", "{0}.matches", "id, table_id, deal_number, rotation, seating, places, moves"),
]
# What `forget` takes away, and `void` and `delete` leave.
_PERSONAL = [
    *_LASTING[1:3],
    ("a person", "(SELECT json_extract(person, '$.name') AS name FROM {0}.people)", "name"),
    (
        "an author",
        "(SELECT author FROM {0}.entrants JOIN later.tournaments t ON t.id = tournament_id)",
        "author",
    ),
]


class Backup(NamedTuple):
    matches: int
    versions: int
    lost: list[str]
    """The bots of which a version's files are damaged in the home, and are not in the backup either."""


def back_up(home: Home, folder: Path) -> Backup:
    """Write a backup, or bring an earlier one up to date. Cut short, it leaves the earlier one whole."""
    if not (home.path / "arena.db").exists():
        raise BadInput(f"there is no home in {home.path}. Name the one to back up with --home.")
    with home.running("/backup", refusal="another backup of this home is under way. Wait for it."):
        earlier = _claim(home, folder)
        partial, copies = folder / "arena.db.partial", SourceStore(folder)
        try:
            # The store comes first: a version's files are in the home before any row names them.
            with home.reading():
                _decode_rows(home)
                played, versions = _copy_store(home, partial)
            if earlier:
                _require_nothing_lost(folder, partial)
            lost = {name for each, name in versions.items() if not _copy_version(home.sources, copies, each)}
            _mark(home, folder, [*earlier, _digest(partial)])
            for name in ("arena.db-wal", "arena.db-shm"):
                (folder / name).unlink(missing_ok=True)
            replace_durably(partial, folder / "arena.db")
        finally:
            partial.unlink(missing_ok=True)
        for stale in (folder / "sources").glob("*"):
            if stale.name not in versions:
                shutil.rmtree(stale, ignore_errors=True)
    return Backup(played, len(versions), sorted(lost))


def _claim(home: Home, folder: Path) -> list[str]:
    """Make the folder private and ours. Return the digest of the store that it holds, if it holds one."""
    shown, store = one_line(str(folder)), folder / "arena.db"
    if folder.resolve() == home.path.resolve():
        raise BadInput(f"{shown} is the home itself. Name another folder.")
    held = [_digest(store)] if store.is_file() else []
    if not is_vacant(folder):
        mark = {}
        with suppress(OSError, ValueError):
            mark = dict(json.loads((folder / _MARK).read_bytes()))
        if mark.get("home") != str(home.path.resolve()):
            raise BadInput(f"{shown} is in use, and is no backup of this home. Name a new or empty folder.")
        log = folder / "arena.db-wal"
        if (held and held[0] not in mark["stores"]) or (log.exists() and log.stat().st_size):
            raise BadInput(f"{shown} has changed since it was backed up, and is kept. Name a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    _mark(home, folder, held)
    (folder / ".gitignore").write_text("*\n")
    # Until its store arrives, the folder must not pass for a new home.
    (folder / damage.MARK).touch()
    return held


def _mark(home: Home, folder: Path, stores: list[str]) -> None:
    write_durably(folder / _MARK, json.dumps({"home": str(home.path.resolve()), "stores": stores}).encode())


def _decode_rows(home: Home) -> None:
    """Raises Damaged where a reader would. SQLite's own checks do not look inside a value."""
    roster.every(home)
    tokens.every(home)
    people.records(home)
    for tournament in tournaments.every(home):
        people.closed_records(home, tournament)
        for division in tournaments.divisions(home, tournament):
            tournaments.disqualified(home, division.id)
            for table in tables.of_division(home, division.id):
                tables.tally_of(home, table)
        with damage.unreadable_as(home.path, f"a table of {tournament.name}"):
            for match in matches.of_tournament(home, tournament):
                matches.logs(home, match.id)
    with damage.unreadable_as(home.path, "the check of a submission"):
        for (report,) in home.db.execute("SELECT report FROM submissions WHERE report != ''"):
            json.loads(report)


def _require_nothing_lost(folder: Path, later: Path) -> None:
    """Raise BadInput if the backup in this folder holds anything that the later store lacks."""
    with closing(sqlite3.connect(":memory:", uri=True)) as db:
        for name, path in (("earlier", folder / "arena.db"), ("later", later)):
            db.execute(f"ATTACH ? AS {name}", (f"{path.absolute().as_uri()}?immutable=1",))
        query = "SELECT 1 FROM earlier.removals e JOIN later.removals l USING (home) WHERE e.count < l.count"
        has_removed = db.execute(query).fetchone() is not None
        has_forgotten = has_removed and _first_lost(db, _PERSONAL)
        lost = _first_lost(db, _LASTING)
    shown = one_line(str(folder))
    if has_forgotten:
        raise BadInput(
            f"{shown} holds a person whom this home has forgotten, and nothing was changed there. "
            "Back up to a new folder, and then remove that one, so that no copy of them is left."
        )
    if lost:
        cause = (
            "It was deleted or voided here, so that may be the only copy."
            if has_removed
            else "It may be the backup of another home, or of a later state of this one."
        )
        raise BadInput(
            f"{shown} holds {lost} that this home does not, and is kept. {cause} "
            "Name a new folder, or remove that one if it is no longer needed."
        )


def _first_lost(db: sqlite3.Connection, kinds: list[tuple[str, str, str]]) -> str:
    """Return the first of these kinds of which only the earlier store has a row, or ""."""
    for what, rows, columns in kinds:
        query = (
            f"SELECT 1 FROM {rows.format('earlier')} LEFT JOIN {rows.format('later')} AS kept"
            f" USING ({columns}) WHERE kept.{columns.split(',')[0]} IS NULL"
        )
        if db.execute(query).fetchone():
            return what
    return ""


def _copy_store(home: Home, target: Path) -> tuple[int, dict[str, str]]:
    """Return its number of matches, and by source hash a bot's name."""
    target.unlink(missing_ok=True)
    target.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(target)) as copy:
            # All pages go in one step, under one read transaction, which holds up no writer in WAL mode.
            home.db.backup(copy)
            if found := damage.find_damage(copy):
                raise damage.Damaged(home.path, found)
            named = "SELECT files, name FROM entrants UNION SELECT files, name FROM submissions"
            versions = dict(copy.execute(f"{named} JOIN bots b ON b.id = bot_id"))
            versions.pop("", None)
            return copy.execute("SELECT count(*) FROM matches").fetchone()[0], versions
    except sqlite3.OperationalError as error:
        raise StoreError(f"{target.parent} cannot be written: {error}. Make room, and try again.") from error


def _copy_version(sources: SourceStore, copies: SourceStore, source_hash: str) -> bool:
    if copies.is_intact(source_hash):
        return True
    return sources.is_intact(source_hash) and copies.add(sources.files(source_hash)) == source_hash


def _digest(path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()
