"""How long matches take, so that a leg lasts about a second and tables can share the workers by time."""

from typing import NamedTuple

from arena.match.bench import LONGEST_SECONDS
from arena.model.parts import Table
from arena.workers.tasks import LegResult

LEG_SECONDS = 1.0
MOST_DEALS = 5000
_MOST_UNKNOWN = 100
# A wait for a core is long if it exceeds both of these: seconds, and a share of the bots' turns.
_LONG_WAIT_SECONDS = 2.0
_LONG_WAIT_SHARE = 0.25


class _Seconds(NamedTuple):
    start: float
    match: float


class Pace:
    def __init__(self) -> None:
        self._tables: dict[int, _Seconds] = {}
        """The latest measurement at each table."""
        self._entrants: dict[tuple[int, int], _Seconds] = {}
        """The least time that an entrant has added to any table, by division and entrant."""
        self._latest: dict[int, float] = {}
        """By division, an entrant's share of a match in the last leg."""
        self._turn_seconds = self._waited_seconds = 0.0

    @property
    def long_wait(self) -> float:
        """The share of their turns for which bots have waited for a core, or 0 if that is little."""
        is_long = self._waited_seconds > max(_LONG_WAIT_SECONDS, _LONG_WAIT_SHARE * self._turn_seconds)
        return min(1.0, self._waited_seconds / self._turn_seconds) if is_long else 0.0

    def learn(self, division_id: int, table: Table, result: LegResult) -> None:
        """Update the estimates from a finished leg.

        A leg that was stopped in its first match still gives a lower bound for the time of a match.
        """
        self._turn_seconds += sum(result.turn_seconds)
        self._waited_seconds += result.waited_seconds
        if not result.matches and result.play_seconds < LEG_SECONDS:
            return
        matches = max(1, len(result.matches))
        self._tables[table.id] = _Seconds(result.start_seconds, max(result.play_seconds / matches, 1e-6))
        self._latest[division_id] = self._tables[table.id].match / len(table.entrants)
        shared = max(0.0, result.play_seconds - sum(result.turn_seconds)) / len(table.entrants)
        for entrant, own in zip(table.entrants, result.turn_seconds, strict=True):
            seen = _Seconds(result.start_seconds, max((own + shared) / matches, 1e-6))
            known = self._entrants.get((division_id, entrant), seen)
            least = _Seconds(min(known.start, seen.start), min(known.match, seen.match))
            self._entrants[division_id, entrant] = least

    def seconds_per_match(self, division_id: int, table: Table) -> float:
        """Return the estimated time of one match. An entrant that has not played adds nothing."""
        return self._guess(division_id, table).match

    def seconds_per_leg(self, division_id: int, table: Table) -> float:
        """Return how long a leg should last. Slow starters get longer legs, so start-up costs little."""
        return min(LONGEST_SECONDS, max(LEG_SECONDS, 50 * self._guess(division_id, table).start))

    def deals_per_leg(self, division_id: int, table: Table) -> int:
        """Return how many deals the table's next leg should have.

        A bot that has not played is assumed to be as fast as the bots of the last leg. The leg stops early if
        that was wrong.
        """
        if division_id not in self._latest:
            return 1
        unknown = sum((division_id, entrant) not in self._entrants for entrant in table.entrants)
        per_match = self.seconds_per_match(division_id, table) + unknown * self._latest[division_id]
        fitting = int(self.seconds_per_leg(division_id, table) / per_match)
        most = _MOST_UNKNOWN if unknown else MOST_DEALS
        return max(1, min(most, fitting))

    def _guess(self, division_id: int, table: Table) -> _Seconds:
        if table.id in self._tables:
            return self._tables[table.id]
        known = [self._entrants.get((division_id, entrant), _Seconds(0.0, 0.0)) for entrant in table.entrants]
        return _Seconds(max(seconds.start for seconds in known), sum(seconds.match for seconds in known))
