"""Choosing tables greedily, so that everyone plays, and every pair meets, about equally often."""

from collections.abc import Collection
from itertools import count

import numpy as np
from numpy.typing import NDArray

from arena.games.keys import derive, ordered

Seats = tuple[int, ...]


class Selection:
    def __init__(self, field: int, seats: int, key: bytes, stored: Collection[Seats]) -> None:
        self.tables: set[Seats] = set()
        self._seats = seats
        self._key = key
        self._draws = count()
        self._load = np.zeros(field, dtype=np.int64)
        self._met = np.zeros((field, field), dtype=np.int64)
        for table in stored:
            self._add(table)
        self._stored_load = self._load.copy()

    def connect(self) -> None:
        """Add tables until a chain of opponents joins every two entrants."""
        order = ordered(range(len(self._load)), self._key, "chain")
        reached = np.zeros(len(order), dtype=bool)
        frontier = order[:1]
        while True:
            while frontier:
                reached[frontier] = True
                frontier = np.flatnonzero(self._met[frontier].any(axis=0) & ~reached).tolist()
            frontier = [entrant for entrant in order if not reached[entrant]][: self._seats - 1]
            if not frontier:
                return
            inside = [entrant for entrant in order if reached[entrant]]
            inside.sort(key=lambda entrant: self._load[entrant])
            self._add(tuple(sorted([*frontier, *inside][: self._seats])))

    def fill(self, most: int) -> None:
        needy = 2 * self._stored_load < most
        # Those who have their tables already make room for a newcomer, even beyond the most.
        settled = ~needy
        while True:
            waiting = needy & (self._load < most)
            if not waiting.any():
                return
            first = int(np.argmin(np.where(waiting, self._load + self._noise(), np.inf)))
            table = self._table_for(first, waiting | settled)
            if table is None and 2 * self._load[first] < most:
                table = self._table_for(first, np.ones_like(needy))
            if table is None:
                needy[first] = False
            else:
                self._add(table)

    def _table_for(self, first: int, allowed: NDArray[np.bool_]) -> Seats | None:
        """Return a new table for `first`, with those whom its members have met least, then the least busy."""
        for attempt in range(30):
            # Each failed attempt leaves more to chance.
            cost = (self._load - self._load.min()) / (2 * self._seats) + self._noise() * (0.1 + attempt**2)
            cost[~allowed] = np.inf
            members = [first]
            while len(members) < self._seats:
                cost += self._met[members[-1]]
                cost[members[-1]] = np.inf
                members.append(int(np.argmin(cost)))
                if cost[members[-1]] == np.inf:
                    return None
            table = tuple(sorted(members))
            if table not in self.tables:
                return table
        return None

    def _noise(self) -> NDArray[np.float64]:
        data = derive(self._key, f"draw/{next(self._draws)}", 2 * len(self._load))
        return np.frombuffer(data, dtype=">u2").astype(np.float64) / 65536

    def _add(self, table: Seats) -> None:
        self.tables.add(table)
        for member in table:
            self._load[member] += 1
            for other in table:
                self._met[member, other] += 1
