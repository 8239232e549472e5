"""`play` and `rerun`."""

import sys
from collections.abc import Sequence

import click

from arena.base.errors import BadInput
from arena.base.text import listed, one_line
from arena.boards import story
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.cli.watch import check_seat, match_argument, name_seats
from arena.games import Move
from arena.games.game import parts_of
from arena.games.narration import view_text
from arena.games.stepping import SteppedMatch, Watcher
from arena.match.record import Division, Record
from arena.model.match import Match
from arena.practice import exhibition
from arena.referees.moves import unlisted
from arena.store import matches as stored
from arena.tournament.planning import division_from_flags
from arena.workers.pools import RunOptions


@click.command()
@click.argument("game", metavar="GAME", required=False, shell_complete=completion.games)
@click.argument("bots", metavar="BOT BOT...", nargs=-1, shell_complete=completion.bots)
@click.option(
    "--web", is_flag=True, help="Play against the bots yourself, in a browser. GAME may be left out."
)
@click.option("--seats", type=int, help="With more seats than bots, the last bot takes the rest.")
@options.terms_options
@options.sandbox_options
@options.home_option
def play(
    game: str | None,
    bots: tuple[str, ...],
    web: bool,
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
      arena play --web ./mine
    """
    if game is None:
        raise click.UsageError("Missing argument 'BOT'." if web else "Missing argument 'GAME'.")
    if web:
        from arena.cli.play_web import play_in_browser

        run_options = RunOptions(sandbox, build_network)
        play_in_browser([game, *bots], seats, options.read_rules(rules), limits, seed, run_options)
        return
    if not bots:
        raise click.UsageError("Missing argument 'BOT BOT...'.")
    if seats is not None and seats < len(bots):
        raise BadInput(f"--seats is {seats}, and {len(bots)} bots are named. Leave --seats out.")
    division, _ = division_from_flags(game, seats or len(bots), options.read_rules(rules), limits)

    def narrator(names: Sequence[str], seat: int) -> Watcher:
        return story.narrator_for(division, names, click.echo, viewer=seat)

    person = exhibition.Person(_Human(division), narrator)
    with options.open_home() as home:
        run_options = RunOptions(sandbox, build_network)
        match = exhibition.play(home, division, bots, run_options, Console(), seed=seed, person=person)
    if all(entrant.source_hash for entrant in match.entrants):
        click.echo(story.tell(match))
    else:
        click.echo("\n".join(["", *story.result_lines(match.names, match.record)]))
    _note_where(match)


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
        replaced = {} if seat is None or bot is None else {seat: bot}
        run_options = RunOptions(sandbox, build_network)
        again = exhibition.rerun(home, match, replaced, options.given(limits), run_options, Console())
    click.echo(exhibition.first_difference(match, again.record, again.names))
    click.echo("\n".join(story.result_lines(again.names, again.record)))
    _note_where(again)


def _note_where(match: Match) -> None:
    note(f"Stored as {match.tournament.name}: {options.program()} replay {match.id}")


class _Human:
    """A human player, who has no clock. Only their view is shown, since the narrator tells the events."""

    def __init__(self, division: Division) -> None:
        self._division = division

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self._seat = seat
        click.echo(f"You are in seat {seat}. Type a move and Enter; Ctrl-C leaves.")

    def choose(self, match: SteppedMatch) -> Move:
        legal = match.legal
        if not legal:
            raise unlisted("a person", self._division.game)
        # In a program's game, the narrator has shown the view.
        if not self._division.referee:
            view = view_text(self._division.load_game(), match.state.view(self._seat))
            click.echo(one_line(f"      {view}"))
        while True:
            click.echo(one_line(f"Your move ({', '.join(legal)}): "), nl=False)
            line = sys.stdin.readline()
            if not line:
                raise BadInput("the input ended before the match did, and nothing was stored. Play it again.")
            if not sys.stdin.isatty():
                click.echo(one_line(line.strip()))
            if line.strip() in legal:
                return line.strip()
            for move in legal:
                if parts_of(move) == parts_of(line):
                    return move
            click.echo(one_line(f"That is not a legal move. Type {listed(legal, 'or')}; Ctrl-C leaves."))

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass
