"""Spreading work that runs no bot, such as a report's pages, over this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from time import monotonic
from typing import TypeVar

from arena.base.errors import SetupError
from arena.process.capacity import core_count, how_many_fit
from arena.referees import shelf

WORTH_SPREADING_SECONDS = 1.5
"""A new process takes about half a second to import what it needs."""
_PROCESS_MB = 200

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """Yield the result for each item, in order. Other processes help once the rest looks slow enough."""
    processes = min(core_count(), how_many_fit(_PROCESS_MB))
    for done, item in enumerate(items, 1):
        began = monotonic()
        result = work(item)
        seconds_left = (monotonic() - began) * (len(items) - done)
        yield result
        # The first item pays for imports, and says little about the others.
        if processes > 1 and done > 1 and seconds_left > WORTH_SPREADING_SECONDS:
            yield from _in_processes(work, items[done:], processes)
            return


def _in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> Generator[Result, None, None]:
    # A forked process would share the store's connection and the referees' pipes.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _prepare, (shelf.current_home(),))
    try:
        yield from pool.map(work, items)
    except BrokenProcessPool:
        raise SetupError(
            "a worker process was killed. Free some memory, and run the command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare(home: Path) -> None:
    shelf.look_in(home)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
