"""What an audit's header promises, against what its lines deliver.

Boards are made here from the matches alone, and not as `results` makes them from the store's tallies, so that
each way checks the other.
"""

from collections.abc import Iterator
from hashlib import sha256
from itertools import product

from msgspec import Struct

from arena.audit.file import (
    AuditDivision,
    AuditEntrant,
    AuditTable,
    Count,
    Header,
)
from arena.base.text import listed, one_line, quoted
from arena.boards.bracket import FORGOTTEN, Bracket, TablePoints, between, draw
from arena.boards.rated import Rated, rate
from arena.boards.results import Competitor, GauntletTable, Results
from arena.bots.bot import is_among
from arena.bots.names import name_key
from arena.games import Rules
from arena.games.chance import has_chance
from arena.games.keys import seating
from arena.match.record import Fault, Note, Record
from arena.match.retell import WrongRecord, check_record
from arena.rating.tally import Placing, Tally, points_of_first
from arena.store.matches import deals_at
from arena.store.tables import count_missing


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
    moves: list[str]
    asked: int
    notes: list[Note]
    faults: list[Fault]


class _Table:
    def __init__(self, division: AuditDivision, table: AuditTable, labels: list[str], kind: str) -> None:
        self.division = division
        self.listed = table
        self.members = (
            table.entrants if kind == "gauntlet" else sorted(table.entrants, key=labels.__getitem__)
        )
        self.labels = [labels[member] for member in self.members]
        self.unplayed = set(table.unplayed)
        self.seen: dict[tuple[int, int], int] = {}
        """By deal number and rotation, the match's id."""
        self.open_deals: dict[int, dict[int, Placing]] = {}
        self.tally = Tally(division.terms.seats)
        self.digests: dict[int, list[bytes]] = {}
        """In a game without chance, by the number of each open deal, a digest of each of its matches."""
        self.distinct: set[bytes] = set()
        self.points: dict[int, int] = {}
        self.faults: list[tuple[int, str, int]] = []


