"""`play`, `matches`, `replay` and `rerun`."""

import secrets
from itertools import islice

import click
from msgspec.structs import asdict, replace

from arena.cli import options
from arena.cli.console import Console, note
from arena.cli.human import Human
from arena.errors import BadInput
from arena.games.keys import key_from_seed
from arena.match.retell import input_of
from arena.report import story
from arena.report.formats import table
from arena.roster.names import HUMAN, name_key
from arena.settings import validate
from arena.store import matches as stored
from arena.store import tournaments
from arena.store.matches import Match
from arena.text import decoded, printable, quoted, suggestion
from arena.tournament.entrants import entered, find_bot_or_entrant, has_strangers, numbered
from arena.tournament.exhibition import PERSON, play_one, store_exhibition
from arena.tournament.file import DivisionTable, read_limits
from arena.tournament.plan import make_division
from arena.tournament.workers import Where, open_workshop

_match_argument = click.argument("match_id", metavar="MATCH", type=int)


@click.command()
@click.argument("game")
@click.argument("bots", metavar="BOT BOT...", nargs=-1, required=True)
@click.option("--seats", type=int, help="With more seats than bots, the last bot takes the rest.")
@options.terms_options
@options.sandbox_options
@options.home_option
def play(
    game: str,
    bots: tuple[str, ...],
    seats: int | None,
    rules: tuple[str, ...],
    seed: str | None,
    sandbox: str,
    build_network: bool,
    **limits: int | None,
) -> None:
    """Play one match, told move by move. The bots sit in the order given, and "human" is you.

    \b
    Examples:
      arena play down-under ./mine greedy --seed 7
      arena play crazy-eights human careful
    """
    if seats is not None and seats < len(bots):
        raise BadInput(f"--seats is {seats}, and {len(bots)} bots are named. Leave --seats out.")
    settings = {"game": game, "seats": seats or len(bots), "rules": options.read_rules(rules)}
    division, _ = make_division(
        validate({**settings, "limits": options.given(limits)}, DivisionTable, shown_as="")
    )
    bots += bots[-1:] * (division.seats - len(bots))
    people = [seat for seat, bot in enumerate(bots) if name_key(bot) == HUMAN]
    if len(people) > 1:
        raise BadInput(
            "only one seat can be human, or each would see the other's cards. Name bots for the rest."
        )
    deal = secrets.token_bytes(32) if seed is None else key_from_seed(seed)
    with options.open_home() as home:
        seated = numbered(
            [PERSON if seat in people else find_bot_or_entrant(home, bot) for seat, bot in enumerate(bots)]
        )
        names = [bot.name for bot in seated]
        workshop = open_workshop(
            home, Where(sandbox, build_network), Console(), strangers=has_strangers(home, seated)
        )
        narrator = story.Narrator(division, names, click.echo, viewer=people[0]) if people else None
        shown = play_one(workshop, division, deal, seated, people=[Human()], watcher=narrator)
        name, (match_id,) = store_exhibition(home, "play", [shown], workshop.sandbox.kind)
        if people:
            click.echo("\n".join(["", *story.result_lines(names, shown.record)]))
        else:
            click.echo(story.tell(stored.get(home, match_id)))
    note(f"Stored as {name}: {options.program()} replay {match_id}")


@click.command()
@click.argument("tournament")
@click.option("--bot", help="Only this entrant's matches; NAME@VERSION for an older version.")
@click.option("--lost", is_flag=True, help="Only those in which that bot was not first.")
@click.option("--faults", is_flag=True, help="Only those with a fault; with --bot, a fault of its own.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    default=1000,
    show_default=True,
    help="0: no limit.",
)
@options.home_option
def matches(tournament: str, bot: str | None, lost: bool, faults: bool, limit: int) -> None:
    """Find a match, for `replay` or `rerun`.

    \b
    Example:
      arena matches demo --bot careful --lost
    """
    if lost and bot is None:
        raise BadInput("--lost needs --bot, to say whose losses.")
    with options.open_home(create=False) as home, home.reading():
        found = tournaments.get(home, tournament)
        ids = None if bot is None else _entrant_ids(tournaments.entrants(home, found), bot)

        def fits(match: Match) -> bool:
            seats = [seat for seat, entrant in enumerate(match.entrants) if ids is None or entrant.id in ids]
            if faults and not any(fault.seat in seats for fault in match.record.faults):
                return False
            return not lost or any(match.record.places[seat] > 1 for seat in seats)

        every = filter(fits, stored.of_tournament(home, found, entrants=ids, faults=faults))
        rows = [_row(match) for match in islice(every, limit + 1 if limit else None)]
    if rows:
        headers = ["match", "division", "deal", "rotation", "bots by seat (place)", "faults"]
        click.echo(table(rows[: limit or None], headers, right=["deal", "rotation"]))
    if not rows or 0 < limit < len(rows):
        note("There are more: raise --limit." if rows else "No match fits.")


