"""A running referee: send it a line, and get a line back. One process referees match after match."""

import atexit
import os
import select
import threading
from contextlib import suppress
from time import monotonic

from arena.base.text import decoded
from arena.process.cores import move_to
from arena.process.failure import describe_ending
from arena.process.launcher import Child
from arena.referees import shelf
from arena.referees.game import ProgramGame

REPLY_SECONDS = 30
LINE_LIMIT = 64 * 1024 * 1024
_CHUNK = 64 * 1024
_LOG_LIMIT = 16 * 1024
_MOST_IDLE = 4


class Broken(Exception):
    """The referee has broken its protocol. The message completes "the referee …"."""

    def __init__(self, message: str, line: bytes = b"") -> None:
        super().__init__(message)
        self.line = line


class RefereeProcess:
    def __init__(self, game: ProgramGame, core: int | None) -> None:
        job, sandbox = shelf.build(game)
        self.key = game.referee.hash, shelf.current_home()
        self.folder = job.folder
        self._core = core
        self._child = child = Child(job, sandbox, core)
        self._stdin, self._stdout = child.stdin, child.stdout
        self._log = b""
        self._poll = select.poll()
        self._poll.register(child.stdout, select.POLLIN)
        self._poll.register(child.stderr, select.POLLIN)

    def exchange(self, line: bytes) -> bytes:
        """Send a line, and return the referee's answer. Raises Broken."""
        sent, chunk = 0, b""
        # On a shared core the write hands over to the referee, so a short answer is there without a poll.
        try:
            sent = os.write(self._stdin, line)
            chunk = os.read(self._stdout, _CHUNK)
        except OSError:
            pass
        if sent == len(line) and chunk[:1] == b"{" and chunk.find(b"\n") == len(chunk) - 1:
            return chunk
        return self._wait(line[sent:], chunk)

    def _wait(self, unsent: bytes, chunk: bytes) -> bytes:
        deadline = monotonic() + REPLY_SECONDS
        received = bytearray(chunk.lstrip())
        searched = 0
        if unsent:
            self._poll.register(self._stdin, select.POLLOUT)
        while (end := received.find(b"\n", searched)) < 0:
            searched = len(received)
            if searched > LINE_LIMIT:
                raise Broken(f"wrote a line of over {LINE_LIMIT // 2**20} MiB", bytes(received[:_CHUNK]))
            left = deadline - monotonic()
            if left < 0:
                hint = "End each line with a newline" if received else "Flush the output after each line"
                raise Broken(f"gave no answer within {REPLY_SECONDS} s. {hint}", bytes(received))
            ready = dict(self._poll.poll(1000 * left))
            if self._stdin in ready:
                unsent = self._send(unsent)
            if self._child.stderr in ready and not self._read_log():
                self._poll.unregister(self._child.stderr)
            if self._stdout in ready:
                chunk = self._read(bytes(received[:_CHUNK]))
                received += chunk if received else chunk.lstrip()
        if unsent:
            raise Broken("answered a line before it had read it", bytes(received))
        rest = received[end:].strip()
        if rest:
            hint = "Print debug text to standard error"
            raise Broken(f"wrote more than one line in answer. {hint}", bytes(received[:end] + b" " + rest))
        return bytes(received[:end])

    def _send(self, data: bytes) -> bytes:
        """Write what fits, and return the rest."""
        try:
            rest = data[os.write(self._stdin, data) :]
        except BrokenPipeError:
            rest = b""
        if not rest:
            self._poll.unregister(self._stdin)
        return rest

    def _read(self, so_far: bytes) -> bytes:
        chunk = os.read(self._stdout, _CHUNK)
        if chunk:
            return chunk
        self._child.allow_exit()
        ending = self._child.finish()
        cause = ending.excess or ending.trouble
        if cause:
            raise Broken(f"was stopped, since {cause}", so_far)
        hint = ". Keep reading until the input ends: one process referees many matches"
        raise Broken(describe_ending(ending) + (hint if ending.status == 0 else ""), so_far)

    def _read_log(self) -> bool:
        """Read a chunk of standard error into the log. Return whether there was any."""
        chunk = b""
        with suppress(OSError):
            chunk = os.read(self._child.stderr, _CHUNK)
        self._log = (self._log + chunk)[-_LOG_LIMIT:]
        return bool(chunk)

    def move_to(self, core: int | None) -> None:
        if core != self._core and move_to(self._child.keeper, core):
            self._core = core

    def close(self) -> str:
        """End the process, and return the end of its log."""
        if self._child.stdout >= 0:
            self._child.finish()
            while self._read_log():
                pass
            self._child.close()
        return decoded(self._log)


_idle: list[RefereeProcess] = []
_lock = threading.Lock()


def take(game: ProgramGame, *, fresh: bool = False) -> RefereeProcess:
    """Return a process of this referee that is between matches. It shares a pinned caller's core."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
    core = min(cores) if len(cores) == 1 else None
    key = game.referee.hash, shelf.current_home()
    with _lock:
        found = None if fresh else next((process for process in _idle if process.key == key), None)
        if found:
            _idle.remove(found)
    # `arena clean` may have removed its build meanwhile.
    if found and os.path.isdir(found.folder):
        found.move_to(core)
        return found
    if found:
        found.close()
    return RefereeProcess(game, core)


def put_back(process: RefereeProcess) -> None:
    with _lock:
        _idle.append(process)
        surplus = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
    if surplus:
        surplus.close()


@atexit.register
def close_idle() -> None:
    with _lock:
        while _idle:
            _idle.pop().close()
