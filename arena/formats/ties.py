"""What the formats share in which seeded bots meet in pairs, round after round.

A tie is all the matches between two bots: `deals` deals in both seatings of every division.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.model.parts import FORGOTTEN, DivisionPlan, StoredDivision, Table, TieResult
from arena.model.tournament import Format, Standings, Tournament
from arena.rating.score import Shares

_POINTS_PER_DEAL = 4
"""A deal is two matches, and points are doubled to stay whole."""


class Ties:
    """The results between a tournament's seeds, which are numbered from 1."""

    def __init__(self, tournament: Tournament) -> None:
        self.names = [
            FORGOTTEN if entrant is None else tournament.entrants[entrant].name
            for entrant in tournament.seeds
        ]
        self._kept = tournament.kept_ties
        self._divisions = tournament.current_divisions
        seed_of = {entrant: seed for seed, entrant in enumerate(tournament.seeds, 1) if entrant is not None}
        everyone = set(range(1, len(self.names) + 1))

        self._tables: list[dict[tuple[int, ...], Table]] = []
        """For each division, its tables by their entrants' seeds."""
        self._in_play: list[set[int]] = []
        self._out: dict[int, set[int]] = defaultdict(set)
        """For each disqualified seed, the seeds against which that happened."""
        self._out.update(dict.fromkeys(everyone.difference(seed_of.values()), everyone))
        for division in self._divisions:
            seeds_at = {
                table.id: tuple(seed_of.get(entrant, 0) for entrant in table.entrants)
                for table in division.tables
            }
            self._tables.append({seeds_at[table.id]: table for table in division.tables})
            self._in_play.append(
                {seed for entrant, seed in seed_of.items() if entrant not in division.disqualified}
            )
            for entrant, why in division.disqualified.items():
                self._out[seed_of.get(entrant, 0)].update(seeds_at.get(why.table_id or 0, ()))

    def of_meeting(self, better: int, worse: int, meeting: int) -> TieResult:
        """Return the result of a pair's meeting, from 0. Each meeting has the next `deals` of its tables."""
        kept = self._kept.get((better, worse))
        if kept and meeting < len(kept.earlier):
            return kept.earlier[meeting]
        result = self.on_points(better, worse, meeting=meeting)
        # A disqualification belongs to their last meeting.
        for division, tables in zip(self._divisions, self._tables, strict=True):
            table = tables.get((better, worse)) or tables.get((worse, better))
            if table and result.decided_by and table.wanted > (meeting + 1) * division.deals:
                return result
        return self.final(better, worse, result)

    def on_points(self, better: int, worse: int, further_deals: int = 0, *, meeting: int = 0) -> TieResult:
        """Return a tie's result by its points alone, with this many more deals in each division."""
        shares = Shares()
        total = deals = 0
        for division, tables in zip(self._divisions, self._tables, strict=True):
            table = tables.get((better, worse)) or tables.get((worse, better))
            wanted = range(meeting * division.deals, (meeting + 1) * division.deals + further_deals)
            count, points, squares = _sums(table, wanted) if table else (0, 0, 0)
            if table and count:
                if (better, worse) not in tables:
                    squares += _POINTS_PER_DEAL * (_POINTS_PER_DEAL * count - 2 * points)
                    points = _POINTS_PER_DEAL * count - points
                weight = table.tally.weight
                shares.add(
                    count, 2 * count, points=points, squares=squares, most=_POINTS_PER_DEAL, weight=weight
                )
                total += points
                deals += count
        if not deals:
            return TieResult(further_deals=further_deals, meeting=meeting)

        won = total / 2
        matches = 2 * deals
        result = TieResult(
            points=(won, matches - won),
            matches=matches,
            score=won / matches,
            interval=shares.score().interval,
            further_deals=further_deals,
            meeting=meeting,
        )
        if deals < sum(division.deals + further_deals for division in self._divisions):
            return result
        if 2 * won == matches:
            return replace(result, decided_by="level")
        return replace(result, decided_by="points", winner=better if 2 * won > matches else worse)

    def final(self, better: int, worse: int, on_points: TieResult) -> TieResult:
        """Return a tie's result once disqualifications and forgotten bots are taken into account."""
        kept = self._kept.get((better, worse))
        if kept and kept.meeting == on_points.meeting:
            return kept
        # A disqualification loses the tie in which it came, and must not undo those that were won before.
        losers = {
            seed for seed, other in ((better, worse), (worse, better)) if other in self._out.get(seed, ())
        }
        if not (losers or on_points.decided_by):
            losers = {better, worse} & self._out.keys()
        if not losers:
            return on_points
        winner = min({better, worse} - losers, default=None)
        return replace(on_points, decided_by="disqualification", winner=winner)

    def may_change(self, seeds: tuple[int, int], result: TieResult) -> bool:
        """Return whether a tie that a disqualification decided is still being played in another division.

        The other bot may yet be disqualified there. Waiting for that makes the order of play irrelevant.
        """
        if result.decided_by != "disqualification":
            return False
        for division, tables, in_play in zip(self._divisions, self._tables, self._in_play, strict=True):
            table = tables.get(seeds) or tables.get(seeds[::-1])
            is_complete = table and table.complete_deals >= (result.meeting + 1) * division.deals
            if in_play.issuperset(seeds) and not is_complete:
                return True
        return False


