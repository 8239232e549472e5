"""The last steps of a new process: its limits, its sandbox, and then the program itself."""

import errno
import os
import signal
import sys
from typing import NamedTuple, NoReturn

from arena.process import bubblewrap, landlock, libc, limits, unprivileged
from arena.process.job import Job, Sandbox


class Launch(NamedTuple):
    """A job, and what its keeper has chosen for it."""

    job: Job
    sandbox: Sandbox
    core: int | None
    scratch: str
    shared: str
    """The folder for its named shared memory. Either folder is "" if the sandbox mounts a tmpfs instead."""
    user: int | None
    """The user id to change to, if the arena runs as root."""
    largest_file_mb: int


def become_program(launch: Launch, descriptors: list[int]) -> NoReturn:
    """Replace this process with the program. It is given its three pipes and a socket to the keeper."""
    job, sandbox, core, scratch, shared, user, file_mb = launch
    try:
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
        os.closerange(4, 256)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        if job.has_warm_parent:
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        if sys.platform == "linux" and core is not None:
            os.sched_setaffinity(0, {core})
        os.nice(job.niceness)
        limits.set_backstops(job, file_mb=file_mb, has_own_user=user not in (None, unprivileged.NOBODY))
        # The keeper must leave the process group first, since a program can signal its whole group.
        if not os.read(3, 1):
            raise OSError("its keeper has gone")
        if sandbox.kind == "bubblewrap":
            _die_with_keeper()
            os.execve(sandbox.setting, bubblewrap.prepare(sandbox, job, scratch, shared, user), {})
        # This socket closes on exec, which tells the keeper that the program has started.
        os.set_inheritable(3, False)
        os.chdir(job.folder)
        argv, env = job.command(scratch, job.folder)
        if sandbox.kind == "landlock":
            env |= landlock.preloading(job, shared)
            landlock.confine(job, [scratch, shared], int(sandbox.setting), user)
        # A change of user undoes this, so it comes last.
        _die_with_keeper()
        _execute(argv, env)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        os.write(2, os.fsencode(f"arena: cannot start {job.argv[0]}: {cause}\n"))
    finally:
        os._exit(127)


def _execute(argv: list[str], env: dict[str, str]) -> None:
    """Start a program as a shell does, and so as bubblewrap does: a script needs no #! line."""
    try:
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        os.execve("/bin/sh", ["sh", "-c", 'exec "$0" "$@"', *argv], env)


def _die_with_keeper() -> None:
    if sys.platform == "linux":
        libc.prctl(libc.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
