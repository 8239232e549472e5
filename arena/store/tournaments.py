"""The rows of tournaments, with their divisions and entrants."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields

import msgspec
from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.base.timestamps import timestamp
from arena.bots.bot import Bot
from arena.bots.names import name_key, name_of_title
from arena.formats import format_named
from arena.match.record import Division
from arena.model.parts import FORGOTTEN, DivisionInfo, DivisionPlan, Entrant
from arena.model.tournament import Format, Purpose, TournamentInfo
from arena.store import recipes
from arena.store.damage import unreadable_as
from arena.store.home import Home

_FIELDS = [field.name for field in fields(TournamentInfo)]


def every(home: Home) -> list[TournamentInfo]:
    """Return all tournaments, ordered by the time of their last run."""
    return _select(home, "ORDER BY ran_at")


def find(home: Home, name: str) -> TournamentInfo | None:
    key = name_key(name_of_title(name)).encode(errors="replace").decode()
    found = _select(home, "WHERE name_key = ?", key)
    return found[0] if found else None


def by_id(home: Home, tournament_id: int) -> TournamentInfo:
    return _select(home, "WHERE id = ?", tournament_id)[0]


def _select(home: Home, condition: str, *values: object) -> list[TournamentInfo]:
    rows = home.db.execute(f"SELECT format_keys, {', '.join(_FIELDS)} FROM tournaments {condition}", values)
    found = []
    with unreadable_as(home.path, "a tournament"):
        for keys, *row in rows.fetchall():
            stored = dict(zip(_FIELDS, row, strict=True))
            stored["format"] = format_named(stored["format"], json.loads(keys))
            found.append(msgspec.convert(stored, TournamentInfo, strict=False, builtin_types=[bytes]))
    return found


def make_private(home: Home, tournament: TournamentInfo) -> None:
    """Hide the tournament until it is run with public = true."""
    query = "UPDATE tournaments SET private_by = 'flag', says_public = 0 WHERE id = ?"
    home.db.execute(query, (tournament.id,))


def get(home: Home, name: str | None) -> TournamentInfo:
    """Return the tournament with this name or, without a name, the rated tournament that ran last.

    Raises BadInput if there is none.
    """
    found = None if name is None else find(home, name)
    if found:
        return found
    if name:
        known = [tournament for tournament in every(home) if not tournament.is_check]
    else:
        known = [tournament for tournament in every(home) if tournament.is_rated]
    if not known:
        raise BadInput(f"there is no tournament in {home.path} yet. Try `arena run demo`, or another --home.")
    if name is None:
        return known[-1]
    hint = suggestion(name, (tournament.name for tournament in known))
    raise BadInput(f"unknown tournament {quoted(name)}. {hint}")


def create(
    home: Home, name: str, form: Format, purpose: Purpose, seed: bytes, *, seed_is_chosen: bool
) -> TournamentInfo:
    cursor = home.db.execute(
        "INSERT INTO tournaments (name, name_key, format, purpose, seed, seed_is_chosen, created_at, ran_at,"
        " admits) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'listed')",
        (name, name_key(name), form.name, purpose, seed, seed_is_chosen, timestamp(), timestamp()),
    )
    return by_id(home, cursor.lastrowid or 0)


def match_count(home: Home, tournament: TournamentInfo) -> int:
    query = "SELECT total(played) FROM tables JOIN divisions d ON d.id = division_id WHERE tournament_id = ?"
    return int(home.db.execute(query, (tournament.id,)).fetchone()[0])


def discard(home: Home, tournament: TournamentInfo) -> None:
    """Drop a tournament that has not begun.

    Its seed is kept, since its commitment may have been published.
    """
    with home.writing():
        seed = (name_key(tournament.name), tournament.seed, tournament.seed_is_chosen)
        home.db.execute("REPLACE INTO unused_seeds VALUES (?, ?, ?, ?)", (*seed, tournament.private_by))
        home.db.execute("DELETE FROM tournaments WHERE id = ?", (tournament.id,))


def take_unused_seed(home: Home, name: str) -> tuple[bytes, bool, bool] | None:
    """Remove and return a discarded tournament's (seed, whether it was chosen, whether it was --private)."""
    query = "SELECT seed, seed_is_chosen, private_by = 'flag' FROM unused_seeds WHERE name_key = ?"
    row = home.db.execute(query, (name_key(name),)).fetchone()
    home.db.execute("DELETE FROM unused_seeds WHERE name_key = ?", (name_key(name),))
    return (row[0], bool(row[1]), bool(row[2])) if row else None


