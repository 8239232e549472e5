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
from arena.practice.duel import DEFAULT_MAX_DEALS, DuelInterrupted, run_duel
from arena.practice.verdict import verdict_text
from arena.rating.sequential import DEFAULT_MARGIN
from arena.tournament.file import MOST_DEALS


@click.command()
@click.argument("new", shell_complete=completion.bots)
@click.argument("old", shell_complete=completion.bots)
@options.game_option
@options.seats_option
@click.option(
    "--not-worse", is_flag=True, help="Ask only whether NEW is not worse by the margin, and never forfeits."
)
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
    help="Stop after this many deals.",
)
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option("--name", help="The name to store it under.")
@options.private_option
@options.terms_options
@options.forfeits_option
@options.pool_options
@options.sandbox_options
@options.home_option
def duel(new: str, old: str, fail_on_fault: bool, times: bool, form: str, **flags: object) -> None:
    """Find out whether NEW is stronger than OLD, and stop as soon as that is known.

    The exit code is 0 only for "stronger" and "not-worse". The same command goes on with a duel that
    was interrupted.

    \b
    Examples:
      arena duel ./mine greedy --game down-under
      arena duel 'search --playouts 800' search --game crazy-eights
    """
    settings, run_options = options.duel_settings(flags)
    with options.open_home() as home, Console() as console:
        try:
            played = run_duel(home, new, old, settings, run_options, console)
        except DuelInterrupted as interrupted:
            console.note(verdict_text(interrupted.so_far, settings, hint=""))
            raise
        (division, *_), _ = results.of_tournament(played.tournament)
        timed = times_of(home, division) if times else None

    result = played.result
    # A rare crash costs less than the margin, and must still not pass a gate.
    is_gate = fail_on_fault or settings.not_worse
    fails_by_forfeit = is_gate and result.forfeits["new"] > 0
    if played.problem and not fails_by_forfeit:
        raise BadInput(played.problem)

    if form == "json":
        fields = asdict(result)
        if timed is not None:
            fields["times"] = times_json(timed)
        click.echo(json.dumps(fields))
    else:
        click.echo(verdict_text(played, settings))
        if timed is not None:
            click.echo("\n" + times_table(timed, division.division.limits))
    for competitor in division.competitors:
        if competitor.forfeits:
            text, command = forfeit_remark(competitor, competitor.name)
            click.echo(f"{text}: {options.program()} {command}", err=form == "json")
    if fails_by_forfeit:
        flag = "--fail-on-fault" if fail_on_fault else "--not-worse"
        note(f"{played.bots[0].name} forfeited, so {flag} fails it.")
    passed = result.verdict in ("stronger", "not-worse") and not fails_by_forfeit
    click.get_current_context().exit(0 if passed else 1)
