"""The routes that need a token: uploading a bot, and reading what only its author may."""

import asyncio
from pathlib import Path
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.ladder.uploads import Uploads, bots_of, owns
from arena.publish.members import Members
from arena.publish.own_bots import MOST_MATCHES, owners_view
from arena.store import roster, tokens
from arena.store.freezing import PublicHome
from arena.store.home import Home
from arena.store.roster import Submission
from arena.web import pages
from arena.web.links import Links
from arena.web.refusal import Refusal

_UPLOAD_SECONDS = 300
_PRIVATE = {"Cache-Control": "no-store"}


def bot_routes(home_path: Path, members: Members, uploads: Uploads | None) -> APIRouter:
    router = APIRouter()
    # An author sends one file at a time, which bounds the disk that unfinished uploads can fill.
    sending: set[str] = set()

    def open_uploads() -> Uploads:
        if uploads is None:
            raise Refusal(403, "this site is read-only. It takes uploads when it is started with --ladder.")
        return uploads

    def admitted(request: Request) -> str:
        with Home(home_path, create=False) as home:
            author = _author(home, request)
            open_uploads().require_open(home)
        return author

    def take(author: str, name: str, file: UploadFile) -> Submission:
        with Home(home_path) as home:
            try:
                return open_uploads().take(home, author, name, file.filename or "", file.file)
            except BadInput as error:
                raise Refusal(400, str(error)) from None

    @router.post("/api/bots")
    async def upload(request: Request) -> JSONResponse:
        open_uploads()
        author = await run_in_threadpool(admitted, request)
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
                submission = await run_in_threadpool(take, author, name.strip(), file)
            finally:
                await form.close()
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, "the upload did not arrive in full. Send it again.") from None
        finally:
            sending.discard(author)
        fields = {key: getattr(submission, key) for key in ("name", "author", "version", "status")}
        return JSONResponse(fields | {"submission": submission.id}, 202, _PRIVATE)

    @router.get("/api/me")
    def me(request: Request) -> JSONResponse:
        allowance = open_uploads().allowance
        with Home(home_path) as home:
            author = _author(home, request)
            own = bots_of(home, author)
        rights = {
            "author": author,
            "bots": [listing.name for listing in own],
            "max_bots": allowance.bots,
            "max_mb": allowance.upload_mb,
            "wait_seconds": open_uploads().wait_seconds(own),
        }
        return JSONResponse(rights, headers=_PRIVATE)

    @router.get("/api/bots/{name}")
    def bot(request: Request, name: str) -> JSONResponse:
        with PublicHome(home_path) as home:
            author = _author(home, request)
            listing = roster.find(home, name)
            if listing is None:
                raise Refusal(404, f"no bot {quoted(name)} is submitted. Check the name.")
            if not owns(author, listing):
                raise Refusal(403, f"{listing.name} belongs to another author, and its output is private.")
            return JSONResponse(msgspec.to_builtins(owners_view(home, listing)), headers=_PRIVATE)

    @router.api_route("/me", methods=["GET", "HEAD"])
    def own_page(
        request: Request,
        most: Annotated[int, Query(ge=1, le=10_000)] = MOST_MATCHES,
        match: int | None = None,
    ) -> HTMLResponse:
        author, bots = None, []
        if "authorization" in request.headers:
            with PublicHome(home_path) as home, home.reading():
                author = _author(home, request)
                bots = [members.own_bot(home, listing, most, match) for listing in bots_of(home, author)]
        return HTMLResponse(pages.member_page(Links(0), author, bots, most, match), headers=_PRIVATE)

    return router


def _author(home: Home, request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (author := tokens.author_of(home, secret.strip())):
        return author
    problem = "the token is unknown or revoked" if secret else "this needs `Authorization: Bearer TOKEN`"
    raise Refusal(401, f"{problem}. Ask the organiser for a token.", {"WWW-Authenticate": "Bearer"})
