"""The marks as a file that the class list's own site imports."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.base.columns import as_csv
from arena.base.errors import BadInput
from arena.base.text import one_line
from arena.bots.names import folded
from arena.classroom.class_list import LAST_COLUMN, item_title
from arena.classroom.grades import Grades
from arena.model.people import Person
from arena.model.tournament import TournamentInfo

Cells = list[tuple[str, str]]
"""One person's cells, each after its header."""


class Gradebook(NamedTuple):
    text: str
    left_out: list[str]
    """Those who handed in nothing, and may be excused from it."""


def gradebook(grades: Grades, tournament: TournamentInfo, latest: Sequence[Person]) -> Gradebook:
    """Return the file. `latest` has each person's row in the last list that had them."""
    if grades.scheme is None:
        raise BadInput("there are no marks yet. Add [marks] to the tournament file, and run it again.")
    own = [row.person for row in grades.rows]
    if own[0].is_from_worksheet and not own[0].form.grade_header:
        raise BadInput(
            f"{tournament.name} has no worksheet of its own with a column for the grade, and Moodle numbers "
            "its participants afresh for each assignment. Download this assignment's grading worksheet, "
            f"and give it with `arena submit --people FILE --for {tournament.name}`."
        )
    everyone = _latest_rows(own, latest)
    form = everyone[0].form
    write = _writer_for(everyone[0])
    best = max(row.grade.mark or 0 for row in grades.rows)
    maxima = [person.form.maximum for person in everyone if person.form.maximum is not None]
    maximum = min(maxima, default=best)
    if best > maximum:
        raise BadInput(
            f"the best mark is {best:g}, and the worksheet's maximum grade is {maximum:g}. "
            "Change [marks], or give a new worksheet with `arena submit --people FILE`."
        )
    titles = folded(tournament.shown_as), folded(tournament.name)
    item = next((header for header in form.items if folded(item_title(header)) in titles), "")
    rows, left_out = [], []
    for person, row in zip(everyone, grades.rows, strict=True):
        # Any number would look like a result.
        mark = f"{row.grade.mark:.10g}".replace(".", form.decimal_sign) if row.grade.settled else ""
        if person.excused_from and not item and row.grade.status == "missing":
            left_out.append(one_line(person.shown_as))
            continue
        if item in person.excused_from:
            mark = "EX"
        rows.append(write(person, mark, item, tournament.shown_as))
    headers = [header for header, _ in write(everyone[0], "", item, tournament.shown_as)]
    cells = [[cell for _, cell in row] for row in rows]
    if write is _blackboard:
        return Gradebook(as_csv(cells, headers, quotes_all=True), left_out)
    separator = "," if write is _brightspace else form.separator
    return Gradebook(as_csv(cells, headers, separator), left_out)


def _latest_rows(own: Sequence[Person], latest: Sequence[Person]) -> Sequence[Person]:
    """Return each person's latest row, or else the assignment's own rows if the latest ones do not fit.

    An assignment keeps its own list, but a newer export of the same people has newer times and columns.
    """
    newer = {(person.id, person.name): person for person in latest}
    rows = [newer.get((person.id, person.name), person) for person in own]
    has_same_columns = all(row.columns.keys() == own[0].columns.keys() for row in rows)
    has_lost_grade = own[0].form.grade_header and not all(row.form.grade_header for row in rows)
    return rows if has_same_columns and not has_lost_grade else own


def _by_key(person: Person) -> dict[str, tuple[str, str]]:
    return {folded(header): (header, cell) for header, cell in person.columns.items()}


def _writer_for(person: Person) -> Callable[[Person, str, str, str], Cells]:
    keys = _by_key(person).keys()
    if person.is_from_canvas:
        return _canvas
    if person.is_from_worksheet:
        return _moodle
    if keys & {"orgdefinedid", LAST_COLUMN}:
        return _brightspace
    if keys >= {"lastname", "firstname", "username"} and not keys & {"id", "idnumber"}:
        return _blackboard
    return _plain


def _canvas(person: Person, mark: str, item: str, title: str) -> Cells:
    """Return the columns that Canvas wants, in its order. Only some sites take a name in two columns."""
    cell = {key: text for key, (_, text) in _by_key(person).items()}
    name = cell.get("student") or ", ".join(filter(None, [cell.get("lastname"), cell.get("firstname")]))
    cells = [("Student", name or person.name), ("ID", cell.get("id", ""))]
    cells += [(header, cell.get(folded(header), "")) for header in ("SIS User ID", "SIS Login ID")]
    for header in ("Integration ID", "Root Account"):
        if folded(header) in cell:
            cells.append((header, cell[folded(header)]))
    return [*cells, ("Section", cell.get("section", "")), (item or title, mark)]


def _moodle(person: Person, mark: str, item: str, title: str) -> Cells:
    return [*person.columns.items(), (person.form.grade_header, mark), *person.form.times.items()]


def _brightspace(person: Person, mark: str, item: str, title: str) -> Cells:
    """Return the cells for Brightspace, which wants no names or addresses, and a sign at each line's end."""
    ids = [cells for key, cells in sorted(_by_key(person).items()) if key in ("orgdefinedid", "username")]
    return [*ids, (f"{item_title(item) or title} Points Grade", mark), ("End-of-Line Indicator", "#")]


def _blackboard(person: Person, mark: str, item: str, title: str) -> Cells:
    """Return the cells for Blackboard.

    It knows a student by user name, and a column by its header's number.
    """
    cells = _by_key(person)
    return [cells["lastname"], cells["firstname"], cells["username"], (item or title, mark)]


def _plain(person: Person, mark: str, item: str, title: str) -> Cells:
    return [("id", person.id), ("name", person.name), ("mark", mark)]
