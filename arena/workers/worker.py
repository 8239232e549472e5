"""A local worker process: it performs the tasks that arrive on its standard input, a socket."""

import gc
import os
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.base.errors import ArenaError
from arena.build.builder import Builder
from arena.match.bench import Bench
from arena.process.capacity import core_count, free_memory_mb
from arena.process.launcher import Cancelled
from arena.workers.tasks import Result, perform

_IDLE_SECONDS = 5
_SPARE_SHARE = 8
"""All resting bots may hold an eighth of the free memory."""


def serve() -> None:
    coordinator = Connection(os.dup(0))
    with suppress(EOFError, ConnectionError, Cancelled):
        root, sandbox, network, workers = coordinator.recv()
        builder = Builder(root, sandbox, network=network)
        benches = max(workers, core_count())
        bench = Bench(benches, free_memory_mb() // (_SPARE_SHARE * benches))
        # Matches make many short-lived containers and no cycles, so frequent collections only cost time.
        gc.freeze()
        gc.set_threshold(50_000)
        # During a task, only a request to stop or the end of the socket can arrive.
        while task := coordinator.recv():
            outcome: Result | Exception
            try:
                outcome = perform(task, builder, bench, cancel=coordinator.fileno())
            except (ArenaError, OSError) as error:
                outcome = error
            coordinator.send(outcome)
            # A cluster's worker outlives the run, so its idle bots must be stopped.
            if bench and not coordinator.poll(_IDLE_SECONDS):
                bench.clear()
