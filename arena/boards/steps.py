"""A step of a program's game in words, for the terminal and the site alike."""

import json
from collections.abc import Sequence
from typing import Any

from arena.base.text import one_line, printable
from arena.games import Game, State
from arena.referees.match import Position, StepMove
from arena.referees.moves import move_words

_WIDTH = 70


class StepTold:
    """What one step shows to a viewer, who is a seat, or None for somebody who may see everything."""

    def __init__(self, game: Game, state: State, viewer: int | None) -> None:
        assert isinstance(state, Position)
        self.position = state
        self.is_open = viewer is None or not game.has_secrets
        """Whether the viewer may see every move, and the referee's frame and text."""
        self._viewer = viewer

    @property
    def moves(self) -> list[StepMove]:
        return [made for made in self.position.moves if self.is_open or made.seat == self._viewer]

    def caption(self, names: Sequence[str]) -> str:
        parts = [f"{names[made.seat]}: {move_words(made.move)}" for made in self.moves]
        parts += [f"{names[seat]} forfeits" for seat in self.position.forfeits]
        return one_line(", ".join(parts))

    def notes(self, names: Sequence[str], by_move: dict[int, str]) -> str:
        own = [made for made in self.moves if self._viewer in (None, made.seat) and made.number in by_move]
        return one_line("; ".join(f"{names[made.seat]}: {by_move[made.number]}" for made in own))

    def text(self) -> str:
        """Return the position for a fixed font: the referee's text, or else the viewer's own view."""
        if self.is_open and self.position.answer.text is not None:
            return printable(self.position.answer.text).rstrip()
        if self._viewer is None:
            return ""
        lines = [f"event: {_compact(event)}" for event in self.position.events(self._viewer)]
        view = self.position.view(self._viewer)
        return printable("\n".join(lines if view is None else lines + _view_lines(view)))


def _view_lines(view: Any) -> list[str]:
    """Return a line for each key. A long list, such as a board's rows, gets a line for each item."""
    if not isinstance(view, dict):
        return [_compact(view)]
    lines = []
    for key, value in view.items():
        is_long_list = isinstance(value, list) and len(_compact(value)) > _WIDTH
        if is_long_list and isinstance(value[0], str | list | dict):
            lines += [f"{key}:", *(f"  {_compact(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_compact(value)}")
    return lines


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
