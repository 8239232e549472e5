"""The pages and the JSON that anyone may read."""

import json
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import sha256
from inspect import iscoroutinefunction
from pathlib import Path
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from arena.base.text import listed, quoted
from arena.boards.export import match_json, to_json
from arena.boards.rendering import boards_json
from arena.bots.names import name_key, tidy_name
from arena.bots.starters import KITS, card_kit, zipped
from arena.games import Game
from arena.ladder.uploads import Uploads
from arena.match.record import Division, loaded_games
from arena.publish import samples
from arena.publish.opponents import is_for_people
from arena.publish.site import Site
from arena.publish.snapshot import Snapshot
from arena.publish.views import MatchView
from arena.referees import shelf
from arena.referees.kits import kit_for, kit_languages
from arena.web import guides, pages
from arena.web.links import Links
from arena.web.queueing import PageQueue
from arena.web.refusal import Refusal

_HTML = "text/html; charset=utf-8"
_JSON = "application/json"
_ZIP = "application/zip"
_WITH_LEADERS = 12
_LAST_PAGE = 10_000
_KEPT_BYTES = 64 * 1024 * 1024


class _Replays:
    """The replays that were asked for last. Only the queue's one page at a time uses them."""

    def __init__(self) -> None:
        self._bodies: dict[bytes, bytes] = {}
        self._size = 0

    def get(self, form: str, view: MatchView, render: Callable[[MatchView], str]) -> bytes:
        # The key is all that the page is made from, so no `forget` or `void` can leave a stale one.
        key = sha256(ascii((form, view)).encode()).digest()
        body = self._bodies.pop(key, None)
        if body is None:
            body = render(view).encode()
            self._size += len(body)
        self._bodies[key] = body
        while self._size > _KEPT_BYTES:
            oldest = next(iter(self._bodies))
            self._size -= len(self._bodies.pop(oldest))
        return body


