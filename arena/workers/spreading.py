"""Spreading work that runs no bot, such as a report's pages, over this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import TypeVar

from arena.base.errors import SetupError
from arena.process.capacity import core_count, how_many_fit
from arena.referees import shelf

WORTH_SPREADING_SECONDS = 1.5
"""A new process takes about half a second to import what it needs."""
_PROCESS_MB = 200
_BATCH_SECONDS = 0.1

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(
    work: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Generator[Result, None, None]:
    """Yield the result for each of about `count` items, in order.

    Other processes help once the rest looks slow enough. Items are taken only a little ahead of the results.
    """
    processes = min(core_count(), how_many_fit(_PROCESS_MB))
    rest = iter(items)
    # The first item pays for imports, and says little about the others.
    yield from map(work, islice(rest, 1))
    seconds = 0.0
    for timed, item in enumerate(rest, 1):
        began = monotonic()
        result = work(item)
        seconds += monotonic() - began
        yield result
        seconds_each = seconds / timed
        is_slow = seconds_each * (count - 1 - timed) > WORTH_SPREADING_SECONDS
        # One quick item that was held up must not pass for slow work.
        is_measured = seconds > WORTH_SPREADING_SECONDS / 10
        if processes > 1 and is_slow and is_measured:
            batch_size = max(1, round(_BATCH_SECONDS / seconds_each))
            yield from _in_processes(work, rest, processes, batch_size)


def _in_processes(
    work: Callable[[Item], Result], items: Iterator[Item], processes: int, batch_size: int
) -> Iterator[Result]:
    # A forked process would share the store's connection and the referees' pipes.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _prepare, (shelf.current_home(),))
    under_way: deque[Future[list[Result]]] = deque()
    try:
        while batch := list(islice(items, batch_size)):
            under_way.append(pool.submit(_do_batch, work, batch))
            if len(under_way) > 4 * processes:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()
    except BrokenProcessPool:
        raise SetupError(
            "a worker process was killed. Free some memory, and run the command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _do_batch(work: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return [work(item) for item in batch]


def _prepare(home: Path) -> None:
    shelf.look_in(home)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
