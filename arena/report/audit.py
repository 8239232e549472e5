"""The audit file: a header line, and then every match as `export` gives it."""

import filecmp
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.errors import BadInput
from arena.match.record import Division
from arena.report.export import export_lines, to_json
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant, StoredDivision, Tournament
from arena.text import counted, some_of
from arena.tournament.outstanding import outstanding
from arena.tournament.wanted import missing_matches

AUDIT_FORMATS = (1, 2)
"""Format 2 adds an entrant's `seats`. A file that has none is format 1, and is the same as it always was."""

Count = Annotated[int, Meta(ge=0, le=10**13)]


class AuditEntrant(Struct, omit_defaults=True):
    name: str
    version: str
    author: str
    current: bool
    games: tuple[str, ...] | None
    seats: tuple[int, ...] | None = None


class AuditTable(Struct):
    entrants: list[Count]
    """Indexes into the header's entrants."""
    deals: Count
    unplayed: list[tuple[Count, Count]]
    """The deal numbers and rotations below `deals` that have no match."""
    wanted: Count


class AuditDivision(Struct):
    terms: Division
    current: bool
    disqualified: list[tuple[Count, str]]
    tables: list[AuditTable]


class Header(Struct):
    format: int
    tournament: str
    kind: str
    seed: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    commitment: str
    sandboxes: list[str]
    entrants: list[AuditEntrant]
    divisions: list[AuditDivision]


def audit_lines(home: Home, tournament: Tournament) -> Iterator[str]:
    """The lines of the audit file. The first holds the seed."""
    if tournament.kind == "exhibition":
        raise BadInput(f"{tournament.name} is practice, and has no audit. Name a tournament or a duel.")
    entrants = tournaments.entrants(home, tournament)
    header = Header(
        2 if any(each.seats for each in entrants.values()) else 1,
        tournament.name,
        tournament.kind,
        tournament.seed.hex(),
        tournament.commitment,
        list(filter(None, tournament.sandboxes.split(","))),
        [
            AuditEntrant(e.name, e.version, e.author, bool(e.is_current), e.games, e.seats)
            for e in entrants.values()
        ],
        [_division(home, division, entrants) for division in tournaments.divisions(home, tournament)],
    )
    yield to_json(msgspec.to_builtins(header)) + "\n"
    yield from export_lines(home, tournament)


def _division(home: Home, division: StoredDivision, entrants: dict[int, Entrant]) -> AuditDivision:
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
        listed.append(AuditTable([index[each] for each in table.entrants], end, gaps, table.wanted))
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
                tournaments.mark_closed(home, tournament)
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
    if owed := list(outstanding(home, tournament)):
        raise BadInput(
            f"closing {tournament.name} would drop what came in time: {some_of(owed)}. "
            "Close it once that has played, or as it is with --force."
        )
