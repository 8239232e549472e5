"""Choosing where and in which sandbox bots run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.bots.bot import Bot
from arena.build.builder import Builder
from arena.process.sandbox import NO_SECRECY, choose_sandbox
from arena.referees import shelf
from arena.store.home import Home
from arena.store.roster import has_strangers
from arena.workers.listener import Listener
from arena.workers.local import LocalPool
from arena.workers.tasks import Pool


class RunOptions(NamedTuple):
    """Where bots are built and run. No result depends on these options."""

    sandbox: str = "auto"
    build_network: bool = False
    workers: int | None = None
    cluster: str | None = None


def open_builder(home: Home, options: RunOptions, listener: Listener, *, strangers: bool) -> Builder:
    sandbox = choose_sandbox(options.sandbox, strangers=strangers)
    warning = f" {NO_SECRECY}" if sandbox.kind == "none" else ""
    listener.note(f"Sandbox: {sandbox.kind}.{warning}")
    shelf.build_with(home.path, sandbox, network=options.build_network)
    return Builder(home.path, sandbox, network=options.build_network)


@contextmanager
def open_pool(home: Home, options: RunOptions, bots: Sequence[Bot], listener: Listener) -> Iterator[Pool]:
    if (options.workers or 0) < 0:
        raise BadInput(f"workers must be 1 or more, not {options.workers}.")
    strangers = has_strangers(home, bots)
    if options.cluster:
        from arena.workers.cluster import ClusterPool
        from arena.workers.remote import WorkerOptions

        theirs = WorkerOptions(options.sandbox, strangers, options.build_network)
        with ClusterPool(options.cluster, home.sources, theirs, listener) as cluster:
            yield cluster
    else:
        builder = open_builder(home, options, listener, strangers=strangers)
        with LocalPool(builder, options.workers, listener.note) as pool:
            if pool.size < (options.workers or 0):
                listener.note(f"The limit on open files allows only {counted(pool.size, 'worker')}.")
            yield pool
