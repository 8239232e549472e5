"""Format 3."""

import json
import re
import sqlite3
from contextlib import suppress
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import msgspec

from arena.base.errors import ArenaError
from arena.bots.bot import Recipe
from arena.bots.names import name_key
from arena.bots.source_store import SourceStore
from arena.store.migrations import read_rows, run_statements

_CHANGES = """
ALTER TABLE entrants ADD COLUMN bot_id INTEGER REFERENCES bots ON DELETE SET NULL;
ALTER TABLE tournaments ADD COLUMN is_from_file INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN says_public INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN allows_play INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN source_id INTEGER REFERENCES tournaments ON DELETE SET NULL;
ALTER TABLE bots ADD COLUMN team TEXT NOT NULL DEFAULT '';
ALTER TABLE bots ADD COLUMN is_displaced INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD COLUMN hand_in TEXT NOT NULL DEFAULT '';
ALTER TABLE hand_ins RENAME TO old_hand_ins;
CREATE TABLE hand_ins (                 -- what one student or group has sent, as the course site knows it
    key TEXT PRIMARY KEY,
    bot_id INTEGER REFERENCES bots ON DELETE SET NULL,  -- where its next attempt goes
    taken_at TEXT NOT NULL,
    senders TEXT NOT NULL               -- JSON
) WITHOUT ROWID;
CREATE TABLE closed_classes (           -- the class list, hand-ins and bots, as they stood at a closing
    tournament_id INTEGER PRIMARY KEY REFERENCES tournaments ON DELETE CASCADE,
    records TEXT NOT NULL               -- JSON
);
CREATE TABLE gradings (                 -- the marking scheme and the exceptions
    tournament_id INTEGER PRIMARY KEY REFERENCES tournaments ON DELETE CASCADE,
    grading TEXT NOT NULL               -- JSON
);
CREATE TABLE answers (                  -- a cache of what each bot plays in the positions that find copies
    tournament_id INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    key TEXT NOT NULL,                  -- a digest of the bot's files and arguments, and of the divisions
    answers TEXT NOT NULL,              -- JSON
    PRIMARY KEY (tournament_id, key)
);
CREATE TABLE metrics (                  -- the numbers that bots sent with their moves; private, as logs are
    match_id INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    metrics BLOB NOT NULL               -- deflated JSON
);

ALTER TABLE standings RENAME TO disqualifications;
ALTER TABLE disqualifications ADD COLUMN fault_id INTEGER REFERENCES faults ON DELETE SET NULL;
ALTER TABLE stints RENAME TO entrant_periods;
DROP INDEX stints_by_entrant;
CREATE INDEX periods_by_entrant ON entrant_periods (entrant_id);
ALTER TABLE tables RENAME COLUMN laid_at TO added_at;
ALTER TABLE tables RENAME COLUMN solid TO complete_deals;
ALTER TABLE frozen_tables RENAME COLUMN solid TO complete_deals;

CREATE TABLE recipes (                  -- how each version is built and run
    files TEXT PRIMARY KEY,
    recipe TEXT NOT NULL                -- JSON
) WITHOUT ROWID;
"""

# A tournament's kind was either its format or its purpose. Format 1 stored neither `judged_by` nor `admits`.
_SPLIT_KIND = """
ALTER TABLE tournaments RENAME COLUMN kind TO format;
ALTER TABLE tournaments ADD COLUMN format_keys TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tournaments ADD COLUMN purpose TEXT NOT NULL DEFAULT 'event';
UPDATE tournaments SET purpose = 'duel' WHERE format = 'gauntlet' AND judged_by != '';
UPDATE tournaments SET purpose = format, format = 'gauntlet' WHERE format = 'tuning';
UPDATE tournaments SET purpose = format, format = 'round-robin' WHERE format IN ('duel', 'exhibition');
UPDATE tournaments SET judged_by = 'results' WHERE purpose = 'duel' AND judged_by = '';
UPDATE tournaments SET admits = CASE WHEN purpose = 'event' THEN 'submitted' ELSE 'listed' END
    WHERE admits = 'unknown';
"""

# Equal files alone prove nothing: a student may have handed in the teacher's own bot.
_LINK_ENTRANTS = """
UPDATE entrants SET bot_id = (
    SELECT b.id FROM bots b JOIN submissions s ON b.id = s.bot_id
    WHERE s.files = entrants.files AND b.name_key = entrants.name_key
) WHERE built_in = '' AND files != ''
"""

# The latest older tournament that is frozen or private, and shares two entrants with this seeded one.
_LIKELY_SOURCE = """
SELECT t.id FROM tournaments t JOIN entrants theirs ON theirs.tournament_id = t.id
JOIN entrants ours ON (ours.name_key, ours.files) = (theirs.name_key, theirs.files)
WHERE ours.tournament_id = :id AND t.id < :id AND EXISTS (SELECT 1 FROM seedings WHERE tournament_id = :id)
    AND (t.private_by != '' OR t.freeze IS NOT NULL AND t.closed_at IS NULL)
GROUP BY t.id HAVING count(DISTINCT ours.id) > 1 ORDER BY t.id DESC
"""


