"""What a board is made from: who took part, and the tallies of their tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import ArenaError
from arena.base.text import listed
from arena.bots.names import name_key, without_number
from arena.games import get_game
from arena.match.record import Division
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Tournament
from arena.protocol.wire import Limits
from arena.rating.tally import TalliedTable, Tally


@dataclass
class Competitor:
    name: str
    author: str
    version: str
    reason: str | None = None
    """Why it is disqualified."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """The number of forfeits of each kind."""
    first_forfeit: int | None = None
    given_up: int = 0
    """Matches that are missing because the machine was too busy at its turn."""
    is_opponent: bool = False
    note: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return name_key(self.name), self.version

    def add_forfeits(self, kind: str, number: int, match_id: int) -> None:
        self.forfeits[kind] += number
        self.first_forfeit = min(match_id, self.first_forfeit or match_id)


class SharedTable(NamedTuple):
    """A table whose deals are the same for every challenger of its opponent."""

    members: Sequence[int]
    """The challenger, and then the opponent for each other seat."""
    tally: Tally
    cards: object
    """Equal for the tables of one opponent that have the same deals."""
    points: Mapping[int, int]
    """Twice the challenger's points, by deal number."""


@dataclass
class Results:
    division: Division
    competitors: list[Competitor]
    tables: list[TalliedTable]
    """The rated tables that do not share their deals."""
    margin: float | None = None
    """Set for `deals = "auto"`, with `max_deals`."""
    max_deals: int = 0
    mixed_limits: list[str] = field(default_factory=list)
    """Across tournaments, each limit that was not the same in all of them, with its values."""
    shared_tables: list[SharedTable] = field(default_factory=list)
    stored_tables: list[tuple[tuple[int, ...], Table]] = field(default_factory=list)
    """The rated tables, each with its members."""
    entrants: list[tuple[int, int, int]] = field(default_factory=list)
    """Triples of a competitor's index, a division's id, and the competitor's entrant id in that division."""


def competitor_of(entrant: Entrant) -> Competitor:
    return Competitor(
        entrant.name, entrant.author, entrant.version, is_opponent=entrant.is_opponent, note=entrant.note
    )


def of_tournament(
    tournament: Tournament, *, all_versions: bool = False
) -> tuple[list[Results], list[Competitor]]:
    """Return the results of each current division, and every entrant."""
    entrants = _entrants(tournament, all_versions)
    results = [
        _gather(division.terms, [_Part(tournament, division, entrants)])
        for division in tournament.current_divisions
    ]
    return results, [competitor_of(entrant) for entrant in entrants]


def _entrants(tournament: Tournament, all_versions: bool) -> list[Entrant]:
    return [entrant for entrant in tournament.entrants.values() if entrant.is_current or all_versions]


class _Part(NamedTuple):
    """One division that goes into a board, with the entrants that count."""

    tournament: Tournament
    division: StoredDivision
    entrants: list[Entrant]


def across_tournaments(
    every: Iterable[Tournament], *, all_versions: bool = False
) -> tuple[list[Results], list[Competitor]]:
    """Return the results for each game, rules and number of seats, and every entrant."""
    groups: dict[str, list[_Part]] = {}
    everyone: dict[str, Competitor] = {}
    for tournament in every:
        entrants = _under_own_names(_entrants(tournament, all_versions))
        everyone |= {entrant.label: competitor_of(entrant) for entrant in entrants}
        for division in tournament.current_divisions:
            groups.setdefault(_title(division.terms), []).append(_Part(tournament, division, entrants))
    results = []
    for name, parts in groups.items():
        merged = _gather(replace(parts[0].division.terms, name=name), parts)
        merged.margin = None
        played = [part.division for part in parts if any(table.played for table in part.division.tables)]
        merged.mixed_limits = _mixed([division.terms.limits for division in played])
        for competitor in merged.competitors:
            competitor.is_opponent = False
        results.append(merged)
    for competitor in everyone.values():
        competitor.is_opponent = False
    return results, list(everyone.values())


