"""People as a class list has them, and senders as a download names them."""

from typing import NamedTuple

from msgspec import Struct, field

from arena.bots.names import folded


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
    items: tuple[str, ...] = ()
    """In a gradebook's export, the headers of the assignments' columns."""


class Person(Struct, frozen=True):
    """A person as one class list has them."""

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
    handed_in_at: str = ""
    """In Moodle's worksheet, the timestamp of their last change to their hand-in."""
    is_marked_late: bool = False
    excused_from: tuple[str, ...] = ()
    """In Canvas's gradebook, the headers of the assignments from which they are excused."""

    @property
    def is_from_canvas(self) -> bool:
        return any(folded(header) in ("sisuserid", "sisloginid") for header in self.columns)

    @property
    def is_from_worksheet(self) -> bool:
        return self.has_internal_id and not self.is_from_canvas

    @property
    def shown_as(self) -> str:
        if self.name and self.id:
            return f"{self.name} ({self.id})"
        return self.name or self.id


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


class Participant(NamedTuple):
    """A person on one assignment's class list."""

    row: Person
    person_id: int = 0
    owner_id: int = 0
    """Whose work counts for them: their team's id, or else their own."""
    ids: tuple[str, ...] = ()
    """Every id that any list has given them."""
    aliases: tuple[str, ...] = ()
    """What the teacher has said their hand-ins come under."""


class Known(NamedTuple):
    """A person, with their latest row and all that any list has called them."""

    id: int
    row: Person
    ids: list[str]
    names: list[str]
