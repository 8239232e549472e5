"""The missing matches as legs, made one at a time, with the tables sharing the workers by time."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from arena.bots.bot import Bot
from arena.model.parts import StoredDivision, Table
from arena.model.tournament import Tournament
from arena.store import recording, tables
from arena.store.home import Home
from arena.store.loading import load_table
from arena.tournament.pace import LEG_SECONDS, MOST_DEALS, Pace
from arena.workers.tasks import Leg, LegResult

_MOST_VOIDS = 5
# The least time that a leg is assumed to take, until its real time is known.
_LEAST_SECONDS = 0.05
# A table whose matches are all forfeited goes first for up to this many matches, so that a broken bot is
# disqualified at one table before it has failed at all of them.
_MOST_HURRIED = 30
# A bot that has played at fewer tables than this gets that many before any backlog. They give it a first
# rank.
_FIRST_TABLES = 16

_Place = tuple[float, float, tuple[int, int], int]


@dataclass
class _Waiting:
    """What is left to play at one table."""

    division: StoredDivision
    table: Table
    next_deal: int
    batches: deque[tuple[int, list[int]]] = field(default_factory=deque)
    """Deals below `next_deal` that are still to be given out, with their rotation."""
    seconds: float = 0.0
    """The worker time that this table's legs took, or are expected to take."""
    forfeited: int = 0
    """How many of its latest matches in a row had a fault."""
    urgency: tuple[int, int] = (_FIRST_TABLES, 0)
    """Among tables that have had equal time, the one with the lowest goes first."""
    is_queued: bool = False
    is_dropped: bool = False

    @property
    def has_work(self) -> bool:
        return not self.is_dropped and (bool(self.batches) or self.next_deal < self.table.wanted)


