"""Spreading work that runs no bot, such as a report's pages, over this machine's cores."""

import os
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from arena.base.errors import SetupError
from arena.process.capacity import core_count, how_many_fit
from arena.referees import shelf
from arena.workers.starting import start_worker

WORTH_SPREADING_SECONDS = 1.5
"""A new process takes about half a second to import what it needs."""
_PROCESS_MB = 200
_BATCH_SECONDS = 0.01
"""A batch is long enough to repay its sending, and short because the next items may be far larger."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Done(NamedTuple):
    """What a worker made of one batch."""

    results: list[Any]
    error: Exception | None
    """What the item after the last result raised."""
    seconds: float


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
            with _workers(work, processes) as workers:
                yield from _in_batches(workers, rest)
            return


@contextmanager
def _workers(work: Callable[[Item], Result], count: int) -> Iterator[list[Connection]]:
    """Start processes that do `work`, and kill them at the end, whatever they are doing."""
    # A forked process would share the store's connection and the referees' pipes.
    with ExitStack() as stack:
        workers = []
        for _ in range(count):
            worker, process = start_worker(__name__)
            stack.enter_context(worker)
            stack.callback(process.wait)
            stack.callback(process.kill)
            workers.append(worker)
        for worker in workers:
            _send(worker, (shelf.current_home(), work))
        yield workers


def _in_batches(workers: list[Connection], items: Iterator[Item]) -> Iterator[Any]:
    idle = workers.copy()
    busy: dict[Connection, int] = {}
    done: dict[int, _Done] = {}
    sent = yielded = 0
    batch_size = 1
    batch = list(islice(items, batch_size))
    while batch or yielded < sent:
        if batch and idle and sent - yielded < 4 * len(workers):
            worker = idle.pop()
            _send(worker, batch)
            busy[worker] = sent
            sent += 1
            batch = list(islice(items, batch_size))
        elif yielded in done:
            results, error, seconds = done.pop(yielded)
            yielded += 1
            yield from results
            if error:
                raise error
            batch_size = max(1, round(_BATCH_SECONDS * len(results) / seconds))
        else:
            ready = wait(list(busy))
            for worker in [worker for worker in busy if worker in ready]:
                done[busy.pop(worker)] = _receive(worker)
                idle.append(worker)


def _send(worker: Connection, message: object) -> None:
    # A worker that has died is found by `_receive`.
    with suppress(OSError):
        worker.send(message)


def _receive(worker: Connection) -> _Done:
    try:
        done: _Done = worker.recv()
    except (EOFError, OSError):
        raise SetupError(
            "a worker process was killed. Free some memory, and run the command again."
        ) from None
    return done


def serve() -> None:
    """Answer each batch that arrives on standard input, until that socket is closed."""
    parent = Connection(os.dup(0))
    with suppress(EOFError, OSError):
        home, work = parent.recv()
        shelf.look_in(home)
        while True:
            parent.send(_do_batch(work, parent.recv()))


def _do_batch(work: Callable[[Item], Result], batch: list[Item]) -> _Done:
    began = monotonic()
    results = []
    try:
        for item in batch:
            results.append(work(item))
    except Exception as error:
        # A traceback is not pickled.
        error.add_note(traceback.format_exc())
        return _Done(results, error, monotonic() - began)
    return _Done(results, None, monotonic() - began)
