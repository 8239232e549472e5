"""Format 4."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arena.base.errors import ArenaError
from arena.bots.source_store import SourceStore
from arena.store.migrations import run_statements

_CLASS_TABLES = """
ALTER TABLE people RENAME TO old_people;
ALTER TABLE hand_ins RENAME TO old_hand_ins;
CREATE TABLE class (                    -- one row
    naming TEXT NOT NULL                -- "named", "anonymous", or "" while nothing has decided that
);
INSERT INTO class VALUES ('');
CREATE TABLE owners (                   -- each is a person or a team
    id INTEGER PRIMARY KEY AUTOINCREMENT
);
CREATE TABLE people (
    id INTEGER PRIMARY KEY REFERENCES owners ON DELETE CASCADE,
    person TEXT NOT NULL                -- JSON: their row in the latest list that had them
);
CREATE TABLE aliases (
    kind TEXT NOT NULL,                 -- id, name or given
    key TEXT NOT NULL,                  -- the text, in the form used to compare it
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    text TEXT NOT NULL,
    PRIMARY KEY (kind, key, person_id)
) WITHOUT ROWID;
CREATE TABLE teams (
    id INTEGER PRIMARY KEY REFERENCES owners ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE
);
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,                 -- its tournament's, or "" for what waits for the next run
    name_key TEXT NOT NULL UNIQUE,
    is_borrowing INTEGER NOT NULL DEFAULT 0,
    source_id INTEGER REFERENCES assignments ON DELETE SET NULL,
    new_list TEXT NOT NULL DEFAULT '',
    scheme TEXT NOT NULL DEFAULT ''     -- JSON
);
CREATE TABLE participants (             -- each assignment's class list, and so the members of its teams
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    owner_id INTEGER NOT NULL REFERENCES owners,    -- their team, or else they themselves
    position INTEGER NOT NULL,
    person TEXT NOT NULL,               -- JSON
    PRIMARY KEY (assignment_id, person_id)
) WITHOUT ROWID;
CREATE INDEX participants_by_person ON participants (person_id);
CREATE TABLE hand_ins (
    id INTEGER PRIMARY KEY,
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    submission_id INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
    key TEXT NOT NULL,
    sender TEXT NOT NULL,               -- JSON
    person_id INTEGER REFERENCES people ON DELETE SET NULL,
    owner_id INTEGER REFERENCES owners ON DELETE CASCADE,
    is_shared INTEGER NOT NULL DEFAULT 0,
    doubt TEXT NOT NULL DEFAULT '',
    suspects TEXT NOT NULL DEFAULT '[]',
    taken_at TEXT NOT NULL,
    at TEXT NOT NULL,
    is_timed INTEGER NOT NULL,
    site_mark TEXT NOT NULL,
    attempt TEXT NOT NULL,
    entry TEXT NOT NULL DEFAULT '',
    status TEXT,                        -- null, like the report, where the submission's own check counts
    checked_in TEXT NOT NULL,           -- JSON: the divisions
    report TEXT,
    is_retired INTEGER NOT NULL DEFAULT 0,
    name_at_close TEXT
);
CREATE INDEX hand_ins_by_assignment ON hand_ins (assignment_id);
CREATE INDEX hand_ins_by_submission ON hand_ins (submission_id);
CREATE TABLE exceptions (
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    owner_id INTEGER REFERENCES owners ON DELETE CASCADE,
    bot_id INTEGER REFERENCES bots ON DELETE CASCADE,   -- where there is no class list
    terms TEXT NOT NULL                 -- JSON
);
CREATE TABLE zones (                    -- in which each tournament's file was first read
    name_key TEXT PRIMARY KEY,
    zone TEXT NOT NULL
) WITHOUT ROWID;
ALTER TABLE bots ADD COLUMN owner_id INTEGER REFERENCES owners ON DELETE SET NULL;
ALTER TABLE bots ADD COLUMN is_handed_in INTEGER NOT NULL DEFAULT 0;
CREATE INDEX bots_by_owner ON bots (owner_id);
ALTER TABLE tokens ADD COLUMN owner_id INTEGER REFERENCES owners ON DELETE CASCADE;
"""

# The columns that are emptied here are no longer used. SQLite can drop a column only from version 3.35 on.
_OLD_CLASS = """
DROP TABLE old_people;
DROP TABLE old_hand_ins;
DROP TABLE closed_classes;
DROP TABLE gradings;
UPDATE bots SET is_retired = 1, retired_after = (SELECT coalesce(max(id), 0) FROM submissions)
    WHERE is_displaced;