class LegQueue:
    """A queue of legs, in which the table that has had the least time goes next.

    Its memory grows with the number of tables, not with the number of deals.
    """

    def __init__(
        self,
        home: Home,
        tournament: Tournament,
        wanted: Sequence[tuple[StoredDivision, Table]],
        bots: dict[int, Bot],
        pace: Pace,
        largest: Callable[[int], int] = lambda done: MOST_DEALS,
    ) -> None:
        self.abandoned = 0
        """Matches that the machine was too busy to judge, time after time."""
        self._home = home
        self._tournament = tournament
        self._bots = bots
        self._pace = pace
        self._largest = largest
        self._tables = {
            table.id: _Waiting(division, table, table.complete_deals) for division, table in wanted
        }
        self._queue: list[_Place] = []
        self._first: deque[_Waiting] = deque()
        """Tables that each get one leg before the tables in the queue."""
        self._expected: dict[tuple[int, int, int], float] = {}
        self._last_ended: _Waiting | None = None
        self._voids: Counter[tuple[int, int, int]] = Counter()
        self._of_entrant: dict[tuple[int, int], list[_Waiting]] = defaultdict(list)
        """The waiting tables, by division and entrant."""
        for waiting in self._tables.values():
            for entrant in set(waiting.table.entrants):
                self._of_entrant[waiting.division.id, entrant].append(waiting)
        self._hurry_newcomers()
        for waiting in self._tables.values():
            self._enqueue(waiting)

    def _hurry_newcomers(self) -> None:
        """Give each bot that has hardly played a random few of its tables, the latest bot first."""
        for division in self._tournament.current_divisions:
            begun = Counter(
                entrant for table in division.tables if table.played for entrant in table.entrants
            )
            # In a first run nobody is behind, and the tables' own order restarts the fewest bots.
            if not begun and self._tournament.admits != "uploads":
                continue
            for entrant in self._tournament.entrants_in_play(division):
                own = self._of_entrant[division.id, entrant.id]
                fresh = [waiting for waiting in own if not waiting.table.played]
                turns = range(begun[entrant.id], _FIRST_TABLES)[: len(fresh)]
                for turn, waiting in zip(turns, Random(entrant.id).sample(fresh, len(turns)), strict=True):
                    waiting.urgency = min(waiting.urgency, (turn, -entrant.id))

    def division_of(self, leg: Leg) -> StoredDivision:
        return self._tables[leg.table_id].division

    def next_leg(self) -> Leg | None:
        """Return the leg for the worker that has just become free."""
        last = self._last_ended
        if last is None or not self._expected or self._is_failing(last):
            return self._next_leg()
        # Its processes have seen the deals of its last table, so another worker can play the rest of them.
        passed_over = [waiting for waiting in self._first if waiting is last]
        for waiting in passed_over:
            self._first.remove(waiting)
        leg = self._next_leg()
        self._first.extendleft(passed_over[: len(last.batches)])
        return leg or self._next_leg()

    def _next_leg(self) -> Leg | None:
        while waiting := self._next_table():
            if not waiting.batches:
                self._cut_batches(waiting)
                # A deal's other rotations follow at once, so that a run which is cut short has whole deals.
                self._first += [waiting] * (len(waiting.batches) - 1)
            leg = self._leg(waiting) if waiting.batches else None
            self._enqueue(waiting)
            if leg:
                return leg
        return None

    def returned(self, leg: Leg, result: LegResult | None) -> None:
        """Record a finished leg, and queue the deals that it did not play again."""
        waiting = self._last_ended = self._tables[leg.table_id]
        waiting.seconds -= self._expected.pop((leg.table_id, leg.rotation, leg.deals[0][0]))
        played = len(result.matches) if result else 0
        left = [number for number, _ in leg.deals[played:]]
        if result:
            waiting.seconds += result.start_seconds + result.play_seconds
            self._pace.learn(waiting.division.id, waiting.table, result)
            for match in result.matches:
                waiting.forfeited = waiting.forfeited + 1 if match.faults else 0
            if self._is_failing(waiting):
                self._first.append(waiting)
        if result and result.starved is not None and left:
            voided = leg.table_id, leg.rotation, left[0]
            self._voids[voided] += 1
            if self._voids[voided] >= _MOST_VOIDS:
                self.abandoned += 1
                entrant = waiting.table.entrants[result.starved]
                recording.give_up(self._home, leg.table_id, left.pop(0), leg.rotation, entrant)
        if left:
            waiting.batches.append((leg.rotation, left))
            self._enqueue(waiting)

    def drop(self, unwanted: Callable[[StoredDivision, Table], bool]) -> int:
        """Stop giving out legs of the unwanted tables. Return how many matches those tables are missing."""
        missing = 0
        for waiting in self._tables.values():
            if not waiting.is_dropped and unwanted(waiting.division, waiting.table):
                waiting.is_dropped = True
                missing += load_table(self._home, waiting.division, waiting.table.id).missing
        return missing

    def _is_failing(self, waiting: _Waiting) -> bool:
        return waiting.division.max_forfeits > 0 and 0 < waiting.forfeited < _MOST_HURRIED

    def _overrun(self, waiting: _Waiting) -> float:
        """Return by how many seconds one match at this table is longer than a normal leg.

        A match cannot be divided, so a table with long matches waits until the others have had as much time.
        """
        return max(0.0, self._pace.seconds_per_match(waiting.division.id, waiting.table) - LEG_SECONDS)

    def _place(self, waiting: _Waiting) -> _Place:
        table = waiting.table
        return (
            waiting.seconds + self._overrun(waiting),
            waiting.next_deal / table.wanted,
            waiting.urgency,
            table.id,
        )

    def _enqueue(self, waiting: _Waiting) -> None:
        if waiting.has_work and not waiting.is_queued:
            waiting.is_queued = True
            heapq.heappush(self._queue, self._place(waiting))

    def _next_table(self) -> _Waiting | None:
        while self._first:
            waiting = self._first.popleft()
            goes_on = bool(waiting.batches) and not self._overrun(waiting)
            if waiting.has_work and (goes_on or self._is_failing(waiting)):
                return waiting
        while self._queue:
            place = heapq.heappop(self._queue)
            waiting = self._tables[place[-1]]
            waiting.is_queued = False
            if waiting.has_work and self._place(waiting) <= place:
                return waiting
            # It has had more time since it was queued, or one of its bots has turned out to be slow.
            self._enqueue(waiting)
        return None

    def _cut_batches(self, waiting: _Waiting) -> None:
        division, table, start = waiting.division, waiting.table, waiting.next_deal
        size = min(self._pace.deals_per_leg(division.id, table), self._largest(start))
        # A short last leg would cost a whole start of the bots.
        waiting.next_deal = table.wanted if table.wanted - start <= size * 3 // 2 else start + size
        deals = range(start, waiting.next_deal)
        stored = tables.stored(self._home, table.id, deals) if table.played else set()
        for rotation in range(division.terms.seats):
            numbers = [number for number in deals if (number, rotation) not in stored]
            if numbers:
                waiting.batches.append((rotation, numbers))

    def _leg(self, waiting: _Waiting) -> Leg:
        division, table = waiting.division, waiting.table
        rotation, numbers = waiting.batches.popleft()
        size = self._pace.deals_per_leg(division.id, table)
        if len(numbers) > 2 * size:
            waiting.batches.append((rotation, numbers[size:]))
            numbers = numbers[:size]
        expected = _LEAST_SECONDS + len(numbers) * self._pace.seconds_per_match(division.id, table)
        waiting.seconds += expected
        self._expected[table.id, rotation, numbers[0]] = expected
        labels = [self._tournament.entrants[entrant].label for entrant in table.entrants]
        deal = self._tournament.deals_at(division.terms, labels)
        deals = [(number, deal(number)) for number in numbers]
        bots = tuple(self._bots[entrant] for entrant in table.entrants)
        seconds = 2 * self._pace.seconds_per_leg(division.id, table)
        play_on = [index for index, entrant in enumerate(table.entrants) if self._plays_on(entrant, waiting)]
        warm = [index for index, entrant in enumerate(table.entrants) if self._is_warm(entrant)]
        return Leg(
            table.id, rotation, deals, division.terms, bots, seconds, division.max_forfeits, play_on, warm
        )

    def _is_warm(self, entrant: int) -> bool:
        return self._tournament.entrants[entrant].is_opponent and bool(self._bots[entrant].built_in)

    def _plays_on(self, entrant: int, waiting: _Waiting) -> bool:
        """Return whether the entrant has more to play. An opponent's other tables have the same deals."""
        if self._tournament.entrants[entrant].is_opponent and not self._is_warm(entrant):
            return waiting.next_deal < waiting.table.wanted
        return any(other.has_work for other in self._of_entrant[waiting.division.id, entrant])
