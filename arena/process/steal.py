"""Stolen time: how long the host of a virtual machine has taken a core away from it."""

import os
import re

from arena.process import tree

TICK = 1 / os.sysconf("SC_CLK_TCK")
"""The kernel reports times in whole ticks."""

_STOLEN = re.compile(rb"\ncpu(\d+)(?: \d+){7} (\d+)")


class StolenTime:
    """Counts stolen time from the moment it is created. It stays zero if the kernel reports none."""

    def __init__(self) -> None:
        self._ticks = _read()

    def take(self, core: int | None = None) -> float:
        """Return the seconds stolen from a core since the last call. With no core, take the worst one."""
        before, self._ticks = self._ticks, _read()
        added = (
            ticks - before.get(number, ticks)
            for number, ticks in self._ticks.items()
            if core in (None, number)
        )
        return max([0, *added]) * TICK


def _read() -> dict[int, int]:
    return {int(core): int(ticks) for core, ticks in _STOLEN.findall(tree.read("/proc/stat"))}
