"""How long a program's processes have run, and how long the machine has kept them waiting for a core."""

import re
import time
from typing import NamedTuple

from arena.process import tree
from arena.process.steal import TICK

# A turn may pass through a thread a few times, each time briefly. A thread that sleeps more often than that,
# and hardly runs in between, is only a timer: the turn does not wait for it.
_HAND_OVERS = 3
_WORK_PER_WAKING = 0.000_25


class _Thread(NamedTuple):
    ran: float = 0.0
    waited: float = 0.0
    sleeps: int = 0


_UNSEEN = _Thread()


class Meter:
    """Running totals, in seconds, as of the last `read`. Without /proc they stay zero."""

    def __init__(self, keeper: int) -> None:
        self.cpu = 0.0
        self.waiting = 0.0
        self.pids: list[int] = []
        self._keeper = keeper
        self._threads: dict[str, _Thread] = {}
        self._at_turn: dict[str, _Thread] = {}
        self._lost = 0.0
        self._missed = 0.0

    def begin_turn(self) -> None:
        """Start a turn: measure each thread's work from the last reading on."""
        self._at_turn = self._threads

    def read(self) -> None:
        cpu = _reaped_cpu(self._keeper)
        before, self._threads = self._threads, {}
        self.pids = []
        for pid, threads in tree.descendants(self._keeper):
            self.pids.append(pid)
            cpu += _reaped_cpu(pid) + _own_cpu(pid)
            for thread in threads:
                self._threads[thread] = _read_thread(thread, before.get(thread))
        # A child that is reaped during a reading is missed once. CPU time that is missed twice was lost with
        # a child that nobody waited for, and must not be credited to the bot. Reaped time is rounded down to
        # ticks.
        missed = max(0.0, self.cpu - cpu - self._lost - 2 * TICK)
        gone = min(missed, self._missed)
        self._lost += gone
        self._missed = missed - gone
        ran = max(0.0, cpu + self._lost - self.cpu)
        self.cpu += ran
        added = []
        for thread, now in self._threads.items():
            wait = now.waited - before.get(thread, _UNSEEN).waited
            if wait > 0 and self._is_working(thread):
                added.append(wait)
        if added:
            # Threads also wait for each other, and that is not the machine's fault.
            self.waiting += max(*added, sum(added) - (len(added) - 1) * ran)

    def runnable(self) -> list[str]:
        """Return the working threads that want a core now. The kernel reports a wait only once it is over."""
        return [thread for thread in self._working() if tree.stat_fields(thread)[:1] == [b"R"]]

    def waits_in_turn(self) -> dict[str, float]:
        return {thread: self._in_turn(thread).waited for thread in self._working()}

    def _in_turn(self, thread: str) -> _Thread:
        now, then = self._threads[thread], self._at_turn.get(thread, _UNSEEN)
        return _Thread(now.ran - then.ran, now.waited - then.waited, now.sleeps - then.sleeps)

    def _working(self) -> list[str]:
        return list(filter(self._is_working, self._threads))

    def _is_working(self, thread: str) -> bool:
        done = self._in_turn(thread)
        return done.sleeps <= _HAND_OVERS or done.ran >= _WORK_PER_WAKING * done.sleeps


def _read_thread(thread: str, before: _Thread | None) -> _Thread:
    ran, wait = [int(field) / 1e9 for field in tree.read(f"{thread}/schedstat").split()[:2]] or (0.0, 0.0)
    if before and (ran, wait) == before[:2]:
        return before
    sleeps = re.search(rb"\nvoluntary_ctxt_switches:\s+(\d+)", tree.read(f"{thread}/status"))
    return _Thread(ran, wait, int(sleeps[1]) if sleeps else 0)


def waited(thread: str) -> float:
    """Return the seconds that a thread, given by its /proc folder, has spent ready to run but not running."""
    fields = tree.read(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def _own_cpu(pid: int) -> float:
    try:
        # The id of a process's CPU clock, as clock_getcpuclockid gives it. It includes ended threads.
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0.0


def _reaped_cpu(pid: int) -> float:
    return sum(map(int, tree.stat_fields(f"/proc/{pid}")[13:15])) * TICK
