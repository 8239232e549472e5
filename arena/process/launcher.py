"""The arena's side of starting a program: ask for a keeper, and hear from it how the program ended."""

import atexit
import marshal
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress

from arena.base.bundled import PACKAGE
from arena.base.errors import SetupError
from arena.process import signals, tree
from arena.process.job import MAY_EXIT, RESTS, Ending, Holding, Job, Sandbox

_SERVE = "import sys; sys.path += sys.argv[1:]; from arena.process.keeper import serve; serve()"


class Cancelled(Exception):
    """The work is no longer wanted."""


class _Server:
    """The one process, started on first use, that forks this process's keepers."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        atexit.register(self._stop)

    def ensure(self) -> socket.socket:
        with self._lock:
            if self._running is None or self._running[0].poll() is not None:
                self._stop()
                if tree.IS_FOREIGN:
                    raise SetupError(
                        "/proc shows the processes of another PID namespace, so no limit could be enforced. "
                        "Mount /proc again in this one, as `unshare --mount-proc` does."
                    )
                ours, theirs = socket.socketpair()
                with theirs:
                    # An empty environment keeps the user's out of every /proc/PID/environ below.
                    server = subprocess.Popen(
                        [sys.executable, "-I", "-S", "-X", "utf8", "-c", _SERVE, PACKAGE.parent, *sys.path],
                        stdin=theirs.fileno(),
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
                        cwd="/",
                        start_new_session=True,
                    )
                self._running = server, ours
            return self._running[1]

    def hand_over(self, descriptors: list[int]) -> None:
        """Send descriptors to the server, and wait until they have arrived.

        macOS loses descriptors that are closed while they are still in transit.
        """
        with self._lock:
            requests = self.ensure()
            socket.send_fds(requests, [b"+"], descriptors)
            requests.recv(1)

    def _stop(self) -> None:
        if self._running:
            server, requests = self._running
            requests.close()
            server.kill()
            server.wait()
            self._running = None


_server = _Server()
# A thread that pins itself to a core calls this first, so that keepers can run on any core.
prepare = _server.ensure


class Child:
    """A running program's pipes, and the socket to its keeper."""

    def __init__(self, job: Job, sandbox: Sandbox, core: int | None = None) -> None:
        self._ending: Ending | None = None
        self._may_exit = False
        pairs: list[tuple[int, int]] = []  # our end, and the keeper's
        try:
            near, far = socket.socketpair()
            pairs.append((near.detach(), far.detach()))
            pairs.append(os.pipe()[::-1])
            pairs.append(os.pipe())
            pairs.append(os.pipe())
            _server.hand_over([theirs for _, theirs in pairs])
        except OSError as error:
            for ours, _ in pairs:
                os.close(ours)
            raise SetupError(_cannot_start(error)) from error
        finally:
            for _, theirs in pairs:
                os.close(theirs)
        control, self.stdin, self.stdout, self.stderr = (ours for ours, _ in pairs)
        self.control = socket.socket(fileno=control)
        for pipe in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(pipe, False)
        self._reports = self.control.makefile("rb")
        self._hang_up = select.poll()
        self._hang_up.register(self.control, select.POLLHUP)
        self.keeper = self.pid = 0
        with suppress(OSError, ValueError):
            self.control.sendall(marshal.dumps((tuple(job), tuple(sandbox), core, tempfile.gettempdir())))
            self.keeper, self.pid = map(int, self._reports.readline().split())
        if not self.pid:
            trouble = self.finish().trouble
            self.close()
            raise SetupError(_cannot_start(trouble))

    def close_input(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def allow_exit(self) -> None:
        """Give the program a moment, from now, to exit by itself."""
        self._may_exit = True
        self.tell_keeper(MAY_EXIT)

    def tell_keeper(self, word: bytes) -> None:
        with suppress(OSError):
            self.control.send(word)

    def send_signal(self, number: int, strays: Iterable[int] = ()) -> None:
        """Signal the program's process group, and each process in `strays` that belongs to the program."""
        # The keeper's id cannot be reused while the keeper holds its end of the socket.
        if self._ending is None and not self._hang_up.poll(0):
            signals.signal_group(self.keeper, number)
            signals.signal_descendants(self.keeper, strays, number)

    def rest(self) -> Holding | None:
        """Tell the keeper that the program is stopped. Return what it holds, or None if it has ended."""
        self.tell_keeper(RESTS)
        with suppress(OSError, EOFError, ValueError):
            report = marshal.load(self._reports)
            if len(report) == len(Holding._fields):
                return Holding(*report)
            self._ending = Ending(*report)
        return None

    def finish(self) -> Ending:
        """Wait until all the program's processes are gone, and return how it ended.

        The program is killed at once, unless `allow_exit` was called.
        """
        if self._ending is None:
            try:
                if not self._may_exit:
                    with suppress(OSError):
                        self.control.shutdown(socket.SHUT_WR)
                self._ending = Ending(*marshal.load(self._reports))
            except (OSError, EOFError, ValueError):
                self._ending = Ending(None, trouble="its keeper process was killed")
        return self._ending

    def close(self) -> None:
        self.finish()
        self._reports.close()
        self.control.close()
        for pipe in (self.stdin, self.stdout, self.stderr):
            if pipe >= 0:
                os.close(pipe)
        self.stdin = self.stdout = self.stderr = -1


def _cannot_start(cause: object) -> str:
    return (
        f"this machine cannot start a program: {cause}. "
        f"Check the free space in {tempfile.gettempdir()} and `ulimit -a`, or use fewer workers."
    )
