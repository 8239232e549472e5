"""The audit file: a header line, and then every match as `export` gives it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from arena.base.errors import BadInput
from arena.boards.export import match_lines, to_json
from arena.match.record import Division
from arena.model.parts import Entrant, StoredDivision, TieResult, Void
from arena.model.tournament import Method, Tournament
from arena.store import matches
from arena.store.home import Home

AUDIT_FORMAT = 4

Count = Annotated[int, Meta(ge=0, le=10**13)]
Key = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class AuditEntrant(Struct, omit_defaults=True):
    name: str
    version: str
    author: str
    current: bool
    games: tuple[str, ...] | None
    seats: tuple[int, ...] | None
    opponent: bool
    first_name: str = ""
    """The name from which its deals are derived, if it entered under another."""
    note: str = ""


class AuditTable(Struct, omit_defaults=True):
    entrants: list[Count]
    """Indexes into the header's entrants."""
    deals: Count
    unplayed: list[tuple[Count, Count]]
    """The deal numbers and rotations below `deals` that have no match."""
    wanted: Count
    disqualified: list[Count]
    """The entrants that were disqualified at this table."""
    keys: dict[Count, Key] = field(default_factory=dict)
    """Each deal by its number, where the deals followed from the name of an entrant that is forgotten."""


class AuditDivision(Struct):
    terms: Division
    current: bool
    deals: Count
    disqualified: list[tuple[Count, str]]
    tables: list[AuditTable]


class Header(Struct):
    format: int
    tournament: str
    title: str
    kind: str
    """The tournament's format, or "duel"."""
    tournament_format: str
    format_keys: dict[str, int]
    method: Method
    seed: Key
    commitment: str
    sandboxes: list[str]
    entrants: list[AuditEntrant]
    divisions: list[AuditDivision]
    voids: list[Void]
    seeds: list[Count | None]
    """Indexes into the entrants, the best first, with None for a forgotten entrant."""
    kept_ties: list[tuple[Count, Count, TieResult]]
    """The ties of forgotten entrants, each with its two seeds."""
    champion: str | None


def audit_lines(home: Home, tournament: Tournament) -> Iterator[str]:
    """Yield the lines of the audit file. The first holds the seed."""
    if not tournament.is_rated:
        raise BadInput(f"{tournament.name} is practice, and has no audit. Name a tournament or a duel.")
    index = {entrant: position for position, entrant in enumerate(tournament.entrants)}
    header = Header(
        format=AUDIT_FORMAT,
        tournament=tournament.name,
        title=tournament.title,
        kind=tournament.kind,
        tournament_format=tournament.format.name,
        format_keys=tournament.format.settings,
        method=tournament.method,
        seed=tournament.seed.hex(),
        commitment=tournament.commitment,
        sandboxes=list(filter(None, tournament.sandboxes.split(","))),
        entrants=[_entrant(entrant) for entrant in tournament.entrants.values()],
        divisions=[_division(home, tournament, division, index) for division in tournament.divisions],
        voids=list(tournament.voids),
        seeds=[None if entrant_id is None else index[entrant_id] for entrant_id in tournament.seeds],
        kept_ties=[(*seeds, result) for seeds, result in tournament.kept_ties.items()],
        champion=tournament.standings.champion if tournament.standings else None,
    )
    yield to_json(msgspec.to_builtins(header)) + "\n"
    yield from match_lines(matches.of_tournament(home, tournament))


def _entrant(entrant: Entrant) -> AuditEntrant:
    return AuditEntrant(
        name=entrant.name,
        version=entrant.version,
        author=entrant.author,
        current=entrant.is_current,
        games=entrant.games,
        seats=entrant.seats,
        opponent=entrant.is_opponent,
        first_name=entrant.key if len(entrant.names) > 1 else "",
        note=entrant.note,
    )


def _division(
    home: Home, tournament: Tournament, division: StoredDivision, index: Mapping[int, int]
) -> AuditDivision:
    tables = []
    for table in division.tables:
        slots = product(range(table.complete_deals, table.deals_begun), range(division.terms.seats))
        out_here = [entrant for entrant, why in division.disqualified.items() if why.table_id == table.id]
        stored = matches.stored_deals(home, table.id) if tournament.has_forgotten(table) else {}
        audit_table = AuditTable(
            entrants=[index[entrant] for entrant in table.entrants],
            deals=table.deals_begun,
            unplayed=[slot for slot in slots if slot not in table.later_matches],
            wanted=table.wanted,
            disqualified=[index[entrant] for entrant in out_here],
            keys={number: deal.hex() for number, deal in stored.items()},
        )
        tables.append(audit_table)
    return AuditDivision(
        terms=division.terms,
        current=division.is_current,
        deals=division.deals,
        disqualified=[(index[entrant], why.text) for entrant, why in division.disqualified.items()],
        tables=tables,
    )
