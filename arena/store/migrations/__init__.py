"""The store's format. Its number is the count of migrations, and is kept in SQLite's user_version.

A released migration never changes. To change the format, add a module here, and keep a home of the old format
under tests/release. No code outside this folder knows an old format.
"""

import sqlite3
from importlib import import_module
from pathlib import Path
from typing import Any

FORMAT = 4

Row = dict[str, Any]


def migrate(db: sqlite3.Connection, home: Path, found: int) -> None:
    """Bring a store from the format `found` to the present one, inside the caller's transaction."""
    for number in range(found + 1, FORMAT + 1):
        import_module(f"{__name__}.format_{number}").migrate(db, home)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def run_statements(db: sqlite3.Connection, script: str) -> None:
    """Run statements that each end with a semicolon at the end of a line. `executescript` would commit."""
    for statement in script.split(";\n"):
        db.execute(statement)


def read_rows(db: sqlite3.Connection, query: str, *values: object) -> list[Row]:
    """Return the query's rows, each by its columns' names."""
    cursor = db.execute(query, values)
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]