def _sums(table: Table, wanted: range) -> tuple[int, int, int]:
    """Return how many of the wanted deals are complete, and the sums of their points and squared points."""
    if not table.points_by_deal:
        # Then it has no deal beyond those of a first meeting.
        tally = table.tally
        return (0, 0, 0) if wanted.start else (tally.deals, tally.pair_points[0], tally.pair_products[0])
    by_deal = [points for number, points in table.points_by_deal.items() if number in wanted]
    return len(by_deal), sum(by_deal), sum(points**2 for points in by_deal)


def points_text(points: float) -> str:
    return f"{points:,.1f}".removesuffix(".0")


class Meeting(NamedTuple):
    """What one bot did in one round."""

    opponent: str
    """It is "" for a bye."""
    outcome: str
    """One of "won", "level", "lost", "bye" or "undecided"."""
    score: str = ""


def score_text(result: TieResult, own: int) -> str:
    """Return a tie's points with those of one side first: 0 for the better seed, and 1 for the other."""
    if result.decided_by == "disqualification":
        return "by disqualification"
    return f"{points_text(result.points[own])}–{points_text(result.points[1 - own])}"


class SeededFormat(Format):
    """A format that plays the ties that its standings name."""

    is_seeded: ClassVar = True
    why_no_ladder: ClassVar = "its bots are fixed by its first match"

    def standings(self, tournament: Tournament) -> Standings:
        raise NotImplementedError

    def check(self, divisions: Sequence[DivisionPlan]) -> None:
        for terms, _, _, margin in divisions:
            if terms.seats != 2:
                raise BadInput(
                    f'the format "{self.name}" is played at two seats, and {terms.name} has {terms.seats}. '
                    "Set seats = 2."
                )
            if margin:
                raise BadInput(
                    f'the format "{self.name}" needs a fixed number of deals. Replace "auto" with one.'
                )

    def shortage(self, seats: int, bots: int, opponents: int) -> str:
        return "" if bots >= 2 else f"needs 2 bots, and has {counted(bots, 'bot')}"

    def wanted(self, tournament: Tournament, division: StoredDivision) -> dict[tuple[int, ...], int]:
        assert tournament.standings
        ties = Ties(tournament)
        found = {}
        waiting: set[int] = set()
        position = {entrant.id: index for index, entrant in enumerate(tournament.entrants_in_play(division))}
        for seeds, result in tournament.standings.ties.items():
            seated = (tournament.seeds[seed - 1] for seed in seeds)
            pair = [entrant for entrant in seated if entrant is not None and entrant in position]
            if len(pair) == 2 and waiting.isdisjoint(seeds):
                further = 0 if result.decided_by == "disqualification" else result.further_deals
                pair.sort(key=lambda entrant: position[entrant])
                found[tuple(pair)] = (result.meeting + 1) * division.deals + further
            if waiting.intersection(seeds) or ties.may_change(seeds, result):
                waiting.update(seeds)
        return found

    def why_impossible(self, tournament: Tournament) -> str:
        seeds = tournament.seeds
        seeded = sorted(entrant for entrant in seeds if entrant is not None)
        current = sorted(entrant.id for entrant in tournament.current_entrants if not entrant.is_forgotten)
        if seeded != current or any(division.terms.seats != 2 for division in tournament.divisions):
            return "the seeds do not fit the entrants, or a division does not have two seats"
        for (better, worse), result in tournament.kept_ties.items():
            is_forgotten = 0 < better < worse <= len(seeds) and None in (seeds[better - 1], seeds[worse - 1])
            if not is_forgotten or result.winner not in (better, worse, None):
                return f"the tie of seeds {better} and {worse} has a result that no match supports"

        assert tournament.standings
        meant = {frozenset((seeds[a - 1], seeds[b - 1])) for a, b in tournament.standings.ties}
        tables = (table for division in tournament.current_divisions for table in division.tables)
        played = {
            frozenset(table.entrants)
            for table in tables
            if table.tally.deals and not tournament.has_forgotten(table)
        }
        # Only a void can leave the matches of a tie that the standings no longer have.
        if not (tournament.voids or played.issubset(meant)):
            return "two bots played that the seeds and the results do not bring together"
        return super().why_impossible(tournament)
