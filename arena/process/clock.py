"""The fair clock.

A turn costs its wall time less the time that the machine kept the bot waiting or a virtual machine's host
took its core away. It never costs less than the CPU time of the bot's whole tree. Reading those figures
costs as much as several fast moves, so a quick reply is charged its wall time and nothing is read.
"""

from collections import defaultdict
from math import inf
from time import monotonic

from arena.base.errors import SetupError
from arena.process.meter import Meter, waited
from arena.process.steal import TICK, StolenTime

QUICK_MS = 2
SLICE = 0.05
# After STARVED times its limit, a turn is void if the bot has had almost no time on a core. After LONGEST
# times its limit, the turn ends in any case. A void match is a second chance, so it must be rare.
STARVED = 10
LONGEST = 50

# A bot that computes for more seconds than this outside its turns is paused between turns. A hundredth of the
# elapsed time is not counted.
_OFF_TURN_ALLOWANCE = 0.02
_FORGIVEN = 0.01
# When the arena wakes this much too late and was not waiting for a core, it was suspended.
_SUSPENDED = 0.025


def quick_ms(move_ms: int) -> int:
    """Return within how many milliseconds a reply is quick. That is too little to matter to this limit."""
    return min(max(QUICK_MS, move_ms // 500), 10)


class Starved(SetupError):
    """The machine gave a bot so little time that the turn cannot be judged."""

    def __str__(self) -> str:
        return "the machine is too busy to time a bot fairly. Try again when it is quieter."


class Account:
    """Splits one program's CPU time into the time used in its turns and the time used outside them."""

    def __init__(self, meter: Meter, core: int | None = None, quick: float = QUICK_MS / 1000) -> None:
        self.meter = meter
        self.quick = quick
        """The seconds within which a reply is quick."""
        self.core = core
        self.stolen = 0.0
        """The time stolen from its core between the last two readings."""
        self._stolen_time = StolenTime()
        self.quick_turns = 0.0
        """The wall time of its quick turns since the last reading."""
        self.off_turn = 0.0
        self._read_at = monotonic()

    def read(self, *, on_turn: float = 0.0) -> float:
        """Read the meter, and return the new CPU time that belongs to the current turn, at most `on_turn`."""
        cpu_before = self.meter.cpu
        now = monotonic()
        elapsed = now - self._read_at
        self.meter.read()
        self.stolen = self._stolen_time.take(self.core)
        unexplained = max(0.0, self.meter.cpu - cpu_before - self.quick_turns)

        # Some kernels count stolen time as the running thread's. The two then add up to more than has passed.
        surely_stolen = max(0.0, self.stolen - TICK)
        passed = min(elapsed, on_turn) if on_turn else elapsed
        counted_twice = max(0.0, unexplained + surely_stolen - passed)
        unexplained -= min(unexplained, surely_stolen, counted_twice)

        this_turn = min(unexplained, on_turn)
        forgiven = _FORGIVEN * elapsed
        self.off_turn = max(0.0, self.off_turn + unexplained - this_turn - forgiven)
        self.quick_turns = 0.0
        self._read_at = now
        return this_turn

    def take_excess(self) -> float:
        """Return and reset the off-turn time if it is over the allowance. Otherwise return 0."""
        excess = self.off_turn if self.off_turn > _OFF_TURN_ALLOWANCE else 0.0
        self.off_turn -= excess
        return excess


class TurnClock:
    """The clock of one turn that was not answered at once."""

    def __init__(self, account: Account, began: float, limit: float, debt: float) -> None:
        self.limit = limit
        self.wall = 0.0
        self.cpu = debt
        self.waiting = 0.0
        self.stolen = 0.0
        self.needed_arena = False
        """Whether, since the last reading, the bot may have waited for the arena to empty or fill a pipe."""
        self._account = account
        self._ticked_at = began
        self._arena_waited: float | None = None
        """The arena's own total wait for a core at this turn's last reading, or None before the first."""
        self._patience = min(account.quick, limit)
        """The seconds from the last reading to the next."""
        self._held: defaultdict[str, float] = defaultdict(float)
        """By thread, for how long it was seen to want a core while the bot's time seemed to be up."""

    @property
    def charged(self) -> float:
        """The seconds that the turn has cost so far."""
        return max(self.wall - self.waiting - self.stolen, self.cpu)

    def patience(self) -> float:
        """Return how many seconds to wait for output before the next `tick`."""
        return max(0.0, self._ticked_at + self._patience - monotonic())

    def stop(self) -> bool:
        """Stop the clock when the reply has arrived. Return whether it came in time."""
        gap = monotonic() - self._ticked_at
        if self._arena_waited is None and gap <= self._patience:
            self.wall = gap
            self._account.quick_turns += gap
        else:
            self._advance(answered=True)
        return self.charged <= self.limit

    def tick(self) -> bool:
        """Update the clock while there is no reply. Return whether the bot still has time."""
        if self.patience() > 0:
            return True
        wall_before = self.wall
        self._advance(answered=False)
        if self.cpu > self.limit:
            return False
        if self.charged >= self.limit:
            # The kernel reports a wait only once it is over, so a thread that still waits gets more time.
            runnable = self._account.meter.runnable()
            for thread in runnable:
                self._held[thread] += self.wall - wall_before
            if not runnable:
                # The bot may have run and replied since the reading, so its last wait is read again.
                self._advance(answered=False)
                if self.charged >= self.limit:
                    return False
        if self.wall > STARVED * self.limit and self._is_starved():
            raise Starved
        if self.wall > LONGEST * self.limit:
            return False
        # While the bot waits for a core, reading its clock every millisecond would only make it wait longer.
        used = self.charged if self.charged < self.limit else self.cpu
        self._patience = min(SLICE, max(self.limit - used, 0.001))
        return True

    def _is_starved(self) -> bool:
        """Return whether the bot spent most of the turn waiting for a core, and hardly ran.

        Only the longest wait of a single thread counts. Otherwise a bot could fake it with a chain of new
        threads.
        """
        waits = self._account.meter.waits_in_turn()
        longest = max((wait + self._held[thread] for thread, wait in waits.items()), default=0.0)
        mostly_waited = longest + self.stolen > self.wall / 2
        hardly_ran = self.cpu < self.wall / LONGEST
        return mostly_waited and hardly_ran

    def _advance(self, *, answered: bool) -> None:
        """Read the meter, and add what has happened since the last reading to the turn's figures."""
        meter = self._account.meter
        now = monotonic()
        gap = now - self._ticked_at
        arena_waited = waited("/proc/thread-self")
        if self._arena_waited is None:
            # Without an earlier reading, the waits are not known, so the bot gets the benefit of the doubt.
            self.cpu += self._account.read(on_turn=gap)
            meter.begin_turn()
            self.wall = min(gap, self._patience)
        else:
            waiting_before = meter.waiting
            wall_before = self.wall
            self.cpu += self._account.read(on_turn=inf)
            self.waiting += meter.waiting - waiting_before
            arena_delay = arena_waited - self._arena_waited
            until_woken = max(0.0, gap - arena_delay)
            was_suspended = until_woken - self._patience >= _SUSPENDED
            if not was_suspended:
                if answered:
                    # A reply that the arena was late to see may have come at any moment since it last looked.
                    self.wall += min(until_woken, self._patience * 0.99)
                elif self.needed_arena:
                    self.wall += until_woken
                else:
                    self.wall += gap
            self.stolen += min(self._account.stolen, self.wall - wall_before)
        # Threads that wait side by side do not add up to more time than has passed.
        self.waiting = min(self.waiting, self.wall)
        self._ticked_at = now
        self._arena_waited = arena_waited
        self.needed_arena = False

    def describe(self) -> str:
        wall_ms = 1000 * self.wall
        cpu_ms = 1000 * self.cpu
        waiting_ms = 1000 * min(self.wall, self.waiting + self.stolen)
        return f"{wall_ms:,.0f} ms passed, {cpu_ms:,.0f} ms of CPU, {waiting_ms:,.0f} ms waiting for a core"
