"""`tune`."""

import json
import shlex
from dataclasses import asdict

import click

from arena.base.errors import BadInput
from arena.base.text import counted, listed
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.practice.parameters import read_parameters
from arena.practice.tuning import DEFAULT_MATCHES, run_tuning
from arena.practice.verdict import verdict_text


@click.command()
@click.argument("bot", shell_complete=completion.bots)
@options.game_option
@click.option(
    "--param",
    "ranges",
    multiple=True,
    required=True,
    metavar="NAME=LOW:HIGH",
    help="The bot gets --NAME VALUE. It is a whole number unless a bound has a decimal point.",
)
@options.against_option("[default: the bot with no arguments]")
@options.number("--matches", DEFAULT_MATCHES, "Matches for the search. A closing duel follows it.")
@options.keep_luck_option
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option("--name", help="The name to store it under.")
@options.terms_options
@options.forfeits_option
@options.pool_options
@options.sandbox_options
@options.home_option
def tune(bot: str, ranges: tuple[str, ...], matches: int, form: str, **flags: object) -> None:
    """Search for a bot's best arguments, and test them in a duel on fresh deals.

    The same command goes on with a search that was interrupted.

    \b
    Example:
      arena tune ./mine --game down-under --param depth=1:8 --param risk=0:1.0
    """
    parameters = read_parameters(ranges)
    settings, run_options = options.duel_settings(flags)
    with options.open_home() as home, Console() as console:
        tuned = run_tuning(home, bot, parameters, settings, run_options, console, matches=matches)
    duel = tuned.duel
    if form == "json":
        search = {"unimportant": tuned.unimportant, "search_matches": tuned.matches}
        click.echo(json.dumps({"best": tuned.best, **asdict(duel.result), **search}))
    else:
        click.echo(verdict_text(duel, settings, hint="`arena duel` can play on."))
        if tuned.unimportant:
            seem = "seem" if len(tuned.unimportant) > 1 else "seems"
            click.echo(f"{listed(tuned.unimportant)} {seem} not to matter, as far as the search could see.")
        if duel.result.verdict != "stronger":
            click.echo("Keep the bot as it is, or search with other ranges or more --matches.")
        click.echo(f"\nThe best arguments, from {counted(tuned.matches, 'match')}:\n{shlex.join(tuned.args)}")
    if forfeits := duel.result.forfeits["new"]:
        command = f"{options.program()} matches {duel.tournament.name} --faults"
        note(f"With them it forfeited {counted(forfeits, 'match')}: {command}")
    if duel.problem:
        raise BadInput(duel.problem)
