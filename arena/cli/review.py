"""`review`."""

import json

import click

from arena.base.errors import BadInput
from arena.boards.mistakes import FALLIBLE, review_bot
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.practice import review as texts
from arena.store import matches, tournaments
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
        if what.isascii() and what.isdigit() and not (bot and tournaments.find(home, what)):
            match = matches.get(home, int(what[:30]))
            ids = (
                None if bot is None else entrant_ids(home, load(home, match.tournament, each_deal=False), bot)
            )
            if ids and ids.isdisjoint(each.id for each in match.entrants):
                raise BadInput(f"that bot did not play match {match.id}. Leave out --bot.")
            mistakes = texts.review_match(match, ids)[:worst]
            text = texts.match_text(match, mistakes)
        else:
            found = load_named(home, what)
            if bot is None:
                raise BadInput(f"say whose decisions in {found.name} to review, with --bot.")
            ids = entrant_ids(home, found, bot)
            with Console() as console:
                seen = review_bot(home, found, ids, console, worst=worst or _WORST, most=decisions)
            if 0 < decisions <= seen.decisions and seen.matches < seen.of_matches:
                note(
                    f"This is from {seen.matches:,} of {seen.of_matches:,} matches. --decisions 0 takes all."
                )
            name = found.entrants[min(ids)].name
            mistakes, text = seen.mistakes, texts.bot_text(seen, name, options.program())
    if form == "json":
        click.echo(json.dumps([{key: getattr(each, key) for key in _KEYS} for each in mistakes], indent=2))
        note(FALLIBLE)
    else:
        click.echo(text)
