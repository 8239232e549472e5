"""The store's format. Its number is the count of migrations, and is kept in SQLite's user_version.

A released migration never changes. To change the format, add one, and keep a home of the old format
under tests/release.
"""

_FORMAT_1 = """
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

# standings.streak is no longer used. matches.played_at counts microseconds since 1970; format 1 leaves 0.
_FORMAT_2 = """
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

MIGRATIONS = [_FORMAT_1, _FORMAT_2]
"""Each is SQL statements that end with a semicolon at the end of a line."""
