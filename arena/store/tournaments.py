"""Tournaments, with their divisions, entrants and disqualifications."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.bots.bot import Bot, is_among
from arena.bots.names import name_key, name_of_title
from arena.match.record import Division
from arena.store.damage import unreadable_as
from arena.store.home import Home, timestamp

Format = Literal["round-robin", "gauntlet", "knockout"]
Kind = Literal[Format, "duel", "exhibition", "tuning"]
Admits = Literal["listed", "submitted", "uploads", "unknown"]
"""Whom it enters: the bots that it lists, every submitted one, or those and each upload as a ladder does."""
RESULTS = "results"


class Tournament(NamedTuple):
    id: int
    name: str
    kind: Kind
    seed: bytes
    seed_is_chosen: bool
    sandboxes: str
    created_at: str
    ran_at: str
    closed_at: str | None
    admits: Admits
    deadline: str | None
    since: str | None
    title: str
    method: Literal["batch", "elo"]
    private_by: Literal["", "file", "flag"]
    freeze: str | None
    chosen_by: str
    """A digest of the keys by which its seedings were fixed."""
    judged_by: str
    """For a duel or a tuning, RESULTS or the name of the network that takes its luck out. Format 1 has ""."""
    is_from_file: bool
    says_public: bool
    """Whether it was run with public = true."""
    source_id: int | None
    """The tournament that it is `from`."""
    hidden_because: str = ""
    """Why it is on no page, or "" if it is public. This is not stored: it follows from the whole home."""

    @property
    def is_practice(self) -> bool:
        """Whether it is on no board."""
        return self.kind in ("exhibition", "tuning")

    @property
    def is_duel(self) -> bool:
        """One that is played against other opponents is stored as a gauntlet."""
        return self.kind == "duel" or (self.kind == "gauntlet" and bool(self.judged_by))

    @property
    def commitment(self) -> str:
        return sha256(self.seed).hexdigest()

    @property
    def window(self) -> tuple[datetime | None, datetime | None]:
        """Its `deadline` and its `since`."""
        deadline, since = (datetime.fromisoformat(at) if at else None for at in (self.deadline, self.since))
        return deadline, since

    @property
    def fingerprint(self) -> str:
        """Tells it from any other, also from one with the same name and seed in another home."""
        return sha256(f"{self.name} {self.commitment} {self.created_at}".encode()).hexdigest()[:12]

    @property
    def shown_as(self) -> str:
        return self.title or self.name

    @property
    def is_public(self) -> bool:
        return not self.hidden_because

    @property
    def is_frozen(self) -> bool:
        return self.freeze is not None and self.closed_at is None and self.freeze <= timestamp()

    @property
    def hides_cards(self) -> bool:
        """In a gauntlet, one replay gives away the cards of everyone who may still play."""
        return self.kind == "gauntlet" and self.closed_at is None


class DivisionPlan(NamedTuple):
    """A division, and how much of it is to be played."""

    terms: Division
    deals: int
    """Per table. With a margin, this is the most, and play stops once the order is settled."""
    max_forfeits: int = 0
    margin: float | None = None


class StoredDivision(NamedTuple):
    id: int
    is_current: bool
    terms: Division
    deals: int
    max_forfeits: int
    margin: float | None


class Entrant(NamedTuple):
    id: int
    name: str
    version: str
    author: str
    source_hash: str
    args: tuple[str, ...]
    games: tuple[str, ...] | None
    built_in: str
    is_current: bool
    seats: tuple[int, ...] | None
    is_opponent: bool
    """In a gauntlet, whether the others play against it."""
    bot_id: int | None
    """The submitted bot that it is a version of, under whatever name it plays."""

    @property
    def label(self) -> str:
        """What the deals of its tables are keyed by."""
        return f"{name_key(self.name)}@{self.version}"

    def plays(self, game: str, seats: int) -> bool:
        return is_among(game, self.games) and is_among(seats, self.seats)


_STORED = Tournament._fields[:-1]
_COLUMNS = ", ".join(_STORED)


def every(home: Home) -> list[Tournament]:
    """The one that ran last comes last."""
    return _select(home, "ORDER BY ran_at")


def find(home: Home, name: str) -> Tournament | None:
    key = name_key(name_of_title(name)).encode(errors="replace").decode()
    return next(iter(_select(home, "WHERE name_key = ?", key)), None)


def by_id(home: Home, tournament_id: int) -> Tournament:
    return _select(home, "WHERE id = ?", tournament_id)[0]


def _select(home: Home, condition: str, *values: object) -> list[Tournament]:
    rows = home.db.execute(f"SELECT {_COLUMNS} FROM tournaments {condition}", values).fetchall()
    with unreadable_as(home.path, "a tournament"):
        found = msgspec.convert(rows, list[Tournament], strict=False, builtin_types=[bytes])
    return [each._replace(hidden_because=_why_hidden(home, each)) for each in found]


def _why_hidden(home: Home, tournament: Tournament) -> str:
    if tournament.is_practice:
        return "it is practice"
    if tournament.private_by:
        return "it is private"
    if tournament.says_public:
        return ""
    # A source is older than what is taken from it, so this ends.
    for source in _select(home, "WHERE id = ? AND id < ?", tournament.source_id, tournament.id):
        if source.is_frozen or not source.is_public:
            return f"it is from {source.name}, which is {'frozen' if source.is_frozen else 'not public'}"
    if not tournament.is_from_file and _holds_others_work(home):
        return "it was not run from a file, and this home has a token, a hand-in or a frozen tournament"
    return ""


def _holds_others_work(home: Home) -> bool:
    query = (
        "SELECT 1 FROM tokens UNION ALL SELECT 1 FROM hand_ins"
        " UNION ALL SELECT 1 FROM tournaments WHERE freeze <= ? AND closed_at IS NULL LIMIT 1"
    )
    return home.db.execute(query, (timestamp(),)).fetchone() is not None


def make_private(home: Home, tournament: Tournament) -> None:
    """Hide it until it is run with public = true."""
    query = "UPDATE tournaments SET private_by = 'flag', says_public = 0 WHERE id = ?"
    home.db.execute(query, (tournament.id,))


def get(home: Home, name: str | None) -> Tournament:
    """The tournament of this name, or else the rated one that ran last. Raises BadInput if there is none."""
    if name is not None and (found := find(home, name)):
        return found
    known = [each for each in every(home) if name is not None or not each.is_practice]
    if not known:
        raise BadInput(f"there is no tournament in {home.path} yet. Try `arena run demo`, or another --home.")
    if name is None:
        return known[-1]
    raise BadInput(f"unknown tournament {quoted(name)}. {suggestion(name, (each.name for each in known))}")


def create(home: Home, name: str, kind: Kind, seed: bytes, *, seed_is_chosen: bool) -> Tournament:
    cursor = home.db.execute(
        "INSERT INTO tournaments (name, name_key, kind, seed, seed_is_chosen, created_at, ran_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        (name, name_key(name), kind, seed, seed_is_chosen, timestamp(), timestamp()),
    )
    return by_id(home, cursor.lastrowid or 0)


def match_count(home: Home, tournament: Tournament) -> int:
    query = "SELECT total(played) FROM tables JOIN divisions d ON d.id = division_id WHERE tournament_id = ?"
    return int(home.db.execute(query, (tournament.id,)).fetchone()[0])


def has_begun(home: Home, tournament: Tournament) -> bool:
    """Whether a match has been played, even if it was voided or forgotten since."""
    query = "SELECT ? IN (SELECT tournament_id FROM voids UNION SELECT tournament_id FROM kept_ties)"
    return bool(home.db.execute(query, (tournament.id,)).fetchone()[0] or match_count(home, tournament))


def discard_if_empty(home: Home, tournament: Tournament) -> bool:
    """Forget all but the seed of a tournament that has no match: its commitment may have been published."""
    with home.writing():
        if has_begun(home, tournament):
            return False
        seed = (name_key(tournament.name), tournament.seed, tournament.seed_is_chosen)
        home.db.execute("REPLACE INTO unused_seeds VALUES (?, ?, ?, ?)", (*seed, tournament.private_by))
        home.db.execute("DELETE FROM tournaments WHERE id = ?", (tournament.id,))
    return True


def take_unused_seed(home: Home, name: str) -> tuple[bytes, bool, bool] | None:
    """A discarded tournament's seed, whether that was a chosen one, and whether --private was given."""
    query = "SELECT seed, seed_is_chosen, private_by = 'flag' FROM unused_seeds WHERE name_key = ?"
    row = home.db.execute(query, (name_key(name),)).fetchone()
    home.db.execute("DELETE FROM unused_seeds WHERE name_key = ?", (name_key(name),))
    return (row[0], bool(row[1]), bool(row[2])) if row else None


