"""Workers on a Dask cluster. docs/cluster.md lists what this relies on in Dask."""

import pickle
import queue
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from arena import __version__
from arena.errors import SetupError
from arena.roster.source_store import SourceStore
from arena.text import one_line
from arena.workers.dask_client import CONNECT_SECONDS, connect
from arena.workers.listener import Listener
from arena.workers.remote import Needs, Unfit, WorkerOptions
from arena.workers.tasks import Result, Task

_ROLL_CALL_SECONDS = 0.5
# With a second task waiting at each thread, no worker idles while a result travels.
_TASKS_PER_THREAD = 2


def _entry_point() -> Callable[[str, bytes], bytes | str]:
    # A nested function is pickled by value, so it also runs where arena is missing or is another version,
    # and the scheduler needs no arena at all.
    def arena_task(version: str, payload: bytes) -> bytes | str:
        try:
            import arena

            if arena.__version__ != version:
                return f"it has arena {arena.__version__}, and this is {version}. Install the same version"
            from arena.workers.remote import handle
        except (ImportError, AttributeError):
            return f"it has no arena. Install version {version} there"
        from distributed import get_worker

        return handle(payload, get_worker().local_directory)

    return arena_task


class ClusterPool:
    """Gives each task to one named worker, so that what is in flight is bounded and known."""

    def __init__(
        self, address: str, sources: SourceStore, options: WorkerOptions, listener: Listener
    ) -> None:
        self._address = one_line(address)
        self._sources = sources
        self._options = options
        self._listener = listener
        self._client = connect(address.strip())
        self._threads: dict[str, int] = {}
        self._unfit: dict[str, str] = {}
        self._flying: dict[Any, tuple[Task, str]] = {}
        self._load: Counter[str] = Counter()
        self._landed: queue.SimpleQueue[tuple[Any, object]] = queue.SimpleQueue()
        self._next_roll_call = 0.0
        self._is_waiting = False

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):
            self._client.close(timeout=1)

    def room(self) -> int:
        return sum(max(0, _TASKS_PER_THREAD * n - self._load[worker]) for worker, n in self._threads.items())

    def submit(self, task: Task) -> None:
        self._send(
            task, min(self._threads, key=lambda worker: self._load[worker] / self._threads[worker]), []
        )

    def collect(self, seconds: float) -> list[tuple[Task, Result | None]]:
        ended = self._roll_call() if monotonic() >= self._next_roll_call else []
        with suppress(queue.Empty):
            while True:
                future, answer = self._landed.get(timeout=seconds)
                seconds = 0
                # A task that was given up for lost is played again, so a late result must not count too.
                if future in self._flying:
                    ended += self._land(future, answer)
        return ended

    def recall(self) -> list[tuple[Task, Result | None]]:
        # Dask cannot stop a running task. Each ends with its leg, and closing the client forgets it.
        self._next_roll_call = float("inf")
        return self.collect(0)

    def _send(self, task: Task, worker: str, source_hashes: list[str]) -> None:
        payload = pickle.dumps((self._options, task, [self._sources.bundle(each) for each in source_hashes]))
        try:
            with warnings.catch_warnings(action="ignore"):  # that a bot's files make a large task
                future = self._client.submit(
                    _entry_point(), __version__, payload, pure=False, workers=[worker]
                )
        except Exception as error:
            raise self._gone() from error
        self._flying[future] = task, worker
        self._load[worker] += 1
        threading.Thread(target=self._fetch, args=(future,), daemon=True).start()

    def _fetch(self, future: Any) -> None:
        """In a thread of its own, because fetching a result blocks if its worker dies just then."""
        try:
            self._landed.put((future, future.result()))
        except BaseException as error:
            self._landed.put((future, error))

    def _land(self, future: Any, answer: object) -> list[tuple[Task, Result | None]]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        task, worker = self._flying.pop(future)
        self._load[worker] -= 1
        future.release()
        outcome = pickle.loads(answer) if isinstance(answer, bytes) else answer
        if isinstance(outcome, Needs):
            self._send(task, worker, outcome.source_hashes)
            return []
        if isinstance(outcome, CancelledError | KilledWorker | OSError):
            return [(task, None)]
        if isinstance(outcome, Unfit | str | BaseException):
            self._dismiss(worker, outcome.reason if isinstance(outcome, Unfit) else str(outcome))
            return [(task, None)]
        return [(task, outcome)]  # type: ignore[list-item]

    def _dismiss(self, worker: str, reason: str) -> None:
        if worker not in self._unfit:
            self._unfit[worker] = f"{worker} cannot play: {one_line(reason)}."
            self._threads.pop(worker, None)
            self._next_roll_call = 0.0
            if self._threads:
                self._listener.note(f"The worker {self._unfit[worker]}")

    def _roll_call(self) -> list[tuple[Task, Result | None]]:
        """See who has joined and who has gone. Return the tasks of those that have gone."""
        try:
            present = self._client.sync(self._client.scheduler.ncores, callback_timeout=CONNECT_SECONDS)
        except Exception as error:
            raise self._gone() from error
        self._next_roll_call = monotonic() + _ROLL_CALL_SECONDS
        self._threads = {worker: threads for worker, threads in present.items() if worker not in self._unfit}
        if present and not self._threads:
            last = [reason for worker, reason in self._unfit.items() if worker in present][-1]
            raise SetupError(f"no worker of the cluster is left. The worker {last} No bot was blamed for it.")
        if not present and not self._is_waiting:
            self._listener.note(f"Waiting for a worker. Start one with: dask worker {self._address}")
        self._is_waiting = not present
        lost: list[tuple[Task, Result | None]] = []
        for future, (task, worker) in list(self._flying.items()):
            if worker not in present:
                del self._flying[future]
                self._load[worker] -= 1
                future.cancel()
                lost.append((task, None))
        return lost

    def _gone(self) -> SetupError:
        return SetupError(
            f"the Dask scheduler at {self._address} no longer answers. What was played is stored: "
            "start the scheduler and run again."
        )
