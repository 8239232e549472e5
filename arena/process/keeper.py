"""The small process that starts programs, and the keeper that it forks for each of them.

A keeper is its program's parent. It enforces the limits, and when its socket to the arena closes, for
whatever reason, it kills every process below it and removes the scratch folder. Forking from this small,
single-threaded process is quick, and is safe where the arena itself has threads.

The program's process group has the keeper's id, and the keeper lives until the arena has closed the socket.
So that id cannot pass to another process while anyone may still signal the group.
"""

import marshal
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arena.process import bubblewrap, folders, libc, signals, tree, unprivileged
from arena.process.job import MAY_EXIT, RESTLESS_SECONDS, RESTS, Ending, Job, Sandbox
from arena.process.limits import Gauge
from arena.process.meter import Meter
from arena.process.shortage import find_shortage, memory_kills
from arena.process.start import Launch, become_program
from arena.process.system import system_paths

POLL_SECONDS = 0.05 if tree.HAS_PROC else 0.25
GRACE_SECONDS = 0.25
# Dozens of programs may rest at once. Polling them as often as running ones would cost a quarter of a core.
_REST_SECONDS = 1.0


def serve() -> None:
    """Fork a keeper for each set of descriptors that arrives on standard input, until it closes."""
    requests = socket.socket(fileno=0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # These compile their patterns on first use. Otherwise every keeper would do that again.
    system_paths()
    memory_kills()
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
        job_fields, sandbox_fields, core, temporary = marshal.load(stream)
    job, sandbox = Job(*job_fields), Sandbox(*sandbox_fields)
    child = 0
    try:
        with ExitStack() as stack:
            folder = shared = ""
            if not sandbox.gives_tmpfs(job):
                folder = stack.enter_context(_scratch_folder(temporary))
                shared = "" if sandbox.kind == "none" else stack.enter_context(_scratch_folder(temporary))
            user = stack.enter_context(_user_for(job, sandbox, [folder, shared], pipes))
            gauge = Gauge(job, sandbox, folder, shared)
            kills = memory_kills()
            launch = Launch(
                job=job,
                sandbox=sandbox,
                core=core,
                scratch=folder,
                shared=shared,
                user=user,
                largest_file_mb=gauge.largest_file_mb,
            )
            with _started(launch, pipes) as (child, gate):
                control.sendall(b"%d %d\n" % (os.getpid(), child))
                ending = _watch(launch, gauge, child, control, gate)
            if job.is_build and not ending.excess:
                # The build's last processes may have changed its files since the last measurement.
                ending = ending._replace(excess=gauge.excess())
            disks = job.disks(sandbox, temporary)
            if ending.status != 0:
                # Out of memory, the kernel sends SIGKILL. A shell's exit code shows that, but a compiler's
                # does not.
                was_killed = ending.status in (-signal.SIGKILL, 128 + signal.SIGKILL)
                may_be_memory = was_killed or (job.is_build and ending.status)
                ending = ending._replace(shortage=find_shortage(disks, kills if may_be_memory else None))
    except Exception as error:
        ending = Ending(None, trouble=str(error))
    control.sendall((b"" if child else b"0 0\n") + marshal.dumps(tuple(ending)))
    control.shutdown(socket.SHUT_WR)
    while control.recv(64):
        pass


@contextmanager
def _scratch_folder(temporary: str) -> Iterator[str]:
    # The tempfile module would make this process larger, and so every fork slower.
    folder = os.path.join(temporary, f"arena-{os.urandom(8).hex()}")
    os.mkdir(folder, 0o700)
    try:
        yield folder
    finally:
        folders.remove(folder)


@contextmanager
def _user_for(job: Job, sandbox: Sandbox, own: list[str], pipes: list[int]) -> Iterator[int | None]:
    """Yield the program's user id, or None to keep ours. That user is given what the program may write to."""
    user = None if sandbox.kind == "none" else unprivileged.choose_id()
    if user is None:
        yield None
        return
    try:
        # A script that writes to /dev/stderr opens its pipe again.
        for pipe in pipes:
            os.fchown(pipe, user, user)
        for place in filter(None, [*own, job.folder if job.is_build else ""]):
            unprivileged.give(place, user)
    except OSError as error:
        raise OSError(f"root cannot hand files to another user here ({error}). Run as a plain user") from None
    try:
        yield user
    finally:
        # A tree that is too deep to walk has put the build over its limits, and is removed.
        with suppress(OSError):
            if job.is_build:
                unprivileged.give(job.folder, 0)


@contextmanager
def _started(launch: Launch, pipes: list[int]) -> Iterator[tuple[int, socket.socket]]:
    """Start the program, and yield its id and a socket to its sandbox. Afterwards, kill all its processes."""
    if sys.platform == "linux":
        libc.prctl(libc.SET_CHILD_SUBREAPER, 1)
    gate, far_end = socket.socketpair()
    launchers_group = os.getpgrp()
    os.setpgid(0, 0)
    child = os.fork()
    if child == 0:
        become_program(launch, [*pipes, far_end.fileno()])
    try:
        os.setpgid(0, launchers_group)
        gate.send(b"+")
        for descriptor in (*pipes, far_end.detach()):
            os.close(descriptor)
        if launch.sandbox.kind == "landlock":
            # Landlock's rule for /proc/self lasts only while the kernel keeps that folder in its cache.
            os.open(f"/proc/{child}", os.O_PATH)
        if launch.user is not None:
            unprivileged.watch_as(launch.user)
        yield child, gate
    finally:
        _kill_all(child)


class _Grace:
    """The short time that a program gets to exit by itself. It is longer if the program waits for a core."""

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
    """The time during which a program is stopped and waits for its next table."""

    def __init__(self) -> None:
        self._meter = Meter(os.getpid())
        self._meter.read()
        self._cpu = self._meter.cpu

    def has_run(self) -> bool:
        """Return whether it has run since the last call. If not, it holds no more than it did."""
        before = self._meter.cpu
        self._meter.read()
        return self._meter.cpu != before

    def is_broken(self) -> bool:
        return self._meter.cpu - self._cpu > RESTLESS_SECONDS


def _watch(launch: Launch, gauge: Gauge, child: int, control: socket.socket, gate: socket.socket) -> Ending:
    """Wait until the program ends, goes over a limit, or is no longer wanted."""
    sandbox = launch.sandbox
    watched = [control.fileno(), gate.fileno()]
    # Without a descriptor for the child, its end is seen at the next poll.
    with suppress(AttributeError, OSError):
        watched.append(os.pidfd_open(child))
    grace: _Grace | None = None
    rest: _Rest | None = None
    while True:
        is_last_look = grace is not None and grace.is_over()
        pause = _REST_SECONDS if rest else POLL_SECONDS
        ready, _, _ = select.select(watched, [], [], 0 if is_last_look else pause)
        if gate.fileno() in ready:
            if _is_waiting(gate):
                gauge.tmpfs, gauge.shared_tmpfs = _open_tmpfs()
                gate.send(b"\n")
            else:
                watched.remove(gate.fileno())
                gauge.is_confined = sandbox.kind != "none"
            continue
        if control.fileno() in ready:
            word = control.recv(1)
            if not word:
                return Ending(None, memory=gauge.peak_memory)
            if word == RESTS:
                excess = gauge.excess()
                if excess:
                    return Ending(None, excess, memory=gauge.peak_memory)
                control.sendall(marshal.dumps(tuple(gauge.holding())))
            rest = _Rest() if word == RESTS else None
            grace = (grace or _Grace()) if word == MAY_EXIT else None
            continue
        status = _reap(child)
        if status is None and rest and not rest.has_run():
            continue
        excess = gauge.excess()
        if status is not None or excess or is_last_look:
            if sandbox.kind == "bubblewrap" and status is not None and 128 < status < 128 + signal.NSIG:
                status = 128 - status
            return Ending(status, excess, memory=gauge.peak_memory)
        # PLAYS_ON is sent before the program is woken. So if the arena woke it, that message has arrived.
        if rest and rest.is_broken() and not select.select([control], [], [], 0)[0]:
            return Ending(None, memory=gauge.peak_memory)


def _is_waiting(gate: socket.socket) -> bool:
    """Return whether the sandbox waits for its scratch folder to be opened.

    If not, the program has started.
    """
    with suppress(ConnectionError):
        return bool(gate.recv(1))
    return False


def _open_tmpfs() -> list[int]:
    """Return a descriptor of the sandbox's scratch folder, and one of its folder for shared memory."""
    *_, (innermost, _) = tree.descendants(os.getpid())
    places = (bubblewrap.SCRATCH, bubblewrap.SHARED)
    return [os.open(f"/proc/{innermost}/root{place}", os.O_RDONLY | os.O_DIRECTORY) for place in places]


def _reap(child: int) -> int | None:
    """Collect the ended orphans, and return the child's status if it has ended too."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        if pid == 0:
            return None


def _kill_all(child: int) -> None:
    keeper = os.getpid()
    with suppress(ChildProcessError):
        while True:
            signals.signal_group(keeper, signal.SIGKILL)
            # Without a sandbox, a process can leave the group.
            below = [pid for pid, _ in tree.descendants(keeper)]
            signals.signal_descendants(keeper, below, signal.SIGKILL)
            # Older kernels and macOS have no pidfds.
            for pid in (child, *below):
                signals.kill_child(pid)
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.0005)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
