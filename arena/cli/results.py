"""`tournaments` and `export`."""

import json
import sys
from math import ceil
from typing import Any

import click

from arena.base.columns import table
from arena.base.errors import BadInput
from arena.base.timestamps import to_the_minute
from arena.boards.export import batch_lines, move_lines, replayed_lines
from arena.cli import completion, options
from arena.cli.console import note
from arena.model.tournament import TournamentInfo
from arena.publish.visibility import why_hidden
from arena.store import matches
from arena.store import tournaments as stored
from arena.store.home import Home
from arena.store.loading import load_named
from arena.submissions.listing import entrant_ids


@click.command()
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@options.home_option
def tournaments(form: str) -> None:
    """List what is stored, the latest last.

    \b
    Example:
      arena tournaments
    """
    with options.open_home(create=False) as home, home.reading():
        summaries = [_summary(home, info) for info in stored.every(home) if not info.is_check]
    if form == "json":
        click.echo(json.dumps(summaries, indent=2))
    elif not summaries:
        note(f"There is no tournament in {home.path} yet. Try `arena run demo`.")
    else:
        headers = ["name", "kind", "bots", "matches", "sandbox", "last run (UTC)", "state"]
        click.echo(table([_row(summary) for summary in summaries], headers, right=["bots", "matches"]))


def _summary(home: Home, tournament: TournamentInfo) -> dict[str, Any]:
    entrants = stored.entrants(home, tournament).values()
    return {
        "name": tournament.name,
        "title": tournament.shown_as,
        "kind": tournament.kind,
        "bots": sum(entrant.is_current for entrant in entrants),
        "matches": stored.match_count(home, tournament),
        "sandbox": tournament.sandboxes,
        "last_run": tournament.ran_at,
        "closed": tournament.closed_at is not None,
        "public": not why_hidden(home, tournament),
        "commitment": tournament.commitment,
    }


def _row(summary: dict[str, Any]) -> list[object]:
    state = "closed" if summary["closed"] else "open"
    if not summary["public"] and summary["kind"] not in ("exhibition", "tuning"):
        state += ", private"
    matches, last_run = f"{summary['matches']:,}", to_the_minute(str(summary["last_run"]))
    return [summary["name"], summary["kind"], summary["bots"], matches, summary["sandbox"], last_run, state]


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@click.option("--events", is_flag=True, help="Add every event, with all cards shown.")
@click.option("--luck", is_flag=True, help="Add what the cards gave each seat.")
@click.option("--moves", is_flag=True, help="Print a line per decision instead.")
@click.option("--bot", help="Only this entrant's matches or decisions.", shell_complete=completion.bots)
@options.home_option
def export(tournament: str, events: bool, luck: bool, moves: bool, bot: str | None) -> None:
    """Print one line of JSON per match.

    \b
    Examples:
      arena export demo --events --luck > demo.jsonl
      arena export demo --moves --bot careful > moves.jsonl
    """
    if moves and (events or luck):
        raise BadInput("--events and --luck are about whole matches. Leave them out, or leave out --moves.")
    with options.open_home(create=False) as home, home.reading():
        found = load_named(home, tournament)
        if luck:
            from arena.boards.mistakes import judged_divisions

            judged_divisions(found, note, for_luck=True)
        ids = None if bot is None else entrant_ids(home, found, bot)
        played = matches.of_tournament(home, found, entrants=ids)
        sizes = [table.played for division in found.divisions for table in division.played_tables(ids)]
        if moves:
            lines = move_lines(home, played, sum(sizes), ids)
        elif events or luck:
            lines = replayed_lines(played, sum(sizes), events=events, luck=luck)
        else:
            batch_count = sum(ceil(size / matches.BATCH) for size in sizes)
            lines = batch_lines(matches.batches(home, found, entrants=ids), batch_count)
        sys.stdout.writelines(lines)
        sys.stdout.flush()