def mark_run(home: Home, tournament: Tournament) -> Tournament:
    """Store the settings that each run may change, and the time."""
    keys = _STORED[_STORED.index("admits") :]
    home.db.execute(
        f"UPDATE tournaments SET ran_at = ?, {', '.join(f'{key} = ?' for key in keys)} WHERE id = ?",
        (timestamp(), *(getattr(tournament, key) for key in keys), tournament.id),
    )
    return by_id(home, tournament.id)


def add_sandbox(home: Home, tournament: Tournament, kind: str) -> None:
    with home.writing():
        kinds = ",".join(sorted({*by_id(home, tournament.id).sandboxes.split(","), kind} - {""}))
        home.db.execute("UPDATE tournaments SET sandboxes = ? WHERE id = ?", (kinds, tournament.id))


def mark_closed(home: Home, tournament: Tournament) -> None:
    query = "UPDATE tournaments SET closed_at = ? WHERE id = ? AND closed_at IS NULL"
    home.db.execute(query, (timestamp(), tournament.id))


def divisions(home: Home, tournament: Tournament) -> list[StoredDivision]:
    """The current ones first, in the order of the tournament file."""
    rows = home.db.execute(
        "SELECT id, position IS NOT NULL, terms, deals, max_forfeits, margin FROM divisions"
        " WHERE tournament_id = ? ORDER BY position IS NULL, position, id",
        (tournament.id,),
    )
    with unreadable_as(home.path, f"a division of {tournament.name}"):
        decoded = [
            (row_id, current, msgspec.json.decode(terms), *rest) for row_id, current, terms, *rest in rows
        ]
        return msgspec.convert(decoded, list[StoredDivision], strict=False)


