"""Reading a class list: a table with id and name, or a course site's gradebook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, tzinfo
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput, located
from arena.base.text import decode_text, is_unicode, one_line, quoted
from arena.base.timestamps import placed_in, timestamp
from arena.bots.names import folded
from arena.classroom.workbook import MOST_CELLS, is_workbook, read_sheets
from arena.classroom.worksheet import NUMBER, Columns, is_default_group, is_group_header, worksheet_columns
from arena.classroom.written_times import read_written_time
from arena.model.people import ListForm, Person

LIMIT_MB = 10
MOST_ROWS = 20_000
LAST_COLUMN = "endoflineindicator"
"""Brightspace takes a file back only with this at the end."""

# What stands in a row below the people.
_SUMS = re.compile("|total|count|average")
# The word before the number in the first column of Moodle's worksheet. It is shorter in East Asian scripts.
_PARTICIPANT = r"(?:\D{6,}|[^\x00-\x7f]{2,5} ?)"
_TITLE_ROWS = 30
_CELL_LIMIT = 200
_MOST_COLUMNS = 20_000
_ONLY_THE_LIST = "Keep only this class, and the columns that say who is who."
# Headers, folded. A person's id is in the first of these that has one.
_IDS = (
    "id",
    "orgdefinedid",
    "identifier",
    "idnumber",
    "sid",
    "username",
    "studentid",
    "studentnumber",
    "sisuserid",
    "sisloginid",
    "githubusername",
    "emailaddress",
    "email",
)
_NAMES = ("name", "fullname", "student", "studentname")
_FIRST_NAMES = ("firstname", "givenname")
_LAST_NAMES = ("lastname", "surname", "familyname")
_TEAMS = ("team", "teamname", "groupname")
_ALSO_KEPT = ("section", "integrationid", "rootaccount", "githubid", LAST_COLUMN)
_IDENTIFYING = (*_IDS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_ALSO_KEPT)
_DECIMAL_COMMA = re.compile(r"\d+,\d\d?")
# The header of an assignment's column in Canvas, Blackboard and Brightspace, with the assignment's title.
_ITEM = re.compile(r"(.+) \(\d+\)|(.+?)(?: \[[^][]*\])? ?\|\d+|(.+) Points Grade(?: <.*>)?")
# A site's list may lack names, and these say that it is one.
_SITES_OWN = ("orgdefinedid", "username", "githubusername")


class _Sheet(NamedTuple):
    headers: list[str]
    keys: list[str]
    """What each column holds, as an English header would say it, folded."""
    rows: list[tuple[int, list[str]]]
    """With their lines' numbers."""
    separator: str = ","


def read_class_list(path: Path, zone: tzinfo = UTC) -> list[Person]:
    """Return a list's people. A time without an offset is read in `zone`."""
    with located(one_line(str(path))):
        if not path.exists() or path.is_dir():
            raise BadInput("there is no such file. Give the class list as a CSV, .xlsx or .ods file.")
        with path.open("rb") as file:
            data = file.read(LIMIT_MB * 1024 * 1024 + 1)
        if len(data) > LIMIT_MB * 1024 * 1024:
            raise BadInput(f"it is larger than {LIMIT_MB} MB. Keep only the columns that say who is who.")
        sheet = _in_workbook(data) if is_workbook(data) else _in_text(data)
        people = _without_repeats(_people(sheet, zone))
        if not people:
            raise BadInput("it lists nobody. Put one row for each person below the headers.")
        return people


def _in_workbook(data: bytes) -> _Sheet:
    """Return the first sheet that has a class list."""
    for cells in read_sheets(data):
        sheet = _below_headers(enumerate(cells, 1))
        if sheet:
            return sheet
    raise BadInput('no sheet has a row with the headers "id" and "name". Add them above the people.')


def _below_headers(lines: Iterable[tuple[int, list[str]]]) -> _Sheet | None:
    """Return the headers and the rows below them, or None if none of the first rows holds headers."""
    filled = ((line, row) for line, row in lines if "".join(row).strip())
    top = list(islice(filled, _TITLE_ROWS + 3))
    for index, (_, headers) in enumerate(top[:_TITLE_ROWS]):
        if len(headers) > _MOST_COLUMNS:
            raise BadInput(f"it has over {_MOST_COLUMNS:,} columns. {_ONLY_THE_LIST}")
        keys = _keys(headers, [cells for _, cells in top[index + 1 : index + 4]])
        if keys:
            rows = [*top[index + 1 :], *islice(filled, MOST_ROWS + 1)]
            if len(rows) > MOST_ROWS or len(rows) * len(headers) > MOST_CELLS:
                raise BadInput(f"it has over {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. {_ONLY_THE_LIST}")
            return _Sheet(headers, keys, rows)
    return None


