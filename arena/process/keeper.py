"""The small process that starts programs, and the keeper that it forks for each of them.

A keeper is its program's parent. It enforces the limits, and when its socket to the arena closes, for
whatever reason, it kills every process below it and removes the scratch folder. Forking from this small,
single-threaded process is quick, and is safe where the arena itself has threads.
"""

import marshal
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import NoReturn

from arena.process import bubblewrap, landlock, libc, limits, tree
from arena.process.job import MAY_EXIT, RESTLESS_SECONDS, RESTS, Ending, Job
from arena.process.meter import Meter
from arena.process.removal import remove_folder
from arena.process.shortage import find_shortage, memory_kills

POLL_SECONDS = 0.05 if tree.HAS_PROC else 0.25
GRACE_SECONDS = 0.25
# Dozens may rest at once, and polling each as often as a running one would cost a quarter of a core.
_REST_SECONDS = 1.0
_LINUX = sys.platform == "linux"


def serve() -> None:
    """Fork a keeper for each set of descriptors that arrives on standard input, until it closes."""
    requests = socket.socket(fileno=0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        requests.send(b"+")
        if os.fork() == 0:
            try:
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                _keep(socket.socket(fileno=descriptors[0]), descriptors[1:])
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _keep(control: socket.socket, pipes: list[int]) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # A signal meant to end the arena must not end the one process that cleans up after it.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: control.shutdown(socket.SHUT_RD))
    with control.makefile("rb") as stream:
        fields, kind, setting, core, temporary = marshal.load(stream)
    job = Job(*fields)
    scratch = os.path.join(temporary, f"arena-{os.urandom(8).hex()}")
    child = 0
    try:
        os.mkdir(scratch, 0o700)
        if _LINUX:
            libc.prctl(libc.SET_CHILD_SUBREAPER, 1)
        kills = memory_kills()
        child = os.fork()
        if child == 0:
            _become(job, kind, setting, core, scratch, pipes)
        if kind == "landlock":
            # Landlock's rule for /proc/self lasts only while the kernel keeps that folder in its cache.
            os.open(f"/proc/{child}", os.O_PATH)
        for pipe in pipes:
            os.close(pipe)
        control.sendall(b"%d %d\n" % (os.getpid(), child))
        ending = _watch(job, kind, child, scratch, control)
        if ending.status != 0:
            # The kernel ends a process with SIGKILL, which a shell passes on. A compiler's driver does not.
            was_killed = ending.status in (-signal.SIGKILL, 128 + signal.SIGKILL)
            may_be_memory = was_killed or (job.is_build and ending.status)
            shortage = find_shortage(job.written_in(temporary), kills if may_be_memory else None)
            ending = ending._replace(shortage=shortage)
    except Exception as error:
        ending = Ending(None, trouble=str(error))
    finally:
        if child:
            _kill_all(child)
        remove_folder(scratch)
    control.sendall((b"" if child else b"0 0\n") + marshal.dumps(tuple(ending)))


def _become(job: Job, kind: str, setting: str, core: int | None, scratch: str, pipes: list[int]) -> NoReturn:
    try:
        for number, pipe in enumerate(pipes):
            os.dup2(pipe, number)
        os.closerange(3, 256)
        # The keeper's own session has no terminal, so a group is enough.
        os.setpgid(0, 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        if _LINUX:
            libc.prctl(libc.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
            if core is not None:
                os.sched_setaffinity(0, {core})
        limits.set_backstops(job)
        if kind == "bubblewrap":
            os.execve(setting, bubblewrap.prepare(setting, job, scratch), {})
        os.chdir(job.folder)
        if kind == "landlock":
            landlock.confine(job, scratch, int(setting))
        argv, env = job.command(scratch, job.folder)
        os.execvpe(argv[0], argv, env)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        os.write(2, os.fsencode(f"arena: cannot start {job.argv[0]}: {cause}\n"))
    finally:
        os._exit(127)


class _Grace:
    """A program's moment to exit by itself. It lasts longer while the machine keeps the program waiting."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._meter = Meter(os.getpid())
        self._meter.read()
        self._meter.begin_turn()
        self._cpu = self._meter.cpu

    def is_over(self) -> bool:
        passed = time.monotonic() - self._began
        if passed < GRACE_SECONDS:
            return False
        self._meter.read()
        is_held_up = bool(self._meter.runnable()) and self._meter.cpu - self._cpu < GRACE_SECONDS
        return not is_held_up or passed > 10 * GRACE_SECONDS


class _Rest:
    """A program's wait, stopped, for its next table."""

    def __init__(self) -> None:
        self._meter = Meter(os.getpid())
        self._meter.read()
        self._cpu = self._meter.cpu

    def is_broken(self) -> bool:
        self._meter.read()
        return self._meter.cpu - self._cpu > RESTLESS_SECONDS


def _watch(job: Job, kind: str, child: int, scratch: str, control: socket.socket) -> Ending:
    """Wait until the program ends, goes over a limit, or is no longer wanted."""
    helpers = 2 if kind == "bubblewrap" else 0
    # Without a descriptor for the child, its end is seen at the next poll.
    watched = [control.fileno()]
    with suppress(AttributeError, OSError):
        watched.append(os.pidfd_open(child))
    grace: _Grace | None = None
    rest: _Rest | None = None
    memory = 0
    while True:
        is_last_look = grace is not None and grace.is_over()
        ready = select.select(
            watched, [], [], 0 if is_last_look else _REST_SECONDS if rest else POLL_SECONDS
        )[0]
        if control.fileno() in ready:
            if not (word := control.recv(1)):
                return Ending(None, memory=memory)
            rest = _Rest() if word == RESTS else None
            grace = (grace or _Grace()) if word == MAY_EXIT else None
            continue
        # The word to play on is sent before the program wakes, so it is there by now if that is the cause.
        if rest and rest.is_broken() and not select.select([control], [], [], 0)[0]:
            return Ending(None, memory=memory)
        status = _reap(child)
        used = limits.usage(job, os.getpid())
        excess, memory = limits.excess(job, used, scratch, helpers=helpers), max(memory, used.memory)
        if status is not None or excess or is_last_look:
            if kind == "bubblewrap" and status is not None and 128 < status < 128 + signal.NSIG:
                status = 128 - status
            return Ending(status, excess, memory=memory)


def _reap(child: int) -> int | None:
    """Collect the ended orphans, and return the child's status if it has ended too."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        if pid == 0:
            return None


def _kill_all(child: int) -> None:
    with suppress(ChildProcessError):
        while True:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
            # Without a sandbox, a process can leave the group.
            for pid in [pid for pid, _ in tree.descendants(os.getpid())]:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.0005)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
