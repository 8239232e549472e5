"""The pages as HTML. The server and the static report differ only in their links and matches."""

from collections.abc import Container, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec
from markupsafe import Markup

from arena.base.labels import short_names
from arena.base.text import counted, decode_text, one_line, printable
from arena.base.timestamps import to_the_minute
from arena.boards import remarks, rendering, story
from arena.boards.mistakes import FALLIBLE
from arena.boards.rated import Rated
from arena.bots.starters import KITS
from arena.formats.ties import points_text
from arena.games.catalogue import BUILT_IN
from arena.ladder.uploads import Allowance
from arena.match.record import Division
from arena.model.tournament import TournamentInfo
from arena.play.afterwards import Afterwards
from arena.play.lobby import Booking
from arena.play.redeal import can_redeal
from arena.publish.members import OwnBot
from arena.publish.samples import PER_PAGE, Filter, MatchLink
from arena.publish.snapshot import Snapshot
from arena.publish.step_frames import any_replay_of
from arena.publish.views import BotView, MatchView
from arena.referees.kits import name_in_manifest
from arena.web import guides, plots
from arena.web.links import Links

STATIC = Path(__file__).with_name("static")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'"
)
VIEWER_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data: blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; media-src data: blob:; connect-src data: blob:; "
    "form-action 'none'; base-uri 'none'"
)


class Admission(NamedTuple):
    """How a bot gets in. The default is a site that takes no uploads."""

    ladder: str = ""
    allowance: Allowance | None = None
    why_shut: str = ""
    divisions: Sequence[Division] = ()
    machine: guides.Machine | None = None


def index_page(links: Links, latest: Sequence[Snapshot], earlier: Sequence[TournamentInfo]) -> str:
    return _render("index.html", links, "Tournaments", latest=latest, earlier=earlier)


def tournament_page(links: Links, snapshot: Snapshot, watch: Mapping[str, Sequence[MatchLink]]) -> str:
    """Return the tournament's page. `watch` has some matches of each division."""
    section = "" if links.is_live else "Leaderboard"
    return _render("tournament.html", links, section, snapshot=snapshot, watch=watch)


def screen_page(links: Links, snapshot: Snapshot) -> str:
    return _render("screen.html", links, snapshot=snapshot)


def bot_page(links: Links, view: BotView, wanted: Filter, way_to_play: Mapping[str, object] = {}) -> str:
    """Return the bot's page. On the live site, an extra match in `view` means that there is a next page."""
    snapshot, entrant = view.snapshot, view.entrant
    shown = view._replace(played=view.played[:PER_PAGE]) if links.is_live else view
    return _render(
        "bot.html",
        links,
        **shown._asdict(),
        results=snapshot.rows_of(entrant),
        missing=snapshot.missing_of(entrant),
        versions=snapshot.compared(snapshot.versions_of(entrant.name)),
        wanted=wanted,
        way_to_play=way_to_play,
        has_more=len(shown.played) < len(view.played),
    )


def member_page(
    links: Links, author: str | None, bots: Sequence[OwnBot], most: int, match_id: int | None
) -> str:
    """Return the member's own page. Without an author, the page asks for the token."""
    return _render("me.html", links, "My bots", author=author, bots=bots, most=most, asked=match_id)


def match_page(links: Links, view: MatchView) -> str:
    match = view.match
    replay = any_replay_of(match.division, match.deal, match.record, match.names)
    return _render(
        "match.html",
        links,
        match=match,
        game=match.division.load_game(),
        replay=replay,
        rotations=[match_id for match_id in view.rotations if links.match(match_id)],
        can_resume=links.has_play and can_redeal(match.division, match.deal, match.record.moves),
    )


def lobby_page(links: Links) -> str:
    return _render("lobby.html", links, "Play")


def table_page(links: Links, key: str, booking: Booking) -> str:
    setup = booking.match.setup
    wish = msgspec.to_builtins(booking.wish)
    return _render(
        "table.html", links, "Play", key=key, setup=setup, wish=wish, game=setup.division.load_game()
    )


def afterwards_page(links: Links, booking: Booking, afterwards: Afterwards) -> str:
    setup = booking.match.setup
    return _render(
        "afterwards.html",
        links,
        "Play",
        setup=setup,
        wish=msgspec.to_builtins(booking.wish),
        game=setup.division.load_game(),
        replay=any_replay_of(setup.division, afterwards.deal, afterwards.record, setup.names),
        **afterwards._asdict(),
    )


def rules_page(links: Links, sections: Sequence[tuple[str, Markup]], for_bots: Container[str] = ()) -> str:
    """Return the page of the rules. `for_bots` are the games that no person can play."""
    return _render("rules.html", links, "Rules", rules=sections, for_bots=for_bots)


def protocol_page(links: Links, played: Sequence[Division]) -> str:
    return _render(
        "protocol.html",
        links,
        "Protocol",
        text=guides.protocol(links.page("rules")),
        examples=guides.examples(played),
    )


def enter_page(links: Links, admission: Admission, played: Sequence[Division]) -> str:
    games = {terms.game: terms for terms in admission.divisions or played}
    offers = guides.offers(list(games.values()))
    return _render(
        "enter.html",
        links,
        "Enter",
        admission=admission,
        is_open=admission.allowance and not admission.why_shut,
        offers=offers,
        divisions=admission.divisions or played,
        first_game=next(iter(games), BUILT_IN[0].name),
        has_cards=len(offers) < len(games) or not games,
    )


def viewer_page(file: Path) -> str:
    """Return a game's viewer.html, behind a policy that it cannot loosen. A static host sends no header."""
    policy = f'<meta http-equiv="Content-Security-Policy" content="{VIEWER_POLICY}">'
    return f'<!doctype html><meta charset="utf-8">{policy}{decode_text(file.read_bytes())}'


def problem_page(links: Links, heading: str, message: str) -> str:
    return _render("problem.html", links, heading=heading, message=message[:1].upper() + message[1:])


def _remarks(rated: Rated) -> list[str]:
    # A remark's command needs the organiser's home, so a visitor gets only its words.
    return [remark.text for remark in remarks.remarks(rated, pairs_at="the heat map")]


def _render(template: str, links: Links, section: str = "", **values: object) -> str:
    return _templates().get_template(template).render(links=links, section=section, **values)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": vars}
    environment.globals |= {
        "policy": POLICY,
        "zip": zip,
        "counted": counted,
        "describe": story.describe,
        "rank_text": rendering.rank_text,
        "rating_text": rendering.rating_text,
        "mean_score_text": rendering.mean_score_text,
        "scores_by_row": rendering.scores_by_row,
        "void_text": rendering.void_text,
        "to_the_minute": to_the_minute,
        "points_text": points_text,
        "remarks": _remarks,
        "axis_for": plots.axis_for,
        "shade": plots.shade,
        "whole_percent": plots.whole_percent,
        "short_names": short_names,
        "rules_in_words": guides.rules_in_words,
        "kits": KITS,
        "name_in_manifest": name_in_manifest,
        "fallible": FALLIBLE,
    }
    environment.filters |= {
        "one_line": one_line,
        "printable": printable,
        "thousands": "{:,}".format,
        "percent": "{:.0%}".format,
        "signed": lambda share: f"{share:+z.0%}".replace("-", "−").replace("+0%", "0%"),
    }
    return environment
