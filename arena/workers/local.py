"""A worker process per core, on this machine."""

import resource
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from time import monotonic

from arena.base.errors import GameFailed, SetupError
from arena.base.text import counted
from arena.build.builder import Builder
from arena.match.record import Division
from arena.process.capacity import core_count, free_memory_mb
from arena.process.job import SCRATCH_MB
from arena.workers.starting import start_worker
from arena.workers.tasks import Ended, Result, Task

_FILES_FOR_ONE_PROCESS = 64
_WORKER_MB = 100
_RECALL_SECONDS = 0.6
_MOST_DEATHS_IN_A_ROW = 10
_BY_ITS_OWN_FAULT = (1, -signal.SIGSEGV, -signal.SIGABRT)


class LocalPool:
    """Starts workers as tasks need them, and replaces those that die. Use it in a `with` block."""

    def __init__(
        self, builder: Builder, workers: int | None = None, note: Callable[[str], None] = lambda text: None
    ) -> None:
        """Set up the pool. Without `workers`, it has one worker per core, as far as free memory allows."""
        self.size = _affordable(workers or core_count())
        self._free_mb = None if workers else free_memory_mb()
        self._note = note
        self._builder = builder
        self._processes: dict[Connection, subprocess.Popen[bytes]] = {}
        self._busy: dict[Connection, Task] = {}
        self._deaths = 0
        self._alive_at_first_crash: set[Connection] | None = None

    def __enter__(self) -> "LocalPool":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in list(self._processes):
            self._end(worker)

    def room(self) -> int:
        return self.size - len(self._busy)

    def submit(self, task: Task) -> None:
        self._fit_into_memory(task.division)
        idle = [worker for worker in self._processes if worker not in self._busy]
        worker = idle[0] if idle else self._start()
        self._busy[worker] = task
        # A worker that has died is found by `collect`.
        with suppress(OSError):
            worker.send(task)

    def collect(self, seconds: float) -> Ended:
        ready = wait(list(self._busy), seconds)
        tasks = {worker: self._busy.pop(worker) for worker in list(self._busy) if worker in ready}
        return [(task, self._receive(worker, task)) for worker, task in tasks.items()]

    def recall(self) -> Ended:
        for worker in self._busy:
            with suppress(OSError):
                worker.send(None)
        ended = []
        deadline = monotonic() + _RECALL_SECONDS
        while self._busy:
            left = deadline - monotonic()
            if left <= 0:
                break
            # A worker that ends when it is recalled must not count as one that keeps dying.
            self._deaths = -self.size
            ended += self.collect(left)
        return ended

    def _fit_into_memory(self, division: Division) -> None:
        """Shrink the pool until there is memory for every worker's bots to reach their limits at once."""
        if self._free_mb is None:
            return
        memory_mb = division.limits.memory_mb
        # A scratch folder may be in memory. The idle bots together may hold as much as one more bot.
        each_mb = _WORKER_MB + division.seats * (memory_mb + SCRATCH_MB) + memory_mb
        fitting = max(1, self._free_mb // each_mb)
        if fitting < self.size:
            self.size = fitting
            self._note(
                f"Using {counted(fitting, 'worker')}: {self._free_mb:,} MB of memory is free, and each may "
                f"need {each_mb:,} MB for {division.name}. --workers sets another number."
            )

    def _receive(self, worker: Connection, task: Task) -> Result | None:
        try:
            outcome: Result | Exception = worker.recv()
        except (EOFError, OSError):
            if self._end(worker) in _BY_ITS_OWN_FAULT:
                self._note_crash(worker, task)
            self._deaths += 1
            if self._deaths > _MOST_DEATHS_IN_A_ROW + self.size:
                raise SetupError(
                    "worker processes keep dying. What was played is stored. If the machine is short of "
                    "memory, run again with fewer --workers."
                ) from None
            return None
        self._deaths = 0
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _note_crash(self, worker: Connection, task: Task) -> None:
        """Raise GameFailed at a second crash. A machine that was paused ends all its workers once."""
        if self._alive_at_first_crash is None:
            self._alive_at_first_crash = set(self._processes)
        elif worker not in self._alive_at_first_crash:
            raise GameFailed(
                f"a worker crashed or hung in compiled code while it played {task.division.game}. What was "
                "played is stored. If that game is yours, test it with check_game."
            ) from None

    def _start(self) -> Connection:
        worker, process = start_worker("arena.workers.worker")
        self._processes[worker] = process
        with suppress(OSError):
            worker.send((self._builder.root, self._builder.sandbox, self._builder.network, self.size))
        return worker

    def _end(self, worker: Connection) -> int:
        """Kill a worker unless it has ended, and return its exit code."""
        # The keepers of the worker's bots see their sockets close, and clean up.
        process = self._processes.pop(worker)
        process.kill()
        worker.close()
        return process.wait()


def _affordable(workers: int) -> int:
    """Raise the limit on open files as far as these workers need, and return how many it allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = _FILES_FOR_ONE_PROCESS + workers
    if 0 <= soft < needed:
        soft = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    if 0 <= soft < _FILES_FOR_ONE_PROCESS:
        raise SetupError(f"a process may open only {soft} files here. Raise `ulimit -n` to at least 64.")
    return workers if soft < 0 else min(workers, soft - _FILES_FOR_ONE_PROCESS // 2)
