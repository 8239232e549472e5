"""Finding and deleting every row about one person."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from arena.bots.names import free_name, name_key, tidy_name
from arena.match.record import Division, Fault
from arena.model.parts import FORGOTTEN, Entrant, Table
from arena.model.tournament import Tournament, TournamentInfo
from arena.store import removal, roster, tables, tokens, tournaments
from arena.store.home import Home
from arena.store.packing import pack_extras, pack_metrics, unpack, unpack_metrics
from arena.store.roster import SubmittedBot
from arena.store.tokens import Token


@dataclass
class Traces:
    author: str
    other_names: Collection[str]
    bots: list[SubmittedBot]
    tokens: list[Token]
    entrants: list[tuple[TournamentInfo, list[Entrant]]]

    @property
    def bot_names(self) -> list[str]:
        played = (entrant.name for _, own in self.entrants for entrant in own)
        return sorted({*(bot.name for bot in self.bots), *played})

    @property
    def source_hashes(self) -> set[str]:
        played = {entrant.source_hash for _, own in self.entrants for entrant in own}
        submitted = {submission.source_hash for bot in self.bots for submission in bot.submissions}
        return (played | submitted) - {""}

    def blanked(self, text: str) -> str:
        """Return the text with the person's names and bot names replaced, where they are whole words."""
        called = {self.author, *self.other_names}
        names = {*called, *(tidy_name(name, name) for name in called), *self.bot_names}
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![^\W_])(?:{either})(?![^\W_])", FORGOTTEN, text, flags=re.IGNORECASE)


def authors(home: Home) -> list[str]:
    query = (
        "SELECT json_extract(person, '$.name') FROM people"
        " UNION SELECT coalesce(nullif(author, ''), name) FROM bots UNION SELECT author FROM tokens"
        " UNION SELECT author FROM entrants WHERE author != '' AND built_in = ''"
    )
    return [author for (author,) in home.db.execute(query)]


def find_traces(
    home: Home, author: str, other_names: Collection[str], handed_in: Collection[int], owners: Collection[int]
) -> Traces:
    """Find the person's bots, tokens and entrants.

    `handed_in` has the ids of a class's bots that are theirs, and `owners` their own ids in that class. For
    any other bot without an author, the bot's name is used as the author.
    """
    keys = {name_key(name) for name in (author, *other_names)}

    def is_their_bot(bot: SubmittedBot) -> bool:
        if bot.is_handed_in:
            return bot.id in handed_in
        return name_key(bot.author or bot.name) in keys

    def is_their_token(token: Token) -> bool:
        if token.owner_id:
            return token.owner_id in owners
        return name_key(token.author) in keys

    submitted_bots = roster.every(home)
    bots = [bot for bot in submitted_bots if is_their_bot(bot)]
    own = {(name_key(bot.name), submission.source_hash) for bot in bots for submission in bot.submissions}
    others = {
        submission.source_hash for bot in submitted_bots if bot not in bots for submission in bot.submissions
    }
    only_theirs = {source_hash for _, source_hash in own if source_hash} - others
    names = {name for name, _ in own}

    def is_theirs(entrant: Entrant, tournament: TournamentInfo) -> bool:
        if entrant.built_in or entrant.is_forgotten:
            return False
        if any(entrant.bot_id == bot.id for bot in bots):
            return True
        if name_key(entrant.author) in keys or (name_key(entrant.name), entrant.source_hash) in own:
            return True
        # It was given by path. Equal files prove little: the person may have handed in an unchanged kit.
        is_draft = name_key(entrant.name) in names and entrant.source_hash not in others
        is_trial = entrant.source_hash in only_theirs and tournament.purpose != "event"
        return not (entrant.author or entrant.is_opponent) and (is_draft or is_trial)

    entrants = []
    for tournament in tournaments.every(home):
        entered = tournaments.entrants(home, tournament).values()
        theirs = [entrant for entrant in entered if is_theirs(entrant, tournament)]
        if theirs:
            entrants.append((tournament, theirs))
    own_tokens = [token for token in tokens.every(home) if is_their_token(token)]
    return Traces(author.strip(), other_names, bots, own_tokens, entrants)


def drop_entrants(home: Home, tournament: TournamentInfo, entrants: list[Entrant]) -> None:
    """Delete the entrants and their tables."""
    ids = {entrant.id for entrant in entrants}
    for division in tournaments.divisions(home, tournament):
        for table in tables.of_division(home, division.id):
            if not ids.isdisjoint(table.entrants):
                removal.drop_table(home, table.id)
    rows = [(entrant_id,) for entrant_id in ids]
    home.db.executemany("DELETE FROM earlier_values WHERE source = 'entrants' AND row_id = ?", rows)
    home.db.executemany("DELETE FROM entrants WHERE id = ?", rows)


