"""The live site: its routes, and how errors become responses."""

import re
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from arena.base.errors import ArenaError
from arena.base.text import one_line
from arena.ladder.uploads import NotAllowed, TooSoon, Uploads
from arena.play.lobby import Full, Lobby
from arena.play.seating import Unfit
from arena.publish.refusals import NotShown, NotYours
from arena.publish.site import Site
from arena.web import pages
from arena.web.bot_routes import bot_routes
from arena.web.guard import Guard
from arena.web.links import Links
from arena.web.play_routes import play_routes
from arena.web.public_routes import public_routes
from arena.web.queueing import PageQueue
from arena.web.refusal import Refusal


def make_app(
    home_path: Path, uploads: Uploads | None, log: Callable[[str], None], lobby: Lobby | None = None
) -> ASGIApp:
    """Return the site's application. Without `uploads` it takes no bots, and without `lobby` nobody plays.

    `log` receives the errors that only the organiser can fix.
    """
    # FastAPI's own pages load from a CDN, and its redirects would lose a proxy's scheme and path.
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    site = Site(home_path)
    links = partial(Links, has_play=lobby is not None)
    queue = PageQueue()
    at_home = lobby.seating.games_at_home if lobby else []
    app.include_router(public_routes(site, uploads, links, queue, at_home))
    app.include_router(bot_routes(site, uploads, links, queue))
    if lobby:
        app.include_router(play_routes(site, lobby, links, queue))
    app.mount("/static", StaticFiles(directory=pages.STATIC))

    def answer(request: Request, error: Exception) -> Response:
        if isinstance(error, ArenaError | OSError):
            log(f"{one_line(request.scope['path'])}: {error}")
        path = request.scope["raw_path"]
        is_not_found = isinstance(error, HTTPException) and error.status_code == 404
        if is_not_found and re.search(rb"[^/]/$", path):
            # Redirect to the same address without its last slash.
            last = path.split(b"/")[-2].decode("latin-1")
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"../{last}?{query}".removesuffix("?"), 308)
        depth = max(0, path.count(b"/") - 1)
        return _response(path, _as_refusal(error), links(depth))

    for kind in (
        Refusal,
        NotShown,
        NotYours,
        NotAllowed,
        TooSoon,
        Unfit,
        Full,
        HTTPException,
        RequestValidationError,
        ArenaError,
        OSError,
    ):
        app.add_exception_handler(kind, answer)
    return Guard(app, uploads.allowance.upload_mb if uploads else 0)


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case NotShown():
            return Refusal(404, str(error))
        case NotAllowed() | NotYours():
            return Refusal(403, str(error))
        case Unfit():
            return Refusal(400, str(error))
        case Full():
            return Refusal(429, str(error))
        case TooSoon():
            return Refusal(429, str(error), {"Retry-After": str(error.seconds)})
        case RequestValidationError() | HTTPException(status_code=404):
            return Refusal(404, "there is nothing at this address.")
        case HTTPException():
            return Refusal(error.status_code, error.detail, error.headers or {})
    return Refusal(
        503, "the server cannot do that now. Try again, or tell the organiser, whose log says why."
    )


def _response(path: bytes, refusal: Refusal, links: Links) -> Response:
    if path.startswith(b"/api/"):
        return JSONResponse({"error": str(refusal)}, refusal.status, refusal.headers)
    html = pages.problem_page(links, HTTPStatus(refusal.status).phrase.capitalize(), str(refusal))
    return HTMLResponse(html, refusal.status, refusal.headers)