UPDATE bots SET team = '', is_displaced = 0;
DELETE FROM bots WHERE id NOT IN (SELECT bot_id FROM submissions);
UPDATE submissions SET mark = '', attempt = '', hand_in = '';
"""

_EARLIER_VALUES = """
CREATE TABLE earlier_values (           -- what each edit of a tournament replaced
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    source TEXT NOT NULL,               -- the table: tournaments, divisions or entrants
    row_id INTEGER NOT NULL,
    field TEXT NOT NULL,                -- the column; "id" says that the row was not there yet
    value,
    until TEXT NOT NULL
);
CREATE INDEX earlier_values_by_row ON earlier_values (source, row_id, field, until);
"""

_SCORES = """
ALTER TABLE matches ADD COLUMN scores TEXT;
ALTER TABLE matches ADD COLUMN reason TEXT;
CREATE INDEX matches_with_scores ON matches (table_id, deal_number) WHERE scores IS NOT NULL;
"""

_NOTES_AND_TIMES = """
ALTER TABLE submissions ADD COLUMN note TEXT NOT NULL DEFAULT '';
ALTER TABLE entrants ADD COLUMN note TEXT NOT NULL DEFAULT '';
ALTER TABLE matches ADD COLUMN seconds BLOB;
"""

_FALLBACKS = {"otherwise": "but used only its sources", "compiled": "that cannot be built here"}


def migrate(db: sqlite3.Connection, home: Path) -> None:
    run_statements(db, _EARLIER_VALUES)
    run_statements(db, _SCORES)
    run_statements(db, _NOTES_AND_TIMES)
    _settle_recipes(db, home)
    run_statements(db, _CLASS_TABLES)
    any_class = (
        "SELECT 1 FROM submissions UNION ALL SELECT 1 FROM old_people UNION ALL SELECT 1 FROM gradings"
    )
    if db.execute(any_class).fetchone():
        # A new home has no class, and need not wait for this import.
        from arena.store.migrations.class_of_format_3 import move_class

        move_class(db)
    run_statements(db, _OLD_CLASS)


def _settle_recipes(db: sqlite3.Connection, home: Path) -> None:
    """Give each version one recipe, the one by which it has played.

    Up to format 3, a recipe could hold two others to fall back on, and up to format 2 none was stored. What
    was really run stands in the sentence "Recognised …; it runs ….", in a check's report or a build's record.
    """
    stored = dict(db.execute("SELECT files, recipe FROM recipes").fetchall())
    for source_hash, sentence in _what_was_run(db, home).items():
        # A recipe or files that are damaged stay as they are. Using them gives the error that says why.
        with suppress(ArenaError, OSError, ValueError):
            recipe = _as_played(json.loads(stored.get(source_hash, "{}")), sentence, source_hash, home)
            if recipe:
                db.execute("REPLACE INTO recipes VALUES (?, ?)", (source_hash, json.dumps(recipe)))
    db.execute(
        "UPDATE recipes SET recipe = json_remove(recipe, '$.otherwise', '$.compiled')"
        " WHERE json_valid(recipe)"
    )


def _what_was_run(db: sqlite3.Connection, home: Path) -> dict[str, str]:
    """Return the sentence of each version that has one. A check that passed is the better witness."""
    used = {
        files for (files,) in db.execute("SELECT files FROM entrants UNION SELECT files FROM submissions")
    }
    sentences = {}
    for record in sorted(home.glob("builds/*.done")):
        with suppress(OSError, ValueError, KeyError):
            sentences[record.name[:64]] = json.loads(record.read_bytes())["recognised"]
    sentences |= db.execute(
        "SELECT files, json_extract(report, '$.recognised') AS sentence FROM submissions"
        " WHERE status = 'passed' AND json_valid(report) AND sentence != ''"
    ).fetchall()
    return {source_hash: sentence for source_hash, sentence in sentences.items() if source_hash in used}


def _as_played(recipe: dict[str, Any], sentence: str, source_hash: str, home: Path) -> Any:
    for key, words in _FALLBACKS.items():
        if recipe.get(key) and words in sentence:
            return recipe[key]
    file = sentence.rpartition("; it runs ")[2].removesuffix(".")
    if sentence.startswith("Recognised a bot.toml") or file == recipe.get("entry"):
        return None
    # A new home has no versions, and need not wait for these imports.
    from arena.bots.project import Project
    from arena.build.languages import plain

    project = Project(SourceStore(home).files(source_hash))
    return msgspec.to_builtins(plain.recipe_for(project, file)) if file in project else None