def migrate(db: sqlite3.Connection, home: Path) -> None:
    run_statements(db, _CHANGES)
    db.execute(_LINK_ENTRANTS)
    _find_what_was_meant_to_be_public(db)
    run_statements(db, _SPLIT_KIND)
    _move_citations(db)
    _store_recipes(db, home)
    _move_hand_ins(db)
    _fix_closed_classes(db)


def _find_what_was_meant_to_be_public(db: sqlite3.Connection) -> None:
    every = read_rows(db, "SELECT * FROM tournaments")
    (largest_field,) = db.execute("SELECT max(count(*), 1000) FROM entrants").fetchone()
    # Format 2 has only a digest of the keys "from" and "top".
    sources = {}
    if any(tournament["chosen_by"] for tournament in every):
        for tournament in every:
            if tournament["kind"] not in ("exhibition", "tuning"):
                for top in (None, *range(1, largest_field + 1)):
                    sources[_digest_of_choice(tournament["name_key"], top)] = tournament["id"]
    for tournament in every:
        has_automatic_name = re.fullmatch(r"(.+-vs-.+|\d+-bots|.{57})-[0-9a-f]{6}", tournament["name"])
        is_duel = tournament["kind"] == "duel" or tournament["judged_by"]
        # A wrong guess only hides the tournament until its next run. A closed one has no next run.
        (likely,) = db.execute(_LIKELY_SOURCE, tournament).fetchone() or (None,)
        source = None if tournament["closed_at"] else sources.get(tournament["chosen_by"], likely)
        db.execute(
            "UPDATE tournaments SET is_from_file = ?, source_id = ? WHERE id = ?",
            (not (has_automatic_name or is_duel), source, tournament["id"]),
        )


def _digest_of_choice(source_key: str, top: int | None) -> str:
    choice = json.dumps([source_key, top, []], separators=(",", ":"), ensure_ascii=False)
    return sha256(choice.encode()).hexdigest()


def _move_hand_ins(db: sqlite3.Connection) -> None:
    bots = {bot["name_key"]: bot["id"] for bot in read_rows(db, "SELECT id, name_key FROM bots")}
    old = read_rows(db, "SELECT * FROM old_hand_ins ORDER BY taken_at, key")
    for hand_in in old:
        key = hand_in["key"]
        senders = json.loads(hand_in["senders"])
        bot_id = bots.get(name_key(hand_in["bot"]))
        if key.startswith("Moodle:"):
            key = f"Moodle:{senders[0]['names'][0]}_{key.removeprefix('Moodle:')}"
            senders = [{**sender, "may_be_group": True} for sender in senders]
        db.execute(
            "REPLACE INTO hand_ins VALUES (?, ?, ?, ?)",
            (key, bot_id, hand_in["taken_at"], json.dumps(senders)),
        )
        _credit_versions(db, key, bot_id)
        if hand_in["entered_as"].startswith("team:"):
            team = hand_in["entered_as"].removeprefix("team:")
            db.execute("UPDATE bots SET team = ? WHERE id = ?", (team, bot_id))
    # Format 2 retired a bot when its hand-ins moved to another.
    db.executemany(
        "UPDATE bots SET is_displaced = 1, is_retired = 0 WHERE is_retired AND name_key = ?"
        " AND id NOT IN (SELECT bot_id FROM hand_ins WHERE bot_id)",
        [(name_key(hand_in["bot"]),) for hand_in in old],
    )
    db.execute("DROP TABLE old_hand_ins")
    if not old and not db.execute("SELECT 1 FROM tokens").fetchone():
        _find_hand_ins_of_format_1(db)


def _credit_versions(db: sqlite3.Connection, key: str, bot_id: int | None) -> None:
    """Credit a hand-in with all its bot's versions. Format 2 did not record which member sent each."""
    query = "UPDATE submissions SET hand_in = ? WHERE bot_id = ? AND hand_in = ''"
    if db.execute(query, (key, bot_id)).rowcount:
        return
    columns = "bot_id, files, submitted_at, is_strangers, status, report, mark, attempt, file_name"
    db.execute(
        f"INSERT INTO submissions (hand_in, {columns}) SELECT :key, {columns} FROM submissions WHERE bot_id "
        "= :bot AND hand_in = (SELECT min(hand_in) FROM submissions WHERE bot_id = :bot)"
        " AND NOT (SELECT is_retired FROM bots WHERE id = :bot) ORDER BY id",
        {"key": key, "bot": bot_id},
    )


