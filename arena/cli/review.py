"""`review`."""

import json

import click

from arena.base.errors import BadInput
from arena.boards.mistakes import FALLIBLE, Mistake, review_bot
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.practice import review as texts
from arena.store import matches, tournaments
from arena.store.home import Home
from arena.store.loading import load, load_named
from arena.submissions.listing import entrant_ids

_KEYS = ("match", "move", "seat", "played", "best", "loss")
_WORST = 10


@click.command()
@click.argument("what", metavar="TOURNAMENT|MATCH", shell_complete=completion.tournaments)
@click.option(
    "--bot", help="Whose decisions; NAME@VERSION for an older version.", shell_complete=completion.bots
)
@click.option(
    "--worst", type=options.Whole(1, 1000), help=f"How many to list.  [default: {_WORST}; in a match, all]"
)
@options.number("--decisions", 5000, "How many decisions of a tournament to review; 0: all.", least=0)
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@options.home_option
def review(what: str, bot: str | None, worst: int | None, decisions: int, form: str) -> None:
    """List the decisions that cost a bot most, or go through one match.

    \b
    Examples:
      arena review demo --bot greedy
      arena review 412
    """
    with options.open_home(create=False) as home, home.reading():
        is_number = what.isascii() and what.isdigit()
        if is_number and not (bot and tournaments.find(home, what)):
            mistakes, text = _review_match(home, int(what[:30]), bot, worst)
        else:
            mistakes, text = _review_bot(home, what, bot, worst=worst or _WORST, decisions=decisions)
    if form == "json":
        rows = [{key: getattr(mistake, key) for key in _KEYS} for mistake in mistakes]
        click.echo(json.dumps(rows, indent=2))
        note(FALLIBLE)
    else:
        click.echo(text)


def _review_match(home: Home, match_id: int, bot: str | None, worst: int | None) -> tuple[list[Mistake], str]:
    match = matches.get(home, match_id)
    ids = None
    if bot is not None:
        ids = entrant_ids(home, load(home, match.tournament, each_deal=False), bot)
        if ids.isdisjoint(entrant.id for entrant in match.entrants):
            raise BadInput(f"that bot did not play match {match.id}. Leave out --bot.")
    mistakes = texts.review_match(match, ids)[:worst]
    return mistakes, texts.match_text(match, mistakes)


def _review_bot(
    home: Home, name: str, bot: str | None, *, worst: int, decisions: int
) -> tuple[list[Mistake], str]:
    tournament = load_named(home, name)
    if bot is None:
        raise BadInput(f"say whose decisions in {tournament.name} to review, with --bot.")
    ids = entrant_ids(home, tournament, bot)
    with Console() as console:
        seen = review_bot(home, tournament, ids, console, worst=worst, most=decisions)
    if 0 < decisions <= seen.decisions and seen.matches < seen.of_matches:
        note(f"This is from {seen.matches:,} of {seen.of_matches:,} matches. --decisions 0 takes all.")
    entrant = tournament.entrants[min(ids)]
    return seen.mistakes, texts.bot_text(seen, entrant.name, options.program())