def public_routes(
    site: Site,
    uploads: Uploads | None,
    links: Callable[[int], Links],
    queue: PageQueue,
    at_home: Sequence[Game],
) -> APIRouter:
    router = APIRouter()
    snapshots = site.snapshots
    replays = _Replays()

    def get(path: str) -> Callable[[Callable[..., object]], object]:
        """Return a decorator that adds a route. One that is not async waits for its turn in the queue."""
        add = router.api_route(path, methods=["GET", "HEAD"])
        return lambda route: add(route if iscoroutinefunction(route) else queue.in_turn(route))

    def games_on_show() -> list[Division]:
        """Return a division for each game of the public tournaments. The ladder's come first."""
        ladder = []
        if uploads:
            public_name, _ = uploads.state()
            if public_name:
                ladder = [planned.terms for planned in uploads.ladder.settings.plan.divisions]
        found: dict[str, Division] = {}
        for terms in [*ladder, *site.games()]:
            found.setdefault(terms.game, terms)
        return list(found.values())

    async def cached(
        request: Request, name: str, key: str, render: Callable[[Snapshot], str], media_type: str = _HTML
    ) -> Response:
        snapshot = snapshots.at_hand(name)
        # Handing a request to a thread triples its cost, from 0.3 to 0.9 ms, so a cached body skips that.
        body = snapshot.rendered.get(key) if snapshot else None

        def renew() -> bytes:
            return snapshots.get(name).once(key, render)

        if not body and snapshots.has(name):
            body = await queue.run_for_all((name_key(name), key), renew)
        body = body or await queue.run(request, renew)
        return _answer(request, body, media_type)

    @get("/")
    def index(request: Request) -> Response:
        known = site.tournaments()
        latest = [snapshots.get(info.name) for info in known[:_WITH_LEADERS]]
        return _answer(request, pages.index_page(links(0), latest, known[_WITH_LEADERS:]), _HTML)

    @get("/tournaments/{name}")
    async def tournament(request: Request, name: str) -> Response:
        def render(snapshot: Snapshot) -> str:
            return pages.tournament_page(links(1), snapshot, site.to_watch(snapshot))

        return await cached(request, name, "page", render)

    @get("/tournaments/{name}/screen")
    async def screen(request: Request, name: str) -> Response:
        return await cached(request, name, "screen", lambda snapshot: pages.screen_page(links(2), snapshot))

    @get("/tournaments/{name}/bots/{bot_name}")
    def bot(
        request: Request,
        name: str,
        bot_name: str,
        page: Annotated[int, Query(ge=1, le=_LAST_PAGE)] = 1,
        only: samples.Only = "",
        against: str = "",
    ) -> Response:
        wanted = samples.Filter(only, against, page)
        view, here = site.bot(name, bot_name, wanted), links(3)
        way_to_play = site.way_to_play(view) if here.has_play else {}
        return _answer(request, pages.bot_page(here, view, wanted, way_to_play), _HTML)

    @get("/matches/{match_id}")
    def replay(request: Request, match_id: int) -> Response:
        body = replays.get("page", site.match(match_id), lambda view: pages.match_page(links(1), view))
        return _answer(request, body, _HTML)

    @get("/rules")
    def rules(request: Request, game: str = "") -> Response:
        shown = games_on_show()
        sections = guides.rules(shown, only=game, at_home=at_home)
        if not sections:
            raise Refusal(
                404, f"there is no game {quoted(game)} here. The Rules page has those that are played."
            )
        for_bots = {terms.game for terms in shown if not is_for_people(terms)}
        return _answer(request, pages.rules_page(links(0), sections, for_bots), _HTML)

    @get("/protocol")
    def protocol(request: Request) -> Response:
        return _answer(request, pages.protocol_page(links(0), games_on_show()), _HTML)

    for address, file in guides.protocol_files().items():
        get(f"/{address}")(_file_route(file))

    @get("/kits/{language}.zip")
    def kit(request: Request, language: str) -> Response:
        if language not in KITS:
            raise Refusal(404, f"there is no kit {quoted(language)}. Choose {listed(KITS, 'or')}.")
        return _answer(request, zipped(card_kit(language), f"my-{language}-bot"), _ZIP)

    @get("/kits/{game}/{language}.zip")
    def kit_of_game(request: Request, game: str, language: str) -> Response:
        for found in loaded_games(games_on_show()):
            if tidy_name(found.name) == game and language in kit_languages(found):
                return _answer(request, zipped(kit_for(found, language), f"my-{language}-bot"), _ZIP)
        raise Refusal(404, "there is no such kit. The Enter page lists them.")

    @get("/viewers/{game_key}.html")
    def viewer(request: Request, game_key: str) -> Response:
        file = shelf.viewer_of(game_key)
        if file is None:
            raise Refusal(404, "there is no such viewer.")
        response = _answer(request, pages.viewer_page(file), _HTML)
        policy = f"{pages.VIEWER_POLICY}; sandbox allow-scripts; frame-ancestors 'self'"
        response.headers["Content-Security-Policy"] = policy
        return response

    @lru_cache(1)
    def machine(minute: float) -> guides.Machine:
        """Return what this machine can run. Finding out starts a process, so it is cached for the minute."""
        return guides.machine()

    @get("/enter")
    def enter(request: Request) -> Response:
        admission = pages.Admission()
        if uploads:
            name, why_shut = uploads.state()
            terms = [planned.terms for planned in uploads.ladder.settings.plan.divisions] if name else []
            admission = pages.Admission(
                ladder=name,
                allowance=uploads.allowance,
                why_shut=why_shut,
                divisions=terms,
                machine=machine(monotonic() // 60),
            )
        return _answer(request, pages.enter_page(links(0), admission, games_on_show()), _HTML)

    @get("/api/tournaments")
    def tournaments_json(request: Request) -> Response:
        return _answer(request, json.dumps(site.summaries()), _JSON)

    @get("/api/tournaments/{name}/leaderboard")
    async def leaderboard_json(request: Request, name: str) -> Response:
        def render(snapshot: Snapshot) -> str:
            return boards_json(snapshot.boards, snapshot.tournament.standings)

        return await cached(request, name, "json", render, _JSON)

    @get("/api/matches/{match_id}")
    def one_match_json(request: Request, match_id: int) -> Response:
        def render(view: MatchView) -> str:
            return to_json(match_json(view.match, events=True))

        return _answer(request, replays.get("json", site.match(match_id), render), _JSON)

    return router


def _file_route(file: Path) -> Callable[[Request], Response]:
    def route(request: Request) -> Response:
        return _answer(request, file.read_bytes(), _JSON if file.suffix == ".json" else "text/plain")

    return route


def _answer(request: Request, content: str | bytes, media_type: str) -> Response:
    body = content.encode() if isinstance(content, str) else content
    tag = f'"{len(body):x}-{zlib.crc32(body):x}"'
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={"ETag": tag})
    return Response(body, headers={"ETag": tag}, media_type=media_type)