def _find_hand_ins_of_format_1(db: sqlite3.Connection) -> None:
    """Store a hand-in for each stranger's bot.

    Format 1 kept none, and without tokens each came from a folder.
    """
    query = (
        "SELECT b.id, name, name_key, author, max(submitted_at) AS taken_at FROM bots b"
        " JOIN submissions ON b.id = bot_id GROUP BY b.id HAVING max(is_strangers OR files = '')"
    )
    for bot in read_rows(db, query):
        key, name = f"folder:{bot['name_key']}", bot["name"]
        names = [bot["author"], name] if bot["author"] else [name]
        senders = json.dumps([{"names": names, "ids": [name, *re.findall(r"\d{4,}", name)]}])
        db.execute("INSERT INTO hand_ins VALUES (?, ?, ?, ?)", (key, bot["id"], bot["taken_at"], senders))
        db.execute("UPDATE submissions SET hand_in = ? WHERE bot_id = ?", (key, bot["id"]))


def _fix_closed_classes(db: sqlite3.Connection) -> None:
    """Give each closed tournament the class as it stands now. There is no better record of it."""
    submissions = read_rows(
        db,
        "SELECT s.id, bot_id, name, author, files AS source_hash, submitted_at, status, mark, attempt,"
        " file_name, hand_in FROM submissions s JOIN bots b ON b.id = bot_id ORDER BY bot_id, s.id",
    )
    by_bot = {bot: list(own) for bot, own in groupby(submissions, lambda submission: submission["bot_id"])}
    bots = [
        {
            **{key: bot[key] for key in ("id", "name", "author", "team", "retired_after")},
            "is_withdrawn": bool(bot["is_retired"]),
            "is_displaced": bool(bot["is_displaced"]),
            "is_anonymous": bool(bot["is_anonymous"]),
            "submissions": by_bot[bot["id"]],
        }
        for bot in read_rows(db, "SELECT * FROM bots ORDER BY name_key")
        if bot["id"] in by_bot
    ]
    hand_ins = read_rows(db, "SELECT * FROM hand_ins ORDER BY taken_at, key")
    records = {
        "people": [
            json.loads(row["person"]) for row in read_rows(db, "SELECT * FROM people ORDER BY position")
        ],
        "hand_ins": [{**row, "senders": json.loads(row["senders"])} for row in hand_ins],
        "bots": bots,
    }
    query = "INSERT INTO closed_classes SELECT id, ? FROM tournaments WHERE closed_at IS NOT NULL"
    db.execute(query, (json.dumps(records, ensure_ascii=False),))


def _move_citations(db: sqlite3.Connection) -> None:
    """Link each disqualification to its fault. Format 2 cites the match and the message in the reason."""
    for row in read_rows(db, "SELECT * FROM disqualifications WHERE reason IS NOT NULL"):
        cited = re.fullmatch(r"(.*?); in match (\d+), .*", row["reason"], re.DOTALL)
        if cited:
            db.execute(
                "UPDATE disqualifications SET reason = :reason, fault_id ="
                " (SELECT min(id) FROM faults WHERE match_id = :match AND entrant_id = :entrant_id)"
                " WHERE division_id = :division_id AND entrant_id = :entrant_id",
                {**row, "reason": cited[1], "match": int(cited[2])},
            )


def _store_recipes(db: sqlite3.Connection, home: Path) -> None:
    of_format_1 = {files for (files,) in db.execute("SELECT files FROM played_in_format_1")}
    db.execute("DROP TABLE played_in_format_1")
    used = db.execute("SELECT files FROM entrants UNION SELECT files FROM submissions").fetchall()
    for (source_hash,) in used:
        # Files that are damaged or are no bot get no recipe now. Using them gives the error that says why.
        with suppress(ArenaError, OSError):
            if source_hash and SourceStore(home).is_intact(source_hash):
                recipe = _recipe(SourceStore(home), source_hash, is_of_format_1=source_hash in of_format_1)
                db.execute(
                    "INSERT INTO recipes VALUES (?, ?)", (source_hash, msgspec.json.encode(recipe).decode())
                )


def _recipe(sources: SourceStore, source_hash: str, *, is_of_format_1: bool) -> Recipe:
    """Return a version's recipe. Without a bot.toml, format 1 chose the main file by simpler rules."""
    # A new home has no versions, and need not wait for these imports.
    from arena.bots.manifest import find_manifest
    from arena.bots.program import is_named_as_bot
    from arena.bots.project import Project
    from arena.build.languages.plain import recipe_of_sources
    from arena.build.taking import stored_recipe

    if is_of_format_1 and not find_manifest(sources.folder(source_hash)):
        project = Project(sources.files(source_hash))
        code = project.ending_in(*".py .js .mjs .rb .pl .sh .c .cpp .cc .cxx .java .rs .go".split())  # noqa: SIM905
        named = list(filter(is_named_as_bot, code))
        without_tests = [path for path in code if not re.search(r"(^|/)tests?[_/]|_test\.\w+$", path)]
        for choice in (code, [path for path in named if "/" not in path], named, without_tests):
            if len(choice) == 1:
                return recipe_of_sources(project, choice[0], code)
    return stored_recipe(source_hash, sources, shown_as=source_hash)
