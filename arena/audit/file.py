"""The audit file: a header line, and then every match as `export` gives it."""

import filecmp
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arena.audit.outstanding import outstanding
from arena.base.errors import BadInput
from arena.base.text import counted, some_of
from arena.boards.bracket import TieResult, kept_results, stored_bracket
from arena.boards.export import match_lines, to_json
from arena.match.record import Division
from arena.store import freezing, matches, people, removal, seedings, tables, tournaments
from arena.store.home import Home
from arena.store.removal import Void
from arena.store.tournaments import Entrant, StoredDivision, Tournament
from arena.tournament.wanted import missing_matches

AUDIT_FORMATS = (1, 2)
"""Format 2 adds the keys that have a default here. A file that needs none is format 1, as it always was."""

Count = Annotated[int, Meta(ge=0, le=10**13)]


class AuditEntrant(Struct, omit_defaults=True):
    name: str
    version: str
    author: str
    current: bool
    games: tuple[str, ...] | None
    seats: tuple[int, ...] | None = None
    opponent: bool = False


class AuditTable(Struct, omit_defaults=True):
    entrants: list[Count]
    """Indexes into the header's entrants."""
    deals: Count
    unplayed: list[tuple[Count, Count]]
    """The deal numbers and rotations below `deals` that have no match."""
    wanted: Count
    disqualified: tuple[Count, ...] = ()
    """In a knockout, those who were put out at this table."""


class AuditDivision(Struct):
    terms: Division
    current: bool
    disqualified: list[tuple[Count, str]]
    tables: list[AuditTable]


class AuditKnockout(Struct):
    seeds: list[Count | None]
    """Indexes into the header's entrants, the best first, with None for a forgotten one."""
    deals: list[Count]
    """Of a tie, in each current division."""
    kept: list[tuple[Count, Count, TieResult]]
    """The forgotten ones' ties, with their two seeds."""
    champion: str | None


class Header(Struct, omit_defaults=True):
    format: int
    tournament: str
    kind: str
    seed: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    commitment: str
    sandboxes: list[str]
    entrants: list[AuditEntrant]
    divisions: list[AuditDivision]
    title: str = ""
    method: Literal["batch", "elo"] = "batch"
    voids: tuple[Void, ...] = ()
    knockout: AuditKnockout | None = None
    stops_early: bool = False
    """Whether it is a duel that is stored as a gauntlet, and so lacks no match."""


def audit_lines(home: Home, tournament: Tournament) -> Iterator[str]:
    """The lines of the audit file. The first holds the seed."""
    if tournament.is_practice:
        raise BadInput(f"{tournament.name} is practice, and has no audit. Name a tournament or a duel.")
    entrants = tournaments.entrants(home, tournament)
    header = Header(
        1,
        tournament.name,
        tournament.kind,
        tournament.seed.hex(),
        tournament.commitment,
        list(filter(None, tournament.sandboxes.split(","))),
        [
            AuditEntrant(e.name, e.version, e.author, bool(e.is_current), e.games, e.seats, e.is_opponent)
            for e in entrants.values()
        ],
        [_division(home, tournament, each, entrants) for each in tournaments.divisions(home, tournament)],
        tournament.title,
        tournament.method,
        tuple(removal.voids(home, tournament)),
        _knockout(home, tournament, entrants),
        tournament.is_duel and tournament.kind != "duel",
    )
    is_plain = not any(each.seats or each.is_opponent for each in entrants.values())
    if header.title or header.method != "batch" or header.voids or header.knockout or not is_plain:
        header.format = 2
    yield to_json(msgspec.to_builtins(header)) + "\n"
    yield from match_lines(matches.of_tournament(home, tournament))


def _knockout(home: Home, tournament: Tournament, entrants: dict[int, Entrant]) -> AuditKnockout | None:
    if not (bracket := stored_bracket(home, tournament)):
        return None
    return AuditKnockout(
        [
            None if each is None else list(entrants).index(each)
            for each in seedings.of_tournament(home, tournament)
        ],
        [each.deals for each in tournaments.divisions(home, tournament) if each.is_current],
        [(*seeds, result) for seeds, result in kept_results(home, tournament).items()],
        bracket.champion,
    )


def _division(
    home: Home, tournament: Tournament, division: StoredDivision, entrants: dict[int, Entrant]
) -> AuditDivision:
    put_out = tournaments.disqualified_at(home, division.id) if tournament.kind == "knockout" else {}
    index = {entrant: position for position, entrant in enumerate(entrants)}
    listed = []
    for table in tables.of_division(home, division.id):
        end = max(table.complete_deals, tables.extent(home, table.id))
        unsure = range(table.complete_deals, end)
        stored = tables.stored(home, table.id, unsure)
        gaps = [
            (n, rotation)
            for n in unsure
            for rotation in range(division.terms.seats)
            if (n, rotation) not in stored
        ]
        losers = tuple(index[each] for each in table.entrants if put_out.get(each) == table.id)
        listed.append(AuditTable([index[each] for each in table.entrants], end, gaps, table.wanted, losers))
    out = [
        (index[entrant], reason) for entrant, reason in tournaments.disqualified(home, division.id).items()
    ]
    return AuditDivision(division.terms, division.is_current, out, listed)


def close(home: Home, tournament: Tournament, out: Path, *, force: bool = False) -> str:
    """End a tournament for good, write its audit file, and return the file's SHA-256.

    Closing it again writes the same file.
    """
    with home.running(tournament.name):
        tournament = tournaments.by_id(home, tournament.id)
        is_checked = not (force or tournament.closed_at)
        if is_checked:
            _require_finished(home, tournament)
        if out.is_dir() or not out.parent.is_dir():
            raise BadInput(
                f"{out} cannot be written: it is a folder, or its folder is missing. Name a new file."
            )
        partial, digest = out.with_name(f".{out.name}.partial"), sha256()
        try:
            with partial.open("wb") as file, home.reading():
                for line in audit_lines(home, tournament):
                    digest.update(line.encode())
                    file.write(line.encode())
                file.flush()
                os.fsync(file.fileno())
            if out.exists() and out.stat().st_size and not filecmp.cmp(partial, out, shallow=False):
                raise BadInput(
                    f"{out} exists already, and nothing was closed or overwritten. Name a new file."
                )
            # The seed must never be out while matches can still be added.
            with home.writing():
                if is_checked:
                    # An upload may have been accepted while the file was written.
                    _require_finished(home, tournament)
                if not tournament.closed_at:
                    people.set_closed_records(home, tournament, people.records(home))
                tournaments.mark_closed(home, tournament)
                freezing.move_freeze(home, tournaments.by_id(home, tournament.id))
            home.make_durable()
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    return digest.hexdigest()


def _require_finished(home: Home, tournament: Tournament) -> None:
    if missing := missing_matches(home, tournament):
        raise BadInput(
            f"{tournament.name} is missing {counted(missing, 'match')}. "
            "Run it again to play them, or close it as it is with --force."
        )
    if (bracket := stored_bracket(home, tournament)) and not bracket.is_decided:
        raise BadInput(
            f"{tournament.name} has no champion yet. Run it again, or close it as it is with --force."
        )
    if owed := list(outstanding(home, tournament)):
        raise BadInput(
            f"closing {tournament.name} would drop what came in time: {some_of(owed)}. "
            "Close it once that has played, or as it is with --force."
        )
