"""`tournaments` and `export`."""

import json
import sys

import click

from arena.cli import completion, options
from arena.cli.console import note
from arena.report.columns import table
from arena.report.export import export_lines
from arena.store import tournaments as stored
from arena.store.home import to_the_minute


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
        found = [
            {
                "name": each.name,
                "title": each.shown_as,
                "kind": each.kind,
                "bots": sum(entrant.is_current for entrant in stored.entrants(home, each).values()),
                "matches": stored.match_count(home, each),
                "sandbox": each.sandboxes,
                "last_run": each.ran_at,
                "closed": each.closed_at is not None,
                "public": each.is_public,
                "commitment": each.commitment,
            }
            for each in stored.every(home)
        ]
    if form == "json":
        click.echo(json.dumps(found, indent=2))
    elif not found:
        note(f"There is no tournament in {home.path} yet. Try `arena run demo`.")
    else:
        rows = [
            [
                *(each[key] for key in ("name", "kind", "bots")),
                f"{each['matches']:,}",
                each["sandbox"],
                to_the_minute(str(each["last_run"])),
                ("closed" if each["closed"] else "open")
                + ("" if each["public"] or each["kind"] == "exhibition" else ", private"),
            ]
            for each in found
        ]
        headers = ["name", "kind", "bots", "matches", "sandbox", "last run (UTC)", "state"]
        click.echo(table(rows, headers, right=["bots", "matches"]))


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@click.option("--events", is_flag=True, help="Add every event, with all cards shown.")
@options.home_option
def export(tournament: str, events: bool) -> None:
    """Print one line of JSON per match.

    \b
    Example:
      arena export demo --events > demo.jsonl
    """
    with options.open_home(create=False) as home, home.reading():
        sys.stdout.writelines(export_lines(home, stored.get(home, tournament), events=events))
        sys.stdout.flush()
