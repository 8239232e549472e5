"""A running bot as the referee sees it: send a line, and get a line back in time or a failure."""

import fcntl
import select
import signal
import termios
from collections.abc import Mapping
from contextlib import suppress
from math import inf
from os import read, write
from time import monotonic

from arena.base.errors import SetupError
from arena.base.text import decoded, quoted
from arena.process import tree, usage
from arena.process.blame import require_sound_machine
from arena.process.capacity import MB
from arena.process.clock import SLICE, Account, TurnClock, quick_ms
from arena.process.cores import move_to
from arena.process.failure import Failure, ended, timed_out
from arena.process.job import PLAYS_ON, RESTLESS_SECONDS, Holding, Job, Sandbox
from arena.process.launcher import Cancelled, Child
from arena.process.lines import BadLine, LineReader
from arena.process.meter import Meter

LOG_LIMIT = 16 * 1024

_POLLS = 16
_CHUNK = 64 * 1024
# Python takes a buffer of this size from its own pool, and nearly every reply fits in it.
_SMALL_CHUNK = 448
# A timer can wake a paused program. If it computes for this many seconds that way, it is killed, because it
# would starve its opponents.
_DEBT_LIMIT = 0.25
_BRACE, _LINE_END = b"{\n"


class Stage:
    """Programs that take turns on one core. Leaving the `with` block ends them all."""

    def __init__(
        self, sandbox: Sandbox, *, core: int | None = None, cancel: int | None = None, pauses: bool = False
    ) -> None:
        self.sandbox = sandbox
        self.pauses = pauses
        """Whether every program is paused between its turns, and not only one that has computed there."""
        self.core = core
        self.cancel = cancel
        """A descriptor that becomes readable when the work is no longer wanted."""
        self.programs: list[Program] = []
        self._next_look = 0.0
        self._cancel_poll = select.poll()
        if cancel is not None:
            self._cancel_poll.register(cancel, select.POLLIN)

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        for program in self.programs.copy():
            program.close()

    def watch(self, on_turn: "Program | None" = None) -> None:
        """Check for programs that compute outside their turn, at most once per SLICE."""
        if monotonic() >= self._next_look:
            # Check for cancellation here, because quick replies are read without the poll that would see it.
            if self._cancel_poll.poll(0):
                raise Cancelled
            for program in self.programs:
                if program is not on_turn:
                    program.look()
            self._next_look = monotonic() + SLICE


