"""`run` and `duel`."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from arena.cli import options
from arena.cli.console import Console
from arena.errors import BadInput, located
from arena.games import get_game
from arena.games.catalogue import BUILT_IN
from arena.games.game import share_rules
from arena.rating.sequential import DEFAULT_MARGIN
from arena.roster.manifest import split_words
from arena.roster.names import checked_name
from arena.settings import validate
from arena.store.home import Home
from arena.store.tournaments import Demand
from arena.text import counted, listed
from arena.tournament.duel import DuelResult, run_duel, told_apart
from arena.tournament.entrants import find_bot_or_entrant
from arena.tournament.file import MOST_DEALS, DivisionTable, bundled_names, read_deals
from arena.tournament.plan import Plan, make_division, name_for, plan_file, plan_flags
from arena.tournament.run import preview, run_tournament
from arena.tournament.workers import Where, open_pool


@click.command()
@click.argument("file", required=False)
@click.option("--name", help="The name to store it under.  [default: the file's]")
@click.option(
    "--bot", "bots", multiple=True, metavar="BOT", help="A path, a submitted name or a built-in name."
)
@click.option("--game", "games", multiple=True, metavar="GAME", help="[default: both built-in games]")
@click.option("--deals", metavar="N|auto", help="Deals per table.  [default: 100]")
@options.seats_option
@options.terms_options
@options.forfeits_option
@click.option("--dry-run", is_flag=True, help="Say what would be played, and store nothing.")
@options.worker_options
@options.sandbox_options
@options.home_option
def run(
    file: str | None,
    name: str | None,
    bots: tuple[str, ...],
    games: tuple[str, ...],
    deals: str | None,
    seats: int | None,
    rules: tuple[str, ...],
    seed: str | None,
    dry_run: bool,
    workers: int | None,
    cluster: str | None,
    sandbox: str,
    build_network: bool,
    **limits: int | None,
) -> None:
    """Play what a tournament is missing, and print its leaderboard.

    FILE is a tournament file or a bundled name. Without one, the flags describe the tournament.

    \b
    Examples:
      arena run demo
      arena run --bot ./mine --bot greedy --game down-under --deals 500
    """
    terms = options.given(
        {
            "bot": bots or None,
            "game": games or None,
            "rule": rules or None,
            "seats": seats,
            "seed": seed,
            **limits,
        }
    )
    with located("--deals"):
        amount = {} if deals is None else {"deals": read_deals(deals)}
    if file is not None and terms:
        flag = next(iter(terms)).replace("_", "-")
        raise BadInput(
            f"--{flag} describes a tournament without a file. Set it in {file}, or leave the file out."
        )
    if file is None and not (terms or amount):
        raise BadInput(
            f"name a tournament file, a bundled one ({listed(bundled_names(), 'or')}), or bots with --bot."
        )

    with _home(dry_run) as home:
        if file is not None:
            plan = plan_file(home, file, name=name, changes=amount)
        else:
            shared = share_rules([*map(get_game, games)] or BUILT_IN, options.read_rules(rules))
            divisions = [{"game": game, "seats": seats, "rules": own} for game, own in shared.items()]
            settings = {"name": name, "bots": list(bots) or None, "seed": seed, "division": divisions}
            plan = plan_flags(home, {**settings, **amount, "limits": options.given(limits)})
        if dry_run:
            _print_preview(home, plan)
            return
        where = Where(sandbox, build_network, workers, cluster)
        with Console() as console, open_pool(home, where, plan.bots, console) as pool:
            tournament = run_tournament(home, plan, pool, console)

        # Imported late, so that play begins without waiting for scipy.
        from arena.report.boards import tournament_boards
        from arena.report.formats import render

        click.echo(err=True)
        click.echo(render(tournament_boards(home, tournament), program=options.program()))


@contextmanager
def _home(dry_run: bool) -> Iterator[Home]:
    """A dry run makes no home where there is none."""
    with options.open_home(create=not dry_run) as home:
        if home.path.exists():
            yield home
        else:
            with tempfile.TemporaryDirectory() as folder, Home(folder) as stand_in:
                yield stand_in


def _print_preview(home: Home, plan: Plan) -> None:
    from arena.report.formats import table

    wants = preview(home, plan)
    rows = [
        [
            want.division.terms.name,
            want.division.terms.game,
            *(f"{number:,}" for number in (want.division.terms.seats, len(want.field), len(want.tables))),
            "auto" if want.division.margin else f"{want.division.deals:,}",
            f"{want.matches:,}",
            f"{want.missing:,}",
        ]
        for want in wants
    ]
    headers = ["division", "game", "seats", "bots", "tables", "deals", "matches", "to play"]
    click.echo(f"{plan.name}: {listed(f'{bot.name}@{bot.version}' for bot in plan.bots)}")
    click.echo(table(rows, headers, right=headers[2:]))
    click.echo(
        "\n".join([*plan.notes, f"A run would play {counted(sum(want.missing for want in wants), 'match')}."])
    )


@click.command()
@click.argument("new")
@click.argument("old")
@click.option("--game", required=True, metavar="GAME")
@click.option(
    "--margin",
    type=click.FloatRange(0, 0.5, min_open=True, max_open=True),
    metavar="M",
    default=DEFAULT_MARGIN,
    show_default=True,
    help="The smallest gain in score that matters.",
)
@click.option(
    "--max-deals", type=click.IntRange(1, MOST_DEALS), metavar="N", default=20_000, show_default=True
)
@click.option("--new-args", default="", metavar="ARGS", help="Arguments for NEW.")
@click.option("--old-args", default="", metavar="ARGS", help="Arguments for OLD.")
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option("--name", help="The name to store it under.")
@click.option("--seats", type=click.IntRange(2, 2), default=2, metavar="2", help="A duel has two seats.")
@options.terms_options
@options.forfeits_option
@options.worker_options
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
    if margin != margin:
        raise BadInput("--margin must be a number between 0 and 0.5.")
    table = {
        "game": game,
        "seats": seats,
        "rules": options.read_rules(rules),
        "limits": options.given(limits),
    }
    terms, max_forfeits = make_division(validate(table, DivisionTable, shown_as=""))
    with options.open_home() as home:
        pair = [find_bot_or_entrant(home, bot) for bot in (new, old)]
        with located("--new-args or --old-args"):
            pair = [
                replace(b, args=b.args + split_words(a))
                for b, a in zip(pair, (new_args, old_args), strict=True)
            ]
        plan = Plan("", told_apart(*pair), [Demand(terms, max_deals, max_forfeits)], kind="duel", seed=seed)
        plan.name = checked_name(name) if name else name_for(plan, "duel-", details=[b.version for b in pair])
        where = Where(sandbox, build_network, workers, cluster)
        with Console() as console, open_pool(home, where, plan.bots, console) as pool:
            result = run_duel(home, plan, pool, console, margin=margin)
    names = [bot.name for bot in plan.bots]
    click.echo(
        json.dumps(result._asdict()) if form == "json" else _verdict(result, names[0], names[1], margin)
    )
    click.get_current_context().exit(0 if result.verdict == "stronger" else 1)


def _verdict(result: DuelResult, new: str, old: str, margin: float) -> str:
    low, high = result.interval
    meaning = {
        "stronger": f"{new} is stronger than {old}.",
        "not-stronger": f"{new} is not stronger than {old}: "
        + ("it is weaker." if high < 0.5 else f"it does not reach a score of {0.5 + margin:.1%}."),
        "undecided": f"It is undecided whether {new} is stronger than {old}. Raise --max-deals to go on.",
    }
    return (
        f"{meaning[result.verdict]}\n"
        f"{new} scored {result.score:.1%} (95% interval: {low:.1%} to {high:.1%}) "
        f"in {counted(result.matches, 'match')}."
    )