def mark_run(home: Home, tournament: TournamentInfo) -> None:
    """Store the present time as the tournament's last run, and store the settings that a run may change."""
    keys = ["title", "method", "judged_by", *_FIELDS[_FIELDS.index("admits") :]]
    settings = json.dumps(tournament.format.settings)
    home.db.execute(
        f"UPDATE tournaments SET ran_at = ?, format_keys = ?, {', '.join(f'{key} = ?' for key in keys)}"
        " WHERE id = ?",
        (timestamp(), settings, *(getattr(tournament, key) for key in keys), tournament.id),
    )


def add_sandbox(home: Home, tournament: TournamentInfo, kind: str) -> None:
    with home.writing():
        kinds = {*by_id(home, tournament.id).sandboxes.split(","), kind} - {""}
        query = "UPDATE tournaments SET sandboxes = ? WHERE id = ?"
        home.db.execute(query, (",".join(sorted(kinds)), tournament.id))


def mark_closed(home: Home, tournament: TournamentInfo) -> None:
    query = "UPDATE tournaments SET closed_at = ? WHERE id = ? AND closed_at IS NULL"
    home.db.execute(query, (timestamp(), tournament.id))


def divisions(home: Home, tournament: TournamentInfo) -> list[DivisionInfo]:
    """Return the tournament's divisions, with the current ones first in the order of the tournament file."""
    rows = home.db.execute(
        "SELECT id, position IS NOT NULL, terms, deals, max_forfeits, margin FROM divisions"
        " WHERE tournament_id = ? ORDER BY position IS NULL, position, id",
        (tournament.id,),
    )
    with unreadable_as(home.path, f"a division of {tournament.name}"):
        names = [field.name for field in fields(DivisionInfo)]
        stored = [dict(zip(names, row, strict=True)) for row in rows]
        decoded = [{**row, "terms": msgspec.json.decode(row["terms"])} for row in stored]
        return msgspec.convert(decoded, list[DivisionInfo], strict=False)


def set_divisions(home: Home, tournament: TournamentInfo, plans: Sequence[DivisionPlan]) -> None:
    """Make these the current divisions. The terms of one that is stored already stay as they are."""
    home.db.execute("UPDATE divisions SET position = NULL WHERE tournament_id = ?", (tournament.id,))
    for position, (terms, deals, max_forfeits, margin) in enumerate(plans):
        encoded = msgspec.json.encode(terms).decode()
        home.db.execute(
            "INSERT INTO divisions (tournament_id, name_key, position, terms, deals, max_forfeits, margin)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tournament_id, name_key) DO UPDATE"
            " SET position = excluded.position, deals = excluded.deals, margin = excluded.margin",
            (tournament.id, name_key(terms.name), position, encoded, deals, max_forfeits, margin),
        )


def entrants(home: Home, tournament: TournamentInfo) -> dict[int, Entrant]:
    """Return the tournament's entrants by id, including versions that no longer play."""
    query = (
        "SELECT id, name, version, author, files, args, games, seats, built_in, is_current, is_opponent,"
        " bot_id, name_key, note FROM entrants WHERE tournament_id = ? ORDER BY id"
    )
    with unreadable_as(home.path, f"an entrant of {tournament.name}"):
        rows = home.db.execute(query, (tournament.id,))
        decoded = [(*row[:5], *map(json.loads, row[5:8]), *row[8:]) for row in rows]
        return {entrant.id: entrant for entrant in msgspec.convert(decoded, list[Entrant], strict=False)}


def set_entrants(
    home: Home,
    tournament: TournamentInfo,
    bots: Sequence[Bot],
    opponents: Collection[str] = (),
    keys: Mapping[str, str] = {},
) -> list[int]:
    """Make these the current entrants, and return their ids.

    `opponents` has the names of those that are listed under `against`. `keys` has, by name, the stored key of
    each that has entered before.
    """
    # The others' ratings rest on a forgotten bot's results too.
    query = "UPDATE entrants SET is_current = 0 WHERE tournament_id = ? AND instr(name, ?) != 1"
    home.db.execute(query, (tournament.id, FORGOTTEN))
    ids = []
    for bot in bots:
        recipes.keep(home, bot)
        identity = (tournament.id, keys.get(bot.name, name_key(bot.name)), bot.version)
        contents = (
            bot.source_hash,
            json.dumps(bot.args),
            json.dumps(bot.recipe.games),
            bot.built_in,
            json.dumps(bot.recipe.seats),
        )
        home.db.execute(
            "INSERT INTO entrants (tournament_id, name_key, version, name, author, files, args, games,"
            " built_in, seats, is_opponent, bot_id, note, is_current)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)"
            " ON CONFLICT (tournament_id, name_key, version) DO UPDATE"
            " SET is_current = 1, name = excluded.name, author = excluded.author, note = excluded.note,"
            " bot_id = coalesce(excluded.bot_id, bot_id)",
            (*identity, bot.name, bot.author, *contents, bot.name in opponents, bot.submitted_id, bot.note),
        )
        query = "SELECT id FROM entrants WHERE tournament_id = ? AND name_key = ? AND version = ?"
        ids.append(home.db.execute(query, identity).fetchone()[0])
    _record_periods(home, tournament)
    return ids


def _record_periods(home: Home, tournament: TournamentInfo) -> None:
    values = {"now": timestamp(), "tournament": tournament.id}
    home.db.execute(
        "UPDATE entrant_periods SET ended = :now WHERE ended IS NULL"
        " AND entrant_id IN (SELECT id FROM entrants WHERE tournament_id = :tournament AND NOT is_current)",
        values,
    )
    home.db.execute(
        "INSERT INTO entrant_periods SELECT id, :now, NULL FROM entrants WHERE tournament_id = :tournament"
        " AND is_current"
        " AND NOT EXISTS (SELECT 1 FROM entrant_periods WHERE entrant_id = id AND ended IS NULL)",
        values,
    )


def any_is_frozen(home: Home) -> bool:
    query = "SELECT 1 FROM tournaments WHERE freeze <= ? AND closed_at IS NULL"
    return home.db.execute(query, (timestamp(),)).fetchone() is not None


def games_of(home: Home, among: Iterable[TournamentInfo]) -> list[Division]:
    """Return a division for each game of these tournaments, by name. Of several, the first one's counts."""
    found: dict[str, Division] = {}
    for tournament in among:
        for division in divisions(home, tournament):
            found.setdefault(division.terms.game, division.terms)
    return [found[name] for name in sorted(found)]


def note_chance(home: Home, division: DivisionInfo) -> None:
    """Store that the seed has been seen to make a difference to the division's referee."""
    assert division.terms.referee
    referee = replace(division.terms.referee, has_chance=True)
    terms = msgspec.json.encode(replace(division.terms, referee=referee)).decode()
    with home.writing():
        home.db.execute("UPDATE divisions SET terms = ? WHERE id = ?", (terms, division.id))


def has_rated_match(home: Home, referee_hash: str) -> bool:
    """Return whether a run has stored a match of this referee."""
    query = (
        "SELECT 1 FROM divisions d JOIN tournaments n ON n.id = tournament_id"
        " JOIN tables ON division_id = d.id WHERE instr(terms, ?) AND played AND purpose != 'exhibition'"
    )
    return home.db.execute(query, (referee_hash,)).fetchone() is not None


def referees(home: Home) -> dict[str, str]:
    """Return the name of each stored game that is a program, by its hash."""
    rows = home.db.execute("SELECT DISTINCT terms FROM divisions WHERE instr(terms, '\"referee\"')")
    with unreadable_as(home.path, "a division"):
        every = [msgspec.json.decode(terms, type=Division) for (terms,) in rows]
    return {terms.referee.hash: terms.game for terms in every if terms.referee}