class Ledger:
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
        self._tables: dict[tuple[str, ...], _Table] = {}
        for division in header.divisions:
            self._add_division(division)

    def _add_division(self, division: AuditDivision) -> None:
        terms, name = division.terms, quoted(division.terms.name)
        if terms.load_game().rules(terms.seats, terms.rules) != terms.rules:
            raise WrongRecord(f"the rules of {name} are incomplete")
        for table in division.tables:
            members, is_gauntlet = table.entrants, self._header.kind == "gauntlet"
            if (
                len(members) != terms.seats
                or max(members) >= len(self._labels)
                or not (is_gauntlet or len(set(members)) == terms.seats)
            ):
                raise WrongRecord(f"a table of {name} does not have {terms.seats} of the entrants")
            roles = [self._header.entrants[member].opponent for member in members]
            if is_gauntlet and (roles[:2] != [False, True] or len(set(members[1:])) > 1):
                raise WrongRecord(f"a table of {name} is not a challenger with copies of one opponent")
            entered = _Table(division, table, self._labels, self._header.kind)
            if self._tables.setdefault((terms.name, *sorted(entered.labels)), entered) is not entered:
                raise WrongRecord(f"a table of {name} is listed twice")

    def enter(self, line: Line) -> None:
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
        deal = deals_at(self._seed, terms, table.labels, self._header.kind)(line.deal_number)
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
        if not has_chance(terms.game, terms.seats, terms.rules):
            digest = sha256(repr((order, line.places, line.moves)).encode()).digest()
            table.digests.setdefault(line.deal_number, []).append(digest)
        if len(rotations) == terms.seats:
            table.distinct.update(table.digests.pop(line.deal_number, ()))
            table.tally.distinct = len(table.distinct) or None
            whole = tuple(match for _, match in sorted(table.open_deals.pop(line.deal_number).items()))
            table.tally.add([whole])
            table.points[line.deal_number] = points_of_first(whole)

    def missing(self) -> Iterator[str]:
        for table in self._tables.values():
            terms = table.division.terms
            for number in range(table.listed.deals):
                for slot in product([number], range(terms.seats)):
                    if slot not in table.seen and slot not in table.unplayed:
                        who = listed(self._header.entrants[member].name for member in table.members)
                        yield one_line(f"{terms.name}, deal {number}, rotation {slot[1]}, between {who}")

    def unplayed(self) -> int:
        if self._header.kind == "duel" or self._header.stops_early:
            return 0
        return sum(
            count_missing(len(table.members), table.listed.wanted, 0, (number for number, _ in table.seen))
            for table in self._tables.values()
            if table.division.current and self._is_rated(table)
        )

    def boards(self) -> list[Rated]:
        entrants = self._header.entrants
        everyone = [_competitor(each) for each in entrants if each.current]
        divisions = [self._results(each) for each in self._header.divisions if each.current]
        return rate(divisions, everyone, method=self._header.method)

    def bracket(self) -> Bracket | None:
        """Raises WrongRecord unless the matches give the champion that the header names."""
        header, knockout = self._header, self._header.knockout
        if (header.kind == "knockout") != (knockout is not None):
            raise WrongRecord('its "kind" and its "knockout" do not agree')
        if knockout is None:
            return None
        divisions = [each for each in header.divisions if each.current]
        seed_of = {member: seed for seed, member in enumerate(knockout.seeds, 1) if member is not None}
        is_whole = sorted(each for each in knockout.seeds if each is not None) == [
            member for member, entrant in enumerate(header.entrants) if entrant.current
        ]
        if (
            not is_whole
            or len(knockout.deals) != len(divisions)
            or any(d.terms.seats != 2 for d in divisions)
        ):
            raise WrongRecord("the knockout does not fit the entrants and the divisions")
        names = [FORGOTTEN if each is None else header.entrants[each].name for each in knockout.seeds]
        for a, b, result in knockout.kept:
            if (
                not 0 < a < b <= len(names)
                or FORGOTTEN not in (names[a - 1], names[b - 1])
                or result.winner not in (a, b, None)
            ):
                raise WrongRecord(f"the tie of seeds {a} and {b} has a result that no match supports")
        points: list[dict[tuple[int, ...], TablePoints]] = []
        out: dict[int, set[int]] = {}
        for division in divisions:
            points.append({})
            for member, _ in division.disqualified:
                out.setdefault(seed_of.get(member, 0), set())
            for table in (each for each in self._tables.values() if each.division is division):
                seeds = tuple(seed_of.get(member, 0) for member in table.members)
                points[-1][seeds] = TablePoints(table.points, table.tally.weight)
                for member in set(table.listed.disqualified).intersection(dict(division.disqualified)):
                    out[seed_of.get(member, 0)].update(seeds)
        kept = {(a, b): result for a, b, result in knockout.kept}
        bracket = draw(
            names, knockout.deals, lambda a, b: [between(a, b, each) for each in points], out, kept
        )
        played = {
            tuple(sorted(seeds)) for by_table in points for seeds, found in by_table.items() if found.by_deal
        }
        # Only a void can leave the matches of a tie that the bracket no longer has.
        if not (header.voids or played.issubset(bracket.meetings())):
            raise WrongRecord("two bots played that the seeds and the results do not bring together")
        if bracket.champion != knockout.champion:
            raise WrongRecord(f"the matches make {quoted(bracket.champion or 'nobody')} the champion")
        return bracket

    def _is_rated(self, table: _Table) -> bool:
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
        competitors = [_competitor(entrants[member], out.get(member)) for member in field]
        results = Results(division.terms, competitors, [])
        for table in (each for each in self._tables.values() if each.division is division):
            is_rated = self._is_rated(table)
            members = [index[member] for member in table.members] if is_rated else []
            if is_rated and self._header.kind == "gauntlet":
                results.gauntlet_tables.append(GauntletTable(members, table.tally, None, table.points))
            elif is_rated:
                results.tables.append((members, table.tally))
            for member, kind, match_id in table.faults:
                if member in index and (is_rated or member in out):
                    competitors[index[member]].add_forfeits(kind, 1, match_id)
        return results


def _competitor(entrant: AuditEntrant, reason: str | None = None) -> Competitor:
    return Competitor(entrant.name, entrant.author, entrant.version, reason, is_opponent=entrant.opponent)
