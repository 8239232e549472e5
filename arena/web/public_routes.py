"""The pages and the JSON that anyone may read."""

import json
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from arena.base.errors import BadInput
from arena.base.text import listed, quoted
from arena.boards.export import match_json, to_json
from arena.boards.rendering import boards_json
from arena.bots.starters import KITS, packed_kit
from arena.ladder.uploads import Uploads
from arena.publish import samples
from arena.publish.snapshot import Snapshot, Snapshots, public_tournaments
from arena.store import matches, tournaments
from arena.store.browsing import Only
from arena.store.freezing import PublicHome
from arena.store.home import Home
from arena.store.matches import Match
from arena.web import guides, pages
from arena.web.links import Links
from arena.web.refusal import Refusal

_HTML = "text/html; charset=utf-8"
_JSON = "application/json"
_WITH_LEADERS = 12
_LAST_PAGE = 10_000


def public_routes(home_path: Path, snapshots: Snapshots, uploads: Uploads | None) -> APIRouter:
    router = APIRouter()

    def get(path: str) -> Callable[[Callable[..., object]], object]:
        return router.api_route(path, methods=["GET", "HEAD"])

    def open_home() -> Home:
        return PublicHome(home_path)

    async def cached(
        request: Request, name: str, key: str, render: Callable[[Snapshot], str], media_type: str = _HTML
    ) -> Response:
        snapshot = snapshots.at_hand(name)
        # Handing a request to a thread triples its cost, from 0.3 to 0.9 ms, so a cached body skips that.
        body = snapshot.rendered.get(key) if snapshot else None
        body = body or await run_in_threadpool(lambda: snapshots.get(name).once(key, render))
        return _answer(request, body, media_type)

    @get("/")
    def index(request: Request) -> Response:
        with open_home() as home:
            known = public_tournaments(home)
        latest = [snapshots.get(each.name) for each in known[:_WITH_LEADERS]]
        return _answer(request, pages.index_page(Links(0), latest, known[_WITH_LEADERS:]), _HTML)

    @get("/tournaments/{name}")
    async def tournament(request: Request, name: str) -> Response:
        def render(snapshot: Snapshot) -> str:
            with open_home() as home:
                return pages.tournament_page(Links(1), snapshot, samples.to_watch(home, snapshot))

        return await cached(request, name, "page", render)

    @get("/tournaments/{name}/screen")
    async def screen(request: Request, name: str) -> Response:
        return await cached(request, name, "screen", lambda snapshot: pages.screen_page(Links(2), snapshot))

    @get("/tournaments/{name}/bots/{bot_name}")
    def bot(
        request: Request,
        name: str,
        bot_name: str,
        page: Annotated[int, Query(ge=1, le=_LAST_PAGE)] = 1,
        only: Only = "",
        against: str = "",
    ) -> Response:
        snapshot, wanted = snapshots.get(name), samples.Filter(only, against, page)
        versions = snapshot.versions_of(bot_name)
        if not versions:
            raise Refusal(404, f"{quoted(bot_name)} has not played in {snapshot.tournament.name}.")
        with open_home() as home, home.reading():
            played = samples.matches_of_bot(home, snapshot, versions[0], wanted)
            html = pages.bot_page(Links(3), home, snapshot, versions[0], played, wanted)
        return _answer(request, html, _HTML)

    @get("/matches/{match_id}")
    def replay(request: Request, match_id: int) -> Response:
        with open_home() as home:
            return _answer(request, pages.match_page(Links(1), home, _shown(home, match_id)), _HTML)

    @get("/rules")
    def rules(request: Request) -> Response:
        return _answer(request, pages.rules_page(Links(0)), _HTML)

    @get("/protocol")
    def protocol(request: Request) -> Response:
        return _answer(request, pages.protocol_page(Links(0)), _HTML)

    @get("/kits/{language}.zip")
    def kit(request: Request, language: str) -> Response:
        if language not in KITS:
            raise Refusal(404, f"there is no kit {quoted(language)}. Choose {listed(KITS, 'or')}.")
        return _answer(request, packed_kit(language), "application/zip")

    @lru_cache(1)
    def machine(minute: float) -> guides.Machine:
        """Asking takes a process, so an answer lasts for the minute."""
        return guides.machine()

    @get("/enter")
    def enter(request: Request) -> Response:
        entry = pages.Admission()
        if uploads:
            with open_home() as home:
                ladder = uploads.ladder
                entry = pages.Admission(ladder.public_name(home), uploads.allowance, ladder.why_shut(home))
            terms = [each.terms for each in ladder.settings.plan.divisions] if entry.ladder else []
            entry = entry._replace(divisions=terms, machine=machine(monotonic() // 60))
        return _answer(request, pages.enter_page(Links(0), entry), _HTML)

    @get("/api/tournaments")
    def tournaments_json(request: Request) -> Response:
        with open_home() as home, home.reading():
            found = [_summary(home, each) for each in public_tournaments(home)]
        return _answer(request, json.dumps(found), _JSON)

    @get("/api/tournaments/{name}/leaderboard")
    async def leaderboard_json(request: Request, name: str) -> Response:
        return await cached(
            request, name, "json", lambda snapshot: boards_json(snapshot.boards, snapshot.bracket), _JSON
        )

    @get("/api/matches/{match_id}")
    def one_match_json(request: Request, match_id: int) -> Response:
        with open_home() as home:
            return _answer(request, to_json(match_json(_shown(home, match_id), events=True)), _JSON)

    return router


def _summary(home: Home, tournament: tournaments.Tournament) -> dict[str, object]:
    keys = ("name", "kind", "commitment", "created_at", "ran_at", "closed_at")
    return {key: getattr(tournament, key) for key in keys} | {
        "title": tournament.shown_as,
        "frozen_at": tournament.freeze if tournament.is_frozen else None,
        "divisions": [each.terms.name for each in tournaments.divisions(home, tournament) if each.is_current],
        "matches": tournaments.match_count(home, tournament),
    }


def _shown(home: Home, match_id: int) -> Match:
    try:
        match = matches.get(home, match_id)
    except BadInput:
        match = None
    if match is None or not match.tournament.is_public:
        raise Refusal(404, f"there is no match {match_id}. A bot's page lists its matches.")
    if match.tournament.hides_cards:
        raise Refusal(
            404, f"match {match_id} stays hidden until its gauntlet is closed: others get its cards."
        )
    if not matches.is_revealable(home, match):
        raise Refusal(404, f"match {match_id} stays hidden until its deal has been played in every rotation.")
    return match


def _answer(request: Request, content: str | bytes, media_type: str) -> Response:
    body = content.encode() if isinstance(content, str) else content
    tag = f'"{len(body):x}-{zlib.crc32(body):x}"'
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={"ETag": tag})
    return Response(body, headers={"ETag": tag}, media_type=media_type)
