"""The pages as HTML. The server and the static report differ only in their links and matches."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.boards.rated import Rated
from arena.errors import SetupError
from arena.games import game_names, get_game
from arena.games.catalogue import BUILT_IN
from arena.games.narration import rules_markdown
from arena.ladder.uploads import Allowance
from arena.match.record import Fault
from arena.report import brackets, formats, remarks, story
from arena.store import matches, site, tables
from arena.store.home import Home, to_the_minute
from arena.store.matches import Match
from arena.store.tournaments import Entrant, Tournament
from arena.text import counted, one_line
from arena.web import plots
from arena.web.frames import replay_of
from arena.web.links import Links
from arena.web.samples import MatchLink
from arena.web.snapshot import Snapshot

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


def bot_page(
    links: Links,
    home: Home,
    snapshot: Snapshot,
    entrant: Entrant,
    played: Sequence[MatchLink],
    *,
    page: int = 1,
    has_more: bool = False,
) -> str:
    results = [
        (rated, row) for rated in snapshot.shown for row in rated.board.rows if row.bot == entrant.name
    ]
    forfeits = []
    for match_id in site.latest_forfeits(home, entrant.id, _MOST_FORFEITS):
        match = matches.get(home, match_id)
        fault = next(each for each in match.record.faults if match.entrants[each.seat].id == entrant.id)
        forfeits.append(ForfeitRow(match, fault, matches.is_revealable(home, match)))
    return _render(
        "bot.html",
        links,
        snapshot=snapshot,
        entrant=entrant,
        results=results,
        versions=[(each, *_totals(home, snapshot, each)) for each in snapshot.versions_of(entrant.name)],
        forfeits=forfeits,
        played=played,
        page=page,
        has_more=has_more,
    )


def match_page(links: Links, home: Home, match: Match) -> str:
    """The caller has made sure that the match may be shown."""
    names = match.names
    replay = replay_of(match.division, match.deal, match.record, names)
    others = [
        each.id for each in site.rotations(home, match.table_id, match.deal_number) if each.id != match.id
    ]
    is_drawn = replay.frames[0].table is not None
    return _render("match.html", links, match=match, replay=replay, rotations=others, is_drawn=is_drawn)


def rules_page(links: Links) -> str:
    return _render("rules.html", links, "Rules", rules=_rules())


def enter_page(links: Links, entry: Admission) -> str:
    return _render("enter.html", links, "Enter", entry=entry, is_open=entry.allowance and not entry.why_shut)


def problem_page(links: Links, heading: str, message: str) -> str:
    return _render("problem.html", links, heading=heading, message=message[:1].upper() + message[1:])


def _totals(home: Home, snapshot: Snapshot, entrant: Entrant) -> tuple[int, int]:
    """Its matches and its wins, against every version of every opponent."""
    played = won = 0
    for table in (table for found in snapshot.tables.values() for table in found.every):
        for index in (index for index, each in enumerate(table.entrants) if each == entrant.id):
            tally = tables.tally_of(home, table)
            played += tally.matches
            won += tally.wins[index]
    return played, won


@cache
def _rules() -> Markup:
    sections = []
    for name in game_names():
        try:
            sections += re.split(r"^(?=## )", rules_markdown(get_game(name)), flags=re.MULTILINE)
        except SetupError:
            sections.append(f"## {name}\n\nThis game could not be loaded.")
    # The games share a section, which is kept at its last place.
    distinct = reversed(dict.fromkeys(section.strip() for section in reversed(sections)))
    # This preset leaves a plug-in's HTML as text.
    return Markup(MarkdownIt("js-default").render("\n\n".join(distinct)))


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
        "rank_text": formats.rank_text,
        "rating_text": formats.rating_text,
        "scores_by_row": formats.scores_by_row,
        "void_text": formats.void_text,
        "to_the_minute": to_the_minute,
        "brackets": brackets,
        "remarks": _remarks,
        "axis_for": plots.axis_for,
        "shade": plots.shade,
    }
    environment.filters |= {"one_line": one_line, "thousands": "{:,}".format, "percent": "{:.0%}".format}
    return environment
