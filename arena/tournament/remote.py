"""What runs on a Dask worker. Each of its threads hands its task to an arena worker process.

Playing in the thread itself would share one interpreter lock between all of the worker's legs.
"""

import pickle
import threading
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.process.sandbox import choose_sandbox
from arena.roster.workshop import Workshop
from arena.tournament.local import LocalPool
from arena.tournament.tasks import Greeted, Result, Task


class Terms(NamedTuple):
    """How the workers of a run are to treat its bots."""

    sandbox: str
    strangers: bool
    build_network: bool


class Needs(NamedTuple):
    """The hashes of versions that this worker does not have yet."""

    files: list[str]


class Unfit(NamedTuple):
    """This worker cannot do the run's work, through no fault of any bot."""

    reason: str


_threads = threading.local()


def handle(payload: bytes, folder: str) -> bytes:
    try:
        return pickle.dumps(_handle(Path(folder, "arena"), *pickle.loads(payload)))
    except (ArenaError, OSError) as error:
        return pickle.dumps(Unfit(str(error).rstrip(".")))


def _handle(
    root: Path, terms: Terms, task: Task, bundles: list[dict[str, bytes]]
) -> Result | Needs | Unfit | None:
    workshop = Workshop(
        root, choose_sandbox(terms.sandbox, strangers=terms.strangers), network=terms.build_network
    )
    for bundle in bundles:
        workshop.shelf.add_bundle(bundle)
    if lacking := sorted({bot.files for bot in task.bots if not workshop.shelf.has(bot.files)}):
        return Needs(lacking)
    pools = vars(_threads).setdefault("pools", {})
    if (root, terms) not in pools:
        pools[root, terms] = LocalPool(workshop, 1)
    pool: LocalPool = pools[root, terms]
    pool.submit(task)
    while not (ended := pool.collect(60)):
        pass
    result = ended[0][1]
    if isinstance(result, Greeted) and result.lacks_toolchain:
        return Unfit(f"for {task.bots[0].name}, {result.reason.partition(': ')[2]}")
    return result
