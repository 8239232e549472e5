"""The class list, and who sent each hand-in."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from arena.store.damage import unreadable_as
from arena.store.home import Home


class Person(Struct, frozen=True):
    """A row of the class list."""

    id: str
    name: str
    team: str = ""
    alias: str = ""
    """The id or name under which their hand-in came, where the teacher has had to say so."""
    other_ids: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)
    """By header, the cells by which a gradebook knows them, as they were written."""
    has_internal_id: bool = False
    """Whether the list is one in which a site gives its own count as the id."""


class Sender(Struct, frozen=True):
    """Somebody who handed something in, as a download names them."""

    names: tuple[str, ...] = ()
    """The ways to read their name, the likeliest first."""
    ids: tuple[str, ...] = ()
    has_internal_id: bool = False
    """Whether the last id is the site's own count, which can equal a student's number by chance."""

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else ""


class StoredHandIn(NamedTuple):
    key: str
    """The same in every download."""
    entered_as: str
    """Its own key, or its team's where the members' hand-ins make one bot."""
    bot: str
    taken_at: str
    """When the last download that held it was taken."""
    senders: tuple[Sender, ...]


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
    """The latest last."""
    rows = home.db.execute(f"SELECT {', '.join(StoredHandIn._fields)} FROM hand_ins ORDER BY taken_at, key")
    with unreadable_as(home.path, "a hand-in"):
        return msgspec.convert(
            [(*row[:-1], msgspec.json.decode(row[-1])) for row in rows], list[StoredHandIn]
        )


def set_hand_ins(home: Home, every: Iterable[StoredHandIn]) -> None:
    rows = [(*each[:-1], msgspec.json.encode(each.senders).decode()) for each in every]
    with home.writing():
        home.db.execute("DELETE FROM hand_ins")
        home.db.executemany("INSERT INTO hand_ins VALUES (?, ?, ?, ?, ?)", rows)
