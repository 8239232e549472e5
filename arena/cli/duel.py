"""`duel`."""

import json
import shlex
from dataclasses import asdict

import click

from arena.boards import results
from arena.cli import completion, options
from arena.cli.console import Console
from arena.games.catalogue import BUILT_IN
from arena.rating.sequential import DEFAULT_MARGIN
from arena.report.remarks import forfeit_remark
from arena.roster.bot import Bot
from arena.store.tournaments import DivisionPlan
from arena.text import counted, one_line
from arena.tournament.duel import DEFAULT_MAX_DEALS, Duellist, DuelResult, run_duel
from arena.tournament.file import MOST_DEALS
from arena.tournament.plan import division_from_flags
from arena.workers.pools import RunOptions


@click.command()
@click.argument("new", shell_complete=completion.bots)
@click.argument("old", shell_complete=completion.bots)
@click.option(
    "--game",
    required=True,
    metavar="GAME",
    help=f"Such as {BUILT_IN[0].name}.",
    shell_complete=completion.games,
)
@click.option(
    "--margin",
    type=click.FloatRange(0, 0.5, min_open=True, max_open=True),
    metavar="M",
    default=DEFAULT_MARGIN,
    show_default=True,
    help="The smallest gain in score that matters.",
)
@click.option(
    "--max-deals",
    type=options.Whole(1, MOST_DEALS),
    default=DEFAULT_MAX_DEALS,
    show_default=True,
    help="Give up here.",
)
@click.option("--new-args", default="", metavar="ARGS", help="Arguments for NEW.")
@click.option("--old-args", default="", metavar="ARGS", help="Arguments for OLD.")
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option("--name", help="The name to store it under.")
@click.option("--seats", type=options.Whole(2, 2), default=2, metavar="2", help="A duel has two seats.")
@options.private_option
@options.terms_options
@options.forfeits_option
@options.pool_options
@options.sandbox_options
@options.home_option
def duel(
    new: str,
    old: str,
    game: str,
    margin: float,
    max_deals: int,
    new_args: str,
    old_args: str,
    form: str,
    name: str | None,
    seats: int,
    private: bool,
    rules: tuple[str, ...],
    seed: str | None,
    workers: int | None,
    cluster: str | None,
    sandbox: str,
    build_network: bool,
    **limits: int | None,
) -> None:
    """Find out whether NEW is stronger than OLD, and stop as soon as that is known.

    The exit code is 0 only for "stronger". The same command goes on with a duel that was interrupted.

    \b
    Examples:
      arena duel ./mine greedy --game down-under
      arena duel search search --new-args "--playouts 800" --game crazy-eights
    """
    terms, max_forfeits = division_from_flags(game, seats, options.read_rules(rules), limits)
    with options.open_home() as home, Console() as console:
        result, tournament, bots = run_duel(
            home,
            Duellist(new, new_args),
            Duellist(old, old_args),
            DivisionPlan(terms, max_deals, max_forfeits),
            RunOptions(sandbox, build_network, workers, cluster),
            console,
            margin=margin,
            name=name,
            seed=seed,
            is_private=private,
        )
        divisions, _ = results.of_tournament(home, tournament)
    click.echo(json.dumps(asdict(result)) if form == "json" else _verdict(result, bots, margin))
    for text, command in (
        forfeit_remark(each, each.name) for each in divisions[0].competitors if each.forfeits
    ):
        click.echo(f"{text}: {options.program()} {command}", err=form == "json")
    click.get_current_context().exit(0 if result.verdict == "stronger" else 1)


def _verdict(result: DuelResult, bots: list[Bot], margin: float) -> str:
    new, old = (bot.name for bot in bots)
    low, high = result.interval
    meaning = {
        "stronger": f"{new} is stronger than {old}.",
        "not-stronger": f"{new} is not stronger than {old}: "
        + ("it is weaker." if high < 0.5 else f"it does not reach a score of {0.5 + margin:.1%}."),
        "undecided": f"It is undecided whether {new} is stronger than {old}. Raise --max-deals to go on.",
    }
    lines = [
        meaning[result.verdict],
        f"{new} scored {result.score:.1%} (95% interval: {low:.1%} to {high:.1%}) "
        f"in the first {counted(result.matches, 'match')}.",
    ]
    return "\n".join(
        lines + [one_line(f"{bot.name} ran with {shlex.join(bot.args)}") for bot in bots if bot.args]
    )
