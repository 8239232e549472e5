"""A view of the store that shows each frozen tournament as it was at its freeze time."""

from pathlib import Path

from arena.base.timestamps import microseconds
from arena.store.home import Home

# SQLite looks for a name among the temporary views first, so every query reads these in place of the tables.
# Until its time has come, a freeze hides nothing.
_VIEWS = """
CREATE TEMP VIEW frozen AS
    SELECT id AS tournament_id, freeze FROM main.tournaments WHERE freeze IS NOT NULL AND closed_at IS NULL;
CREATE TEMP VIEW frozen_divisions AS
    SELECT id AS division_id, freeze FROM main.divisions JOIN frozen USING (tournament_id);
CREATE TEMP VIEW tournaments AS
    SELECT id, name, name_key, format, format_keys, purpose, seed, seed_is_chosen, sandboxes, created_at,
        closed_at, admits, deadline, since, title, method, private_by, freeze, chosen_by, judged_by,
        is_from_file, says_public, allows_play, source_id,
        CASE WHEN closed_at IS NULL AND freeze < ran_at THEN freeze ELSE ran_at END AS ran_at
    FROM main.tournaments;
CREATE TEMP VIEW entrants AS
    SELECT id, tournament_id, name, name_key, version, author, files, args, games, built_in, seats,
        is_opponent, bot_id, CASE WHEN freeze IS NULL THEN is_current ELSE EXISTS (
            SELECT 1 FROM entrant_periods
            WHERE entrant_id = id AND began <= freeze AND coalesce(ended > freeze, 1)
        ) END AS is_current
    FROM main.entrants LEFT JOIN frozen USING (tournament_id)
    WHERE freeze IS NULL OR EXISTS (SELECT 1 FROM entrant_periods WHERE entrant_id = id AND began <= freeze);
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


class HomeAtFreeze(Home):
    """A home that can only be read, and that lacks everything that came after a tournament's freeze."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, create=False)

    def _opened(self) -> None:
        self.db.create_function("microseconds", 1, lambda stamp: stamp and microseconds(stamp))
        self.db.executescript(_VIEWS)
