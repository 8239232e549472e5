"""The routes that need a token: uploading a bot, and reading what only its author may see."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from arena.base.errors import BadInput
from arena.ladder.uploads import Uploads
from arena.publish.own_bots import MOST_MATCHES
from arena.publish.site import Site
from arena.web import pages
from arena.web.links import Links
from arena.web.queueing import PageQueue
from arena.web.refusal import Refusal

_UPLOAD_SECONDS = 300
PRIVATE = {"Cache-Control": "no-store"}


def bot_routes(
    site: Site, uploads: Uploads | None, links: Callable[[int], Links], queue: PageQueue
) -> APIRouter:
    router = APIRouter()
    # An author sends one file at a time, which bounds the disk that unfinished uploads can fill.
    sending: set[str] = set()

    def open_uploads() -> Uploads:
        if uploads is None:
            raise Refusal(403, "this site is read-only. It takes uploads when it is started with --ladder.")
        return uploads

    def admitted(request: Request, at: datetime) -> str:
        author = author_of(site, request)
        _, why_shut = open_uploads().state(at)
        if why_shut:
            raise Refusal(403, why_shut)
        return author

    def take(author: str, name: str, file: UploadFile, arrived: datetime) -> dict[str, object]:
        try:
            submission = open_uploads().take(author, name, file.filename or "", file.file, arrived)
        except BadInput as error:
            raise Refusal(400, str(error)) from None
        fields = {key: getattr(submission, key) for key in ("name", "author", "version", "status")}
        return fields | {"submission": submission.id}

    @router.post("/api/bots")
    async def upload(request: Request) -> JSONResponse:
        open_uploads()
        author = await run_in_threadpool(admitted, request, datetime.now(UTC))
        if author in sending:
            raise Refusal(429, "another upload of yours is under way. Wait for it.", {"Retry-After": "1"})
        sending.add(author)
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                form = await request.form(max_files=1, max_fields=8)
            try:
                name, file = form.get("name", ""), form.get("file")
                if not isinstance(file, UploadFile) or not isinstance(name, str):
                    raise Refusal(400, 'send a multipart form with the bot as "file" and its name as "name".')
                fields = await run_in_threadpool(take, author, name.strip(), file, datetime.now(UTC))
            finally:
                await form.close()
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, "the upload did not arrive in full. Send it again.") from None
        finally:
            sending.discard(author)
        return JSONResponse(fields, 202, PRIVATE)

    @router.get("/api/me")
    def me(request: Request) -> JSONResponse:
        return JSONResponse(open_uploads().rights_of(author_of(site, request)), headers=PRIVATE)

    @router.get("/api/games/{name}.zip")
    def game(request: Request, name: str) -> Response:
        author_of(site, request)
        return Response(open_uploads().download(name), headers=PRIVATE, media_type="application/zip")

    @router.get("/api/bots/{name}")
    def bot(request: Request, name: str) -> JSONResponse:
        own_bot = site.own_bot(author_of(site, request), name)
        return JSONResponse(msgspec.to_builtins(own_bot), headers=PRIVATE)

    @router.delete("/api/bots/{name}")
    def remove(request: Request, name: str) -> Response:
        open_uploads().remove(author_of(site, request), name)
        return Response(status_code=204)

    @router.api_route("/me", methods=["GET", "HEAD"])
    @queue.in_turn
    def own_page(
        request: Request,
        most: Annotated[int, Query(ge=1, le=10_000)] = MOST_MATCHES,
        match: int | None = None,
    ) -> HTMLResponse:
        author, bots = None, []
        if "authorization" in request.headers:
            author = author_of(site, request)
            bots = site.own_page(author, most, match)
        return HTMLResponse(pages.member_page(links(0), author, bots, most, match), headers=PRIVATE)

    return router


def author_of(site: Site, request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    author = site.author_of(secret.strip()) if scheme.lower() == "bearer" else None
    if author:
        return author
    problem = "the token is unknown or revoked" if secret else "this needs `Authorization: Bearer TOKEN`"
    raise Refusal(401, f"{problem}. Ask the organiser for a token.", {"WWW-Authenticate": "Bearer"})