def set_divisions(home: Home, tournament: Tournament, plans: Sequence[DivisionPlan]) -> None:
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


def entrants(home: Home, tournament: Tournament) -> dict[int, Entrant]:
    """By id, with the versions that no longer play."""
    query = (
        "SELECT id, name, version, author, files, args, games, built_in, is_current, seats, is_opponent,"
        " bot_id FROM entrants WHERE tournament_id = ? ORDER BY id"
    )
    with unreadable_as(home.path, f"an entrant of {tournament.name}"):
        rows = home.db.execute(query, (tournament.id,))
        decoded = [
            (*row[:5], json.loads(row[5]), json.loads(row[6]), *row[7:9], json.loads(row[9]), *row[10:])
            for row in rows
        ]
        return {each.id: each for each in msgspec.convert(decoded, list[Entrant], strict=False)}


def set_entrants(
    home: Home,
    tournament: Tournament,
    bots: Sequence[Bot],
    built_in: dict[str, str],
    opponents: Collection[str] = (),
) -> list[int]:
    """Make these the current entrants, and return their ids.

    `built_in` gives, by name, which bot one is, and `opponents` has the names of a gauntlet's.
    """
    home.db.execute("UPDATE entrants SET is_current = 0 WHERE tournament_id = ?", (tournament.id,))
    ids = []
    for bot in bots:
        identity = (tournament.id, name_key(bot.name), bot.version)
        contents = (
            bot.source_hash,
            json.dumps(bot.args),
            json.dumps(bot.recipe.games),
            built_in.get(bot.name, ""),
            json.dumps(bot.recipe.seats),
        )
        home.db.execute(
            "INSERT INTO entrants (tournament_id, name_key, version, name, author, files, args, games,"
            " built_in, seats, is_opponent, bot_id, is_current)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)"
            " ON CONFLICT (tournament_id, name_key, version) DO UPDATE"
            " SET is_current = 1, name = excluded.name, author = excluded.author,"
            " bot_id = coalesce(excluded.bot_id, bot_id)",
            (*identity, bot.name, bot.author, *contents, bot.name in opponents, bot.submitted_id),
        )
        query = "SELECT id FROM entrants WHERE tournament_id = ? AND name_key = ? AND version = ?"
        ids.append(home.db.execute(query, identity).fetchone()[0])
    _record_stints(home, tournament)
    return ids


