"""`leaderboard`, `tournaments` and `export`."""

import json
import sys

import click

from arena.cli import options
from arena.cli.console import note
from arena.errors import BadInput
from arena.report.boards import METHODS, all_boards, tournament_boards
from arena.report.export import export_lines
from arena.report.formats import FORMATS, render, table
from arena.store import tournaments as stored


@click.command()
@click.argument("tournament", required=False)
@click.option("--all", "across", is_flag=True, help="Rate across tournaments, by game, rules and seats.")
@click.option("--format", "form", type=options.choice(FORMATS), default="table")
@click.option("--method", type=options.choice(METHODS), default="batch", help="classic rates match by match.")
@click.option("--all-versions", is_flag=True, help="Rate older versions too.")
@click.option("--head-to-head", is_flag=True, help="Show each pair's score.")
@click.option("--seat-worth", is_flag=True, help="Show how much each seat is worth.")
@options.home_option
def leaderboard(
    tournament: str | None,
    across: bool,
    form: str,
    method: str,
    all_versions: bool,
    head_to_head: bool,
    seat_worth: bool,
) -> None:
    """Show ratings, and how sure they are. The default TOURNAMENT is the one that ran last.

    \b
    Examples:
      arena leaderboard demo --head-to-head
      arena leaderboard --format csv > grades.csv
    """
    if across and tournament:
        raise BadInput("--all rates every tournament. Leave out either the name or --all.")
    if form == "csv" and (head_to_head or seat_worth):
        raise BadInput("CSV has only the boards' rows. For pairs and seats, use --format json.")
    with options.open_home(create=False) as home:
        found = stored.get(home, tournament)
        if across:
            boards = all_boards(home, method=method, all_versions=all_versions)
        else:
            boards = tournament_boards(home, found, method=method, all_versions=all_versions)
    if form == "table" and not (across or tournament):
        note(f"Tournament {found.name}\n")
    text = render(boards, form, head_to_head=head_to_head, seat_worth=seat_worth, program=options.program())
    click.echo(text.encode() if form == "csv" else text)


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
                "kind": each.kind,
                "bots": sum(entrant.is_current for entrant in stored.entrants(home, each).values()),
                "matches": stored.match_count(home, each),
                "sandbox": each.sandboxes,
                "last_run": each.ran_at,
                "closed": each.closed_at is not None,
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
                str(each["last_run"])[:16].replace("T", " "),
                "closed" if each["closed"] else "open",
            ]
            for each in found
        ]
        headers = ["name", "kind", "bots", "matches", "sandbox", "last run (UTC)", "state"]
        click.echo(table(rows, headers, right=["bots", "matches"]))


@click.command()
@click.argument("tournament")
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
