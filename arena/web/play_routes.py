"""The routes by which a person plays against bots."""

import asyncio
import json
from collections.abc import Callable
from time import monotonic
from typing import Annotated, TypeVar

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from arena.base.text import listed
from arena.play.live import LiveMatch, Shown
from arena.play.lobby import Lobby
from arena.play.seating import Wish
from arena.publish.site import Site
from arena.web import pages
from arena.web.bot_routes import PRIVATE, author_of
from arena.web.links import Links
from arena.web.queueing import PageQueue, address_of
from arena.web.refusal import Refusal

T = TypeVar("T")

_MOST_BYTES = 4096
# A longer wait would hold up the server's shutdown.
_WAIT_SECONDS = 1.5
_TICK_SECONDS = 0.02


class _Move(msgspec.Struct):
    frames: int
    """How many frames the browser has. A move from an old tab, or a second click, has too few."""
    move: str


def play_routes(site: Site, lobby: Lobby, links: Callable[[int], Links], queue: PageQueue) -> APIRouter:
    router = APIRouter()

    def member(request: Request) -> str | None:
        return author_of(site, request) if "authorization" in request.headers else None

    @router.api_route("/play", methods=["GET", "HEAD"])
    def choose() -> HTMLResponse:
        return HTMLResponse(pages.lobby_page(links(0)))

    @router.get("/play/{key}")
    def table(key: str) -> HTMLResponse:
        return HTMLResponse(pages.table_page(links(1), key, lobby.find(key)), headers=PRIVATE)

    @router.get("/play/{key}/replay")
    @queue.in_turn
    def replay(request: Request, key: str) -> HTMLResponse:
        booking = lobby.find(key)
        if booking.match.afterwards is None:
            raise Refusal(404, "that match has no replay, since it has not been played to its end.")
        return HTMLResponse(
            pages.afterwards_page(links(2), booking, booking.match.afterwards), headers=PRIVATE
        )

    @router.get("/api/play")
    @queue.in_turn
    def offers(request: Request, match: int | None = None) -> JSONResponse:
        variants, opponents = lobby.seating.on_offer(member(request), match)
        games = [
            {
                "key": variant.key,
                "label": variant.label,
                "group": variant.group,
                "game": variant.game,
                "seats": [*variant.seats],
            }
            for variant in variants
        ]
        bots = [
            {"key": key, "group": group, "name": entrant.name, "games": entrant.games, "seats": entrant.seats}
            for key, group, entrant, *_ in opponents
        ]
        return JSONResponse({"games": games, "opponents": bots}, headers=PRIVATE)

    @router.post("/api/play")
    async def start(request: Request, replaces: str = "") -> JSONResponse:
        wish = await _read(request, Wish)

        def begin() -> str:
            return lobby.start(wish, member(request), address_of(request), replaces)

        key = await run_in_threadpool(begin)
        setup = lobby.find(key).match.setup
        title = f"{setup.division.game} against {listed(guest.bot.name for guest in setup.guests)}"
        return JSONResponse({"key": key, "title": title}, 201, PRIVATE)

    @router.get("/api/play/{key}")
    async def news(key: str, frames: Annotated[int, Query(ge=0)] = 0) -> Response:
        """Answer with what follows this many frames, as soon as there is any."""
        match = lobby.find(key).match
        ends_at = monotonic() + _WAIT_SECONDS
        while not _has_news(match.shown, frames) and monotonic() < ends_at:
            await asyncio.sleep(_TICK_SECONDS)
        return Response(_as_json(match, frames), headers=PRIVATE, media_type="application/json")

    @router.post("/api/play/{key}")
    async def move(request: Request, key: str) -> Response:
        wanted = await _read(request, _Move)
        if not lobby.find(key).match.make_move(wanted.frames, wanted.move):
            raise Refusal(409, "that move cannot be made now. Look at the table again.")
        return Response(status_code=204)

    @router.put("/api/play/{key}")
    def stay(key: str) -> Response:
        lobby.find(key).match.stay()
        return Response(status_code=204)

    @router.delete("/api/play/{key}")
    def leave(key: str) -> Response:
        lobby.leave(key)
        return Response(status_code=204)

    return router


async def _read(request: Request, shape: type[T]) -> T:
    # A page of another site cannot send this type without the browser asking us first.
    is_json = request.headers.get("content-type", "").partition(";")[0] == "application/json"
    if not (is_json and 0 < int(request.headers.get("content-length", 0)) <= _MOST_BYTES):
        raise Refusal(400, f"send up to {_MOST_BYTES} bytes as application/json.")
    try:
        return msgspec.json.decode(await request.body(), type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError, ClientDisconnect) as error:
        raise Refusal(400, f"the request cannot be read: {error}.") from None


def _has_news(shown: Shown, frames: int) -> bool:
    return shown.status != "waiting" or bool(shown.replay and len(shown.replay.frames) > frames)


def _as_json(match: LiveMatch, frames: int) -> str:
    shown = match.shown
    start, replay = 0, None
    if shown.replay:
        # The last frame is sent again, since the end of the match adds its result there.
        start = max(0, min(frames, len(shown.replay.frames)) - 1)
        replay = {**vars(shown.replay), "frames": shown.replay.frames[start:]}
    more = {"replay": replay, "start": start, "forfeits": match.forfeits, "seconds_left": match.seconds_left}
    return json.dumps(vars(shown) | more, default=vars, separators=(",", ":"))
