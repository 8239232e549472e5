"""File locks. The kernel frees one when its file is closed, however the process ends."""

import fcntl
from typing import IO


def try_lock(file: IO[str] | int, *, shared: bool = False) -> bool:
    """Take the lock of an open file unless that would mean waiting. Return whether it was taken."""
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_for_lock(file: IO[str] | int, *, shared: bool = False) -> None:
    """Take the lock of an open file, however long that takes."""
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
