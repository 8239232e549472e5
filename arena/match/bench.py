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
"""A process is reused for only as long as the longest leg lasts, so reuse makes a slow leak no worse."""

_FILES_EACH = 8


@dataclass(eq=False)
class Seated:
    """A player, with the deals that its process has seen and the time that it has played."""

    key: Hashable
    player: BotPlayer
    deals: set[bytes] = field(default_factory=set)
    seconds: float = 0.0
    holds: Holding = field(default_factory=Holding)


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
        own = [each for each in reversed(self._resting) if each.key == key]
        unspoilt = (each for each in own if each.deals.isdisjoint(deals))
        found = next(chain(unspoilt, (each for each in own if each.player.can_renew)), None)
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
        is_fit = seated.seconds < LONGEST_SECONDS and seated.key not in self._restless
        if not (self._most and is_fit and (holds := seated.player.rest())):
            return False
        seated.holds = holds
        self._resting.append(seated)
        while (
            len(self._resting) > self._most
            or sum(each.holds.tasks + 1 for each in self._resting) > self._most_tasks
            or sum(each.holds.memory + each.holds.scratch for each in self._resting)
            > max(memory_mb, self._spare_mb) * MB
        ):
            self._resting.pop(0).player.close()
        return True

    def clear(self) -> None:
        while self._resting:
            self._resting.pop().player.close()
