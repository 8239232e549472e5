"""Choosing where and in which sandbox bots run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from arena.process.sandbox import NO_SECRECY, choose_sandbox
from arena.roster.bot import Bot
from arena.roster.workshop import Workshop
from arena.store.home import Home
from arena.text import counted
from arena.tournament.entrants import has_strangers
from arena.tournament.listener import Listener
from arena.tournament.local import LocalPool
from arena.tournament.tasks import Pool


class Where(NamedTuple):
    sandbox: str = "auto"
    build_network: bool = False
    workers: int | None = None
    cluster: str | None = None


def open_workshop(home: Home, where: Where, listener: Listener, *, strangers: bool) -> Workshop:
    sandbox = choose_sandbox(where.sandbox, strangers=strangers)
    listener.note(f"Sandbox: {sandbox.kind}. {NO_SECRECY if sandbox.kind == 'none' else ''}".rstrip())
    return Workshop(home.path, sandbox, network=where.build_network)


@contextmanager
def open_pool(home: Home, where: Where, bots: Sequence[Bot], listener: Listener) -> Iterator[Pool]:
    strangers = has_strangers(home, bots)
    if where.cluster:
        from arena.tournament.cluster import ClusterPool
        from arena.tournament.remote import Terms

        terms = Terms(where.sandbox, strangers, where.build_network)
        with ClusterPool(where.cluster, home.shelf, terms, listener) as cluster:
            yield cluster
    else:
        with LocalPool(open_workshop(home, where, listener, strangers=strangers), where.workers) as pool:
            if pool.size < (where.workers or 0):
                listener.note(f"The limit on open files allows only {counted(pool.size, 'worker')}.")
            yield pool
