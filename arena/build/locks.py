"""Waiting for a file lock, in a way that can be cancelled."""

import fcntl
import select
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from arena.process.launcher import Cancelled


@contextmanager
def locked(paths: Sequence[Path], cancel: int | None) -> Iterator[None]:
    """Hold the lock on any one of these files. Raises Cancelled once the descriptor `cancel` is readable."""
    poll = select.poll()
    if cancel is not None:
        poll.register(cancel, select.POLLIN)
    while True:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
        if poll.poll(50):
            raise Cancelled