def _record_stints(home: Home, tournament: Tournament) -> None:
    values = {"now": timestamp(), "tournament": tournament.id}
    home.db.execute(
        "UPDATE stints SET ended = :now WHERE ended IS NULL"
        " AND entrant_id IN (SELECT id FROM entrants WHERE tournament_id = :tournament AND NOT is_current)",
        values,
    )
    home.db.execute(
        "INSERT INTO stints SELECT id, :now, NULL FROM entrants WHERE tournament_id = :tournament"
        " AND is_current AND NOT EXISTS (SELECT 1 FROM stints WHERE entrant_id = id AND ended IS NULL)",
        values,
    )


def disqualified(home: Home, division_id: int) -> dict[int, str]:
    """By entrant's id, the reason."""
    query = "SELECT entrant_id, reason FROM standings WHERE division_id = ? AND reason IS NOT NULL"
    return dict(home.db.execute(query, (division_id,)))


def out_for_good(home: Home, division_id: int) -> dict[int, str]:
    """Like `disqualified`, without those that the next run tries again."""
    query = "SELECT entrant_id, reason FROM standings WHERE division_id = ? AND NOT until_next_run"
    return {each: reason for each, reason in home.db.execute(query, (division_id,)) if reason is not None}


def in_play(home: Home, division_id: int) -> set[int]:
    """The ids of the current entrants that are not disqualified from this division."""
    query = "SELECT e.id FROM entrants e JOIN divisions d USING (tournament_id) WHERE d.id = ? AND is_current"
    return {each for (each,) in home.db.execute(query, (division_id,))} - disqualified(
        home, division_id
    ).keys()


def disqualified_at(home: Home, division_id: int) -> dict[int, int | None]:
    """By entrant's id, the table at which it was put out, where that is known."""
    query = "SELECT entrant_id, table_id FROM standings WHERE division_id = ? AND reason IS NOT NULL"
    return dict(home.db.execute(query, (division_id,)))


def disqualify_until_next_run(
    home: Home, division_id: int, entrant_id: int, reason: str, table_id: int | None = None
) -> None:
    with home.writing():
        home.db.execute(
            "INSERT INTO standings (division_id, entrant_id, reason, until_next_run, table_id, out_at)"
            " VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT (division_id, entrant_id) DO UPDATE SET"
            " reason = excluded.reason, until_next_run = 1, table_id = excluded.table_id,"
            " out_at = excluded.out_at",
            (division_id, entrant_id, reason, table_id, timestamp()),
        )


def readmit(home: Home, tournament: Tournament) -> None:
    """Give those that failed to build or to start another try. A frozen board goes on showing them."""
    home.db.execute(
        "UPDATE standings SET reason = NULL, until_next_run = 0, out_at = NULL, frozen_reason = CASE"
        " WHEN :freeze BETWEEN coalesce(out_at, '') AND :now THEN reason ELSE frozen_reason END"
        " WHERE until_next_run"
        " AND division_id IN (SELECT id FROM divisions WHERE tournament_id = :tournament)",
        {"freeze": tournament.freeze, "now": timestamp(), "tournament": tournament.id},
    )
