"""The class list, who sent each hand-in, and how both stood when a tournament was closed."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct, field

from arena.model.tournament import TournamentInfo
from arena.store import roster
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.roster import Listing


class ListForm(Struct, frozen=True):
    """How the class list was written, so that its site can read a gradebook in the same form."""

    separator: str = ","
    decimal_sign: str = "."
    grade_header: str = ""
    """In Moodle's worksheet, the header of the column that takes the mark."""
    times: dict[str, str] = field(default_factory=dict)
    """In Moodle's worksheet, this row's times of last change, by header."""
    maximum: float | None = None
    """In Moodle's worksheet, the highest grade that the assignment takes."""


class Person(Struct, frozen=True):
    """A row of the class list."""

    id: str
    name: str
    team: str = ""
    alias: str = ""
    """The id or name that their hand-in came under, if the teacher had to give it."""
    other_ids: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)
    """The cells that identify the person in a gradebook, by header, exactly as they were written."""
    has_internal_id: bool = False
    """Whether the id is a course site's internal number."""
    form: ListForm = field(default_factory=ListForm)

    @property
    def shown_as(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


class Sender(Struct, frozen=True):
    """Somebody who handed something in, as a download names them."""

    names: tuple[str, ...] = ()
    """The ways to read their name, the likeliest first."""
    ids: tuple[str, ...] = ()
    has_internal_id: bool = False
    """Whether the last id is the site's internal number, which can equal a student's number by chance."""
    may_be_group: bool = False
    """Whether the name and the id may be a group's. A group's number can equal a person's in any list."""

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else ""


class StoredHandIn(Struct, frozen=True):
    key: str
    """Identifies the hand-in. It is the same in every download."""
    bot_id: int | None
    """The bot that gets its next attempt."""
    taken_at: str
    """When the last download that held it was taken."""
    senders: tuple[Sender, ...]


class ClassRecords(Struct, frozen=True):
    """All the records that say which person has which bot."""

    people: list[Person]
    hand_ins: list[StoredHandIn]
    bots: list[Listing]


def class_list(home: Home) -> list[Person]:
    rows = home.db.execute("SELECT person FROM people ORDER BY position")
    with unreadable_as(home.path, "the class list"):
        return [msgspec.json.decode(person, type=Person) for (person,) in rows]


def set_class_list(home: Home, people: Iterable[Person]) -> None:
    rows = [(msgspec.json.encode(person).decode(),) for person in people]
    with home.writing():
        home.db.execute("DELETE FROM people")
        home.db.executemany("INSERT INTO people (person) VALUES (?)", rows)


def hand_ins(home: Home) -> list[StoredHandIn]:
    """Return the stored hand-ins, the oldest first."""
    rows = home.db.execute("SELECT key, bot_id, taken_at, senders FROM hand_ins ORDER BY taken_at, key")
    with unreadable_as(home.path, "a hand-in"):
        return [
            StoredHandIn(key, bot_id, taken_at, msgspec.json.decode(senders, type=tuple[Sender, ...]))
            for key, bot_id, taken_at, senders in rows
        ]


def set_hand_ins(home: Home, every: Iterable[StoredHandIn]) -> None:
    rows = [
        (each.key, each.bot_id, each.taken_at, msgspec.json.encode(each.senders).decode()) for each in every
    ]
    with home.writing():
        home.db.execute("DELETE FROM hand_ins")
        home.db.executemany("INSERT INTO hand_ins VALUES (?, ?, ?, ?)", rows)


def records(home: Home) -> ClassRecords:
    """Return the class as it stands now."""
    with home.reading():
        return ClassRecords(class_list(home), hand_ins(home), roster.every(home))


def closed_records(home: Home, tournament: TournamentInfo) -> ClassRecords | None:
    """Return the class as it stood when this tournament was closed, or None while it is open."""
    query = "SELECT records FROM closed_classes WHERE tournament_id = ?"
    row = home.db.execute(query, (tournament.id,)).fetchone()
    with unreadable_as(home.path, f"the class of {tournament.name}"):
        return msgspec.json.decode(row[0], type=ClassRecords) if row else None


def records_of(home: Home, tournament: TournamentInfo) -> ClassRecords:
    """Return the class that this tournament grades."""
    return closed_records(home, tournament) or records(home)


def set_closed_records(home: Home, tournament: TournamentInfo, kept: ClassRecords) -> None:
    query = "REPLACE INTO closed_classes VALUES (?, ?)"
    home.db.execute(query, (tournament.id, msgspec.json.encode(kept).decode()))
