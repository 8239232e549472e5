"""What a board is made from: who took part, and the tallies of their tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import ArenaError
from arena.base.text import listed
from arena.bots.names import name_key
from arena.games import get_game
from arena.match.record import Division
from arena.protocol.wire import Limits
from arena.rating.tally import TalliedTable, Tally
from arena.store import matches, tables, tournaments
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import Entrant, StoredDivision, Tournament

# By seat, the competitors' indexes and their places.
RatedMatch = tuple[Sequence[int], Sequence[int]]


@dataclass
class Competitor:
    name: str
    author: str
    version: str
    reason: str | None = None
    """Why it is disqualified."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """By kind."""
    first_forfeit: int | None = None
    given_up: int = 0
    """Matches that are missing because the machine was too busy at its turn."""
    is_opponent: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return name_key(self.name), self.version

    def add_forfeits(self, kind: str, number: int, match_id: int) -> None:
        self.forfeits[kind] += number
        self.first_forfeit = min(match_id, self.first_forfeit or match_id)


class GauntletTable(NamedTuple):
    members: Sequence[int]
    """The challenger, and then the opponent for each other seat."""
    tally: Tally
    cards: object
    """Equal for the tables of one opponent that have the same deals."""
    points: dict[int, int]
    """By deal number, the challenger's, doubled."""


@dataclass
class Results:
    division: Division
    competitors: list[Competitor]
    tables: list[TalliedTable]
    """Only those that are rated, and have deals of their own."""
    matches_in_order: Callable[[], Iterator[RatedMatch]] = lambda: iter(())
    """Every rated match, in the order of the schedule."""
    margin: float | None = None
    """Set for `deals = "auto"`, with `max_deals`."""
    max_deals: int = 0
    mixed_limits: list[str] = field(default_factory=list)
    """Across tournaments, each limit that was not the same in all of them, with its values."""
    gauntlet_tables: list[GauntletTable] = field(default_factory=list)
    stored_tables: list[tuple[tuple[int, ...], Table]] = field(default_factory=list)
    """Those that are rated, each with its members."""
    entrants: list[tuple[int, int, int]] = field(default_factory=list)
    """Each competitor's index, with the ids of a division and of the entrant that it is there."""


def competitor_of(entrant: Entrant) -> Competitor:
    return Competitor(entrant.name, entrant.author, entrant.version, is_opponent=entrant.is_opponent)


def of_tournament(
    home: Home, tournament: Tournament, *, all_versions: bool = False
) -> tuple[list[Results], list[Competitor]]:
    """The results of each current division, and every entrant."""
    entrants = [
        each for each in tournaments.entrants(home, tournament).values() if each.is_current or all_versions
    ]
    results = [
        _gather(home, division.terms, [(tournament, division, entrants)])
        for division in tournaments.divisions(home, tournament)
        if division.is_current
    ]
    return results, [competitor_of(entrant) for entrant in entrants]


def across_tournaments(home: Home, *, all_versions: bool = False) -> tuple[list[Results], list[Competitor]]:
    """The results for each game, rules and number of seats, and every entrant."""
    groups: dict[str, list[tuple[Tournament, StoredDivision, list[Entrant]]]] = {}
    everyone: dict[str, Competitor] = {}
    for tournament in tournaments.every(home):
        if not tournament.is_practice:
            entrants = [
                e for e in tournaments.entrants(home, tournament).values() if e.is_current or all_versions
            ]
            everyone |= {entrant.label: competitor_of(entrant) for entrant in entrants}
            for division in tournaments.divisions(home, tournament):
                if division.is_current:
                    groups.setdefault(_title(division.terms), []).append((tournament, division, entrants))
    results = []
    for name, parts in groups.items():
        results.append(_gather(home, replace(parts[0][1].terms, name=name), parts))
        results[-1].margin = None
        played = [
            division
            for _, division, _ in parts
            if any(t.played for t in tables.of_division(home, division.id))
        ]
        results[-1].mixed_limits = _mixed([division.terms.limits for division in played])
    for competitor in [*everyone.values(), *(each for part in results for each in part.competitors)]:
        competitor.is_opponent = False
    return results, list(everyone.values())


def house_rules(division: Division) -> list[str]:
    """The rules that are not the default, as `--rule` takes them."""
    try:
        usual = get_game(division.game).rules(division.seats)
    except ArenaError:
        # The results of a game whose package has been removed can still be shown.
        usual = {}
    changed = ((key, value) for key, value in division.rules.items() if usual.get(key) != value)
    return [f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in changed]


def _mixed(limits: list[Limits]) -> list[str]:
    values = {name: sorted({getattr(each, name) for each in limits}) for name in Limits.__struct_fields__}
    return [f"{name} {listed(map(str, found))}" for name, found in values.items() if len(found) > 1]


def _title(terms: Division) -> str:
    revision = [f"revision {terms.revision}"] if terms.revision > 1 else []
    return ", ".join([terms.game, f"{terms.seats} seats", *house_rules(terms), *revision])


def _gather(
    home: Home, terms: Division, parts: list[tuple[Tournament, StoredDivision, list[Entrant]]]
) -> Results:
    labels = sorted(
        {e.label for _, _, entrants in parts for e in entrants if e.plays(terms.game, terms.seats)}
    )
    position = {label: index for index, label in enumerate(labels)}
    competitors: dict[int, Competitor] = {}
    # Tournaments with one chosen seed play the same deals at the same table, and those count once.
    rated: dict[tuple[tuple[bytes, str, bool], tuple[int, ...]], Table] = {}
    blamed: dict[int, set[int]] = {}
    for tournament, division, entrants in parts:
        index = {entrant.id: position[entrant.label] for entrant in entrants if entrant.label in position}
        out = tournaments.disqualified(home, division.id)
        stored = tables.of_division(home, division.id)
        for entrant in (each for each in entrants if each.id in index):
            competitor = competitors.setdefault(index[entrant.id], competitor_of(entrant))
            competitor.reason = out.get(entrant.id, competitor.reason)
        blamed |= {entrant: {table.id for table in stored} for entrant in out if entrant in index}
        cards = tournament.seed, name_key(division.terms.name), tournament.kind == "gauntlet"
        for table in stored:
            if all(each in index and each not in out for each in table.entrants):
                key = cards, tuple(index[each] for each in table.entrants)
                if key not in rated or rated[key].played < table.played:
                    rated[key] = table

    seated = [(members, table) for (_, members), table in rated.items()]
    # Whoever has rated matches in one tournament is rated, whatever happened in another.
    for member in {member for members, table in seated if table.played for member in members}:
        competitors[member].reason = None
    rated_ids = {table.id for _, table in seated}
    for entrant in {e.id: e for _, _, entrants in parts for e in entrants if e.label in position}.values():
        for table_id, kind, number, first_match in matches.forfeits(home, entrant.id):
            if table_id in rated_ids or table_id in blamed.get(entrant.id, ()):
                competitors[position[entrant.label]].add_forfeits(kind, number, first_match)
    for _, division, entrants in parts:
        label_of = {entrant.id: entrant.label for entrant in entrants}
        for table_id, entrant_id, number in tables.given_up(home, division.id):
            if table_id in rated_ids:
                competitors[position[label_of[entrant_id]]].given_up += number
    everyone = [competitors[index] for index in range(len(labels))]
    first = parts[0][1]
    found = Results(terms, everyone, [], partial(_in_order, home, terms, seated), first.margin, first.deals)
    found.stored_tables = seated
    found.entrants = [
        (position[each.label], division.id, each.id)
        for _, division, entrants in parts
        for each in entrants
        if each.label in position
    ]
    for ((seed, name, is_gauntlet), members), table in rated.items():
        tally = tables.evidence_of(home, terms, table)
        if is_gauntlet:
            points = tables.points_by_deal(home, table)
            found.gauntlet_tables.append(GauntletTable(members, tally, (seed, name), points))
        else:
            found.tables.append((members, tally))
    return found


def _in_order(
    home: Home, terms: Division, seated: list[tuple[tuple[int, ...], Table]]
) -> Iterator[RatedMatch]:
    ends = []
    for members, table in sorted(seated):
        weight = tables.evidence_of(home, terms, table).weight
        ends.append((members, table.id, round(weight * tables.extent(home, table.id))))
    for number in range(max((end for _, _, end in ends), default=0)):
        for members, table_id, end in ends:
            deal = (
                tables.results(home, table_id, range(number, number + 1)).get(number, [])
                if number < end
                else []
            )
            if len(deal) == len(members):
                yield from (match for placing in deal for match in _as_rated(members, *placing))


def _as_rated(members: Sequence[int], seating: bytes, places: bytes) -> list[RatedMatch]:
    if len(set(members)) == len(members):
        return [([members[each] for each in seating], list(places))]
    # A bot cannot be rated against itself, so the challenger meets each copy of its opponent apart.
    own = seating.index(0)
    return [(members[:2], [places[own], place]) for seat, place in enumerate(places) if seat != own]