def _in_text(data: bytes) -> _Sheet:
    text = decode_text(data)
    if not is_unicode(text):
        # The same bytes are other letters in each code page, and a list is too short to tell which.
        raise BadInput('it is not in UTF-8, so its names could be misread. Save it as "CSV UTF-8".')
    text = text.strip("\0\ufffd").rstrip("\r\n")
    damage = ""
    for separator in ",;\t|":
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
        try:
            sheet = _below_headers((reader.line_num, row) for row in reader)
        except csv.Error as error:
            damage = (
                f"line {reader.line_num} cannot be read ({error}). Close its quotes, or save it again as CSV."
            )
            continue
        if sheet:
            return sheet._replace(separator=separator)
    first = quoted(text.strip().partition("\n")[0].strip(), 60)
    raise BadInput(
        damage or f'no row has the headers "id" and "name"; it begins {first}. Add them above the people.'
    )


def _keys(headers: Sequence[str], below: Sequence[Sequence[str]]) -> list[str] | None:
    """Return what each column holds, or None if these are not a class list's headers."""
    keys = [folded(header) for header in headers]
    has_names = any(key in _NAMES + _LAST_NAMES for key in keys)
    has_ids = any(key in _IDS for key in keys)
    if (has_names and has_ids) or any(key in _SITES_OWN for key in keys):
        # In Moodle's worksheet, a group hands in together. Elsewhere it is as likely to be a lab's.
        return ["team" if key == "group" and "identifier" in keys else key for key in keys]

    # Moodle translates its headers, and keeps their order.
    may_be_headers = all(headers[:2]) and not re.search(r"[\d@]", "".join(headers[:6]))
    if not (below and may_be_headers):
        return None
    if len(keys) >= 5 and all(re.fullmatch(_PARTICIPANT + r"\d+", row[0]) for row in below):
        worksheet_keys = ["identifier", "fullname"]
        for index in range(2, len(keys)):
            cells = [row[index] for row in below if index < len(row)]
            worksheet_keys.append(_worksheet_key(keys[index], cells, index))
        return worksheet_keys
    if len(keys) >= 6 and all(len(row) > 5 and "@" in row[5] for row in below):
        return ["firstname", "lastname", "idnumber", "", "", "email"] + [""] * (len(keys) - 6)
    return None


def _worksheet_key(key: str, cells: Sequence[str], index: int) -> str:
    if key == "alias":
        return "alias"
    if is_group_header(key) or key in _TEAMS:
        return "team"
    # A site may show an id number and an address after the name.
    for kind, pattern in (("emailaddress", r"\S+@\S+"), ("idnumber", r"[\w-]{0,20}\d{3}[\w-]{0,20}")):
        if index < 5 and any(cells) and all(re.fullmatch(pattern, cell) for cell in cells if cell):
            return kind
    return ""


def item_title(header: str) -> str:
    """Return the assignment's title if this is the header of a gradebook's column for one, or else ""."""
    found = _ITEM.fullmatch(header) if len(header) <= 2 * _CELL_LIMIT else None
    return next(filter(None, found.groups())) if found else ""


def _people(sheet: _Sheet, zone: tzinfo) -> Iterator[tuple[int, Person]]:
    reader = _RowReader(sheet, zone)
    for last_line, written in sheet.rows:
        if written == sheet.headers:
            continue
        # A row whose cells hold line breaks is known by its first line.
        line = last_line - "".join(written).rstrip("\n").count("\n")
        person = reader.person(line, written)
        if person:
            _require_whole(line, person)
            yield line, person


