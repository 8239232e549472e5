"""`play` and `rerun`."""

import secrets

import click
from msgspec.structs import asdict, replace

from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.cli.human import Human
from arena.cli.watch import check_seat, match_argument, name_seats
from arena.errors import BadInput
from arena.games.keys import key_from_seed
from arena.report import story
from arena.report.difference import first_difference
from arena.roster.names import HUMAN, name_key
from arena.store import matches as stored
from arena.tournament.entrants import entered, find_bot_or_entrant, has_strangers, numbered
from arena.tournament.exhibition import PERSON, play_one, store_exhibition
from arena.tournament.file import read_limits
from arena.tournament.plan import division_from_flags
from arena.tournament.workers import Where, open_workshop


@click.command()
@click.argument("game", shell_complete=completion.games)
@click.argument("bots", metavar="BOT BOT...", nargs=-1, required=True, shell_complete=completion.bots)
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
    division, _ = division_from_flags(game, seats or len(bots), options.read_rules(rules), limits)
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
        shown = play_one(
            workshop, division, deal, seated, people=[Human(division.load_game())], watcher=narrator
        )
        name, (match_id,) = store_exhibition(home, "play", [shown], workshop.sandbox.kind)
        if people:
            click.echo("\n".join(["", *story.result_lines(names, shown.record)]))
        else:
            click.echo(story.tell(stored.get(home, match_id)))
    note(f"Stored as {name}: {options.program()} replay {match_id}")


@click.command()
@match_argument
@click.option("--seat", type=int, help="The seat that --bot takes.")
@click.option("--bot", help="Another bot or version for that seat.", shell_complete=completion.bots)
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
        check_seat(match, seat)
        if (seat is None) != (bot is None):
            raise BadInput(f"--seat and --bot go together. {name_seats(match)}")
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
    click.echo(first_difference(match, shown.record, names))
    click.echo("\n".join(story.result_lines(names, shown.record)))
    note(f"Stored as {name}: {options.program()} replay {new_id}")
