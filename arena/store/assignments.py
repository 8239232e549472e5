"""Assignments, with their hand-ins and their exceptions."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from arena.base.timestamps import timestamp
from arena.bots.bot import version_of
from arena.bots.names import name_key
from arena.match.record import Division
from arena.model.people import Sender
from arena.store.damage import unreadable_as
from arena.store.home import Home

LOOSE = ""
"""The name under which hand-ins and a class list wait for the next run."""

Status = Literal["pending", "passed", "failed", "unclear"]
SiteMark = Literal["", "late", "on-time"]


class Assignment(Struct, frozen=True):
    id: int
    name: str
    """Its tournament's name. The tournament need not have run yet."""
    is_borrowing: bool = False
    """Whether it has no hand-ins of its own, so that its rows are copies of another assignment's."""
    source_id: int | None = None
    """The assignment that it borrows from."""
    new_list: Literal["", "given", "agreed"] = ""
    """For loose hand-ins, whether a class list came with them, and whether `--yes` came with that."""
    scheme: str = ""
    """The marking scheme, as JSON."""


class HandIn(Struct, frozen=True, kw_only=True):
    """One version that somebody handed in for one assignment. A group's has a row for each sender."""

    id: int = 0
    assignment_id: int = 0
    submission_id: int = 0

    key: str = ""
    """What the course site knows the hand-in by. It is the same in every download.

    It is "" for a bot outside the class, which has a row only to fix the grades of a closed tournament.
    """
    sender: Sender
    person_id: int | None = None
    """The person who sent it, if that is known."""
    owner_id: int | None = None
    """The person or team for whom it counts. Without one it waits, unless there is no class list."""
    is_shared: bool = False
    """Whether it came from a group that is no team on the list. Its bot then has no owner."""
    doubt: str = ""
    """Why it matched nobody."""
    suspects: tuple[int, ...] = ()
    """If it matched nobody, the people whose it may be."""

    taken_at: str
    """When the arena took it, or when the teacher chose it among rivals."""
    at: str
    """When it was handed in. If that is not known, this is `taken_at`."""
    is_timed: bool
    site_mark: SiteMark = ""
    attempt: str = ""
    """Where the site tells attempts apart, a text that sorts after that of any earlier attempt."""
    entry: str = ""
    """The file that the teacher said should play."""
    is_retired: bool = False

    status: Status = "pending"
    checked_in: tuple[Division, ...] = ()
    """The divisions in which it was checked. With none, it was only built."""
    report: str = ""
    """What its check found, as JSON."""

    bot_id: int = 0
    bot: str = ""
    source_hash: str = ""
    """Empty if its files could not be taken."""
    is_upload: bool = False

    @property
    def version(self) -> str:
        return version_of(self.source_hash) if self.source_hash else ""

    @property
    def order(self) -> tuple[str, str, int]:
        return self.at, self.taken_at, self.id

    def is_late(self, deadline: datetime | None) -> bool:
        if deadline and self.is_timed:
            return self.at > timestamp(deadline)
        return self.site_mark == "late"


class Override(Struct, frozen=True, kw_only=True):
    """An entry of [exceptions]. It is for a person or a team, or for a bot if there is no class list."""

    owner_id: int | None = None
    bot_id: int | None = None
    deadline: datetime | None = None
    version: int | None = None
    points: float | None = None
    mark: float | None = None
    reason: str = ""


def _assignments(home: Home, condition: str, *values: object) -> list[Assignment]:
    fields = Assignment.__struct_fields__
    rows = home.db.execute(f"SELECT {', '.join(fields)} FROM assignments a WHERE {condition}", values)
    with unreadable_as(home.path, "an assignment"):
        named = [dict(zip(fields, row, strict=True)) for row in rows]
        return msgspec.convert(named, list[Assignment], strict=False)


def every(home: Home) -> list[Assignment]:
    """Return the assignments, the oldest first."""
    return _assignments(home, "1 ORDER BY id")


def find(home: Home, name: str) -> Assignment | None:
    found = _assignments(home, "name_key = ?", name_key(name))
    return found[0] if found else None


def with_own_work(home: Home) -> list[Assignment]:
    """Return the assignments that have hand-ins of their own, the oldest first."""
    has_work = "EXISTS (SELECT 1 FROM hand_ins WHERE assignment_id = a.id AND key != '')"
    return _assignments(home, f"NOT is_borrowing AND {has_work} ORDER BY id")


def with_latest_list(home: Home) -> Assignment | None:
    has_list = "EXISTS (SELECT 1 FROM participants WHERE assignment_id = a.id)"
    found = _assignments(home, f"{has_list} ORDER BY is_borrowing, id DESC LIMIT 1")
    return found[0] if found else None


def create(home: Home, name: str) -> Assignment:
    query = "INSERT INTO assignments (name, name_key) VALUES (?, ?)"
    return Assignment(home.db.execute(query, (name, name_key(name))).lastrowid or 0, name)


def update(home: Home, assignment: Assignment) -> Assignment:
    home.db.execute(
        "UPDATE assignments SET name = :name, name_key = :name_key, is_borrowing = :is_borrowing,"
        " source_id = :source_id, new_list = :new_list, scheme = :scheme WHERE id = :id",
        {**msgspec.structs.asdict(assignment), "name_key": name_key(assignment.name)},
    )
    return assignment


def drop(home: Home, assignment: Assignment) -> None:
    home.db.execute("DELETE FROM assignments WHERE id = ?", (assignment.id,))


_AS_JSON = ("sender", "suspects", "checked_in")
# An upload has the check that the ladder gives its submission. Closing fixes a bot's name.
_JOINED = {
    "status": "coalesce(h.status, s.status)",
    "report": "coalesce(h.report, s.report, '')",
    "bot_id": "b.id",
    "bot": "coalesce(name_at_close, b.name)",
    "source_hash": "files",
    "is_upload": "file_name != ''",
}
_OWN_COLUMNS = [name for name in HandIn.__struct_fields__ if name not in ("id", *_JOINED)]


def _hand_ins(home: Home, condition: str, *values: object) -> list[HandIn]:
    fields = HandIn.__struct_fields__
    columns = ", ".join(_JOINED.get(name, f"h.{name}") for name in fields)
    rows = home.db.execute(
        f"SELECT {columns} FROM hand_ins h JOIN submissions s ON s.id = submission_id"
        f" JOIN bots b ON b.id = s.bot_id WHERE {condition} ORDER BY h.id",
        values,
    )
    found = []
    with unreadable_as(home.path, "a hand-in"):
        for row in rows:
            stored = dict(zip(fields, row, strict=True))
            stored |= {name: msgspec.json.decode(stored[name]) for name in _AS_JSON}
            found.append(msgspec.convert(stored, HandIn, strict=False))
    return found


def hand_ins(home: Home, assignment: Assignment) -> list[HandIn]:
    """Return the assignment's hand-ins, in the order in which they were stored."""
    return _hand_ins(home, "assignment_id = ?", assignment.id)


def all_hand_ins(home: Home) -> list[HandIn]:
    return _hand_ins(home, "1")


def state_of_hand_ins(home: Home) -> object:
    """Return a value that changes when a hand-in or a list arrives, or a hand-in's time or owner changes."""
    return home.db.execute(
        "SELECT count(*), total(id * julianday(at)), total(id * owner_id),"
        " (SELECT total(position * owner_id) FROM participants) FROM hand_ins"
        " WHERE assignment_id IN (SELECT id FROM assignments WHERE NOT is_borrowing)"
    ).fetchone()


def _as_row(hand_in: HandIn) -> dict[str, object]:
    row = msgspec.structs.asdict(hand_in)
    return row | {name: msgspec.json.encode(row[name]).decode() for name in _AS_JSON}


def add_hand_in(home: Home, hand_in: HandIn) -> HandIn:
    row = _as_row(hand_in)
    if hand_in.is_upload and hand_in.status == "pending":
        row |= {"status": None, "report": None}
    columns = [*_OWN_COLUMNS, "status", "report"]
    query = f"INSERT INTO hand_ins ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"
    return _hand_ins(home, "h.id = ?", home.db.execute(query, row).lastrowid)[0]


def update_hand_in(home: Home, hand_in: HandIn) -> HandIn:
    """Store all that the hand-in says, except for its check."""
    changes = ", ".join(f"{name} = :{name}" for name in _OWN_COLUMNS if name != "checked_in")
    home.db.execute(f"UPDATE hand_ins SET {changes} WHERE id = :id", _as_row(hand_in))
    return _hand_ins(home, "h.id = ?", hand_in.id)[0]


def set_check(home: Home, hand_in: HandIn) -> None:
    """Store the hand-in's check, for each row of its assignment that has the same submission."""
    home.db.execute(
        "UPDATE hand_ins SET status = :status, checked_in = :checked_in, report = :report"
        " WHERE assignment_id = :assignment_id AND submission_id = :submission_id",
        _as_row(hand_in),
    )


def drop_hand_ins(home: Home, dropped: Iterable[HandIn]) -> None:
    home.db.executemany("DELETE FROM hand_ins WHERE id = ?", [(hand_in.id,) for hand_in in dropped])


def is_used_elsewhere(home: Home, hand_in: HandIn) -> bool:
    """Return whether another row has the hand-in's submission too."""
    query = "SELECT 1 FROM hand_ins WHERE submission_id = ? AND id != ?"
    return home.db.execute(query, (hand_in.submission_id, hand_in.id)).fetchone() is not None


def fix_at_close(home: Home, assignment: Assignment) -> None:
    """Copy into the hand-ins whatever may still change about their bots."""
    home.db.execute(
        "UPDATE hand_ins SET (name_at_close, status, report) = ("
        " SELECT name, coalesce(hand_ins.status, s.status),"
        " coalesce(hand_ins.report, s.report, '') FROM submissions s JOIN bots b ON b.id = bot_id"
        " WHERE s.id = submission_id) WHERE assignment_id = ?",
        (assignment.id,),
    )


def reopen(home: Home, assignment: Assignment) -> None:
    query = "UPDATE hand_ins SET name_at_close = NULL WHERE assignment_id = ?"
    home.db.execute(query, (assignment.id,))


def overrides(home: Home, assignment: Assignment) -> list[Override]:
    query = "SELECT owner_id, bot_id, terms FROM exceptions WHERE assignment_id = ? ORDER BY rowid"
    found = []
    with unreadable_as(home.path, "an exception"):
        for owner_id, bot_id, terms in home.db.execute(query, (assignment.id,)):
            stored = {**msgspec.json.decode(terms), "owner_id": owner_id, "bot_id": bot_id}
            found.append(msgspec.convert(stored, Override))
    return found


def set_overrides(home: Home, assignment: Assignment, given: Sequence[Override]) -> None:
    home.db.execute("DELETE FROM exceptions WHERE assignment_id = ?", (assignment.id,))
    for override in given:
        row = assignment.id, override.owner_id, override.bot_id, msgspec.json.encode(override).decode()
        home.db.execute("INSERT INTO exceptions VALUES (?, ?, ?, ?)", row)
