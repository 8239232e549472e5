"""The `bubblewrap` sandbox: a command line for bwrap."""

import os

from arena.process import seccomp
from arena.process.job import Job
from arena.process.system import is_within, system_paths

FOLDER = "/bot"
SCRATCH = "/scratch"

# bwrap's own two processes keep descriptors 0 to 2 open, so a bot that closed its output would look alive.
# The pipes pass them by as 3 and 4.
_HAND_OVER = ["/bin/sh", "-c", 'exec "$@" <&3 >&4 3<&- 4<&-', "arena"]


def prepare(bwrap: str, job: Job, scratch: str) -> list[str]:
    """Arrange this process's descriptors for bwrap, and return the command to execute."""
    os.dup2(0, 3)
    os.dup2(1, 4)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return _command(bwrap, job, scratch, _filter(job))


def _filter(job: Job) -> int:
    rules = [*seccomp.EVERY_SANDBOX, seccomp.PLAIN_SOCKETS, *(() if job.is_build else seccomp.NO_METADATA)]
    reading, writing = os.pipe()
    os.write(writing, seccomp.assemble(rules))
    os.close(writing)
    os.set_inheritable(reading, True)
    return reading


def _command(bwrap: str, job: Job, scratch: str, rules: int) -> list[str]:
    argv, env = job.command(SCRATCH, FOLDER)
    command = [bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--hostname", "arena", "--seccomp", str(rules)]
    if job.network:
        command.append("--share-net")
    shown: list[str] = []
    for path in sorted({*system_paths(network=job.network), *job.readable}):
        if is_within(path, shown):
            continue
        shown.append(path)
        if os.path.dirname(path) == "/" and os.path.islink(path):
            command += ["--symlink", os.readlink(path), path]
        else:
            command += ["--ro-bind-try", path, path]
    command += ["--bind" if job.is_build else "--ro-bind", job.folder, FOLDER, "--chdir", FOLDER]
    command += ["--proc", "/proc", "--dev", "/dev", "--bind", scratch, SCRATCH, "--bind", scratch, "/dev/shm"]
    command += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]
    for name, value in env.items():
        command += ["--setenv", name, value]
    return [*command, "--", *_HAND_OVER, *argv]
