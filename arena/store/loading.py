"""Loading a tournament as one frozen value."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from arena.model.parts import DivisionInfo, Forfeits, StoredDivision, Table
from arena.model.tournament import Format, Tournament, TournamentInfo
from arena.rating.tally import points_of_first
from arena.store import disqualifications, removal, seedings, tables, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.tables import TableRow


def load(home: Home, tournament: TournamentInfo, *, each_deal: bool = True) -> Tournament:
    """Return the tournament as the store has it now. Raises Damaged if its rows do not fit together.

    Without `each_deal` it is quicker, and cannot be used for standings or boards.
    """
    with home.reading(), unreadable_as(home.path, f"the tournament {tournament.name}"):
        info = tournaments.by_id(home, tournament.id)
        entrants = tournaments.entrants(home, info)
        forfeits = _forfeits(home, entrants)
        divisions = [
            StoredDivision(
                **vars(division),
                tables=_tables(home, division, forfeits, info.format if each_deal else None),
                disqualified=disqualifications.of_division(home, division.id),
            )
            for division in tournaments.divisions(home, info)
        ]
        seeds = seedings.of_tournament(home, info)
        named = {seed for seed in seeds if seed}
        for division in divisions:
            for table in division.tables:
                named.update(table.entrants)
        if not named.issubset(entrants):
            raise ValueError("a table or a seed has an entrant that does not exist")
        return Tournament(
            **vars(info),
            entrants=entrants,
            divisions=divisions,
            seeds=seeds,
            kept_ties=seedings.kept_ties(home, info),
            voids=removal.voids(home, info),
        )


def load_named(home: Home, name: str | None) -> Tournament:
    """Return the tournament of this name, or else the rated one that ran last. Raises BadInput if none."""
    with home.reading():
        return load(home, tournaments.get(home, name))


def load_table(home: Home, division: DivisionInfo, table_id: int) -> Table:
    """Return one table as it is now, without its forfeits and its points by deal."""
    with home.reading():
        return _table(home, division, tables.by_id(home, table_id))


def _forfeits(home: Home, entrants: Iterable[int]) -> dict[int, list[Forfeits]]:
    query = "SELECT table_id, kind, count(*), min(match_id) FROM faults WHERE entrant_id = ? GROUP BY 1, 2"
    by_table = defaultdict(list)
    for entrant in entrants:
        for table_id, kind, number, first_match in home.db.execute(query, (entrant,)):
            by_table[table_id].append(Forfeits(entrant, kind, number, first_match))
    return by_table


def _tables(
    home: Home, division: DivisionInfo, forfeits: Mapping[int, list[Forfeits]], form: Format | None
) -> list[Table]:
    """Return the division's tables, with the points of each deal where `form` needs them."""
    given_up: dict[int, dict[int, int]] = defaultdict(dict)
    for table_id, entrant, number in home.db.execute(
        "SELECT table_id, entrant_id, count(*) FROM given_up JOIN tables t ON t.id = table_id"
        " WHERE division_id = ? AND deal_number < wanted GROUP BY 1, 2",
        (division.id,),
    ):
        given_up[table_id][entrant] = number

    found = []
    for row in tables.of_division(home, division.id):
        table = _table(home, division, row)
        has_met_again = form and form.is_seeded and row.played > division.deals * len(row.entrants)
        if has_met_again or (form and form.reads_each_deal):
            table = table._replace(points_by_deal=_points_by_deal(home, row))
        if row.id in forfeits or row.id in given_up:
            table = table._replace(forfeits=forfeits.get(row.id, ()), given_up=given_up[row.id])
        found.append(table)
    return found


def _table(home: Home, division: DivisionInfo, row: TableRow) -> Table:
    terms, tally = division.terms, tables.tally_of(home, row)
    if len(row.entrants) != terms.seats:
        raise ValueError("a table has the wrong number of seats")
    later: Collection[tuple[int, int]] = ()
    if row.played > row.complete_deals * terms.seats:
        later = tables.stored(home, row.id, range(row.complete_deals, tables.ALL_DEALS.stop))
    if tally.deals and not terms.deal_matters:
        tally.distinct = _distinct_matches(home, row)
    return Table(row.id, row.entrants, row.wanted, row.complete_deals, later, tally)


def _distinct_matches(home: Home, table: TableRow) -> int:
    """Count the matches of its complete deals, with identical ones counted once."""
    query = (
        "SELECT count(*) FROM (SELECT DISTINCT seating, places, moves FROM matches WHERE table_id = :table"
        " AND deal_number IN (SELECT deal_number FROM matches WHERE table_id = :table"
        " GROUP BY deal_number HAVING count(*) = :seats))"
    )
    return int(home.db.execute(query, {"table": table.id, "seats": len(table.entrants)}).fetchone()[0])


def _points_by_deal(home: Home, table: TableRow) -> dict[int, int]:
    deals = tables.results(home, table.id).items()
    return {
        number: points_of_first(tuple(deal)) for number, deal in deals if len(deal) == len(table.entrants)
    }
