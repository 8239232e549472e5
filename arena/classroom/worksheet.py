"""Moodle's grading worksheet. Its headers are translated, so most columns are known by their cells."""

import re
from collections.abc import Sequence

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
_GROUP_HEADERS = {*map(folded, _DEFAULT_GROUPS)}
_NO_TEAMS = {folded(name) for names in _DEFAULT_GROUPS.values() for name in names}
_NUMBER = re.compile(r"\d+[.,]\d+")
_TIME = re.compile(r"-|(?=.*\d{4}).{0,60}\d[:.]\s?\d\d.{0,20}")


def is_group_header(header: str) -> bool:
    return folded(header) in _GROUP_HEADERS


def is_default_group(name: str) -> bool:
    return folded(name) in _NO_TEAMS


def grade_columns(
    headers: Sequence[str], rows: Sequence[Sequence[str]]
) -> tuple[int | None, float | None, list[int]]:
    """Return the index of the grade's column, the maximum grade, and the indexes of the times of change.

    The grade comes just before the maximum grade, which is one number in every row.
    """
    columns = [{row[index].strip() for row in rows if index < len(row)} for index in range(len(headers))]
    constant = [len(cells) == 1 and all(map(_NUMBER.fullmatch, cells)) for cells in columns]
    maximum = next(
        (i for i in range(3, len(headers)) if constant[i] and not any(constant[i + 1 : i + 2])), None
    )
    keys = [*map(folded, headers)]
    grade = keys.index("grade") if "grade" in keys else None if maximum is None else maximum - 1
    later = range(len(headers) if grade is None else grade + 1, len(headers))
    most = None if maximum is None else float(min(columns[maximum]).replace(",", "."))
    return (
        grade,
        most,
        [index for index in later if columns[index] and all(map(_TIME.fullmatch, columns[index]))],
    )
