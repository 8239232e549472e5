"""Keeping a worker and its bots on one core. Only one of them runs at a time, so this costs no speed."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from arena.process import launcher, tree


@contextmanager
def own_core() -> Iterator[int | None]:
    """Pin this thread to a core that no other arena worker holds. Yield the core, or None if none is free.

    The claim is a name in the abstract socket namespace, which every user shares and the kernel frees.
    """
    if sys.platform != "linux":
        yield None
        return
    launcher.prepare()
    allowed = os.sched_getaffinity(0)
    # The core that the kernel has just woken this thread on is its best guess at an idle one.
    current = [int(core) for core in tree.stat_fields("/proc/thread-self")[36:37] if int(core) in allowed]
    with socket.socket(socket.AF_UNIX) as claim:
        core = next((core for core in [*current, *sorted(allowed)] if _claim(claim, core)), None)
        try:
            if core is not None:
                os.sched_setaffinity(0, {core})
            yield core
        finally:
            os.sched_setaffinity(0, allowed)


def move_to(keeper: int, core: int | None) -> bool:
    """Move every thread below a keeper to this core, or to any core for None. Return whether that worked."""
    try:
        cores = os.sched_getaffinity(keeper) if core is None else {core}
        for _, threads in tree.descendants(keeper):
            for thread in threads:
                os.sched_setaffinity(int(os.path.basename(thread)), cores)
    except OSError:
        return False
    return True


def _claim(claim: socket.socket, core: int) -> bool:
    try:
        claim.bind(f"\0card-arena/core/{core}")
    except OSError:
        return False
    return True
