"""Bots' processes that wait, stopped, for their next table. A start costs as much as dozens of matches."""

import resource
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from itertools import chain

from arena.match.player import BotPlayer
from arena.process.capacity import MB
from arena.process.job import Holding
from arena.process.limits import RESTING_TASKS
from arena.process.program import Stage

LONGEST_SECONDS = 5.0
"""How long a leg may last, and a process that starts quickly is reused. So a slow leak gets no worse."""
_STARTS_A_LIFE = 100
"""A process that starts slowly, as one with torch does, is reused for this many times its start."""

_FILES_EACH = 8


@dataclass(eq=False)
class Seated:
    """A player, with the deals that its process has seen and the time that it has played."""

    key: Hashable
    player: BotPlayer
    deals: set[bytes] = field(default_factory=set)
    seconds: float = 0.0
    holds: Holding = field(default_factory=Holding)

    @property
    def is_worn(self) -> bool:
        return self.seconds >= max(LONGEST_SECONDS, _STARTS_A_LIFE * self.player.launch_seconds)


class Bench:
    """One worker's resting processes.

    Their memory and scratch space together fit one bot's memory limit, or `spare_mb` if that is more.
    """

    def __init__(self, workers: int, spare_mb: int = 0) -> None:
        self._spare_mb = spare_mb
        self._resting: list[Seated] = []
        """The resting processes. The process that has waited longest comes first."""
        self._restless: set[Hashable] = set()
        self._most_tasks = RESTING_TASKS // workers
        self._most = max(0, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 128) // _FILES_EACH

    def __bool__(self) -> bool:
        return bool(self._resting)

    def take(self, key: Hashable, deals: Collection[bytes], stage: Stage) -> Seated | None:
        """Resume and return a resting process that has seen none of these deals, or return None.

        A process that had seen one of the deals would know its opponent's cards. One that has a warm parent
        is renewed instead.
        """
        own = [seated for seated in reversed(self._resting) if seated.key == key]
        unspoilt = (seated for seated in own if seated.deals.isdisjoint(deals))
        renewable = (seated for seated in own if seated.player.can_renew)
        found = next(chain(unspoilt, renewable), None)
        if found is None:
            return None
        self._resting.remove(found)
        if not found.player.play_on(stage):
            self._restless.add(key)
        elif found.deals.isdisjoint(deals):
            return found
        elif found.player.renew():
            return Seated(key, found.player)
        found.player.close()
        return None

    def keep(self, seated: Seated, memory_mb: int) -> bool:
        """Put a process on the bench, and return whether that worked. If not, the caller must end it."""
        if not self._most or seated.is_worn or seated.key in self._restless:
            return False
        holds = seated.player.rest()
        if not holds:
            return False
        seated.holds = holds
        self._resting.append(seated)
        while self._is_overfull(max(memory_mb, self._spare_mb)):
            self._resting.pop(0).player.close()
        return True

    def _is_overfull(self, memory_mb: int) -> bool:
        tasks = sum(seated.holds.tasks + 1 for seated in self._resting)
        memory = sum(seated.holds.memory + seated.holds.scratch for seated in self._resting)
        return len(self._resting) > self._most or tasks > self._most_tasks or memory > memory_mb * MB

    def clear(self) -> None:
        while self._resting:
            self._resting.pop().player.close()
