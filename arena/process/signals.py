"""Every signal that the arena sends to a program, and why each one reaches only a process of ours.

The kernel gives the id of a reaped process to another one. So we signal an id only while it cannot be
reused, because its process has not been reaped. Any other process is signalled through a pidfd.
"""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress

from arena.process import libc, tree

_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_DEEPEST_TREE = 4096


def _is_single(number: int) -> bool:
    """Return whether an id names one process or group. To `kill`, 0 is our own group and -1 is everyone."""
    return number > 1


def signal_group(group: int, number: int) -> None:
    """Signal a process group. The process that has the group's id must not have been reaped."""
    if _is_single(group) and group != os.getpgrp():
        with suppress(OSError):
            os.killpg(group, number)


def signal_descendants(root: int, pids: Iterable[int], number: int) -> None:
    """Signal each process in `pids` that is below `root`. `root` must not have been reaped."""
    for pid in filter(_is_single, pids):
        with suppress(OSError):
            handle = libc.call("syscall", _PIDFD_OPEN, pid, 0)
            try:
                # If the id has been reused since the pidfd was opened, the signal reaches no process.
                if _is_below(root, pid):
                    libc.call("syscall", _PIDFD_SEND_SIGNAL, handle, number, None, 0)
            finally:
                os.close(handle)


def _is_below(root: int, pid: int) -> bool:
    for _ in range(_DEEPEST_TREE):
        pid = tree.parent_of(pid)
        if not _is_single(pid):
            break
        if pid == root:
            return True
    return False


def kill_child(pid: int) -> None:
    """Kill a process if the kernel confirms that it is a running child of this one."""
    with suppress(OSError):
        if _is_single(pid) and os.waitpid(pid, os.WNOHANG)[0] == 0:
            os.kill(pid, signal.SIGKILL)


def kill_descendants(child: int) -> None:
    """Stop a child that has not been reaped, and kill all below it. The caller then kills the child."""
    if not _is_single(child):
        return
    os.kill(child, signal.SIGSTOP)
    stopped = []
    # Parents are stopped first, so that none starts another process or leaves an orphan.
    for pid, _ in tree.descendants(child):
        signal_descendants(child, [pid], signal.SIGSTOP)
        stopped.append(pid)
    signal_descendants(child, reversed(stopped), signal.SIGKILL)