def make_nameless(home: Home, tournament: Tournament, entrants: list[Entrant]) -> int:
    """Take from entrants all but their moves and results. Return how many matches they have."""
    ids = {entrant.id for entrant in entrants}
    matches = 0
    for division in tournament.divisions:
        for table in division.tables:
            if not ids.isdisjoint(table.entrants):
                _keep_deals(home, tournament, division.terms, table, ids)
                _drop_own_words(home, table, ids)
                matches += table.played
    taken = {name_key(entrant.name) for entrant in tournament.entrants.values()}
    names = {}
    for key in dict.fromkeys(name_key(entrant.name) for entrant in entrants):
        names[key] = free_name(FORGOTTEN, taken)
        taken.add(names[key])
    for entrant in entrants:
        values = {"id": entrant.id, "name": names[name_key(entrant.name)]}
        for statement in _NAMELESS:
            home.db.execute(statement, values)
    # The organiser will want to take the name out of the file, which must not count as a new choice.
    home.db.execute("UPDATE tournaments SET chosen_by = '' WHERE id = ?", (tournament.id,))
    return matches


_NAMELESS = [
    "UPDATE entrants SET name = :name, name_key = :name, author = '', files = '', args = '[]', bot_id = NULL,"
    " note = '' WHERE id = :id",
    "DELETE FROM earlier_values WHERE source = 'entrants' AND row_id = :id",
    "UPDATE seedings SET entrant_id = NULL WHERE entrant_id = :id",
    # The reason why a bot could not start quotes its output.
    "UPDATE disqualifications SET reason = 'it could not be built and started'"
    " WHERE entrant_id = :id AND until_next_run AND reason IS NOT NULL",
    "UPDATE disqualifications SET frozen_reason = 'it could not be built and started'"
    " WHERE entrant_id = :id AND frozen_reason IS NOT NULL",
]


def former_names(home: Home, tournament: TournamentInfo, sent: Collection[tuple[int, str]]) -> set[str]:
    """Return the keys of the names under which these versions entered before they became a team's.

    `sent` has each version's bot and the hash of its files.
    """
    found = set()
    for entrant in tournaments.entrants(home, tournament).values():
        if entrant.bot_id and (entrant.bot_id, entrant.source_hash) in sent:
            bot = roster.by_id(home, entrant.bot_id)
            if entrant.key != name_key(bot.name):
                found.add(entrant.key)
    return found


def replace_names(home: Home, tournament: Tournament, keys: Collection[str]) -> None:
    """Give the entrants that entered under these names other ones. A team's marks still rest on them."""
    entrants = tournament.entrants.values()
    ids = {entrant.id for entrant in entrants if entrant.key in keys}
    for division in tournament.divisions:
        for table in division.tables:
            if not ids.isdisjoint(table.entrants):
                _keep_deals(home, tournament, division.terms, table, ids)
    taken = {name for entrant in entrants for name in entrant.names}
    new_keys = {}
    for key in sorted(keys):
        new_keys[key] = free_name("former-member", taken)
        taken.add(new_keys[key])
    for entrant in entrants:
        if entrant.id in ids:
            new_key = new_keys[entrant.key]
            name = new_key if name_key(entrant.name) == entrant.key else entrant.name
            query = "UPDATE entrants SET name = ?, name_key = ? WHERE id = ?"
            home.db.execute(query, (name, new_key, entrant.id))
            query = "DELETE FROM earlier_values WHERE source = 'entrants' AND row_id = ? AND field = 'name'"
            home.db.execute(query, (entrant.id,))


def rename_checks(home: Home, sent: Collection[tuple[int, str]]) -> None:
    """Give the checks of these versions their bot's present name, in place of the one that it had then."""
    renamed = "report = json_set(report, '$.name', (SELECT name FROM bots WHERE id = :bot))"
    versions = "SELECT id FROM submissions WHERE bot_id = :bot AND files = :files"
    values = [{"bot": bot_id, "files": source_hash} for bot_id, source_hash in sent]
    for table, column in (("submissions", "id"), ("hand_ins", "submission_id")):
        query = f"UPDATE {table} SET {renamed} WHERE report != '' AND {column} IN ({versions})"
        home.db.executemany(query, values)


def _keep_deals(home: Home, tournament: Tournament, terms: Division, table: Table, ids: set[int]) -> None:
    """Store a table's deals with its matches, if they follow from a name that is about to go."""
    if tournament.format.shares_deals and table.entrants[-1] not in ids:
        return
    labels = [tournament.entrants[entrant].label for entrant in table.entrants]
    home.db.create_function("deal_of", 1, tournament.deals_at(terms, labels))
    query = "UPDATE matches SET deal = deal_of(deal_number) WHERE table_id = ? AND deal IS NULL"
    home.db.execute(query, (table.id,))


