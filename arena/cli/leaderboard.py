"""`leaderboard`."""

import click

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.boards.rated import METHODS, all_boards, board_named, tournament_boards
from arena.boards.remarks import caveats
from arena.boards.rendering import FORMATS, render
from arena.boards.times import times_of
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.model.tournament import Tournament
from arena.store.loading import load_named
from arena.submissions.unplayed_bots import reasons_to_run_again, unplayed_bots, with_unplayed_bots


@click.command()
@click.argument("tournament", required=False, shell_complete=completion.tournaments)
@click.option("--all", "across", is_flag=True, help="Rate across tournaments, by game, rules and seats.")
@click.option("--format", "form", type=options.choice(FORMATS), default="table")
@click.option(
    "--method",
    type=options.choice(METHODS),
    help="batch is TrueSkill; classic rates match by match.  [default: the tournament's]",
)
@click.option("--all-versions", is_flag=True, help="Rate older versions too.")
@click.option("--all-bots", is_flag=True, help="Add each submitted bot that did not play, with the reason.")
@click.option("--board", metavar="NAME", help='Show only this division\'s board, or "overall".')
@click.option("--head-to-head", is_flag=True, help="Show each pair's score.")
@click.option("--without-luck", is_flag=True, help="Show each pair's score without the cards' luck.")
@click.option("--seat-worth", is_flag=True, help="Show how much each seat is worth.")
@options.times_option
@options.home_option
def leaderboard(
    tournament: str | None,
    across: bool,
    form: str,
    method: str | None,
    all_versions: bool,
    all_bots: bool,
    board: str | None,
    head_to_head: bool,
    without_luck: bool,
    seat_worth: bool,
    times: bool,
) -> None:
    """Show ratings, and how sure they are. The default TOURNAMENT is the one that ran last.

    \b
    Examples:
      arena leaderboard demo --head-to-head
      arena leaderboard --all-bots --board overall --format csv > board.csv
    """
    if across and tournament:
        raise BadInput("--all rates every tournament. Leave out either the name or --all.")
    head_to_head |= without_luck
    if form == "csv" and (head_to_head or seat_worth or times):
        raise BadInput("CSV has only the boards' rows. For pairs, seats and times, use --format json.")
    with options.open_home(create=False) as home, home.reading():
        found = load_named(home, tournament)
        if across:
            boards = all_boards(home, method=method or "batch", all_versions=all_versions)
        else:
            boards = tournament_boards(found, method=method, all_versions=all_versions, home=home)
            if not tournament:
                note(f"Tournament {found.name}\n" if form == "table" else f"Tournament {found.name}")
            _note_state(found)
            if all_bots and not found.closed_at:
                for sentence in reasons_to_run_again(home, boards):
                    note(sentence)
        if all_bots:
            boards = with_unplayed_bots(home, boards)
        elif form == "csv":
            absent = unplayed_bots(home, boards)
            if absent:
                note(f"{counted(len(absent), 'submitted bot')} did not play. --all-bots adds a row for each.")
        if form in ("json", "csv") or board is not None:
            for rated in boards:
                for caveat in caveats(rated):
                    note(f"{rated.board.name}: {caveat}.")
        if board is not None:
            boards = [board_named(boards, board)]
        if without_luck:
            from arena.boards.without_luck import with_luck_taken_out

            with Console() as console:
                boards = with_luck_taken_out(home, boards, console)
        if times:
            boards = [
                rated._replace(times=times_of(home, rated.results)) if rated.results else rated
                for rated in boards
            ]
        text = render(
            boards,
            form,
            title="" if across else found.title,
            standings=None if across else found.standings,
            head_to_head=head_to_head,
            seat_worth=seat_worth,
            program=options.program(),
            refer=options.refer_in(home),
        )
    click.echo(text.encode() if form == "csv" else text)


def _note_state(tournament: Tournament) -> None:
    if tournament.missing:
        missing = counted(tournament.missing, "match")
        note(f"{tournament.name} is missing {missing}, so these ratings are not final.")
    if tournament.is_frozen:
        note(f"The site shows {tournament.name} as it stood at its freeze. This is how it stands now.")
