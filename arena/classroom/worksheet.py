"""Moodle's grading worksheet. Its headers are translated, so most columns are known by their cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.bots.names import folded

# By Moodle's word for a group, what it calls the group of those who have none. Taking that for a team
# would give strangers one bot, so a group is a team only in the languages that are listed here.
_DEFAULT_GROUPS = {
    "Group": ["Default group"],
    "Gruppe": ["Standard-Gruppe"],
    "Groupe": ["Groupe par défaut"],
    "Grupo": ["Grupo predeterminado", "Grupo padrão", "Grupo predefinido"],
    "Gruppo": ["Gruppo di default"],
    "Groep": ["Standaard groep"],
    "Grupp": ["Standardgrupp", "Förvald grupp"],
    "Группа": ["Группа по умолчанию"],
    "グループ": ["デフォルトグループ"],
}
_GROUP_HEADERS = {folded(header) for header in _DEFAULT_GROUPS}
_NO_TEAMS = {folded(name) for names in _DEFAULT_GROUPS.values() for name in names}
NUMBER = re.compile(r"\d+([.,]\d+)?")
_TIME = re.compile(r"-|(?=.*\d{4}).{0,60}\d[:.]\s?\d\d.{0,20}")


def is_group_header(header: str) -> bool:
    return folded(header) in _GROUP_HEADERS


def is_default_group(name: str) -> bool:
    return folded(name) in _NO_TEAMS


class Columns(NamedTuple):
    """The indexes of the columns that say more than who is who. Each is None if the worksheet lacks it."""

    grade: int | None = None
    maximum: int | None = None
    status: int | None = None
    handed_in: int | None = None
    times: Sequence[int] = ()
    """The times of last change, which the importer wants back."""


def worksheet_columns(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns:
    """Find the columns by their English headers, or else by their cells and their order.

    The grade comes just before the maximum grade, which is one number in every row. The times follow.
    """
    cells: list[set[str]] = [set() for _ in headers]
    for row in rows:
        for column, cell in zip(cells, row, strict=False):
            column.add(cell.strip())
    named = {folded(header): index for index, header in enumerate(headers)}
    times = [index for index, own in enumerate(cells) if own and all(map(_TIME.fullmatch, own))]
    constant = [index for index, own in enumerate(cells) if len(own) == 1 and NUMBER.fullmatch(min(own))]
    before_times = [index for index in constant if 3 <= index < max(times, default=len(headers))]
    maximum = named.get("maximumgrade", max(before_times, default=None))
    grade = named.get("grade", maximum - 1 if maximum else None)
    times = [index for index in times if grade is not None and index > grade]
    # The last change to the hand-in comes before the last change to the grade.
    handed_in = named.get("lastmodifiedsubmission", times[-2] if len(times) > 1 else None)
    return Columns(grade, maximum, named.get("status"), handed_in, times)
