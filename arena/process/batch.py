"""Running a program that takes no input, such as a build, to its end."""

import os
import select
import time
from typing import NamedTuple

from arena.base.text import decoded
from arena.process.clock import STARVED, Starved
from arena.process.job import Ending, Job, Sandbox
from arena.process.launcher import Cancelled, Child
from arena.process.meter import Meter
from arena.process.steal import StolenTime

# Both ends of the output are kept: a compiler's first errors matter most, and so do a script's last lines.
_KEPT_AT_EACH_END = 32 * 1024
_SLICE = 0.25


class Finished(NamedTuple):
    ending: Ending
    output: str
    seconds_left: float


class _Clock:
    def __init__(self, keeper: int, seconds: float) -> None:
        self._meter = Meter(keeper)
        self._stolen_time = StolenTime()
        self._left = seconds
        self._patience = STARVED * seconds
        self._looked = time.monotonic()

    def left(self) -> float:
        """Return the seconds left. Raises Starved if the machine kept the program waiting far too long."""
        gap = time.monotonic() - self._looked
        if gap <= _SLICE / 2:
            return self._left
        cpu_before = self._meter.cpu
        waiting_before = self._meter.waiting
        self._meter.read()
        self._looked += gap
        # A longer gap means that the arena was suspended.
        gap = min(gap, 2 * _SLICE)
        ran = min(gap, self._meter.cpu - cpu_before)
        held_up = self._meter.waiting - waiting_before + self._stolen_time.take()
        self._left -= max(gap - held_up, ran)
        self._patience -= gap
        if self._patience < 0:
            raise Starved
        return self._left


def run_to_end(job: Job, sandbox: Sandbox, *, seconds: float, cancel: int | None = None) -> Finished:
    """Run a job for at most `seconds`, not counting the time it waits for a core.

    Raises Cancelled as soon as the descriptor `cancel` is readable.
    """
    child = Child(job, sandbox)
    head = tail = b""
    size = 0
    try:
        poll = select.poll()
        # A program may close its output long before it ends. Its keeper's report is what counts.
        report = child.control.fileno()
        awaited = {child.stdout, child.stderr, report}
        for descriptor in awaited:
            poll.register(descriptor, select.POLLIN)
        if cancel is not None:
            poll.register(cancel, select.POLLIN)
        child.close_input()
        clock = _Clock(child.keeper, seconds)
        while awaited and clock.left() > 0:
            for descriptor, _ in poll.poll(min(seconds, _SLICE) * 1000):
                if descriptor == cancel:
                    raise Cancelled
                chunk = b"" if descriptor == report else os.read(descriptor, 65536)
                if chunk:
                    room = _KEPT_AT_EACH_END - len(head)
                    head += chunk[:room]
                    tail = (tail + chunk[room:])[-_KEPT_AT_EACH_END:]
                    size += len(chunk)
                else:
                    poll.unregister(descriptor)
                    awaited.remove(descriptor)
        left_out = size - len(head) - len(tail)
        gap = f"\n[{left_out:,} bytes left out]\n" if left_out > 0 else ""
        return Finished(child.finish(), decoded(head + gap.encode() + tail), max(0.0, clock.left()))
    finally:
        child.close()
