"""The missing matches as legs, made one at a time, with the tables taking turns."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Sequence

from arena.roster.bot import Bot
from arena.store import tables
from arena.store.home import Home
from arena.store.matches import deals_at
from arena.store.tables import Table
from arena.store.tournaments import StoredDivision, Tournament
from arena.tournament.wanted import DivisionSchedule
from arena.workers.tasks import Leg, LegResult

LEG_SECONDS = 1.0
_LONGEST_SECONDS = 5.0
_MOST_DEALS = 5000
_MOST_VOIDS = 5


class LegQueue:
    """Its memory grows with the tables, never with the deals."""

    def __init__(
        self,
        home: Home,
        tournament: Tournament,
        schedules: Sequence[DivisionSchedule],
        bots: dict[int, Bot],
        pace: "Pace",
        largest: Callable[[int], int] = lambda done: _MOST_DEALS,
    ) -> None:
        self.abandoned = 0
        """Matches that the machine was too busy to judge, time after time."""
        self._home = home
        self._seed = tournament.seed
        self._bots = bots
        self._pace = pace
        self._largest = largest
        self._labels = {entrant.id: entrant.label for schedule in schedules for entrant in schedule.field}
        self._tables = {
            table.id: (schedule.division, table)
            for schedule in schedules
            for table in schedule.tables
            if table.complete_deals < table.wanted
        }
        # The table that is furthest behind goes next, so a run that is cut short is balanced.
        self._cursors = [
            (t.complete_deals / t.wanted, t.id, t.complete_deals) for _, t in self._tables.values()
        ]
        heapq.heapify(self._cursors)
        self._ready: deque[tuple[int, int, list[int]]] = deque()
        self._dropped: set[int] = set()
        self._voids: Counter[tuple[int, int, int]] = Counter()

    def division_of(self, leg: Leg) -> StoredDivision:
        return self._tables[leg.table_id][0]

    def next_leg(self) -> Leg | None:
        while self._ready or self._cursors:
            if not self._ready:
                self._advance()
                continue
            table_id, rotation, numbers = self._ready.popleft()
            if table_id in self._dropped:
                continue
            division, table = self._tables[table_id]
            size = self._pace.deals_per_leg(division.id, table)
            if len(numbers) > 2 * size:
                self._ready.appendleft((table_id, rotation, numbers[size:]))
                numbers = numbers[:size]
            labels = [self._labels[entrant] for entrant in table.entrants]
            deal = deals_at(self._seed, division.terms, labels)
            deals = [(number, deal(number)) for number in numbers]
            bots = tuple(self._bots[entrant] for entrant in table.entrants)
            seconds = 2 * self._pace.seconds_per_leg(division.id, table)
            return Leg(table_id, rotation, deals, division.terms, bots, seconds, division.max_forfeits)
        return None

    def returned(self, leg: Leg, result: LegResult | None) -> None:
        """Take back what a leg did not play."""
        division, table = self._tables[leg.table_id]
        if result and result.matches:
            self._pace.learn(division.id, table, result)
        left = [number for number, _ in leg.deals[len(result.matches) if result else 0 :]]
        if result and result.starved and left:
            self._voids[leg.table_id, leg.rotation, left[0]] += 1
            if self._voids[leg.table_id, leg.rotation, left[0]] >= _MOST_VOIDS:
                self.abandoned += 1
                del left[0]
        if left:
            self._ready.append((leg.table_id, leg.rotation, left))

    def drop(self, unwanted: Callable[[StoredDivision, Table], bool]) -> int:
        """Give no more legs of some tables, and return how many matches those lack."""
        ids = {
            table.id for division, table in self._tables.values() if unwanted(division, table)
        } - self._dropped
        self._dropped |= ids
        return sum(tables.missing(self._home, tables.by_id(self._home, each)) for each in ids)

    def _advance(self) -> None:
        _, table_id, start = heapq.heappop(self._cursors)
        if table_id in self._dropped:
            return
        division, table = self._tables[table_id]
        size = min(self._pace.deals_per_leg(division.id, table), self._largest(start))
        # A short last leg would cost a whole start of the bots.
        stop = table.wanted if table.wanted - start <= size * 3 // 2 else start + size
        if stop < table.wanted:
            heapq.heappush(self._cursors, (stop / table.wanted, table_id, stop))
        deals = range(start, stop)
        stored = tables.stored(self._home, table_id, deals) if table.played else set()
        for rotation in range(division.terms.seats):
            if numbers := [number for number in deals if (number, rotation) not in stored]:
                self._ready.append((table_id, rotation, numbers))


class Pace:
    """How long matches take, so that a leg lasts about a second."""

    def __init__(self) -> None:
        # Seconds to start and seconds per match: the last at each table, and the least with each entrant.
        self._tables: dict[int, tuple[float, float]] = {}
        self._entrants: dict[tuple[int, int], tuple[float, float]] = {}

    def learn(self, division_id: int, table: Table, result: LegResult) -> None:
        figures = result.start_seconds, max(result.play_seconds / len(result.matches), 1e-6)
        self._tables[table.id] = figures
        for entrant in table.entrants:
            start, match = self._entrants.get((division_id, entrant), figures)
            self._entrants[division_id, entrant] = min(start, figures[0]), min(match, figures[1])

    def seconds_per_leg(self, division_id: int, table: Table) -> float:
        """Longer for bots that are slow to start, so that starting stays a small part."""
        start, _ = self._guess(division_id, table)
        return min(_LONGEST_SECONDS, max(LEG_SECONDS, 50 * start))

    def deals_per_leg(self, division_id: int, table: Table) -> int:
        """One, until the pace of each of its entrants is known."""
        _, match = self._guess(division_id, table)
        return max(1, min(_MOST_DEALS, int(self.seconds_per_leg(division_id, table) / match)))

    def _guess(self, division_id: int, table: Table) -> tuple[float, float]:
        if table.id in self._tables:
            return self._tables[table.id]
        known = [self._entrants.get((division_id, each), (0.0, float("inf"))) for each in table.entrants]
        return max(start for start, _ in known), max(match for _, match in known)
