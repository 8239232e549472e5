"""How long a program's processes have run, and how long the machine has kept them waiting for a core."""

import os
import time

from arena.process import tree

_TICK = 1 / os.sysconf("SC_CLK_TCK")


class Meter:
    """Running totals, in seconds, as of the last `read`. Without /proc they stay zero."""

    def __init__(self, keeper: int) -> None:
        self.cpu = 0.0
        self.waiting = 0.0
        self.pids: list[int] = []
        self._keeper = keeper
        self._waits: dict[str, float] = {}
        self._lost = 0.0
        self._missed = 0.0

    def read(self) -> None:
        cpu = _reaped_cpu(self._keeper)
        waits = {}
        self.pids = []
        for pid, threads in tree.descendants(self._keeper):
            self.pids.append(pid)
            cpu += _reaped_cpu(pid) + _own_cpu(pid)
            for thread in threads:
                waits[thread] = waited(thread)
        # A child that is reaped in the middle of a reading is missed once. What is missed twice went with a
        # child that nobody waited for, and must not become credit. Reaped time is rounded down to ticks.
        missed = max(0.0, self.cpu - cpu - self._lost - 2 * _TICK)
        gone = min(missed, self._missed)
        self._lost += gone
        self._missed = missed - gone
        ran = max(0.0, cpu + self._lost - self.cpu)
        self.cpu += ran
        added = [more for thread, wait in waits.items() if (more := wait - self._waits.get(thread, 0)) > 0]
        self._waits = waits
        if added:
            # Threads also wait for each other, and that is not the machine's doing.
            self.waiting += max(*added, sum(added) - (len(added) - 1) * ran)

    def is_runnable(self) -> bool:
        """Whether a thread wants a core. The kernel reports a wait only once it is over."""
        return any(tree.stat_fields(thread)[:1] == [b"R"] for thread in self._waits)


def waited(thread: str) -> float:
    """The seconds that a thread, given by its /proc folder, has spent ready to run but not running."""
    fields = tree.read(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def _own_cpu(pid: int) -> float:
    try:
        # The id of a process's CPU clock, as clock_getcpuclockid gives it. It includes ended threads.
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0.0


def _reaped_cpu(pid: int) -> float:
    return sum(map(int, tree.stat_fields(f"/proc/{pid}")[13:15])) * _TICK
