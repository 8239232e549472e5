"""Checking each match of an audit file, and adding them up to a tournament.

The tallies are made here from the matches alone. Comparing them with the store's therefore checks the store.
"""

from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from typing import Any

from msgspec import Struct

from arena.audit.file import AuditDivision, AuditTable, Count, Header
from arena.base.text import listed, one_line, quoted
from arena.bots.names import name_key
from arena.formats import format_named
from arena.games import Rules
from arena.games.game import Scores
from arena.games.keys import seating
from arena.match.record import Fault, Note, Record
from arena.match.retell import WrongRecord, check_record
from arena.model.parts import FORGOTTEN, Disqualification, Entrant, Forfeits, StoredDivision, Table
from arena.model.tournament import Tournament, TournamentInfo
from arena.rating.tally import Placing, Tally, points_of_first
from arena.referees.moves import as_move


class Line(Struct):
    id: int
    division: str
    game: str
    rules: Rules
    deal_number: Count
    rotation: Count
    bots: list[str]
    versions: list[str]
    places: list[int]
    moves: list[Any]
    asked: int
    notes: list[Note]
    faults: list[Fault]
    scores: Scores | None = None
    reason: str | None = None


class _Table:
    """The matches of one table that have been checked so far."""

    def __init__(self, division: AuditDivision, table: AuditTable, labels: list[str]) -> None:
        self.division = division
        self.listed = table
        self.members = table.entrants
        self.labels = [labels[member] for member in self.members]
        self.unplayed = set(table.unplayed)
        self.seen: dict[tuple[int, int], int] = {}
        """The id of each match, by deal number and rotation."""
        self.open_deals: dict[int, dict[int, Placing]] = {}
        self.open_scores: dict[int, list[tuple[list[int], Scores]]] = {}
        self.tally = Tally(division.terms.seats)
        self.digests: dict[int, list[bytes]] = {}
        """The digests of the matches of each incomplete deal, by deal number. Only for a game without chance.
        """
        self.distinct: set[bytes] = set()
        self.points: dict[int, int] = {}
        self.faults: list[tuple[int, str, int]] = []

    def complete_deal(self, number: int) -> None:
        """Add a deal that has all its rotations to the tally."""
        self.distinct.update(self.digests.pop(number, ()))
        self.tally.distinct = len(self.distinct) or None
        rotations = self.open_deals.pop(number)
        whole = tuple(rotations[rotation] for rotation in sorted(rotations))
        self.tally.add([whole])
        for seated, scores in self.open_scores.pop(number, ()):
            self.tally.add_scores(seated, scores)
        self.points[number] = points_of_first(whole)


