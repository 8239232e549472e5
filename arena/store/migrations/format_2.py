"""Format 2, of release 1.1.0."""

import sqlite3
from pathlib import Path

from arena.store.migrations import run_statements

# standings.streak is no longer used. matches.played_at counts microseconds since 1970; format 1 leaves 0.
_CHANGES = """
ALTER TABLE tournaments ADD COLUMN admits TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE tournaments ADD COLUMN deadline TEXT;
ALTER TABLE tournaments ADD COLUMN since TEXT;
ALTER TABLE tournaments ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE tournaments ADD COLUMN method TEXT NOT NULL DEFAULT 'batch';
ALTER TABLE tournaments ADD COLUMN private_by TEXT NOT NULL DEFAULT '';
ALTER TABLE tournaments ADD COLUMN freeze TEXT;
ALTER TABLE tournaments ADD COLUMN chosen_by TEXT NOT NULL DEFAULT '';
ALTER TABLE standings ADD COLUMN streak_end TEXT;
ALTER TABLE standings ADD COLUMN table_id INTEGER REFERENCES tables ON DELETE SET NULL;
ALTER TABLE standings ADD COLUMN out_at TEXT;
ALTER TABLE standings ADD COLUMN frozen_reason TEXT;
ALTER TABLE tables ADD COLUMN laid_at TEXT NOT NULL DEFAULT '';
ALTER TABLE matches ADD COLUMN played_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entrants ADD COLUMN is_opponent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE bots ADD COLUMN retired_after INTEGER NOT NULL DEFAULT 0;
UPDATE bots SET retired_after = (SELECT coalesce(max(id), 0) FROM submissions) WHERE is_retired;
ALTER TABLE entrants ADD COLUMN seats TEXT NOT NULL DEFAULT 'null';
CREATE TABLE played_in_format_1 (       -- versions that keep the files and the recipe that they had there
    files TEXT PRIMARY KEY
) WITHOUT ROWID;
INSERT INTO played_in_format_1
    SELECT files FROM submissions WHERE status = 'passed'
    UNION SELECT files FROM entrants e WHERE EXISTS (
        SELECT 1 FROM divisions d JOIN tables t ON t.division_id = d.id
        WHERE d.tournament_id = e.tournament_id AND instr(',' || t.entrants || ',', ',' || e.id || ',')
        AND t.played > (SELECT count(*) FROM faults f WHERE f.entrant_id = e.id AND f.table_id = t.id)
    );
CREATE TABLE given_up (                 -- matches that the machine was too busy to judge
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    deal_number INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    entrant_id INTEGER NOT NULL,        -- whose turn it was
    given_up_at TEXT NOT NULL,
    PRIMARY KEY (table_id, deal_number, rotation)
) WITHOUT ROWID;
CREATE TABLE unused_seeds (             -- of tournaments that were discarded before their first match
    name_key TEXT PRIMARY KEY,
    seed BLOB NOT NULL,
    seed_is_chosen INTEGER NOT NULL,
    private_by TEXT NOT NULL
);
CREATE TABLE stints (                   -- when each entrant was a current one
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    began TEXT NOT NULL,
    ended TEXT
);
CREATE INDEX stints_by_entrant ON stints (entrant_id);
INSERT INTO stints SELECT id, '', CASE WHEN is_current THEN NULL ELSE '' END FROM entrants;
CREATE TABLE frozen_tables (            -- as they stood at a freeze, of those that have played since
    table_id INTEGER PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
    frozen_at INTEGER NOT NULL,
    solid INTEGER NOT NULL,
    played INTEGER NOT NULL,
    tally BLOB
);
CREATE TABLE seedings (                 -- the entrants that were fixed at the first run, the best first
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    position INTEGER NOT NULL,
    entrant_id INTEGER REFERENCES entrants ON DELETE SET NULL,
    seeded_at TEXT NOT NULL,
    PRIMARY KEY (tournament_id, position)
) WITHOUT ROWID;
CREATE TABLE kept_ties (                -- the results of a forgotten bot's ties
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    better INTEGER NOT NULL,            -- the two seeds
    worse INTEGER NOT NULL,
    result TEXT NOT NULL,               -- JSON
    played_at INTEGER NOT NULL,         -- of its last match
    PRIMARY KEY (tournament_id, better, worse)
) WITHOUT ROWID;
CREATE TABLE voids (
    id INTEGER PRIMARY KEY,
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    voided_at TEXT NOT NULL,
    bot TEXT,
    after TEXT,
    matches INTEGER NOT NULL,
    reason TEXT NOT NULL
);
ALTER TABLE bots ADD COLUMN is_anonymous INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD COLUMN mark TEXT NOT NULL DEFAULT '';
ALTER TABLE submissions ADD COLUMN attempt TEXT NOT NULL DEFAULT '';
ALTER TABLE submissions ADD COLUMN file_name TEXT NOT NULL DEFAULT '';
CREATE TABLE people (                   -- the class list
    position INTEGER PRIMARY KEY,
    person TEXT NOT NULL                -- JSON
);
CREATE TABLE hand_ins (                 -- whose bot is whose, as the course site says
    key TEXT NOT NULL,
    entered_as TEXT NOT NULL,           -- its own key, or its team's
    bot TEXT NOT NULL,
    taken_at TEXT NOT NULL,
    senders TEXT NOT NULL,              -- JSON
    PRIMARY KEY (key, bot)
) WITHOUT ROWID;
ALTER TABLE tournaments ADD COLUMN judged_by TEXT NOT NULL DEFAULT '';
CREATE TABLE times (                    -- how near each entrant has come to its limits
    division_id INTEGER NOT NULL REFERENCES divisions ON DELETE CASCADE,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    times TEXT NOT NULL,                -- JSON
    PRIMARY KEY (division_id, entrant_id)
) WITHOUT ROWID;
CREATE TABLE removals (                 -- one row
    home BLOB NOT NULL,                 -- tells this home and its backups from any other
    count INTEGER NOT NULL,
    last_match INTEGER NOT NULL,        -- no removed match's id is used again
    untidy TEXT NOT NULL                -- "space" or "traces", while removed rows may still be on the disk
);
INSERT INTO removals VALUES (randomblob(16), 0, 0, '');
"""


def migrate(db: sqlite3.Connection, home: Path) -> None:
    run_statements(db, _CHANGES)
