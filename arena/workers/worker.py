"""A local worker process: it performs the tasks that arrive on its standard input, a socket."""

import gc
import os
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.errors import ArenaError
from arena.process.launcher import Cancelled
from arena.roster.builder import Builder
from arena.workers.tasks import Result, perform


def serve() -> None:
    coordinator = Connection(os.dup(0))
    with suppress(EOFError, ConnectionError, Cancelled):
        root, sandbox, network = coordinator.recv()
        builder = Builder(root, sandbox, network=network)
        # Matches make many short-lived containers and no cycles, so frequent collections only cost time.
        gc.freeze()
        gc.set_threshold(50_000)
        # Nothing arrives during a task but the word to stop, or the end of the socket.
        while task := coordinator.recv():
            outcome: Result | Exception
            try:
                outcome = perform(task, builder, cancel=coordinator.fileno())
            except (ArenaError, OSError) as error:
                outcome = error
            coordinator.send(outcome)
