"""Workers on a Dask cluster. benchmarks/README.md lists what this relies on in Dask."""

import logging
import pickle
import queue
import sys
import threading
import warnings
from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Any

from arena import __version__
from arena.base.errors import GameFailed, SetupError
from arena.base.text import one_line
from arena.bots.source_store import SourceStore
from arena.workers.listener import Listener
from arena.workers.remote import Needs, Unfit, WorkerOptions
from arena.workers.tasks import Ended, Task

_ROLL_CALL_SECONDS = 0.5
# With a second task waiting at each thread, no worker idles while a result travels.
_TASKS_PER_THREAD = 2
# A new worker is listed a moment before it runs, and a worker that Dask has paused may soon resume.
_PAUSED_AFTER_SECONDS = 2
_ALL_PAUSED_SECONDS = 30
_MOST_LOSSES_IN_A_ROW = 10

# A task is sent as source text. A pickled function is bytecode, which crashes another version of Python.
# Also, arena may be missing on the worker, or may have a different version there.
_TASK = """
def answer():
    import sys

    theirs = "%d.%d" % sys.version_info[:2]
    if theirs != python:
        return "it has Python %s, and this is %s. Install the same version" % (theirs, python)
    try:
        import arena

        if arena.__version__ != version:
            return "it has arena %s, and this is %s. Install the same version" % (arena.__version__, version)
        from arena.workers.remote import handle
    except (ImportError, AttributeError):
        return "it has no arena, or another one. Install version %s there" % version
    from distributed import get_worker

    return handle(payload, get_worker().local_directory)
"""
_CALL = "exec(source, globals()) or answer()"

_CONNECT_SECONDS = 10


class ClusterPool:
    """Gives each task to one named worker, so that the tasks in progress are known and limited in number."""

    def __init__(
        self, address: str, sources: SourceStore, options: WorkerOptions, listener: Listener
    ) -> None:
        self._address = one_line(address)
        self._sources = sources
        self._options = options
        self._listener = listener
        self._client = _connect(address.strip())
        self._threads: dict[str, int] = {}
        self._unfit: dict[str, str] = {}
        self._flying: dict[Any, tuple[Task, str]] = {}
        self._load: Counter[str] = Counter()
        self._landed: queue.SimpleQueue[tuple[Any, object]] = queue.SimpleQueue()
        self._next_roll_call = 0.0
        self._is_waiting = False
        self._idle_since: dict[str, float] = {}
        """For each worker that is connected but not running, the time at which that was first seen."""
        self._paused: set[str] = set()
        self._untold: list[str] = []
        self._losses = self._most_in_flight = 0

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self._name_the_unfit()
            self._name_the_paused(set(self._idle_since))
        with suppress(Exception):
            self._client.close(timeout=1)

    def room(self) -> int:
        return sum(max(0, _TASKS_PER_THREAD * n - self._load[worker]) for worker, n in self._threads.items())

    def submit(self, task: Task) -> None:
        least_busy = min(self._threads, key=lambda worker: self._load[worker] / self._threads[worker])
        self._send(task, least_busy, [])

    def collect(self, seconds: float) -> Ended:
        ended = self._roll_call() if monotonic() >= self._next_roll_call else []
        with suppress(queue.Empty):
            while True:
                future, answer = self._landed.get(timeout=seconds)
                seconds = 0
                # A task that was treated as lost is played again, so its late result must not count too.
                if future in self._flying:
                    ended += self._land(future, answer)
        return ended

    def recall(self) -> Ended:
        # Dask cannot stop a running task. Each ends with its leg, and closing the client forgets it.
        self._next_roll_call = float("inf")
        return self.collect(0)

    def _send(self, task: Task, worker: str, source_hashes: list[str]) -> None:
        bundles = [self._sources.bundle(source_hash) for source_hash in source_hashes]
        payload = pickle.dumps((self._options, task, bundles))
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        scope = {"source": _TASK, "python": python, "version": __version__, "payload": payload}
        try:
            # Dask warns that a task with a bot's files is large.
            with warnings.catch_warnings(action="ignore"):
                future = self._client.submit(eval, _CALL, scope, pure=False, workers=[worker])
        except Exception as error:
            raise self._gone() from error
        self._flying[future] = task, worker
        self._load[worker] += 1
        self._most_in_flight = max(self._most_in_flight, len(self._flying))
        threading.Thread(target=self._fetch, args=(future,), daemon=True).start()

    def _fetch(self, future: Any) -> None:
        """Wait for a task's result and queue it.

        This runs in its own thread, because fetching a result blocks if the worker dies at that moment.
        """
        try:
            self._landed.put((future, future.result()))
        except BaseException as error:
            self._landed.put((future, error))

    def _land(self, future: Any, answer: object) -> Ended:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        task, worker = self._flying.pop(future)
        self._load[worker] -= 1
        future.release()
        outcome = pickle.loads(answer) if isinstance(answer, bytes) else answer
        if isinstance(outcome, Needs):
            self._send(task, worker, outcome.source_hashes)
            return []
        if isinstance(outcome, CancelledError | KilledWorker | OSError) or outcome is None:
            self._count_loss()
            return [(task, None)]
        if isinstance(outcome, GameFailed):
            raise outcome
        if isinstance(outcome, Unfit | str | BaseException):
            self._dismiss(worker, outcome.reason if isinstance(outcome, Unfit) else str(outcome))
            return [(task, None)]
        self._losses = 0
        return [(task, outcome)]  # type: ignore[list-item]

    def _dismiss(self, worker: str, reason: str) -> None:
        if worker not in self._unfit:
            self._unfit[worker] = f"{worker} cannot play: {one_line(reason)}."
            self._threads.pop(worker, None)
            self._next_roll_call = 0.0
            self._untold.append(worker)

    def _name_the_unfit(self) -> None:
        """Tell the user about the workers that cannot play.

        This is delayed because, if no worker is left, the error that ends the run names the last one.
        """
        while self._untold:
            self._listener.note(f"The worker {self._unfit[self._untold.pop(0)]}")

    def _count_loss(self) -> None:
        """Count a lost task, and raise SetupError after too many in a row.

        The limit is needed because Dask's nanny restarts a dying worker for ever, each time under a new
        address.
        """
        self._losses += 1
        if self._losses > _MOST_LOSSES_IN_A_ROW + self._most_in_flight:
            raise SetupError(
                "the cluster's workers keep dying, and their logs may say why. What was played is stored, "
                "and no bot was blamed for it."
            )

    def _roll_call(self) -> Ended:
        """Check which workers have joined, left or been paused. Return the tasks that this loses."""
        try:
            scheduler = self._client.scheduler
            present = self._client.sync(scheduler.ncores, callback_timeout=_CONNECT_SECONDS)
            running = self._client.sync(scheduler.ncores_running, callback_timeout=_CONNECT_SECONDS)
        except Exception as error:
            raise self._gone() from error
        self._next_roll_call = monotonic() + _ROLL_CALL_SECONDS
        fit = [worker for worker in present if worker not in self._unfit]
        self._threads = {worker: present[worker] for worker in fit if worker in running}
        if present and not fit:
            last = [reason for worker, reason in self._unfit.items() if worker in present][-1]
            raise SetupError(f"no worker of the cluster is left. The worker {last} No bot was blamed for it.")
        self._name_the_unfit()
        self._follow_pauses([worker for worker in fit if worker not in running])
        if not present and not self._is_waiting:
            self._listener.note(f"Waiting for a worker. Start one with: dask worker {self._address}")
        self._is_waiting = not present
        lost: Ended = []
        for future, (task, worker) in list(self._flying.items()):
            if worker not in present or worker in self._paused:
                del self._flying[future]
                self._load[worker] -= 1
                future.cancel()
                lost.append((task, None))
                self._count_loss()
        return lost

    def _follow_pauses(self, idle: list[str]) -> None:
        now = monotonic()
        self._idle_since = {worker: self._idle_since.get(worker, now) for worker in idle}
        paused = {worker for worker, since in self._idle_since.items() if now - since > _PAUSED_AFTER_SECONDS}
        self._name_the_paused(paused)
        if idle and not self._threads and now - max(self._idle_since.values()) > _ALL_PAUSED_SECONDS:
            raise SetupError(
                "no worker of the cluster is left: Dask has paused them. Raise their --memory-limit, and run "
                "again. No bot was blamed for it."
            )

    def _name_the_paused(self, paused: set[str]) -> None:
        for worker in sorted(paused - self._paused):
            self._listener.note(
                f"The worker {worker} cannot play: Dask has paused it, probably for lack of memory."
            )
        self._paused = paused

    def _gone(self) -> SetupError:
        return SetupError(
            f"the Dask scheduler at {self._address} no longer answers. What was played is stored: "
            "start the scheduler and run again."
        )


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise SetupError(
            'a cluster needs Dask, which is not installed. In the checkout of arena: pip install ".[cluster]"'
        ) from None
    # Dask logs tracebacks for what the messages here explain.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    # A client that fails for any cause but the network is left half open, and hangs the exit for 20 seconds.
    _check_address(address)
    is_secure = address.startswith(("tls://", "wss://"))
    if is_secure:
        _check_certificates(address)
    try:
        # Dask warns about every package that differs on a worker. The differences that matter are reported
        # when the worker gets a task.
        with warnings.catch_warnings(action="ignore"):
            return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        hint = (
            "Check that it runs with TLS, and that one authority signed its certificate and yours."
            if is_secure
            else "Start one with `dask scheduler`. If it runs with TLS, its address begins with tls://."
        )
        cause = one_line(str(error)[:200])
        raise SetupError(
            f"no Dask scheduler can be reached at {one_line(address)} ({cause}). {hint}"
        ) from error


def _check_address(address: str) -> None:
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address)
    except (ValueError, AssertionError) as error:
        raise SetupError(
            f"{one_line(address)} is not the address of a Dask scheduler. "
            "Give the one that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error


def _check_certificates(address: str) -> None:
    from distributed import Security

    try:
        if Security().get_connection_args("client")["ssl_context"]:  # type: ignore[no-untyped-call]
            return
        cause = "none is set"
    except OSError as error:
        cause = f"they cannot be read ({one_line(str(error))})"
    raise SetupError(
        f"{one_line(address)} needs certificates, and {cause}. Name the files in "
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
    )
