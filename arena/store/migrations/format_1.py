"""Format 1, of release 1.0.0."""

import sqlite3
from pathlib import Path

from arena.store.migrations import run_statements

_TABLES = """
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,                 -- round-robin, duel or exhibition
    seed BLOB NOT NULL,
    seed_is_chosen INTEGER NOT NULL,
    sandboxes TEXT NOT NULL DEFAULT '', -- every kind that its matches ran under, joined by commas
    created_at TEXT NOT NULL,
    ran_at TEXT NOT NULL,
    closed_at TEXT
);
CREATE TABLE divisions (
    id INTEGER PRIMARY KEY,
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    name_key TEXT NOT NULL,
    position INTEGER,                   -- null once the tournament file no longer has it
    terms TEXT NOT NULL,                -- JSON: name, game, seats, rules, limits, revision
    max_forfeits INTEGER NOT NULL,
    deals INTEGER NOT NULL,             -- per table; with a margin, the most
    margin REAL,                        -- set when deals = "auto"
    UNIQUE (tournament_id, name_key)
);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    version TEXT NOT NULL,
    author TEXT NOT NULL,
    files TEXT NOT NULL,
    args TEXT NOT NULL,                 -- JSON
    games TEXT NOT NULL,                -- JSON; null for all
    built_in TEXT NOT NULL,             -- the built-in bot that it is, if any
    is_current INTEGER NOT NULL,
    log_bytes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (tournament_id, name_key, version)
);
CREATE TABLE standings (
    division_id INTEGER NOT NULL REFERENCES divisions ON DELETE CASCADE,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    streak INTEGER NOT NULL DEFAULT 0,  -- forfeits in a row
    reason TEXT,                        -- why it is disqualified
    until_next_run INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (division_id, entrant_id)
) WITHOUT ROWID;
CREATE TABLE tables (
    id INTEGER PRIMARY KEY,
    division_id INTEGER NOT NULL REFERENCES divisions ON DELETE CASCADE,
    entrants TEXT NOT NULL,             -- their ids in the order of the table's label, joined by commas
    wanted INTEGER NOT NULL DEFAULT 0,  -- deals
    solid INTEGER NOT NULL DEFAULT 0,   -- every deal below this number has all its rotations
    played INTEGER NOT NULL DEFAULT 0,  -- matches
    tally BLOB,                         -- of the deals that have all their rotations
    UNIQUE (division_id, entrants)
);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables,
    deal_number INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    seating BLOB NOT NULL,              -- a byte per seat: which of the table's entrants sat there
    places BLOB NOT NULL,               -- a byte per seat
    asked INTEGER NOT NULL,
    moves BLOB NOT NULL,                -- a JSON list, deflated
    extras BLOB,                        -- JSON, deflated: [notes, banks]
    deal BLOB,                          -- only in an exhibition; other deals follow from the seed
    UNIQUE (table_id, deal_number, rotation)
);
CREATE TABLE faults (
    id INTEGER PRIMARY KEY,
    match_id INTEGER NOT NULL REFERENCES matches,
    table_id INTEGER NOT NULL,
    entrant_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL                -- JSON
);
CREATE INDEX faults_by_match ON faults (match_id);
CREATE INDEX faults_by_entrant ON faults (entrant_id, table_id, kind, match_id);
CREATE TABLE logs (
    match_id INTEGER NOT NULL REFERENCES matches,
    seat INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (match_id, seat)
);
CREATE TABLE bots (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    author TEXT NOT NULL,
    is_retired INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    bot_id INTEGER NOT NULL REFERENCES bots,
    files TEXT NOT NULL,                -- empty for a hand-in that could not be taken
    submitted_at TEXT NOT NULL,
    is_strangers INTEGER NOT NULL,      -- an upload or a hand-in: it needs a sandbox
    status TEXT NOT NULL,               -- pending, passed or failed
    report TEXT                         -- JSON: what its check found
);
CREATE INDEX submissions_by_bot ON submissions (bot_id);
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    author TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);
"""


def migrate(db: sqlite3.Connection, home: Path) -> None:
    run_statements(db, _TABLES)
