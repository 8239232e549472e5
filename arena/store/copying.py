"""Copying the store for a backup, and comparing two such copies."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import StoreError
from arena.store import assignments, damage, matches, people, roster, tokens, tournaments
from arena.store.home import Home
from arena.store.loading import load

_SEEDS = "(SELECT name_key, seed FROM {0}.tournaments UNION SELECT name_key, seed FROM {0}.unused_seeds)"


# Things that only a removal deletes. Each has a description, its rows, and the columns that identify it.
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


def _first_lost(db: sqlite3.Connection, kinds: list[tuple[str, str, str]]) -> str:
    """Return the first kind of row that the earlier store has and the later one has lost, or "" if none."""
    for what, rows, columns in kinds:
        query = (
            f"SELECT 1 FROM {rows.format('earlier')} LEFT JOIN {rows.format('later')} AS kept"
            f" USING ({columns}) WHERE kept.{columns.split(',')[0]} IS NULL"
        )
        if db.execute(query).fetchone():
            return what
    return ""


def copy_store(home: Home, target: Path) -> tuple[int, dict[str, str]]:
    """Copy an undamaged store. Return its number of matches, and a bot's name for each version's hash."""
    _decode_rows(home)
    target.unlink(missing_ok=True)
    target.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(target)) as copy:
            # All pages go in one step, under one read transaction, which holds up no writer in WAL mode.
            home.db.backup(copy)
            found = damage.find_damage(copy)
            if found:
                raise damage.Damaged(home.path, found)
            named = "SELECT files, name FROM entrants UNION SELECT files, name FROM submissions"
            versions = dict(copy.execute(f"{named} JOIN bots b ON b.id = bot_id"))
            versions.pop("", None)
            return copy.execute("SELECT count(*) FROM matches").fetchone()[0], versions
    except sqlite3.OperationalError as error:
        raise StoreError(f"{target.parent} cannot be written: {error}. Make room, and try again.") from error


def _decode_rows(home: Home) -> None:
    """Read the stored rows, and raise Damaged if one cannot be decoded.

    SQLite's own checks do not look inside a value.
    """
    roster.every(home)
    tokens.every(home)
    people.everyone(home)
    for assignment in assignments.every(home):
        people.participants(home, assignment.id)
        assignments.hand_ins(home, assignment)
        assignments.overrides(home, assignment)
    for tournament in tournaments.every(home):
        for match in matches.of_tournament(home, load(home, tournament, each_deal=False)):
            matches.logs(home, match.id)
            matches.metrics(home, match.id)
    with damage.unreadable_as(home.path, "the check of a submission"):
        for (report,) in home.db.execute("SELECT report FROM submissions WHERE report != ''"):
            json.loads(report)


class Loss(NamedTuple):
    """What an earlier copy of the store holds, and a later one does not."""

    what: str
    """Such as "a match". It is "" if nothing would be lost."""
    is_by_removal: bool
    """Whether the later one is the same home after `void`, `delete` or `forget`."""
    has_forgotten_person: bool


def compare(earlier: Path, later: Path) -> Loss:
    with closing(sqlite3.connect(":memory:", uri=True)) as db:
        for name, path in (("earlier", earlier), ("later", later)):
            db.execute(f"ATTACH ? AS {name}", (f"{path.absolute().as_uri()}?immutable=1",))
        query = "SELECT 1 FROM earlier.removals e JOIN later.removals l USING (home) WHERE e.count < l.count"
        is_by_removal = db.execute(query).fetchone() is not None
        what = _first_lost(db, _LASTING)
        has_forgotten_person = is_by_removal and bool(_first_lost(db, _PERSONAL))
        return Loss(what, is_by_removal, has_forgotten_person)
