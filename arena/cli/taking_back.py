"""`void`, `delete` and `forget`."""

from functools import partial

import click

from arena.cli import completion, options
from arena.errors import BadInput, located
from arena.text import one_line, printable
from arena.tournament import taking_back
from arena.tournament.file import read_start

_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


def _confirm(yes: bool, said: list[str]) -> None:
    click.echo(printable("\n".join(said)))
    try:
        if not (yes or click.confirm("Go on?", err=True)):
            click.echo("Nothing was removed.")
            click.get_current_context().exit(1)
    except click.Abort:
        click.echo(err=True)
        raise BadInput("there was no answer, so nothing was removed. Answer y, or pass --yes.") from None


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@click.option("--bot", help="Only this entrant's matches.", shell_complete=completion.bots)
@click.option("--after", metavar="TIME", help="Only those that were played after this.")
@click.option("--reason", required=True, help="Why. The site and the audit file show it.")
@_yes_option
@options.home_option
def void(tournament: str, bot: str | None, after: str | None, reason: str, yes: bool) -> None:
    """Drop matches, and any disqualification that rests on them, so that the next run plays them again.

    \b
    Example:
      arena void spring --after 2027-03-01T14:00 --reason "The server was overloaded"
    """
    with located("--after"):
        time = None if after is None else read_start(after)
    with options.open_home(create=False) as home:
        taking_back.void(home, tournament, bot=bot, after=time, reason=reason, confirm=partial(_confirm, yes))
    click.echo("Voided. The next run plays them again, and so does a ladder.")


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@_yes_option
@options.home_option
def delete(tournament: str, yes: bool) -> None:
    """Remove a tournament, and free its space. Submitted bots stay.

    \b
    Example:
      arena delete trial
    """
    with options.open_home(create=False) as home:
        taking_back.delete(home, tournament, partial(_confirm, yes))
    click.echo("Deleted.")


@click.command()
@click.option("--author", required=True, metavar="NAME", help="The person, or their id in a class.")
@_yes_option
@options.home_option
def forget(author: str, yes: bool) -> None:
    """Remove a person from the home: bots, versions, files, builds, logs, tokens and matches.

    \b
    Example:
      arena forget --author Ada
    """
    with options.open_home(create=False) as home:
        taking_back.forget(home, author, partial(_confirm, yes))
    click.echo(f"Forgot {one_line(author)}. Backups and reports hold them until you write those again.")
