"""`duel`."""

import json
from dataclasses import asdict

import click

from arena.base.errors import BadInput
from arena.boards import results
from arena.boards.remarks import forfeit_remark
from arena.boards.times import times_json, times_of, times_table
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.practice.duel import DEFAULT_MAX_DEALS, Duellist, Question, run_duel
from arena.practice.verdict import verdict_text
from arena.rating.sequential import DEFAULT_MARGIN
from arena.store.tournaments import DivisionPlan
from arena.tournament.file import MOST_DEALS
from arena.tournament.plan import division_from_flags
from arena.workers.pools import RunOptions


@click.command()
@click.argument("new", shell_complete=completion.bots)
@click.argument("old", shell_complete=completion.bots)
@options.game_option
@click.option("--not-worse", is_flag=True, help="Ask only whether NEW has not lost the margin.")
@options.against_option("NEW and OLD each play these, on the same cards.")
@click.option("--fail-on-fault", is_flag=True, help="Exit with 1 if NEW forfeits any match.")
@options.keep_luck_option
@options.times_option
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
    not_worse: bool,
    against: tuple[str, ...],
    fail_on_fault: bool,
    keep_luck: bool,
    times: bool,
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

    The exit code is 0 only for "stronger" and "not-worse". The same command goes on with a duel that
    was interrupted.

    \b
    Examples:
      arena duel ./mine greedy --game down-under
      arena duel 'search --playouts 800' search --game crazy-eights
    """
    terms, max_forfeits = division_from_flags(game, seats, options.read_rules(rules), limits)
    question = Question(margin, not_worse, keep_luck, against)
    with options.open_home() as home, Console() as console:
        played = run_duel(
            home,
            Duellist(new, new_args),
            Duellist(old, old_args),
            DivisionPlan(terms, max_deals, max_forfeits),
            question,
            RunOptions(sandbox, build_network, workers, cluster),
            console,
            name=name,
            seed=seed,
            is_private=private,
        )
        (division, *_), _ = results.of_tournament(home, played.tournament)
        timed = times_of(home, division) if times else None
    result = played.result
    has_failed = fail_on_fault and result.forfeits["new"] > 0
    if played.problem and not has_failed:
        raise BadInput(played.problem)
    if form == "json":
        click.echo(json.dumps(asdict(result) | ({} if timed is None else {"times": times_json(timed)})))
    else:
        click.echo(verdict_text(played, question))
        if timed is not None:
            click.echo("\n" + times_table(timed, terms.limits))
    for text, command in (forfeit_remark(each, each.name) for each in division.competitors if each.forfeits):
        click.echo(f"{text}: {options.program()} {command}", err=form == "json")
    if has_failed:
        note(f"{played.bots[0].name} forfeited, so --fail-on-fault fails it.")
    click.get_current_context().exit(
        0 if result.verdict in ("stronger", "not-worse") and not has_failed else 1
    )
