"""Checking an audit file with nothing but the rules.

Boards are made here from the matches alone, and not as `results` makes them from the store's tallies, so that
each way checks the other.
"""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from arena.errors import BadInput, CheckFailed
from arena.games import Rules
from arena.games.keys import seating
from arena.match.record import Fault, Note, Record
from arena.match.retell import WrongRecord, check_record
from arena.rating.tally import Placing, Tally
from arena.report.audit import AUDIT_FORMATS, AuditDivision, AuditTable, Count, Header, audit_lines
from arena.report.boards import Rated, rate, tournament_boards
from arena.report.results import Competitor, Results
from arena.roster.bot import is_among
from arena.roster.names import name_key
from arena.store.damage import Damaged
from arena.store.home import Home
from arena.store.matches import deals_at
from arena.store.tables import count_missing
from arena.store.tournaments import Tournament
from arena.text import listed, one_line, quoted

LINE_LIMIT = 64 * 1024 * 1024

T = TypeVar("T")


class Verified(NamedTuple):
    tournament: str
    commitment: str
    matches: int
    unplayed: int
    """Wanted matches that the header admits were never played."""
    boards: list[Rated]


class _Line(Struct):
    id: int
    division: str
    game: str
    rules: Rules
    deal_number: Count
    rotation: Count
    bots: list[str]
    versions: list[str]
    places: list[int]
    moves: list[str]
    asked: int
    notes: list[Note]
    faults: list[Fault]


class _Version(Struct):
    format: int


def verify_file(path: Path) -> Verified:
    """Raises CheckFailed with the first match that is wrong, and BadInput for what is no audit file."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        return verify_lines(iter(lambda: text.readline(LINE_LIMIT), ""), one_line(str(path)))


def verify_stored(home: Home, tournament: Tournament) -> Verified:
    """Check a tournament in the store, open or closed, and that its stored boards follow from its matches."""
    try:
        with home.reading():
            verified = verify_lines(audit_lines(home, tournament), tournament.name)
            stored = tournament_boards(home, tournament)
    except Damaged as error:
        raise CheckFailed(f"{tournament.name}: {error}") from error
    for ours, theirs in zip(verified.boards, stored, strict=True):
        if ours.board != theirs.board:
            raise CheckFailed(
                f"{tournament.name}: the stored board {ours.board.name} is not what its matches give."
            )
    return verified


def verify_lines(lines: Iterable[str], shown_as: str) -> Verified:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    header = _header(next(numbered, (1, ""))[1], shown_as)
    try:
        ledger = _Ledger(header)
    except WrongRecord as error:
        raise CheckFailed(f"{shown_as}, header: {error}.") from None
    for number, text in numbered:
        place = f"{shown_as}, line {number}"
        try:
            line = _decode(text, _Line)
            slot = f"{one_line(line.division[:64])}, deal {line.deal_number}, rotation {line.rotation}"
            place += f", match {line.id} ({slot})"
            ledger.enter(line)
        except WrongRecord as error:
            raise CheckFailed(f"{place}: {error}.") from None
    if gap := next(ledger.missing(), None):
        raise CheckFailed(f"{shown_as}: a match is missing: {gap}.")
    return Verified(header.tournament, header.commitment, len(ledger.ids), ledger.unplayed(), ledger.boards())


def _decode(text: str, shape: type[T]) -> T:
    if len(text) >= LINE_LIMIT:
        raise WrongRecord("the line is longer than 64 MiB")
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WrongRecord(f"the line cannot be read ({one_line(str(error)[:200])})") from None


def _header(text: str, shown_as: str) -> Header:
    try:
        found = _decode(text, _Version).format
        if found not in AUDIT_FORMATS:
            raise BadInput(
                f"{shown_as} has audit format {found}, and this release reads 1 and 2. Upgrade arena."
            )
        return _decode(text, Header)
    except WrongRecord as error:
        raise BadInput(
            f"{shown_as} has no audit header: {error}. Give the file that `arena close` wrote."
        ) from None


class _LedgerTable:
    def __init__(self, division: AuditDivision, table: AuditTable, labels: list[str]) -> None:
        self.division = division
        self.listed = table
        self.members = sorted(table.entrants, key=labels.__getitem__)
        self.labels = [labels[member] for member in self.members]
        self.unplayed = set(table.unplayed)
        self.seen: dict[tuple[int, int], int] = {}
        """By deal number and rotation, the match's id."""
        self.open_deals: dict[int, dict[int, Placing]] = {}
        self.tally = Tally(division.terms.seats)
        self.faults: list[tuple[int, str, int]] = []