def _entrant_ids(entrants: dict[int, tournaments.Entrant], given: str) -> set[int]:
    name, _, version = name_key(given).partition("@")
    named = [
        each for each in entrants.values() if name_key(each.name) == name and each.version.startswith(version)
    ]
    if not named:
        known = (f"{each.name}@{each.version}" if version else each.name for each in entrants.values())
        raise BadInput(f"this tournament has no entrant {quoted(given)}. {suggestion(given, known)}")
    return {each.id for each in [each for each in named if each.is_current and not version] or named}


def _row(match: Match) -> list[object]:
    names = [entrant.name for entrant in match.entrants]
    places = ", ".join(f"{name} ({place})" for name, place in zip(names, match.record.places, strict=True))
    faults = ", ".join(f"{names[fault.seat]}: {fault.kind}" for fault in match.record.faults)
    return [match.id, match.division.name, match.deal_number, match.rotation, places, faults]


@click.command()
@_match_argument
@click.option("--seat", type=int, help="Show only what this seat could see.")
@click.option("--input", "as_input", is_flag=True, help="Print the lines that the seat's bot was sent.")
@click.option("--log", is_flag=True, help="Print what the bots, or the seat's bot, wrote to standard error.")
@options.home_option
def replay(match_id: int, seat: int | None, as_input: bool, log: bool) -> None:
    """Tell a stored match again, with hands, notes and faults.

    \b
    Examples:
      arena replay 412
      arena replay 412 --seat 1 --input | python3 mine/bot.py
    """
    if as_input and log:
        raise BadInput("--input and --log print different things. Use one at a time.")
    with options.open_home(create=False) as home:
        match = stored.get(home, match_id)
        logs = stored.logs(home, match_id)
    _check_seat(match, seat)
    if as_input:
        if seat is None and len(match.record.faults) != 1:
            raise BadInput(f"--input needs --seat, to say whose input. {_seats(match)}")
        seat = match.record.faults[0].seat if seat is None else seat
        click.echo(printable(decoded(input_of(match.division, match.deal, match.record, seat))), nl=False)
    elif log:
        shown = {each: text for each, text in logs.items() if seat in (None, each)}
        for each, text in shown.items():
            heading = f"--- seat {each}: {match.entrants[each].name}\n" if seat is None else ""
            click.echo(heading + printable(text).removesuffix("\n"))
        if not shown:
            note("No log is stored for this match.")
    else:
        click.echo(story.tell(match, seat))


@click.command()
@_match_argument
@click.option("--seat", type=int, help="The seat that --bot takes.")
@click.option("--bot", help="Another bot or version for that seat.")
@options.limit_options
@options.sandbox_options
@options.home_option
def rerun(
    match_id: int, seat: int | None, bot: str | None, sandbox: str, build_network: bool, **limits: int | None
) -> None:
    """Play a stored match's deal again, and name the first move that differs.

    \b
    Example:
      arena rerun 412 --seat 1 --bot ./mine
    """
    with options.open_home(create=False) as home:
        match = stored.get(home, match_id)
        _check_seat(match, seat)
        if (seat is None) != (bot is None):
            raise BadInput(f"--seat and --bot go together. {_seats(match)}")
        for each, entrant in enumerate(match.entrants):
            if not entrant.files and each != seat:
                raise BadInput(f"a human played seat {each}. Put a bot there with --seat {each} --bot BOT.")
        bots = [
            find_bot_or_entrant(home, bot) if bot and each == seat else entered(home, entrant)
            for each, entrant in enumerate(match.entrants)
        ]
        bots = numbered(bots)
        division = replace(
            match.division, limits=read_limits(asdict(match.division.limits) | options.given(limits))
        )
        workshop = open_workshop(
            home, Where(sandbox, build_network), Console(), strangers=has_strangers(home, bots)
        )
        shown = play_one(workshop, division, match.deal, bots)
        name, (new_id,) = store_exhibition(home, "rerun", [shown], workshop.sandbox.kind)
    names = [each.name for each in bots]
    click.echo(
        "\n".join(
            [story.first_difference(match, shown.record, names), *story.result_lines(names, shown.record)]
        )
    )
    note(f"Stored as {name}: {options.program()} replay {new_id}")


def _check_seat(match: Match, seat: int | None) -> None:
    if seat is not None and not 0 <= seat < match.division.seats:
        raise BadInput(f"match {match.id} has no seat {seat}. {_seats(match)}")


def _seats(match: Match) -> str:
    return (
        "Its seats: "
        + ", ".join(f"{seat} {entrant.name}" for seat, entrant in enumerate(match.entrants))
        + "."
    )
