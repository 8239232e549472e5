"""A local worker process: it performs the tasks that arrive on its standard input, a socket."""

import faulthandler
import gc
import os
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.base.errors import ArenaError, GameFailed
from arena.build.builder import Builder
from arena.match.bench import Bench
from arena.process.capacity import core_count, free_memory_mb
from arena.process.launcher import Cancelled
from arena.referees import shelf
from arena.workers.tasks import Result, Task, perform

_IDLE_SECONDS = 5
_LOOK_SECONDS = 2
_BLOCKED_SECONDS = 40
_SPARE_SHARE = 8
"""All resting bots may hold an eighth of the free memory."""


def serve() -> None:
    coordinator = Connection(os.dup(0))
    with suppress(EOFError, ConnectionError, Cancelled):
        root, sandbox, network, workers = coordinator.recv()
        builder = Builder(root, sandbox, network=network)
        shelf.build_with(root, sandbox, network=network)
        benches = max(workers, core_count())
        bench = Bench(benches, free_memory_mb() // (_SPARE_SHARE * benches))
        threading.Thread(target=_end_when_lost, args=[os.getppid()], daemon=True).start()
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
            except Cancelled:
                raise
            except Exception:
                # Another worker would only fail in the same way.
                outcome = _unexpected(task, traceback.format_exc())
            coordinator.send(outcome)
            # A cluster's worker outlives the run, so its idle bots must be stopped.
            if bench and not coordinator.poll(_IDLE_SECONDS):
                bench.clear()


def _unexpected(task: Task, details: str) -> GameFailed:
    return GameFailed(
        f"a worker failed while it played {task.division.game}. The fault is the game's or the arena's, and "
        f"no bot's. What was played is stored. The last lines here say where it happened:\n{details}"
    )


def _end_when_lost(coordinator: int) -> None:
    """End this process once its coordinator has gone, whatever a game is doing in the main thread."""
    while os.getppid() == coordinator:
        # Compiled code that hangs can block every thread of Python. This timer then ends the process with
        # code 1.
        faulthandler.dump_traceback_later(_BLOCKED_SECONDS, exit=True)
        time.sleep(_LOOK_SECONDS)
    os._exit(0)
