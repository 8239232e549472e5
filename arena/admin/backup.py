"""A copy of a home as of one moment, which works as a home itself."""

import json
import os
import shutil
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from arena.base.durable import replace_durably, write_durably
from arena.base.errors import BadInput
from arena.base.text import one_line
from arena.bots.files import is_vacant
from arena.bots.source_store import SourceStore
from arena.referees.shelf import GAMES
from arena.store import damage, tournaments
from arena.store.copying import compare, copy_store
from arena.store.home import Home

_MARK = ".arena-backup"


class Backup(NamedTuple):
    matches: int
    versions: int
    lost: list[str]
    """The bots that have a version whose files are damaged in the home and missing from the backup."""


def back_up(home: Home, folder: Path) -> Backup:
    """Write a backup, or update an earlier backup. An interruption leaves the earlier backup intact."""
    if not (home.path / "arena.db").exists():
        raise BadInput(f"there is no home in {home.path}. Name the one to back up with --home.")
    with home.running("/backup", refusal="another backup of this home is under way. Wait for it."):
        earlier = _claim(home, folder)
        partial, copies = folder / "arena.db.partial", SourceStore(folder)
        try:
            # The store comes first: a version's files are in the home before any row names them.
            with home.reading():
                played, versions = copy_store(home, partial)
                referees = tournaments.referees(home)
                versions |= referees
            if earlier:
                _require_nothing_lost(folder, partial)
            lost = set()
            for source_hash, name in versions.items():
                if not _copy_version(home.sources, copies, source_hash):
                    lost.add(name)
            for extras in home.path.glob(f"{GAMES}/*"):
                if extras.name[:64] in referees:
                    shutil.copytree(extras, folder / GAMES / extras.name, dirs_exist_ok=True)
            _mark(home, folder, [*earlier, _digest(partial)])
            for name in ("arena.db-wal", "arena.db-shm"):
                (folder / name).unlink(missing_ok=True)
            replace_durably(partial, folder / "arena.db")
        finally:
            partial.unlink(missing_ok=True)
        for stale in [*folder.glob("sources/*"), *folder.glob(f"{GAMES}/*")]:
            if stale.name[:64] not in versions:
                shutil.rmtree(stale, ignore_errors=True)
    return Backup(played, len(versions) - len(referees), sorted(lost))


def _claim(home: Home, folder: Path) -> list[str]:
    """Make the folder private and mark it as this home's backup. Return a list with its store's digest.

    The list is empty if the folder has no store.
    """
    shown, store = one_line(str(folder)), folder / "arena.db"
    if folder.resolve() == home.path.resolve():
        raise BadInput(f"{shown} is the home itself. Name another folder.")
    held = [_digest(store)] if store.is_file() else []
    if not is_vacant(folder):
        mark = {}
        with suppress(OSError, ValueError):
            mark = dict(json.loads((folder / _MARK).read_bytes()))
        if mark.get("home") != str(home.path.resolve()):
            raise BadInput(
                f"{shown} is in use, and is not a backup of this home. Name a new or empty folder."
            )
        log = folder / "arena.db-wal"
        if (held and held[0] not in mark["stores"]) or (log.exists() and log.stat().st_size):
            raise BadInput(f"{shown} has changed since it was backed up, and is kept. Name a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    _mark(home, folder, held)
    (folder / ".gitignore").write_text("*\n")
    # Until its store arrives, the folder must not be mistaken for a new home.
    (folder / damage.MARK).touch()
    return held


def _mark(home: Home, folder: Path, stores: list[str]) -> None:
    write_durably(folder / _MARK, json.dumps({"home": str(home.path.resolve()), "stores": stores}).encode())


def _require_nothing_lost(folder: Path, later: Path) -> None:
    """Raise BadInput if the backup in this folder holds anything that the later store lacks."""
    loss = compare(folder / "arena.db", later)
    shown = one_line(str(folder))
    if loss.has_forgotten_person:
        raise BadInput(
            f"{shown} holds a person whom this home has forgotten, and nothing was changed there. "
            "Back up to a new folder, and then remove that one, so that no copy of them is left."
        )
    if loss.what:
        cause = (
            "It was deleted or voided here, so that may be the only copy."
            if loss.is_by_removal
            else "It may be the backup of another home, or of a later state of this one."
        )
        raise BadInput(
            f"{shown} holds {loss.what} that this home does not, and is kept. {cause} "
            "Name a new folder, or remove that one if it is no longer needed."
        )


def _copy_version(sources: SourceStore, copies: SourceStore, source_hash: str) -> bool:
    if copies.is_intact(source_hash):
        return True
    return sources.is_intact(source_hash) and copies.add(sources.files(source_hash)) == source_hash


def _digest(path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()
