"""`matches` and `replay`."""

import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import click

from arena.base.columns import table
from arena.base.errors import BadInput
from arena.base.text import decoded, printable
from arena.boards import story
from arena.boards.notation import notation_of, write_new
from arena.cli import completion, options
from arena.cli.console import note
from arena.match.retell import input_of
from arena.model.match import Match
from arena.store import matches as stored
from arena.store.loading import load_named
from arena.submissions.listing import entrant_ids

match_argument = click.argument("match_id", metavar="MATCH", type=int)


@click.command()
@click.argument("tournament", required=False, shell_complete=completion.tournaments)
@click.option(
    "--bot",
    help="Only this entrant's matches; NAME@VERSION for an older version.",
    shell_complete=completion.bots,
)
@click.option("--lost", is_flag=True, help="Only those in which that bot was not first.")
@click.option("--faults", is_flag=True, help="Only those with a fault; with --bot, a fault of its own.")
@click.option(
    "--limit",
    type=options.Whole(0, 10**9),
    default=1000,
    show_default=True,
    help="0: no limit.",
)
@options.home_option
def matches(tournament: str | None, bot: str | None, lost: bool, faults: bool, limit: int) -> None:
    """Find a match, for `replay` or `rerun`. The default TOURNAMENT is the one that ran last.

    \b
    Example:
      arena matches demo --bot careful --lost
    """
    if lost and bot is None:
        raise BadInput("--lost needs --bot, to say whose losses.")
    with options.open_home(create=False) as home, home.reading():
        found = load_named(home, tournament)
        if tournament is None:
            note(f"Tournament {found.name}")
        ids = None if bot is None else entrant_ids(home, found, bot)

        def fits(match: Match) -> bool:
            seats = [seat for seat, entrant in enumerate(match.entrants) if ids is None or entrant.id in ids]
            if faults and not any(fault.seat in seats for fault in match.record.faults):
                return False
            return not lost or any(match.record.places[seat] > 1 for seat in seats)

        fitting = filter(fits, stored.of_tournament(home, found, entrants=ids, faults=faults))
        rows = [_row(match) for match in islice(fitting, limit or None)]
        has_more = next(fitting, None) is not None
    if not rows:
        note("No match fits.")
        return
    headers = ["match", "division", "deal", "rotation", "bots by seat (place)", "faults"]
    click.echo(table(rows, headers, right=["deal", "rotation"]))
    if has_more:
        note("There are more: raise --limit.")


def _row(match: Match) -> list[object]:
    names = match.names
    places = ", ".join(f"{name} ({place})" for name, place in zip(names, match.record.places, strict=True))
    faults = ", ".join(f"{names[fault.seat]}: {fault.kind}" for fault in match.record.faults)
    return [match.id, match.division.name, match.deal_number, match.rotation, places, faults]


@click.command()
@match_argument
@click.option("--seat", type=int, help="Show only what this seat could see.")
@click.option("--input", "as_input", is_flag=True, help="Print the lines that the seat's bot was sent.")
@click.option("--log", is_flag=True, help="Print what the bots, or the seat's bot, wrote to standard error.")
@click.option(
    "--out",
    type=click.Path(allow_dash=True),
    metavar="FILE",
    help="Write the match in its game's own format, such as PGN for chess or SGF for Go. -: standard output.",
)
@options.home_option
def replay(match_id: int, seat: int | None, as_input: bool, log: bool, out: str | None) -> None:
    """Tell a stored match again, with hands, notes and faults.

    \b
    Examples:
      arena replay 412
      arena replay 412 --seat 1 --input | python3 mine/bot.py
      arena replay 412 --out game.pgn
    """
    if out is not None and (as_input or log or seat is not None):
        raise BadInput("--out writes the whole match. Leave out --seat, --input and --log.")
    if as_input and log:
        raise BadInput("--input and --log print different things. Use one at a time.")
    with options.open_home(create=False) as home:
        match = stored.get(home, match_id)
        logs = stored.logs(home, match_id)
        if out is not None:
            _write(notation_of(home, match), out)
            return
    check_seat(match, seat)
    if as_input:
        _print_input(match, seat)
    elif log:
        _print_logs(match, logs, seat)
    else:
        click.echo(story.tell(match, seat))


def _write(notation: str, out: str) -> None:
    if out != "-":
        write_new(Path(out), notation)
        note(f"Wrote {Path(out)}.")
    elif sys.stdout.isatty():
        click.echo(printable(notation), nl=False)
    else:
        click.echo(notation.encode(), nl=False)


def _print_input(match: Match, seat: int | None) -> None:
    if seat is None:
        if len(match.record.faults) != 1:
            raise BadInput(f"--input needs --seat, to say whose input. {name_seats(match)}")
        seat = match.record.faults[0].seat
    sent = input_of(match.division, match.deal, match.record, seat)
    click.echo(printable(decoded(sent)), nl=False)


def _print_logs(match: Match, logs: Mapping[int, str], only_seat: int | None) -> None:
    seats = [seat for seat in logs if only_seat in (None, seat)]
    for seat in seats:
        if only_seat is None:
            click.echo(f"--- seat {seat}: {match.entrants[seat].name}")
        click.echo(printable(logs[seat]).removesuffix("\n"))
    if not seats:
        note("No log is stored for this match.")


def check_seat(match: Match, seat: int | None) -> None:
    if seat is not None and not 0 <= seat < match.division.seats:
        raise BadInput(f"match {match.id} has no seat {seat}. {name_seats(match)}")


def name_seats(match: Match) -> str:
    seats = [f"{seat} {entrant.name}" for seat, entrant in enumerate(match.entrants)]
    return f"Its seats: {', '.join(seats)}."
