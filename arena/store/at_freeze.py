"""A view of the store that shows each frozen tournament as it was at its freeze time."""

from pathlib import Path

from arena.base.timestamps import microseconds
from arena.store.earlier_values import LIVE_COLUMNS, columns_of
from arena.store.home import Home

# SQLite looks for a name among the temporary views first, so every query reads these in place of the tables.
# Until its time has come, a freeze hides nothing.
_VIEWS = """
CREATE TEMP VIEW frozen AS
    SELECT id AS tournament_id, freeze FROM main.tournaments WHERE freeze IS NOT NULL AND closed_at IS NULL;
CREATE TEMP VIEW frozen_divisions AS
    SELECT id AS division_id, freeze FROM main.divisions JOIN frozen USING (tournament_id);
CREATE TEMP VIEW disqualifications AS
    SELECT division_id, entrant_id, until_next_run OR frozen_reason IS NOT NULL AS until_next_run,
        table_id, CASE
        WHEN freeze IS NULL OR coalesce(out_at, '') <= freeze AND reason IS NOT NULL THEN reason
        ELSE frozen_reason
    END AS reason, CASE WHEN freeze IS NULL OR coalesce(out_at, '') <= freeze THEN fault_id END AS fault_id
    FROM main.disqualifications LEFT JOIN frozen_divisions USING (division_id);
CREATE TEMP VIEW tables AS
    SELECT id, division_id, entrants, wanted, coalesce(z.complete_deals, t.complete_deals) AS complete_deals,
        coalesce(z.played, t.played) AS played,
        CASE WHEN z.played IS NULL THEN t.tally ELSE z.tally END AS tally
    FROM main.tables t LEFT JOIN frozen_tables z ON table_id = id
    WHERE NOT EXISTS (
        SELECT 1 FROM frozen_divisions f WHERE f.division_id = t.division_id AND added_at > freeze
    );
CREATE TEMP VIEW matches AS
    SELECT * FROM main.matches m
    WHERE NOT EXISTS (SELECT 1 FROM frozen_tables z WHERE z.table_id = m.table_id AND played_at > frozen_at);
CREATE TEMP VIEW faults AS
    SELECT * FROM main.faults f WHERE NOT EXISTS (
        SELECT 1 FROM frozen_tables z CROSS JOIN main.matches m
        WHERE z.table_id = f.table_id AND m.id = match_id AND played_at > frozen_at
    );
CREATE TEMP VIEW given_up AS
    SELECT * FROM main.given_up WHERE NOT EXISTS (
        SELECT 1 FROM main.tables JOIN frozen_divisions USING (division_id)
        WHERE id = table_id AND given_up_at > freeze
    );
CREATE TEMP VIEW seedings AS
    SELECT * FROM main.seedings s
    WHERE NOT EXISTS (SELECT 1 FROM frozen f WHERE f.tournament_id = s.tournament_id AND seeded_at > freeze);
CREATE TEMP VIEW kept_ties AS
    SELECT tournament_id, better, worse,
        CASE WHEN played_at > microseconds(freeze) THEN '{}' ELSE result END AS result
    FROM main.kept_ties LEFT JOIN frozen USING (tournament_id);
"""

# `r` is the row, and `f` is its tournament's row of `frozen`.
_REPLACED = (
    "FROM earlier_values WHERE source = '{0}' AND row_id = r.id AND field = '{1}' AND until > f.freeze"
)
_ENTERED = "SELECT 1 FROM entrant_periods WHERE entrant_id = r.id AND began <= f.freeze"
_RULES = {
    "ran_at": "min(ran_at, f.freeze)",
    "is_current": f"EXISTS ({_ENTERED} AND coalesce(ended > f.freeze, 1))",
}


def _view(table: str, columns: list[str]) -> str:
    """Return the statement for a view with each row of the table as it was at the freeze."""

    def at_freeze(column: str) -> str:
        if column in _RULES:
            return f"CASE WHEN f.freeze IS NULL THEN r.{column} ELSE {_RULES[column]} END"
        if column in LIVE_COLUMNS[table].split():
            return f"r.{column}"
        replaced = _REPLACED.format(table, column)
        return (
            f"CASE WHEN f.freeze IS NULL OR NOT EXISTS (SELECT 1 {replaced}) THEN r.{column}"
            f" ELSE (SELECT value {replaced} ORDER BY until, rowid LIMIT 1) END"
        )

    values = ", ".join(f"{at_freeze(column)} AS {column}" for column in columns)
    owner = "id" if table == "tournaments" else "tournament_id"
    # Entrants have periods, which also cover the edits of earlier releases.
    if table == "entrants":
        was_there = f"EXISTS ({_ENTERED})"
    else:
        was_there = f"NOT EXISTS (SELECT 1 {_REPLACED.format(table, 'id')})"
    return (
        f"CREATE TEMP VIEW {table} AS SELECT {values} FROM main.{table} r"
        f" LEFT JOIN frozen f ON f.tournament_id = r.{owner} WHERE f.freeze IS NULL OR {was_there}"
    )


class HomeAtFreeze(Home):
    """A home that can only be read, and that lacks everything that came after a tournament's freeze."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, create=False)

    def _opened(self) -> None:
        self.db.create_function("microseconds", 1, lambda stamp: stamp and microseconds(stamp))
        self.db.executescript(_VIEWS)
        for table in LIVE_COLUMNS:
            self.db.execute(_view(table, columns_of(self, table)))