class Program:
    """One process of a bot. No method blocks for longer than its clock allows."""

    def __init__(self, job: Job, stage: Stage, move_ms: int = 0) -> None:
        self.spent = 0.0
        """The seconds charged for the last exchange."""
        self.slow_seconds = 0.0
        """The wall time of its exchanges that were not answered at once."""
        self.waited_seconds = 0.0
        """The part of `slow_seconds` in which it was ready to run and had no core."""
        self.memory_mb = 0.0
        """The most memory that the program used, counted as for its limit. It is known once it has ended."""
        self._job = job
        self._stage = stage
        self._child = child = Child(job, stage.sandbox, stage.core)
        stage.programs.append(self)
        self._stdin, self._stdout = child.stdin, child.stdout
        self._quick_ms = quick_ms(move_ms)
        self._quick = self._quick_ms / 1000
        self._account = Account(Meter(child.keeper), stage.core, self._quick)
        self._lines = LineReader()
        self._log = b""
        self._paused = stage.pauses
        self._plain = not stage.pauses  # neither paused nor holding output
        self._debt = 0.0
        self._polls_left = 0
        self._poll = select.poll()
        for descriptor in (child.stdout, child.stderr, stage.cancel):
            if descriptor is not None:
                self._poll.register(descriptor, select.POLLIN)
        self._only_output = [(child.stdout, select.POLLIN)]

    def exchange(self, data: bytes | bytearray, limit: float) -> bytes:
        """Send `data` and return the next line, within `limit` seconds on the fair clock.

        Raises Failure for the bot's faults, Starved for the machine's, and Cancelled.
        """
        if not self._plain:
            return self._exchange_with_care(bytes(data), limit)
        # The fast path, which benchmarks/speed.py measures. On a shared core the write hands over to the
        # bot, so its reply is nearly always there without a poll. That of a bot which asks another process
        # seldom is, and a read that fails costs more than a poll.
        sent, chunk = 0, b""
        began = monotonic()
        try:
            sent = write(self._stdin, data)
            if self._polls_left and sent == len(data):
                self._polls_left -= 1
                chunk = self._read_when_ready()
            else:
                chunk = read(self._stdout, _SMALL_CHUNK)
        except OSError:
            if sent == len(data):
                self._polls_left = _POLLS
                chunk = self._read_when_ready()
        spent = monotonic() - began
        if (
            spent < self._quick
            and spent < limit
            and sent == len(data)
            and chunk
            and chunk[0] == _BRACE
            and chunk[-1] == _LINE_END
            and _LINE_END not in chunk[:-1]
        ):
            self.spent = spent
            self._account.quick_turns += spent
            return chunk
        self._lines.feed(chunk)
        return self._wait(bytes(data[sent:]), began, limit)

    def _read_when_ready(self) -> bytes:
        is_ready = self._poll.poll(self._quick_ms) == self._only_output
        return read(self._stdout, _SMALL_CHUNK) if is_ready else b""

    def look(self) -> None:
        """Pause the program if it computes off turn. If it wakes itself, its next turn is charged."""
        meter = self._account.meter
        before = set(meter.pids)
        self._account.read()
        excess = self._account.take_excess()
        # The CPU time of a child that nobody waits for is lost, so a child that ends off turn counts too.
        if excess or not before.issubset(meter.pids):
            if self._paused:
                self._debt += excess
            self._paused = True
            self._plain = False
            self._signal(signal.SIGKILL if self._debt > _DEBT_LIMIT else signal.SIGSTOP)

    def take_log(self) -> bytes:
        """Return the end of what the program has written to standard error since the last call."""
        # This runs after every match, and a read that fails costs more than a poll.
        if self._child.stdout >= 0 and self._poll.poll(0):
            self._read_log()
        log, self._log = self._log, b""
        return log

    def dismiss(self, data: bytes) -> None:
        """Send as many whole lines of `data` as fit in the pipe, and let the program exit by itself."""
        # Measure here, because the keeper may not have measured the program yet.
        used = usage.measure(self._job, self._child.keeper, helpers=self._stage.sandbox.helpers)
        self.memory_mb = used.memory / MB
        if self._paused:
            self._signal(signal.SIGCONT)
        with suppress(OSError):
            write(self._stdin, data[: data.rfind(b"\n", 0, _CHUNK) + 1])
        self._child.close_input()
        self._child.allow_exit()

    def rest(self) -> Holding | None:
        """Stop the program and take it off its stage. Return what it holds, or None if it cannot rest.

        A program that has written too much, or keeps waking itself, cannot rest. One that is paused stays so.
        """
        if self._lines.pending or self._debt > _DEBT_LIMIT or not tree.HAS_PROC:
            return None
        self._account.read()
        self._signal(signal.SIGSTOP)
        holding = self._child.rest()
        if holding:
            self._stage.programs.remove(self)
            self.memory_mb = max(self.memory_mb, holding.memory / MB)
        return holding

    def play_on(self, stage: Stage) -> bool:
        """Resume a resting program on this stage, and return True.

        If it ran while resting, leave it stopped and return False.
        """
        meter = self._account.meter
        cpu_before = meter.cpu
        pids_before = set(meter.pids)
        self._account.read()
        has_output = self._stdout in dict(self._poll.poll(0))
        if has_output or meter.cpu - cpu_before > RESTLESS_SECONDS or set(meter.pids) != pids_before:
            return False
        # A container's root may not move another user's process, which then plays on where it is.
        if stage.core != self._account.core and move_to(self._child.keeper, stage.core):
            self._account.core = stage.core
        self._stage = stage
        stage.programs.append(self)
        self._child.tell_keeper(PLAYS_ON)
        if not self._paused:
            self._signal(signal.SIGCONT)
        return True

    def renew(self, limit: float) -> None:
        """Have a warm parent replace its child with one that has read nothing. Raises as `exchange` does."""
        self._signal(signal.SIGUSR1)
        self.exchange(b"", limit)
        # The old child did not end to hide its CPU time, so `look` must not see it go.
        self._account.read(on_turn=inf)

    def close(self) -> None:
        """End the program and all that it started. Its log can still be taken."""
        if self in self._stage.programs:
            self._stage.programs.remove(self)
        if self._child.stdout >= 0:
            self.memory_mb = max(self.memory_mb, self._child.finish().memory / MB)
            self._read_log()
            self._child.close()

    def require_sound_machine(self, log: str) -> None:
        """Raise SetupError if the machine may have caused the failure. Call it after `close`."""
        require_sound_machine(self._job, self._stage.sandbox, self._child.finish(), log)

    def _exchange_with_care(self, data: bytes, limit: float) -> bytes:
        if self._debt > _DEBT_LIMIT:
            hint = "Compute only between a turn and its reply."
            raise Failure("timeout", "it kept waking itself while it was paused between its turns", hint)
        early = self._next_line() or self._lines.pending
        if early:
            raise Failure(
                "malformed",
                f"it wrote more than one line for a turn: {quoted(decoded(early), 120)}",
                "Write one line for hello and one for each turn. Print debug text to standard error.",
                early,
            )
        began = monotonic()
        if self._paused:
            self._signal(signal.SIGCONT)
        return self._wait(self._send(data), began, limit)

    def _wait(self, unsent: bytes, began: float, limit: float) -> bytes:
        try:
            return self._await_line(unsent, began, limit)
        finally:
            self.slow_seconds += monotonic() - began

    def _await_line(self, unsent: bytes, began: float, limit: float) -> bytes:
        clock = TurnClock(self._account, began, limit, self._debt)
        self._debt = 0.0
        if unsent:
            self._poll.register(self._stdin, select.POLLOUT)
        in_time = True
        while True:
            line = self._next_line()
            if line is not None and not unsent:
                break
            if line is not None:
                # A reply to a turn that the bot has not read yet does not count.
                raise timed_out(clock, line, unread=True)
            if not in_time:
                raise timed_out(clock, self._lines.pending, unread=bool(unsent) or self._has_unread())
            ready = dict(self._poll.poll(clock.patience() * 1000))
            if unsent and self._stdin in ready:
                unsent = self._send(unsent)
                if not unsent:
                    self._poll.unregister(self._stdin)
            clock.needed_arena |= self._stdin in ready or self._child.stderr in ready
            self._receive(ready)
            if b"\n" not in self._lines.pending:
                if not clock.tick():
                    # The reply may have come while the clock was read.
                    self._receive(dict(self._poll.poll(0)))
                    in_time = False
                elif clock.wall:
                    self._stage.watch(on_turn=self)
        # Pausing comes first, so that nothing it computes while the clock is read becomes a debt.
        if self._paused:
            self._signal(signal.SIGSTOP)
        if not clock.stop():
            raise timed_out(clock, line, late=True)
        self.spent = clock.charged
        self.waited_seconds += clock.waiting + clock.stolen
        self._plain = not (self._paused or self._lines.pending)
        return line

    def _send(self, data: bytes) -> bytes:
        """Write what fits, and return the rest."""
        try:
            return data[write(self._stdin, data) :]
        except BlockingIOError:
            return data
        except BrokenPipeError:
            # What it wrote before it closed its input decides the fault.
            return b""

    def _has_unread(self) -> bool:
        """Return whether input is still in the pipe. Only Linux reports that to the writing end."""
        try:
            return any(fcntl.ioctl(self._stdin, termios.FIONREAD, bytes(4)))
        except OSError:
            return False

    def _receive(self, ready: Mapping[int, int]) -> None:
        if self._stage.cancel in ready:
            raise Cancelled
        if self._child.stderr in ready and not self._read_log():
            self._poll.unregister(self._child.stderr)
        if self._stdout in ready:
            chunk = read(self._stdout, _CHUNK)
            if chunk:
                self._lines.feed(chunk)
                return
            self._child.allow_exit()
            ending = self._child.finish()
            if ending.trouble and self._stage.sandbox.kind != "none":
                raise SetupError(f"a bot was stopped from outside: {ending.trouble}. Run again to go on.")
            self._read_log()
            raise ended(ending, self._lines.pending, self._log, self._stage.sandbox.kind)

    def _next_line(self) -> bytes | None:
        try:
            return self._lines.next_line()
        except BadLine as error:
            start = self._lines.pending[:1024]
            hint = "Write each reply as one short line. Print debug text to standard error."
            raise Failure("malformed", f"{error}: {quoted(decoded(start))}", hint, start) from None

    def _read_log(self) -> bool:
        """Read one chunk of standard error into the log. Return False once standard error is closed."""
        try:
            chunk = read(self._child.stderr, _CHUNK)
        except OSError:
            return True
        self._log = (self._log + chunk)[-LOG_LIMIT:]
        return bool(chunk)

    def _signal(self, number: int) -> None:
        # Only a sandbox keeps all of a program's processes in one group.
        strays = self._account.meter.pids if self._stage.sandbox.kind == "none" else ()
        self._child.send_signal(number, strays)
