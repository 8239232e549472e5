"""A person at the keyboard, in a seat."""

import sys
from collections.abc import Sequence

import click

from arena.errors import BadInput
from arena.games import Event, Move, View
from arena.match.record import Record
from arena.text import listed, one_line


class Human:
    """The narrator has told them what happened, so they are shown only their view. They have no clock."""

    def begin(self, seat: int, seed: int, record: Record) -> None:
        click.echo(f"You are in seat {seat}. Type a move and Enter; Ctrl-C leaves.")

    def choose(self, legal: Sequence[Move], view: View, events: Sequence[Event]) -> Move:
        shown = {key: value for key, value in view.items() if value not in ("", False) or key == "total"}
        parts = [f"{key.replace('_', ' ')} {_words(value)}" for key, value in shown.items()]
        click.echo(one_line(f"      {' · '.join(parts)}"))
        by_text = {move.casefold(): move for move in legal}
        while True:
            click.echo(one_line(f"Your move ({', '.join(legal)}): "), nl=False)
            line = sys.stdin.readline()
            if not line:
                raise BadInput("the input ended before the match did, and nothing was stored. Play it again.")
            if not sys.stdin.isatty():
                click.echo(one_line(line.strip()))
            if move := by_text.get(":".join(line.casefold().split())) or by_text.get(line.strip().casefold()):
                return move
            click.echo(one_line(f"That is not a legal move. Type {listed(legal, 'or')}; Ctrl-C leaves."))

    def finish(self, places: Sequence[int], events: Sequence[Event]) -> None:
        pass


def _words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
