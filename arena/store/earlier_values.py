"""Keeping what a run's edits replace, so that the public can be shown a tournament as it was at any time."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.base.timestamps import timestamp
from arena.model.tournament import TournamentInfo
from arena.store.home import Home

# A freeze holds every column of these tables still, except those named here. They say what a row is, who may
# see it and what the site takes now, or `at_freeze` has a rule for them.
LIVE_COLUMNS = {
    "tournaments": "id name name_key seed closed_at freeze private_by says_public is_from_file source_id "
    "allows_play admits deadline since sandboxes ran_at",
    "divisions": "id tournament_id",
    "entrants": "id tournament_id is_current bot_id log_bytes",
}


def columns_of(home: Home, table: str) -> list[str]:
    return [name for _, name, *_ in home.db.execute(f"PRAGMA main.table_info({table})")]


@contextmanager
def keeping(home: Home, tournament: TournamentInfo) -> Iterator[None]:
    """Store each value that the block replaces. The id of a row that it adds was null before."""
    before = {table: _rows(home, table, tournament) for table in LIVE_COLUMNS}
    yield
    replaced: list[tuple[str, int, str, object]] = []
    for table, live in LIVE_COLUMNS.items():
        for row_id, row in _rows(home, table, tournament).items():
            old = before[table].get(row_id, {"id": None})
            for column, value in old.items():
                is_held = column == "id" or column not in live.split()
                if is_held and value != row[column]:
                    replaced.append((table, row_id, column, value))
    now = timestamp()
    home.db.executemany(
        "INSERT INTO earlier_values VALUES (?, ?, ?, ?, ?, ?)",
        [(tournament.id, *change, now) for change in replaced],
    )


def _rows(home: Home, table: str, tournament: TournamentInfo) -> dict[int, dict[str, object]]:
    owner = "id" if table == "tournaments" else "tournament_id"
    columns = columns_of(home, table)
    rows = home.db.execute(f"SELECT * FROM {table} WHERE {owner} = ?", (tournament.id,))
    return {row[0]: dict(zip(columns, row, strict=True)) for row in rows}
