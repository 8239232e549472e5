"""Asking before a command does what cannot be undone."""

import sys

import click

from arena.base.errors import BadInput
from arena.base.text import printable

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


def confirm(yes: bool, said: list[str]) -> None:
    """Show what would happen, and end the command unless the answer is yes."""
    click.echo(printable("\n".join(said)))
    _ask(yes)


def confirm_at_terminal(yes: bool, said: list[str]) -> None:
    """Ask as `confirm` does, but raise BadInput without a terminal, since scripts expect no question."""
    click.echo(printable("\n".join(said)), err=True)
    if not (yes or sys.stdin.isatty()):
        raise BadInput("there is no terminal to ask at, so nothing was changed. To go on, pass --yes.")
    _ask(yes)


def _ask(yes: bool) -> None:
    try:
        if not (yes or click.confirm("Go on?", err=True)):
            click.echo("Nothing was changed.", err=True)
            click.get_current_context().exit(1)
    except click.Abort:
        click.echo(err=True)
        raise BadInput("there was no answer, so nothing was changed. Answer y, or pass --yes.") from None
