"""The `bubblewrap` sandbox: a command line for bwrap."""

import os
import shlex

from arena.process import seccomp
from arena.process.capacity import MB
from arena.process.job import USER, Job, Sandbox
from arena.process.system import DEVICES, is_within, system_paths

FOLDER = "/bot"
SCRATCH = "/scratch"
SHARED = "/dev/shm"

# When the arena is root, setpriv starts as root, so it is never looked up on a PATH.
_SETPRIV = ("/usr/bin/setpriv", "/bin/setpriv")
_NAMESPACES = ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"]
_DEVICE_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
}
# This tells the keeper that the mounts are ready, and waits until it has opened the scratch folder.
_MEET_KEEPER = "echo >&5; read -r _ <&5"
# bwrap's own two processes keep descriptors 0 to 2 open, so a bot that closed its output would look alive.
# The bot's pipes therefore pass through bwrap as descriptors 3 and 4.
_HAND_OVER = 'exec "$@" <&3 >&4 3<&- 4<&- 5<&-'


def prepare(sandbox: Sandbox, job: Job, scratch: str, shared: str, user: int | None) -> list[str]:
    """Arrange this process's descriptors for bwrap, and return the command to execute.

    Descriptor 3 must be the socket to the keeper.
    """
    os.dup2(3, 5)
    os.dup2(0, 3)
    os.dup2(1, 4)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)

    command = [sandbox.setting, *_NAMESPACES]
    if not job.network:
        command.append("--unshare-net")
    command += ["--die-with-parent", "--hostname", "arena", "--seccomp", str(_filter(job))]
    command += ["--dir", "/etc", "--file", str(_account(user)), "/etc/passwd"]
    command += ["--cap-drop", "ALL", *_mounts(sandbox, job, scratch, shared)]
    if user is None:
        command += ["--unshare-user", "--"]
    else:
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--", *_change_to(user)]

    argv, env = job.command(SCRATCH, FOLDER)
    # The environment is set last, so that none of it reaches a program that is still root.
    exports = [f"export {name}={shlex.quote(value)}" for name, value in env.items()]
    steps = [_MEET_KEEPER] if sandbox.gives_tmpfs(job) else []
    steps += [*exports, _HAND_OVER]
    return [*command, "/bin/sh", "-c", "; ".join(steps), "arena", *argv]


def _filter(job: Job) -> int:
    rules = [*seccomp.EVERY_SANDBOX, seccomp.PLAIN_SOCKETS]
    if not job.is_build:
        rules += seccomp.NO_METADATA
    return _pipe_with(seccomp.assemble(rules))


def _account(user: int | None) -> int:
    """Return a descriptor from which to read an /etc/passwd that has only the program's own user."""
    user_id, group_id = (os.getuid(), os.getgid()) if user is None else (user, user)
    return _pipe_with(f"{USER}:x:{user_id}:{group_id}::{SCRATCH}:/bin/sh\n".encode())


def _pipe_with(data: bytes) -> int:
    reading, writing = os.pipe()
    os.write(writing, data)
    os.close(writing)
    os.set_inheritable(reading, True)
    return reading


def _change_to(user: int) -> list[str]:
    program = next(filter(os.path.exists, _SETPRIV), None)
    if program is None:
        raise OSError("as root, bubblewrap needs the program setpriv, which is in the package util-linux")
    return [program, f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all", "--"]


def _mounts(sandbox: Sandbox, job: Job, scratch: str, shared: str) -> list[str]:
    mounts: list[str] = []
    shown: list[str] = []
    wanted = sorted({*system_paths(network=job.network), *job.readable})
    whole = [path for path in wanted if os.path.realpath(path) == path]
    for path in wanted:
        if is_within(path, shown):
            continue
        shown.append(path)
        # By default, bwrap makes the folders above a mount private to root.
        mounts += ["--dir", os.path.dirname(path)]
        # A link stays a link where it can, since a program finds its libraries from where it really is.
        if path not in whole and is_within(os.path.realpath(path), whole):
            mounts += ["--symlink", os.path.realpath(path), path]
        else:
            mounts += ["--ro-bind-try", path, path]
    mounts += ["--bind" if job.is_build else "--ro-bind", job.folder, FOLDER, "--chdir", FOLDER]
    # For a plain user, bwrap's --dev creates a second user namespace, to mount terminals that no bot needs.
    mounts += ["--dir", "/dev"]
    for device in DEVICES:
        mounts += ["--dev-bind", device, device]
    for link, target in _DEVICE_LINKS.items():
        mounts += ["--symlink", target, link]
    if sandbox.gives_tmpfs(job):
        # The extra megabyte lets the keeper see that the program has gone over its limit.
        mounts += ["--size", str((job.scratch_mb + 1) * MB), "--perms", "1777", "--tmpfs", SCRATCH]
        mounts += ["--size", str((job.memory_mb + 1) * MB), "--perms", "1777", "--tmpfs", SHARED]
    else:
        mounts += ["--bind", scratch, SCRATCH, "--bind", shared, SHARED]
    return [*mounts, "--proc", "/proc", "--remount-ro", "/proc", "--remount-ro", "/"]
