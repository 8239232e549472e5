"""The pages as HTML. The server and the static report differ only in their links and matches."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2

from arena.base.text import counted, one_line, printable
from arena.boards import brackets, remarks, rendering, story
from arena.boards.mistakes import FALLIBLE
from arena.boards.rated import Rated
from arena.bots.names import name_key
from arena.bots.starters import KITS
from arena.games.catalogue import BUILT_IN
from arena.ladder.uploads import Allowance
from arena.match.record import Division, Fault
from arena.publish.members import OwnBot
from arena.publish.samples import PER_PAGE, Filter, MatchLink
from arena.publish.snapshot import Snapshot
from arena.store import browsing, matches
from arena.store.home import Home, to_the_minute
from arena.store.matches import Match
from arena.store.streaks import cited_match
from arena.store.tournaments import Entrant, Tournament
from arena.web import guides, plots
from arena.web.frames import replay_of
from arena.web.labels import short_names
from arena.web.links import Links

STATIC = Path(__file__).with_name("static")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)

_MOST_FORFEITS = 10


class Admission(NamedTuple):
    """How a bot gets in. The default is a site that takes no uploads."""

    ladder: str = ""
    allowance: Allowance | None = None
    why_shut: str = ""
    divisions: Sequence[Division] = ()
    machine: guides.Machine | None = None


class ForfeitRow(NamedTuple):
    match: Match
    fault: Fault
    is_revealable: bool


def index_page(links: Links, latest: Sequence[Snapshot], earlier: Sequence[Tournament]) -> str:
    return _render("index.html", links, "Tournaments", latest=latest, earlier=earlier)


def tournament_page(links: Links, snapshot: Snapshot, watch: Mapping[str, Sequence[MatchLink]]) -> str:
    """`watch` has some matches of each division."""
    section = "" if links.is_live else "Leaderboard"
    return _render("tournament.html", links, section, snapshot=snapshot, watch=watch)


def screen_page(links: Links, snapshot: Snapshot) -> str:
    return _render("screen.html", links, snapshot=snapshot)


def bot_page(
    links: Links,
    home: Home,
    snapshot: Snapshot,
    entrant: Entrant,
    played: Sequence[MatchLink],
    wanted: Filter,
) -> str:
    """On the live site, `played` has one more than a page if there is a next one."""
    forfeits = []
    for match_id in browsing.latest_forfeits(home, entrant.id, _MOST_FORFEITS):
        match = matches.get(home, match_id)
        fault = next(each for each in match.record.faults if match.entrants[each.seat].id == entrant.id)
        forfeits.append(ForfeitRow(match, fault, matches.is_revealable(home, match)))
    own = [
        table for found in snapshot.tables.values() for table in found.every if entrant.id in table.entrants
    ]
    company = {snapshot.entrants[each].name for table in own for each in table.entrants} - {entrant.name}
    return _render(
        "bot.html",
        links,
        snapshot=snapshot,
        entrant=entrant,
        results=snapshot.rows_of(entrant),
        missing=snapshot.missing_of(home, entrant),
        versions=snapshot.compared(home, snapshot.versions_of(entrant.name)),
        forfeits=forfeits,
        all_forfeits=sum(each.number for each in matches.forfeits(home, entrant.id)),
        opponents=sorted(company, key=name_key),
        played=played[:PER_PAGE] if links.is_live else played,
        wanted=wanted,
        has_more=links.is_live and len(played) > PER_PAGE,
    )


def member_page(
    links: Links, author: str | None, bots: Sequence[OwnBot], most: int, match_id: int | None
) -> str:
    """Without an author, it asks for the token."""
    return _render("me.html", links, "My bots", author=author, bots=bots, most=most, asked=match_id)


def match_page(links: Links, home: Home, match: Match) -> str:
    """The caller has made sure that the match may be shown."""
    names = match.names
    replay = replay_of(match.division, match.deal, match.record, names)
    others = [
        each.id for each in browsing.rotations(home, match.table_id, match.deal_number) if each.id != match.id
    ]
    is_drawn = replay.frames[0].table is not None
    game = match.division.load_game()
    return _render(
        "match.html", links, match=match, game=game, replay=replay, rotations=others, is_drawn=is_drawn
    )


def rules_page(links: Links) -> str:
    return _render("rules.html", links, "Rules", rules=guides.rules())


def protocol_page(links: Links) -> str:
    return _render("protocol.html", links, "Protocol", text=guides.protocol(), examples=guides.examples())


def enter_page(links: Links, entry: Admission) -> str:
    return _render("enter.html", links, "Enter", entry=entry, is_open=entry.allowance and not entry.why_shut)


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
        "first_game": BUILT_IN[0].name,
        "zip": zip,
        "counted": counted,
        "describe": story.describe,
        "rank_text": rendering.rank_text,
        "rating_text": rendering.rating_text,
        "scores_by_row": rendering.scores_by_row,
        "void_text": rendering.void_text,
        "to_the_minute": to_the_minute,
        "brackets": brackets,
        "remarks": _remarks,
        "axis_for": plots.axis_for,
        "shade": plots.shade,
        "whole_percent": plots.whole_percent,
        "short_names": short_names,
        "rules_in_words": guides.rules_in_words,
        "cited_match": cited_match,
        "kits": KITS,
        "fallible": FALLIBLE,
    }
    environment.filters |= {
        "one_line": one_line,
        "printable": printable,
        "thousands": "{:,}".format,
        "percent": "{:.0%}".format,
    }
    return environment