class _Ledger:
    """What the header promises, and what the lines have delivered so far."""

    def __init__(self, header: Header) -> None:
        self.ids: set[int] = set()
        self._header = header
        self._seed = bytes.fromhex(header.seed)
        if sha256(self._seed).hexdigest() != header.commitment:
            raise WrongRecord("the seed is not the one of the commitment")
        self._labels = [f"{name_key(each.name)}@{each.version}" for each in header.entrants]
        if len(set(self._labels)) < len(self._labels):
            raise WrongRecord("an entrant is listed twice")
        if len({name_key(each.terms.name) for each in header.divisions}) < len(header.divisions):
            raise WrongRecord("a division is listed twice")
        self._tables: dict[tuple[str, ...], _LedgerTable] = {}
        for division in header.divisions:
            self._add_division(division)

    def _add_division(self, division: AuditDivision) -> None:
        terms, name = division.terms, quoted(division.terms.name)
        if terms.load_game().rules(terms.seats, terms.rules) != terms.rules:
            raise WrongRecord(f"the rules of {name} are incomplete")
        for table in division.tables:
            if not len(set(table.entrants)) == len(table.entrants) == terms.seats or max(
                table.entrants
            ) >= len(self._labels):
                raise WrongRecord(f"a table of {name} does not have {terms.seats} of the entrants")
            entered = _LedgerTable(division, table, self._labels)
            if self._tables.setdefault((terms.name, *entered.labels), entered) is not entered:
                raise WrongRecord(f"a table of {name} is listed twice")

    def enter(self, line: _Line) -> None:
        labels = [
            f"{name_key(bot)}@{version}" for bot, version in zip(line.bots, line.versions, strict=False)
        ]
        table = self._tables.get((line.division, *sorted(labels)))
        if table is None or len(line.bots) != len(line.versions):
            raise WrongRecord("no table seats these bots with these versions")
        terms, slot = table.division.terms, (line.deal_number, line.rotation)
        if (line.game, line.rules) != (terms.game, terms.rules):
            raise WrongRecord("its game or rules are not its division's")
        if slot in table.seen or line.id in self.ids:
            raise WrongRecord(f"it is doubled: match {table.seen.get(slot, line.id)} is already in the file")
        if line.deal_number >= table.listed.deals or line.rotation >= terms.seats or slot in table.unplayed:
            raise WrongRecord("the header does not list this deal and rotation as played")
        deal = deals_at(self._seed, terms, labels)(line.deal_number)
        order = seating(deal, terms.seats, line.rotation)
        if labels != [table.labels[member] for member in order]:
            names = (self._header.entrants[table.members[member]].name for member in order)
            raise WrongRecord(
                f"the seats are swapped: the deal seats {one_line(listed(names))}, in that order"
            )
        check_record(terms, deal, Record(line.moves, line.places, line.asked, faults=line.faults))

        self.ids.add(line.id)
        table.seen[slot] = line.id
        table.faults += [(table.members[order[fault.seat]], fault.kind, line.id) for fault in line.faults]
        rotations = table.open_deals.setdefault(line.deal_number, {})
        rotations[line.rotation] = bytes(order), bytes(line.places)
        if len(rotations) == terms.seats:
            table.tally.add([[match for _, match in sorted(table.open_deals.pop(line.deal_number).items())]])

    def missing(self) -> Iterator[str]:
        for table in self._tables.values():
            terms = table.division.terms
            for number in range(table.listed.deals):
                for slot in product([number], range(terms.seats)):
                    if slot not in table.seen and slot not in table.unplayed:
                        who = listed(self._header.entrants[member].name for member in table.members)
                        yield one_line(f"{terms.name}, deal {number}, rotation {slot[1]}, between {who}")

    def unplayed(self) -> int:
        if self._header.kind == "duel":
            return 0
        return sum(
            count_missing(len(table.members), table.listed.wanted, 0, (number for number, _ in table.seen))
            for table in self._tables.values()
            if table.division.current and self._is_rated(table)
        )

    def boards(self) -> list[Rated]:
        entrants = self._header.entrants
        everyone = [Competitor(each.name, each.author, each.version) for each in entrants if each.current]
        return rate([self._results(each) for each in self._header.divisions if each.current], everyone)

    def _is_rated(self, table: _LedgerTable) -> bool:
        out = dict(table.division.disqualified)
        return all(self._plays(member, table.division) and member not in out for member in table.members)

    def _plays(self, member: int, division: AuditDivision) -> bool:
        entrant = self._header.entrants[member]
        terms = division.terms
        return (
            entrant.current and is_among(terms.game, entrant.games) and is_among(terms.seats, entrant.seats)
        )

    def _results(self, division: AuditDivision) -> Results:
        entrants, out = self._header.entrants, dict(division.disqualified)
        field = sorted(
            (m for m in range(len(entrants)) if self._plays(m, division)), key=self._labels.__getitem__
        )
        index = {member: position for position, member in enumerate(field)}
        competitors = [
            Competitor(entrants[m].name, entrants[m].author, entrants[m].version, out.get(m)) for m in field
        ]
        results = Results(division.terms, competitors, [])
        for table in (each for each in self._tables.values() if each.division is division):
            is_rated = self._is_rated(table)
            if is_rated:
                results.tables.append(([index[member] for member in table.members], table.tally))
            for member, kind, match_id in table.faults:
                if member in index and (is_rated or member in out):
                    competitors[index[member]].add_forfeits(kind, 1, match_id)
        return results
