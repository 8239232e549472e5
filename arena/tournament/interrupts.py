"""Ctrl-C and SIGTERM, put off until a run can stop with nothing lost."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferring_interrupts(stop: threading.Event) -> Iterator[threading.Event]:
    """Make Ctrl-C set `stop` during the block, so that it never interrupts between playing and storing."""
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return
    caught = []

    def catch(number: int, frame: object) -> None:
        caught.append(number)
        stop.set()

    before = {number: signal.signal(number, catch) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if caught:
        raise KeyboardInterrupt
