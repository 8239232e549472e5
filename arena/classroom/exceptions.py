"""Finding the people whom a teacher means, and reading [exceptions]."""

from collections.abc import Sequence

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, one_line, quoted
from arena.base.timestamps import local_zone, placed_in
from arena.bots.names import name_key
from arena.classroom.counting import Student
from arena.classroom.matching import ClassList
from arena.store.assignments import Override
from arena.tournament.file import ExceptionTable, TournamentFile
from arena.tournament.plan import Plan


class Finder:
    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._class_list = ClassList([student.participant for student in students])

    def rows_of(self, given: str) -> list[int]:
        """Return the row of the person with this id or name, or the rows of this team or bot.

        Raises BadInput if there is none, or if it could mean several.
        """
        text = given.strip()
        called = self._class_list.called(text)
        team = self._class_list.in_team(text)
        if len(called) > 1:
            ids = listed((one_line(self._class_list.people[row].id) for row in called), "or")
            raise BadInput(f"{quoted(given)} could be several people. Give the id: {ids}.")
        if called and team and called[0] not in team:
            raise BadInput(
                f"{quoted(given)} is both a person and a team. Give the name of the person, or of a member."
            )
        found = called or team or self._with_bot(text)
        if not found:
            # A nearby id is another student's, so none is suggested.
            raise BadInput(
                f"nobody in the class has the id or the team {quoted(given)}. "
                "Look it up in `arena grades`, or remove it if they have left."
            )
        return found

    def _with_bot(self, name: str) -> list[int]:
        return [
            row
            for row, student in enumerate(self._students)
            if any(name_key(hand_in.bot) == name_key(name) for hand_in in student.work.hand_ins)
        ]


def read_exceptions(
    students: Sequence[Student], settings: TournamentFile, plan: Plan, shown_as: str
) -> list[Override]:
    """Return the file's exceptions, each with the id of the person, the team or the bot that it is for."""
    finder = Finder(students)
    found = []
    granted: dict[object, str] = {}
    with located(shown_as and f"{shown_as}, exceptions"):
        for who, table in settings.exceptions.items():
            rows = finder.rows_of(who)
            member = students[rows[0]].participant
            work = students[rows[0]].work
            owner_id = member.person_id if len(rows) == 1 else member.owner_id
            override = Override(
                owner_id=owner_id or None,
                bot_id=None if owner_id else work.hand_ins[0].bot_id,
                deadline=table.deadline and placed_in(plan.zone or local_zone(), table.deadline),
                version=table.version,
                points=table.points,
                mark=table.mark,
                reason=table.reason,
            )
            subjects: list[object] = [("row", owner_id or rows[0])]
            if table.deadline or table.version:
                subjects.append(("bot", member.owner_id or rows[0]))
            with located(quoted(who)):
                _require_sound(override, len(work.numbered()), plan)
                _require_marks(table, settings)
                for subject in subjects:
                    if granted.setdefault(subject, who) != who:
                        other = quoted(granted[subject])
                        raise BadInput(f"the exception for {other} is for the same bot. Keep one of them.")
            found.append(override)
    return found


def _require_sound(override: Override, versions: int, plan: Plan) -> None:
    deadline = plan.window.deadline
    if override.deadline and deadline and override.deadline < deadline:
        raise BadInput("its deadline is before the class's, so it is no extension. Check the date.")
    if override.version and override.version > versions:
        raise BadInput(
            f"there is no version {override.version} among {counted(versions, 'version')}. "
            "`arena grades --person` lists them."
        )


def _require_marks(table: ExceptionTable, settings: TournamentFile) -> None:
    if settings.marks is None and (table.points is not None or table.mark is not None):
        raise BadInput("there are no marks for it to change. Add [marks], or remove it.")
