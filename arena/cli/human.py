"""A person at the keyboard, in a seat."""

import sys
from collections.abc import Sequence

import click

from arena.base.errors import BadInput
from arena.base.text import listed, one_line
from arena.games import Move
from arena.games.game import parts_of
from arena.games.narration import view_text
from arena.games.stepping import SteppedMatch
from arena.match.record import Division, Record
from arena.referees.moves import unlisted


class Human:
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
            if alike := [move for move in legal if parts_of(move) == parts_of(line)]:
                return alike[0]
            click.echo(one_line(f"That is not a legal move. Type {listed(legal, 'or')}; Ctrl-C leaves."))

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass
