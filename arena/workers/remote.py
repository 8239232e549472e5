"""What runs on a Dask worker. Each of its threads hands its task to an arena worker process.

Playing in the thread itself would share one interpreter lock between all of the worker's legs.
"""

import pickle
import threading
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import ArenaError, GameFailed
from arena.build.builder import Builder
from arena.process.sandbox import choose_sandbox
from arena.workers.local import LocalPool
from arena.workers.tasks import HandshakeResult, Result, Task


class WorkerOptions(NamedTuple):
    """How the workers of a run are to treat its bots."""

    sandbox: str
    strangers: bool
    build_network: bool


class Needs(NamedTuple):
    """The hashes of versions that this worker does not have yet."""

    source_hashes: list[str]


class Unfit(NamedTuple):
    """This worker cannot do the run's work, through no fault of any bot."""

    reason: str


_threads = threading.local()


def handle(payload: bytes, folder: str) -> bytes:
    try:
        return pickle.dumps(_handle(Path(folder, "arena"), *pickle.loads(payload)))
    except GameFailed as error:
        return pickle.dumps(error)
    except (ArenaError, OSError) as error:
        return pickle.dumps(Unfit(str(error).rstrip(".")))


def _handle(
    root: Path, options: WorkerOptions, task: Task, bundles: list[dict[str, bytes]]
) -> Result | Needs | Unfit | None:
    sandbox = choose_sandbox(options.sandbox, strangers=options.strangers)
    builder = Builder(root, sandbox, network=options.build_network)
    for bundle in bundles:
        builder.sources.add_bundle(bundle)
    needed = {bot.source_hash for bot in task.bots}
    if task.division.referee:
        needed.add(task.division.referee.hash)
    lacking = sorted(source_hash for source_hash in needed if not builder.sources.has(source_hash))
    if lacking:
        return Needs(lacking)
    pools = vars(_threads).setdefault("pools", {})
    if (root, options) not in pools:
        pools[root, options] = LocalPool(builder, 1)
    pool: LocalPool = pools[root, options]
    pool.submit(task)
    ended = pool.collect(60)
    while not ended:
        ended = pool.collect(60)
    _, result = ended[0]
    if isinstance(result, HandshakeResult) and result.lacks_toolchain:
        return Unfit(f"for {task.bots[0].name}, {result.message}")
    return result
