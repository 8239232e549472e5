"""`bots` and `retire`."""

import json
from dataclasses import asdict

import click

from arena.base.columns import table
from arena.base.timestamps import to_the_minute
from arena.cli import completion, options
from arena.cli.console import note
from arena.store import roster
from arena.submissions.listing import BotRow, bot_row, version_rows


@click.command()
@click.argument("name", required=False, shell_complete=completion.submitted)
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option(
    "--all", "everyone", is_flag=True, help="Also the retired, and those that never passed their check."
)
@options.home_option
def bots(name: str | None, form: str, everyone: bool) -> None:
    """List the submitted bots, or the versions of one.

    \b
    Examples:
      arena bots --format json
      arena bots mine
    """
    if name is not None:
        _print_versions(name, form)
        return
    with options.open_home(create=False) as home:
        bots = roster.every(home)
        found = [bot_row(home, submitted) for submitted in bots if everyone or submitted.status == "ok"]
    if form == "json":
        click.echo(json.dumps([*map(asdict, found)], indent=2))
        return
    if found:
        rows = [[bot.name, bot.author, bot.version or "–", len(bot.versions), _status(bot)] for bot in found]
        click.echo(table(rows, ["name", "author", "version", "versions", "status"], right=["versions"]))
    if len(found) < len(bots):
        note(f"{len(bots) - len(found)} more, retired or failed, are shown with --all.")
    elif not found:
        note("No bot is submitted yet. Enter one with `arena submit`.")


def _print_versions(name: str, form: str) -> None:
    with options.open_home(create=False) as home:
        versions = version_rows(roster.get(home, roster.name_for(home, name)))
    if form == "json":
        click.echo(json.dumps([*map(asdict, versions)], indent=2))
        return
    rows = [
        [
            row.name,
            row.version,
            to_the_minute(row.submitted_at),
            "current" if row.current else row.status,
            row.note,
        ]
        for row in versions
    ]
    click.echo(table(rows, ["name", "version", "submitted (UTC)", "status", "note"]))


def _status(bot: BotRow) -> str:
    if bot.reason is None:
        return bot.status
    if bot.status == "failed":
        return f"failed: {bot.reason}"
    return f"{bot.status}; the latest failed: {bot.reason}"


@click.command()
@click.argument("name", shell_complete=completion.submitted)
@options.home_option
def retire(name: str) -> None:
    """Take a bot out of future runs. Its matches stay stored, and submitting it again brings it back.

    \b
    Example:
      arena retire mine
    """
    from arena.classroom.one_by_one import retire as retire_bot

    with options.open_home(create=False) as home:
        retired = retire_bot(home, name)
        click.echo(f"Retired {retired.name}. Runs and ladders leave it out from now on.")