class _RowReader:
    def __init__(self, sheet: _Sheet, zone: tzinfo) -> None:
        self._zone = zone
        self._headers = [header.strip() for header in sheet.headers]
        self._is_canvas = "sisuserid" in sheet.keys or "sisloginid" in sheet.keys
        self._is_worksheet = "identifier" in sheet.keys and "fullname" in sheet.keys
        rows = [cells for _, cells in sheet.rows]
        self._columns = worksheet_columns(sheet.headers, rows) if self._is_worksheet else Columns()
        self._kept = [index for index, key in enumerate(sheet.keys) if key in _IDENTIFYING]
        self._index_of = {
            key: sheet.keys.index(key) for key in (*_IDENTIFYING, *_TEAMS, "alias") if key in sheet.keys
        }
        self._items = [index for index, header in enumerate(self._headers) if item_title(header)]
        has_decimal_comma = any(
            _DECIMAL_COMMA.fullmatch(cell) for cells in rows for cell in cells if "," in cell
        )
        grade = self._columns.grade
        self._form = ListForm(
            separator=sheet.separator,
            decimal_sign="," if has_decimal_comma else ".",
            grade_header="" if grade is None else self._headers[grade],
            items=tuple(self._headers[index] for index in self._items),
        )

    def person(self, line: int, written: Sequence[str]) -> Person | None:
        """Return the person in this row, or None if the row is a site's own or a sum."""

        def cell(index: int | None) -> str:
            return "" if index is None or index >= len(written) else " ".join(written[index].split())

        if any("\n" in written[index].strip() for index in self._kept if index < len(written)):
            raise BadInput(f"line {line} has a cell that runs over several lines. Close its quotes.")
        if "".join(written[len(self._headers) :]).strip():
            raise BadInput(
                f"line {line} has more cells than there are headers. Put a name with a comma in quotes."
            )
        row = {key: cell(index) for key, index in self._index_of.items()}
        ids = [_plain_id(row[key]) for key in _IDS if key in row]
        ids = [text for text in ids if text]
        if self._is_worksheet and ids:
            ids[0] = re.sub(rf"^{_PARTICIPANT}(?=\d+$)", "", ids[0])
        name = _first(row, _NAMES) or f"{_first(row, _FIRST_NAMES)} {_first(row, _LAST_NAMES)}".strip()
        if self._is_nobody(name, ids):
            return None
        team = _first(row, _TEAMS)
        columns = self._columns
        handed_in = read_written_time(cell(columns.handed_in)[:_CELL_LIMIT])
        maximum = cell(columns.maximum).replace(",", ".")
        return Person(
            id=ids[0] if ids else "",
            name=name,
            team=team if team.strip("-\u2013\u2014") and not is_default_group(team) else "",
            alias=_plain_id(row.get("alias", "")),
            other_ids=tuple(ids[1:]),
            columns={self._headers[index]: cell(index) for index in self._kept},
            has_internal_id=self._is_canvas or self._is_worksheet,
            form=replace(
                self._form,
                times={self._headers[index]: cell(index) for index in columns.times},
                maximum=float(maximum) if NUMBER.fullmatch(maximum) else None,
            ),
            handed_in_at=timestamp(placed_in(self._zone, handed_in)) if handed_in else "",
            is_marked_late="late" in cell(columns.status).split(),
            excused_from=tuple(self._headers[index] for index in self._items if cell(index).upper() == "EX"),
        )

    def _is_nobody(self, name: str, ids: Sequence[str]) -> bool:
        if folded(name) == "pointspossible" or any(text.endswith("_previewuser") for text in ids):
            return True
        if self._is_canvas and folded(name) in ("studenttest", "teststudent"):
            return True
        return not (name and ids) and bool(_SUMS.fullmatch(folded(name or "".join(ids))))


def _first(row: dict[str, str], keys: Sequence[str]) -> str:
    return next((row[key] for key in keys if row.get(key)), "")


def _plain_id(cell: str) -> str:
    """Return an id without the marks by which a site or a spreadsheet keeps a number as text."""
    return re.sub(r'^="(.*)"$', r"\1", cell).lstrip("#'")


def _require_whole(line: int, person: Person) -> None:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", person.id, re.IGNORECASE):
        raise BadInput(
            f"line {line}: a spreadsheet has rounded the id to {quoted(person.id)}. "
            "Export the list again, or format that column as text."
        )
    if max(map(len, (person.id, person.name, person.team))) > _CELL_LIMIT:
        raise BadInput(f"line {line} has an id, name or team of over {_CELL_LIMIT} characters. Shorten it.")


def _without_repeats(people: Iterator[tuple[int, Person]]) -> list[Person]:
    found: dict[object, tuple[int, Person]] = {}
    for line, person in people:
        earlier, same = found.setdefault(person.id.casefold() or line, (line, person))
        if (same.name, same.team) != (person.name, person.team):
            raise BadInput(
                f"lines {earlier} and {line} have the id {quoted(person.id)}. Correct one of them."
            )
    return [person for _, person in found.values()]