def _drop_own_words(home: Home, table: Table, ids: set[int]) -> None:
    """Delete these entrants' logs, notes and metrics at a table, and what their faults quote."""
    query = (
        "SELECT id, seating, places, asked, moves, extras, metrics FROM matches"
        " LEFT JOIN metrics ON id = match_id WHERE table_id = ?"
    )
    rows = home.db.execute(query, (table.id,)).fetchall()
    for match_id, seating, places, asked, moves, extras, metrics in rows:
        seats = [seat for seat, index in enumerate(seating) if table.entrants[index] in ids]
        home.db.executemany(
            "DELETE FROM logs WHERE match_id = ? AND seat = ?", [(match_id, seat) for seat in seats]
        )
        if extras:
            record = unpack(places, asked, moves, extras, [])
            notes = [note for note in record.notes if note.seat not in seats]
            home.db.execute(
                "UPDATE matches SET extras = ? WHERE id = ?", (pack_extras(notes, record.banks), match_id)
            )
        if metrics:
            kept = pack_metrics([metric for metric in unpack_metrics(metrics) if metric.seat not in seats])
            home.db.execute("UPDATE metrics SET metrics = ? WHERE match_id = ?", (kept, match_id))
    for entrant in ids.intersection(table.entrants):
        query = "SELECT id, detail FROM faults WHERE entrant_id = ? AND table_id = ?"
        for fault_id, detail in home.db.execute(query, (entrant, table.id)).fetchall():
            fault = msgspec.json.decode(detail, type=Fault)
            bare = Fault(fault.move, fault.seat, fault.kind, "it forfeited", starting=fault.starting)
            home.db.execute(
                "UPDATE faults SET detail = ? WHERE id = ?", (msgspec.json.encode(bare).decode(), fault_id)
            )


def drop_person(home: Home, traces: Traces) -> list[str]:
    """Delete the person's bots and tokens. Return the hashes of their versions that others also use."""
    keys = [(name_key(bot.name),) for bot in traces.bots]
    home.db.executemany(
        "DELETE FROM submissions WHERE bot_id = (SELECT id FROM bots WHERE name_key = ?)", keys
    )
    home.db.executemany("DELETE FROM bots WHERE name_key = ?", keys)
    home.db.executemany("DELETE FROM tokens WHERE id = ?", [(token.id,) for token in traces.tokens])
    home.db.execute("DELETE FROM answers")
    # SQLite gives the last ids out again.
    home.db.execute(
        "UPDATE bots SET retired_after = min(retired_after, (SELECT coalesce(max(id), 0) FROM submissions))"
    )
    used = "SELECT files FROM entrants UNION SELECT files FROM submissions"
    home.db.execute(f"DELETE FROM recipes WHERE files NOT IN ({used})")
    return sorted(traces.source_hashes.intersection(files for (files,) in home.db.execute(used)))


def blank_voids(home: Home, traces: Traces) -> list[tuple[TournamentInfo, str]]:
    """Remove the person's names from the voids. Return each changed reason with its tournament."""
    home.db.create_function("blanked", 1, lambda text: text and traces.blanked(text))
    rewritten = home.db.execute(
        "SELECT tournament_id, blanked(reason) FROM voids WHERE bot != blanked(bot) OR reason != "
        "blanked(reason)"
    ).fetchall()
    home.db.execute("UPDATE voids SET bot = blanked(bot), reason = blanked(reason)")
    return [(tournaments.by_id(home, tournament_id), text) for tournament_id, text in rewritten]


def blank_earlier_titles(home: Home, traces: Traces) -> None:
    """Remove the person's names from the titles that tournaments have had before."""
    query = "SELECT rowid, value FROM earlier_values WHERE field = 'title' AND value != ''"
    for row_id, title in home.db.execute(query).fetchall():
        home.db.execute(
            "UPDATE earlier_values SET value = ? WHERE rowid = ?", (traces.blanked(title), row_id)
        )


def named_after(home: Home, traces: Traces) -> list[str]:
    """Return the tournaments whose name or title contains one of the person's names."""
    names = []
    for tournament in tournaments.every(home):
        if any(traces.blanked(text) != text for text in (tournament.name, tournament.title)):
            names.append(tournament.name)
    unplayed = home.db.execute("SELECT name_key FROM unused_seeds")
    return names + [name for (name,) in unplayed if traces.blanked(name) != name]
