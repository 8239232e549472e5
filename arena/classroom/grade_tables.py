"""Grades as a table for the terminal, and as CSV."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, fields

from arena.base.columns import as_csv, table
from arena.base.text import listed
from arena.bots.names import folded
from arena.classroom.class_list import LAST_COLUMN
from arena.classroom.grades import Grade, Graded, Grades
from arena.classroom.marks import histogram


def grades_csv(rows: Sequence[Graded]) -> str:
    """Return the grades as CSV. The class list's columns come first, so that a gradebook knows each row."""
    theirs = list(rows[0].person.columns)
    their_keys = {folded(header) for header in theirs}
    ours = [field.name for field in fields(Grade) if field.name not in their_keys]
    headers = sorted([*theirs, *ours], key=lambda header: folded(header) == LAST_COLUMN)
    cells = [{**_cells(row.grade), **row.person.columns} for row in rows]
    return as_csv([[own.get(header) for header in headers] for own in cells], headers)


def _cells(grade: Grade) -> dict[str, object]:
    cells = {
        key: str(value).lower() if isinstance(value, bool) else value for key, value in asdict(grade).items()
    }
    similar = json.dumps(cells["similar"], ensure_ascii=False) if grade.similar else ""
    return cells | {"parts": "; ".join(map(str, grade.parts)), "similar": similar}


def grades_table(grades: Grades) -> str:
    rows = []
    for grade, *_ in grades.rows:
        score = "" if grade.score is None else f"{grade.score:.1%}"
        rows.append(
            {
                "id": grade.id or "",
                "name": grade.name,
                "team": grade.team or "",
                "bot": grade.bot or "",
                "status": grade.status + (", late" if grade.late and grade.status != "late" else ""),
                "mark": "" if grade.mark is None else f"{grade.mark:g}{' ' if grade.settled else '?'}",
                "forfeits": grade.forfeits or "",
                "mu": "" if grade.mu is None else f"{grade.mu:.1f}",
                f"against {grades.against}": score,
                "interval": listed((f"{end:.1%}" for end in grade.interval or ()), "to"),
                "verdict": grade.verdict or "",
                "reason": textwrap.shorten(grade.reason or "", 110, placeholder="…"),
            }
        )
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    right = ["mark", "forfeits", "mu", f"against {grades.against}"]
    text = table([[row[header] for header in headers] for row in rows], headers, right=right)
    if grades.scheme and grades.scheme.full_marks:
        marks = [row.grade.mark for row in grades.rows if row.grade.mark is not None]
        if marks:
            text += "\n\n" + "\n".join(histogram(marks, grades.scheme.full_marks))
    return text
