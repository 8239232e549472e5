"""Bounding the work that visitors can cause. Uploads and the ladder never wait in this queue."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable, Hashable
from inspect import signature
from typing import Any, TypeVar

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from arena.base.turns import Turns
from arena.web.refusal import Refusal

PATIENCE_SECONDS = 5
MOST_WAITING = 100
"""Requests from one address. A whole class may share one."""

T = TypeVar("T")


class PageQueue:
    """Makes one page at a time. More threads would only take the interpreter's lock from each other."""

    def __init__(self) -> None:
        self._turns = Turns(1)
        self._shared: dict[Hashable, asyncio.Task[bytes]] = {}

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        """Do the work once it is this visitor's turn. Raises Refusal if that takes too long."""
        return await self._run_for(address_of(request), work)

    async def run_for_all(self, key: Hashable, work: Callable[[], bytes]) -> bytes:
        """Do the work once for all who ask for it meanwhile. Such work takes its turns as one visitor."""
        if key not in self._shared:
            self._shared[key] = asyncio.create_task(self._run_for("everyone", work))
            self._shared[key].add_done_callback(lambda _: self._shared.pop(key))
        return await asyncio.shield(self._shared[key])

    async def _run_for(self, client: str, work: Callable[[], T]) -> T:
        if self._turns.waiting(client) >= MOST_WAITING:
            raise _too_busy()
        ticket = self._turns.join(client)
        try:
            if not ticket.done():
                await asyncio.wait([asyncio.wrap_future(ticket)], timeout=PATIENCE_SECONDS)
            if not ticket.done():
                raise _too_busy()
            return await run_in_threadpool(work)
        finally:
            self._turns.leave(client, ticket)

    def in_turn(self, route: Callable[..., T]) -> Callable[..., Awaitable[T]]:
        """Return the route, changed to wait for its turn. It must have the parameter `request`."""

        async def waiting(**arguments: Any) -> T:
            return await self.run(arguments["request"], lambda: route(**arguments))

        # FastAPI finds the arguments by the signature.
        waiting.__signature__ = signature(route)  # type: ignore[attr-defined]
        return waiting


def _too_busy() -> Refusal:
    return Refusal(
        503, "the server is busy. Try again in a few seconds.", {"Retry-After": str(PATIENCE_SECONDS)}
    )


def address_of(request: Request) -> str:
    """Return the visitor's address. One IPv6 customer has a whole network of them."""
    host = request.client.host if request.client else ""
    try:
        ipv4 = ipaddress.IPv6Address(host).ipv4_mapped
        return str(ipv4 or ipaddress.IPv6Network((host, 64), strict=False))
    except ValueError:
        return host
