"""`run`."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import click

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed
from arena.base.timestamps import shown_in
from arena.bots.names import is_reserved
from arena.bots.source_store import SourceStore
from arena.classroom.closing import revise_closed_marks
from arena.classroom.course import Course
from arena.cli import completion, options
from arena.cli.asking import confirm_at_terminal, yes_option
from arena.cli.console import Console, note
from arena.games.catalogue import BUILT_IN
from arena.games.game import share_rules
from arena.model.tournament import Tournament
from arena.publish.visibility import why_hidden
from arena.referees.finding import find_game
from arena.store.home import Home
from arena.submissions.lookup import split_arguments
from arena.tournament.file import bundled_names, find_file, is_bundled, read_deals, read_file, read_keys
from arena.tournament.plan import Plan
from arena.tournament.planning import plan_file, plan_flags
from arena.tournament.run import Goal, preview, run_tournament
from arena.workers.pools import RunOptions, open_pool


@dataclass(frozen=True)
class _Flags:
    """The flags that say which tournament to run."""

    file: str | None
    name: str | None
    bots: tuple[str, ...]
    against: tuple[str, ...]
    games: tuple[str, ...]
    deals: str | None
    seats: int | None
    rules: tuple[str, ...]
    seed: str | None
    private: bool
    limits: dict[str, int]


@click.command()
@click.argument("file", required=False, shell_complete=completion.paths)
@click.option("--name", help="The name to store it under.  [default: the file's]")
@click.option(
    "--bot",
    "bots",
    multiple=True,
    metavar="BOT",
    help="A path, a submitted name or a built-in name, with any arguments.",
    shell_complete=completion.bots,
)
@options.against_option("Each bot meets only these opponents, on the same cards.")
@options.games_option("[default: both built-in games]")
@click.option("--deals", metavar="N|auto", help="Deals per table.  [default: 100]")
@options.seats_option
@options.terms_options
@options.forfeits_option
@click.option("--dry-run", is_flag=True, help="Say what would be played, and store nothing.")
@yes_option
@options.private_option
@options.pool_options
@options.sandbox_options
@options.home_option
def run(dry_run: bool, yes: bool, **given: Any) -> None:
    """Play what a tournament is missing, and print its leaderboard.

    FILE is a tournament file or a bundled name. Without one, the flags describe the tournament.

    \b
    Examples:
      arena run demo
      arena run --bot ./mine --bot greedy --game down-under --deals 500
    """
    run_options = RunOptions(**{name: given.pop(name) for name in RunOptions._fields})
    limits = options.given(options.pop_limits(given))
    flags = _Flags(limits=limits, **given)
    _require_one_description(flags)
    file = flags.file

    with options.open_home(create=not dry_run) as home, _place_for_copies(home, dry_run) as copy_to:
        if file is not None and not dry_run:
            closed = revise_closed_marks(home, file, flags.name)
            if closed:
                click.echo(
                    f"{closed} has its new marks. It is closed, so nothing else in the file was applied."
                )
                return
        with Console() as console, home.writing(keep=False) if dry_run else nullcontext():
            course = Course(
                home,
                console,
                partial(confirm_at_terminal, yes or dry_run),
                None if dry_run else run_options,
                is_named=bool(file or flags.name),
                file_name=(read_file(find_file(file)).name or "") if file else "",
                program=options.program(),
            )
            plan = _plan(home, flags, course, copy_to)
            goal = course.begin(plan)
            if dry_run:
                _print_preview(home, plan, goal)
                return
            with open_pool(home, run_options, plan.lineup.bots, console) as pool:
                tournament = run_tournament(home, plan, pool, console, goal=goal)
        _print_boards(home, tournament)
        if file is not None and is_bundled(find_file(file)):
            click.echo(_next_steps(tournament.name))


def _require_one_description(flags: _Flags) -> None:
    """Raise BadInput unless either a file or the flags describe the tournament."""
    deals = _deals(flags)
    terms = {
        "bot": flags.bots or None,
        "game": flags.games or None,
        "rule": flags.rules or None,
        "seats": flags.seats,
        "seed": flags.seed,
        **flags.limits,
    }
    given = [name.replace("_", "-") for name in options.given(terms)]
    if flags.file is not None and given:
        raise BadInput(
            f"--{given[0]} describes a tournament without a file. Set it in {flags.file}, or leave the file "
            "out."
        )
    if flags.file is None and not (given or deals or flags.against):
        raise BadInput(
            f"name a tournament file, a bundled one ({listed(bundled_names(), 'or')}), or bots with --bot."
        )


def _deals(flags: _Flags) -> dict[str, object]:
    """Return --deals as settings for a file."""
    with located("--deals"):
        return {} if flags.deals is None else {"deals": read_deals(flags.deals)}


def _plan(home: Home, flags: _Flags, course: Course, copy_to: SourceStore) -> Plan:
    if flags.file is not None:
        changes = _deals(flags) | _opponents(flags.against)
        plan = plan_file(
            home, flags.file, copy_to=copy_to, name=flags.name, changes=changes, versions=course.versions
        )
    else:
        settings = {
            "name": flags.name,
            "bots": list(flags.bots) or None,
            "seed": flags.seed,
            "division": _divisions(flags.games, flags.seats, options.read_rules(flags.rules)),
            "against": list(flags.against) or None,
            "limits": flags.limits,
            **_deals(flags),
        }
        plan = plan_flags(home, settings, copy_to=copy_to, versions=course.versions)
    return replace(plan, audience=plan.audience._replace(is_private_by_flag=flags.private))


def _print_boards(home: Home, tournament: Tournament) -> None:
    # Imported late, so that play begins without waiting for numpy.
    from arena.boards.rated import tournament_boards
    from arena.boards.rendering import render

    for line in _about_hiding(home, tournament):
        note(line)
    click.echo(err=True)
    text = render(
        tournament_boards(tournament),
        title=tournament.title,
        standings=tournament.standings,
        program=options.program(),
        refer=options.refer_in(home),
    )
    click.echo(text)


def _divisions(games: Sequence[str], seats: int | None, rules: dict[str, str]) -> list[dict[str, object]]:
    """Return the flags as a tournament file's divisions. Each game gets those of the rules that it has."""
    found = {given: find_game(given) for given in games or [game.name for game in BUILT_IN]}
    shared = share_rules(list(found.values()), rules)
    distinct = {game: given for given, game in found.items()}
    return [{"game": given, "seats": seats, "rules": shared[game.name]} for game, given in distinct.items()]


def _next_steps(name: str) -> str:
    steps = {
        f"review {name} --bot greedy": "the moves that cost greedy most",
        "serve": "the boards and replays, in a browser",
        "new mine": "a bot of your own",
    }
    width = max(map(len, steps))
    return "\n".join(
        ["", "Next:", *(f"  {options.program()} {step:{width}}  # {why}" for step, why in steps.items())]
    )


def _opponents(against: tuple[str, ...]) -> dict[str, object]:
    """Return --against as settings for a file. Paths become absolute, as a file's are relative to it."""
    given = []
    for opponent in against:
        bot, args = split_arguments(opponent)
        is_path = os.path.exists(bot) and not is_reserved(bot)
        given.append(f"{os.path.abspath(bot)} {shlex.join(args)}".rstrip() if is_path else opponent)
    return {"against": read_keys({"against": given}).against} if given else {}


@contextmanager
def _place_for_copies(home: Home, dry_run: bool) -> Iterator[SourceStore]:
    if dry_run:
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            yield SourceStore(Path(folder), beside=home.sources)
    else:
        yield home.sources


def _print_preview(home: Home, plan: Plan, goal: Goal) -> None:
    from arena.base.columns import table

    with preview(home, plan, goal) as (tournament, _, notes):
        hiding = _about_hiding(home, tournament)
    rows = []
    for division in tournament.current_divisions:
        terms, tables = division.terms, tournament.tables_in_play(division)
        bots = len(tournament.entrants_in_play(division))
        deals = "auto" if division.margin else f"{division.deals:,}"
        matches = terms.seats * sum(seated.wanted for seated in tables)
        missing = sum(seated.missing for seated in tables)
        sizes = [terms.seats, f"{bots:,}", f"{len(tables):,}", deals, f"{matches:,}", f"{missing:,}"]
        rows.append([terms.name, terms.game, *sizes])
    headers = ["division", "game", "seats", "bots", "tables", "deals", "matches", "to play"]
    labels = [f"{bot.name}@{bot.version}" for bot in plan.lineup.bots]
    click.echo(f"{plan.name}: {listed(labels) if len(labels) <= 12 else counted(len(labels), 'bot')}")
    click.echo(table(rows, headers, right=headers[2:]))
    has_more_rounds = tournament.standings and not tournament.standings.is_finished
    later = ", and then any rounds that follow from those" if has_more_rounds else ""
    total = f"A run would play {counted(tournament.missing, 'match')}{later}."
    click.echo("\n".join([*_settings(tournament, plan.zone or UTC), *notes, *hiding, total]))


def _settings(tournament: Tournament, zone: tzinfo) -> Iterator[str]:
    times = {"since": tournament.since, "deadline": tournament.deadline, "freeze": tournament.freeze}
    for key, time in times.items():
        if time:
            yield f"{key}: {shown_in(zone, time)}"
    if tournament.method != "batch":
        yield f"method: {tournament.method}"
    if tournament.private_by:
        yield "It is private."


def _about_hiding(home: Home, tournament: Tournament) -> list[str]:
    """Return a line on why the tournament is not on the site, unless its organiser made it private."""
    hidden = "" if tournament.private_by else why_hidden(home, tournament)
    return [f"{tournament.name} is not on the site, since {hidden}."] if hidden else []