class Ledger:
    """The matches that the header lists, compared with the lines that have been read so far."""

    def __init__(self, header: Header) -> None:
        self.ids: set[int] = set()
        self._header = header
        try:
            form = format_named(header.tournament_format, header.format_keys)
        except ValueError as error:
            raise WrongRecord(str(error)) from None
        self._info = TournamentInfo(
            id=0,
            name=header.tournament,
            title=header.title,
            format=form,
            purpose="duel" if header.kind == "duel" else "event",
            method=header.method,
            seed=bytes.fromhex(header.seed),
        )
        if self._info.commitment != header.commitment:
            raise WrongRecord("the seed is not the one of the commitment")
        self._labels = [f"{name_key(entrant.name)}@{entrant.version}" for entrant in header.entrants]
        self._first_labels = [
            f"{name_key(entrant.first_name or entrant.name)}@{entrant.version}" for entrant in header.entrants
        ]
        if any(len(set(labels)) < len(labels) for labels in (self._labels, self._first_labels)):
            raise WrongRecord("an entrant is listed twice")
        if len({name_key(division.terms.name) for division in header.divisions}) < len(header.divisions):
            raise WrongRecord("a division is listed twice")
        self._tables: dict[tuple[str, ...], _Table] = {}
        for division in header.divisions:
            self._add_division(division)

    def _add_division(self, division: AuditDivision) -> None:
        terms = division.terms
        name = quoted(terms.name)
        if terms.load_game().read_rules(terms.seats, terms.rules) != terms.rules:
            raise WrongRecord(f"the rules of {name} are incomplete")
        for table in division.tables:
            if len(table.entrants) != terms.seats or max(table.entrants) >= len(self._labels):
                raise WrongRecord(f"a table of {name} does not have {terms.seats} of the entrants")
            has_forgotten = any(self._labels[member].startswith(FORGOTTEN) for member in table.entrants)
            if table.keys and not has_forgotten:
                raise WrongRecord(f"a table of {name} brings its own deals, and has no forgotten entrant")
            entered = _Table(division, table, self._labels)
            if self._tables.setdefault((terms.name, *sorted(entered.labels)), entered) is not entered:
                raise WrongRecord(f"a table of {name} is listed twice")

    def enter(self, line: Line) -> None:
        labels = [
            f"{name_key(bot)}@{version}" for bot, version in zip(line.bots, line.versions, strict=False)
        ]
        table = self._tables.get((line.division, *sorted(labels)))
        if table is None or len(line.bots) != len(line.versions):
            raise WrongRecord("no table seats these bots with these versions")
        terms = table.division.terms
        slot = line.deal_number, line.rotation
        if (line.game, line.rules) != (terms.game, terms.rules):
            raise WrongRecord("its game or rules are not its division's")
        if slot in table.seen or line.id in self.ids:
            raise WrongRecord(f"it is doubled: match {table.seen.get(slot, line.id)} is already in the file")
        if line.deal_number >= table.listed.deals or line.rotation >= terms.seats or slot in table.unplayed:
            raise WrongRecord("the header does not list this deal and rotation as played")
        key = table.listed.keys.get(line.deal_number)
        dealt_to = [self._first_labels[member] for member in table.members]
        deal = bytes.fromhex(key) if key else self._info.deals_at(terms, dealt_to)(line.deal_number)
        order = seating(deal, terms.seats, line.rotation)
        if labels != [table.labels[member] for member in order]:
            names = (self._header.entrants[table.members[member]].name for member in order)
            raise WrongRecord(
                f"the seats are swapped: the deal seats {one_line(listed(names))}, in that order"
            )
        moves = [as_move(move) for move in line.moves]
        record = Record(
            moves, line.places, line.asked, faults=line.faults, scores=line.scores, reason=line.reason
        )
        check_record(terms, deal, record)

        self.ids.add(line.id)
        table.seen[slot] = line.id
        table.faults += [(table.members[order[fault.seat]], fault.kind, line.id) for fault in line.faults]
        rotations = table.open_deals.setdefault(line.deal_number, {})
        rotations[line.rotation] = bytes(order), bytes(line.places)
        if line.scores:
            table.open_scores.setdefault(line.deal_number, []).append((order, line.scores))
        if not terms.deal_matters:
            digest = sha256(repr((order, line.places, moves)).encode()).digest()
            table.digests.setdefault(line.deal_number, []).append(digest)
        if len(rotations) == terms.seats:
            table.complete_deal(line.deal_number)

    def missing(self) -> Iterator[str]:
        for table in self._tables.values():
            terms = table.division.terms
            for number in range(table.listed.deals):
                for rotation in range(terms.seats):
                    slot = number, rotation
                    if slot not in table.seen and slot not in table.unplayed:
                        who = listed(self._header.entrants[member].name for member in table.members)
                        yield one_line(f"{terms.name}, deal {number}, rotation {rotation}, between {who}")

    def tournament(self) -> Tournament:
        """Return what the lines add up to. Raises WrongRecord if its format cannot have produced that."""
        header = self._header
        entrants = {
            index: Entrant(
                index,
                entrant.name,
                entrant.version,
                entrant.author,
                games=entrant.games,
                seats=entrant.seats,
                is_current=entrant.current,
                is_opponent=entrant.opponent,
                first_name=entrant.first_name,
                note=entrant.note,
            )
            for index, entrant in enumerate(header.entrants)
        }
        tournament = Tournament(
            **vars(self._info),
            entrants=entrants,
            divisions=[self._division(number, division) for number, division in enumerate(header.divisions)],
            seeds=header.seeds,
            kept_ties={(better, worse): result for better, worse, result in header.kept_ties},
            voids=header.voids,
        )
        problem = tournament.format.why_impossible(tournament)
        if problem:
            raise WrongRecord(problem)
        champion = tournament.standings.champion if tournament.standings else None
        if champion != header.champion:
            raise WrongRecord(f"the matches make {quoted(champion or 'nobody')} the champion")
        return tournament

    def _division(self, number: int, division: AuditDivision) -> StoredDivision:
        own = {id_: table for id_, table in enumerate(self._tables.values(), 1) if table.division is division}
        out_at = {member: id_ for id_, table in own.items() for member in table.listed.disqualified}
        return StoredDivision(
            number,
            division.current,
            division.terms,
            division.deals,
            tables=[self._table(id_, table) for id_, table in own.items()],
            disqualified={
                member: Disqualification(why, out_at.get(member)) for member, why in division.disqualified
            },
        )

    def _table(self, table_id: int, table: _Table) -> Table:
        complete = next(number for number in count() if number not in table.points)
        return Table(
            id=table_id,
            entrants=tuple(table.members),
            wanted=table.listed.wanted,
            complete_deals=complete,
            later_matches={(number, rotation) for number, rotation in table.seen if number >= complete},
            tally=table.tally,
            points_by_deal=table.points,
            forfeits=[Forfeits(member, kind, 1, match_id) for member, kind, match_id in table.faults],
        )
