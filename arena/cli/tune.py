"""`tune`."""

import json
import shlex
from dataclasses import asdict

import click

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.practice.parameters import read_parameters
from arena.practice.tuning import DEFAULT_MATCHES, NEGLIGIBLE, Tuned, run_tuning
from arena.practice.verdict import verdict_text


@click.command()
@click.argument("bot", shell_complete=completion.bots)
@options.game_option
@options.seats_option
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

    The exit code is 0 only if they win it. The same command goes on with a search that was interrupted.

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
        _print_json(tuned)
    else:
        click.echo(verdict_text(duel, settings, hint="`arena duel` can play on."))
        _print_search(tuned)
    forfeits = duel.result.forfeits["new"]
    if forfeits:
        command = f"{options.program()} matches {duel.tournament.name} --faults"
        note(f"With them it forfeited {counted(forfeits, 'match')}: {command}")
    if duel.problem:
        raise BadInput(duel.problem)
    click.get_current_context().exit(0 if tuned.has_won else 1)


def _print_json(tuned: Tuned) -> None:
    fields = {
        "best": tuned.best if tuned.has_won else None,
        "tried": tuned.best,
        **asdict(tuned.duel.result),
        "unimportant": tuned.unimportant,
        "undecided": tuned.undecided,
        "search_matches": tuned.matches,
    }
    click.echo(json.dumps(fields))


def _print_search(tuned: Tuned) -> None:
    for name in tuned.unimportant:
        click.echo(f"{name} does not matter: its whole range is worth under {100 * NEGLIGIBLE:g} points.")
    for name, effect in tuned.undecided.items():
        click.echo(
            f"The search cannot tell whether {name} matters: it may be worth nothing, or up to "
            f"{100 * effect:.0f} points. More --matches would narrow that."
        )
    searched = counted(tuned.matches, "match")
    if tuned.has_won:
        click.echo(f"\nThe best arguments, from {searched}:\n{shlex.join(tuned.args)}")
    else:
        click.echo(
            f"\nIn {searched}, no arguments were shown to be better. Keep the bot as it is, or try other "
            "ranges."
        )