def _under_own_names(entrants: list[Entrant]) -> list[Entrant]:
    """Return the entrants under the names that they share with other tournaments: with no version added."""
    taken = {(name_key(entrant.name), entrant.version) for entrant in entrants}
    found = []
    for entrant in entrants:
        plain = without_number(entrant.name).removesuffix(f".{entrant.version[:7]}")
        name = entrant.name if (name_key(plain), entrant.version) in taken else plain
        found.append(entrant._replace(name=name, first_name=""))
    return found


def house_rules(division: Division) -> list[str]:
    """Return the rules that are not the default, as `--rule` takes them."""
    try:
        usual = (division.load_program() or get_game(division.game)).rules(division.seats)
    except ArenaError:
        # The results of a game whose package has been removed can still be shown.
        usual = {}
    changed = ((key, value) for key, value in division.rules.items() if usual.get(key) != value)
    return [f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in changed]


def _mixed(of_divisions: list[Limits]) -> list[str]:
    """Return each limit that differs between the divisions, with its values."""
    found = []
    for name in Limits.__struct_fields__:
        values = sorted({getattr(limits, name) for limits in of_divisions})
        if len(values) > 1:
            found.append(f"{name} {listed(map(str, values))}")
    return found


def _title(terms: Division) -> str:
    parts = [terms.game, f"{terms.seats} seats", *house_rules(terms)]
    if terms.revision > 1:
        parts.append(f"revision {terms.revision}")
    if terms.referee:
        parts.append(terms.referee.label)
    return ", ".join(parts)


def _gather(terms: Division, parts: list[_Part]) -> Results:
    """Return the results of these divisions as one. Entrants with the same label are one competitor."""
    entrants = [entrant for part in parts for entrant in part.entrants]
    labels = sorted({entrant.label for entrant in entrants if entrant.plays(terms.game, terms.seats)})
    position = {label: number for number, label in enumerate(labels)}
    index = {entrant.id: position[entrant.label] for entrant in entrants if entrant.label in position}
    competitors: dict[int, Competitor] = {}
    entered = []
    # Tournaments with one chosen seed play the same deals at the same table, and those count once.
    rated: dict[tuple[tuple[bytes, str, bool], tuple[int, ...]], Table] = {}
    for tournament, division, its_entrants in parts:
        for entrant in its_entrants:
            if entrant.id not in index:
                continue
            entered.append((index[entrant.id], division.id, entrant.id))
            competitor = competitors.setdefault(index[entrant.id], competitor_of(entrant))
            if entrant.id in division.disqualified:
                competitor.reason = division.disqualified[entrant.id].text
        cards = tournament.seed, name_key(division.terms.name), tournament.format.shares_deals
        eligible = index.keys() - division.disqualified.keys()
        for table in division.tables:
            if eligible.issuperset(table.entrants):
                key = cards, tuple(index[entrant_id] for entrant_id in table.entrants)
                if key not in rated or rated[key].played < table.played:
                    rated[key] = table

    found = Results(
        division=terms,
        competitors=[competitors[member] for member in range(len(labels))],
        tables=[],
        margin=parts[0].division.margin,
        max_deals=parts[0].division.deals,
        entrants=entered,
    )
    for ((seed, name, shares_deals), members), table in rated.items():
        found.stored_tables.append((members, table))
        if shares_deals:
            found.shared_tables.append(SharedTable(members, table.tally, (seed, name), table.points_by_deal))
        else:
            found.tables.append((members, table.tally))
        for entrant_id, number in table.given_up.items():
            competitors[index[entrant_id]].given_up += number
        # A bot that has rated matches in one tournament is rated, whatever happened in another.
        if table.played:
            for member in members:
                competitors[member].reason = None

    rated_ids = {table.id for table in rated.values()}
    for _, division, _ in parts:
        for table in division.tables:
            for entrant_id, kind, number, first_match in table.forfeits:
                if entrant_id in index and (table.id in rated_ids or entrant_id in division.disqualified):
                    competitors[index[entrant_id]].add_forfeits(kind, number, first_match)
    return found
