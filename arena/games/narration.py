"""Any game in words: its own where it has them, and otherwise a plain form that leaves nothing out."""

import json
import re
from collections.abc import Mapping, Sequence

from arena.games.game import OPENING_MOVES, Event, Game, Move, Rules, View, seats_text
from arena.games.picture import GridPicture, Picture


def event_text(game: Game, event: Event, names: Sequence[str]) -> str:
    # The referee's own events read the same in every game.
    if event.get("event") == "forfeit" and event.keys() == {"event", "seat"}:
        return f"{names[event['seat']]} forfeits"
    if event == {"event": "opening_over"}:
        return "the random opening is over"
    words = game.narrate(event, names) if game.narrate else None
    return json.dumps(event, ensure_ascii=False) if words is None else words


def event_texts(game: Game, events: Sequence[Event], names: Sequence[str]) -> list[str]:
    """Return the words for those of these events that have any."""
    return [text for text in (event_text(game, event, names) for event in events) if text]


def is_opening_move(game: Game, rules: Rules, earlier: Sequence[Event], next_to_move: int | None) -> bool:
    """Return whether the deal made the move that followed these events. An opening never ends a match."""
    has_opening = game.has_chance is False and bool(rules[OPENING_MOVES])
    return has_opening and next_to_move is not None and {"event": "opening_over"} not in earlier


def names_in_play(game: Game, names: Sequence[str]) -> list[str]:
    """Return each name with its side, such as "ada (red)"."""
    if not game.sides:
        return list(names)
    return [f"{name} ({side})" for name, side in zip(names, game.sides, strict=True)]


def names_in_opening(game: Game, seats: int) -> list[str]:
    return list(game.sides) or [f"seat {seat}" for seat in range(seats)]


def respelled(text: str, spelling: Mapping[str, str]) -> str:
    """Return the text with each card written as a picture's `spelling` has it."""
    return re.sub(r"[\w-]+", lambda word: spelling.get(word[0], word[0]), text)


def move_text(move: Move, spelling: Mapping[str, str]) -> str:
    return respelled(move, spelling).replace(":", ": ") if spelling else move


def view_text(game: Game, view: View) -> str:
    return (game.narrate_view or plain_view)(view)


def plain_view(view: View) -> str:
    return " · ".join(f"{key.replace('_', ' ')} {_words(value)}" for key, value in view.items())


def rules_markdown(game: Game) -> str:
    if game.rules_text:
        return game.rules_text.strip()
    seats = f"{seats_text(game)}."
    return "\n\n".join([f"## {game.name}", game.summary, seats, options_markdown(game)]).strip()


def options_markdown(game: Game) -> str:
    return "\n".join(
        f"- `{option.name}` (default `{json.dumps(option.default)}`): {option.meaning}".removesuffix(": ")
        for option in game.options
    )


def split_at_round(game: Game, events: Sequence[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
    """Return the events before the first one that begins a round, and the events from that one on."""
    starts = (index for index, event in enumerate(events) if event.get("event") == game.round_event)
    start = next(starts, len(events))
    return events[:start], events[start:]


def position_text(picture: Picture, names: Sequence[str], viewer: int | None) -> str:
    """Return a picture's grid and texts for a fixed font.

    A viewer gets only their own seat's private text.
    """
    parts = [_grid_text(picture.grid, viewer) if picture.grid else "", picture.text]
    for seat, (name, own) in enumerate(zip(names, picture.seats, strict=True)):
        if own.sees and viewer in (None, seat):
            gap = "\n" if "\n" in own.sees.strip() else " "
            parts.append(f"{name} sees:{gap}{own.sees}")
    return "\n".join(part.rstrip() for part in parts if part)


def _grid_text(grid: GridPicture, viewer: int | None) -> str:
    is_turned = None not in (viewer, grid.near_seat) and viewer != grid.near_seat
    order = -1 if is_turned else 1
    margin = max(map(len, grid.row_names), default=0)
    columns = range(len(grid.rows[0]))[::order]
    # Each row of hexagons lies half a cell to the right of the one above.
    gap, shift = (" ", "  ") if grid.look == "hexagons" else ("", "")
    lines: list[str] = []
    for row in range(len(grid.rows))[::order]:
        name = grid.row_names[row] if grid.row_names else ""
        cells = gap.join(_cell_text(grid, row, column) for column in columns)
        lines.append(shift * len(lines) + name.rjust(margin) + cells)
    names = gap.join(name.center(3) for name in grid.column_names[::order])
    lines.append(shift * len(lines) + " " * margin + names)
    return "\n".join(line.rstrip() for line in lines)


def _cell_text(grid: GridPicture, row: int, column: int) -> str:
    piece = grid.rows[row][column]
    letter = piece.letter if piece else "."
    if (row, column) in grid.last:
        return f"[{letter}]"
    return f"({letter})" if (row, column) in grid.winning else f" {letter} "


def _words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
