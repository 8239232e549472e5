"""Any game in words: its own where it has them, and otherwise a plain form that leaves nothing out."""

import json
import re
from collections.abc import Mapping, Sequence

from arena.games.game import Event, Game, Move, View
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
    options = [
        f"- `{each.name}` (default `{json.dumps(each.default)}`): {each.meaning}" for each in game.options
    ]
    seats = f"{seats_text(game)}."
    return "\n".join([f"## {game.name}", "", game.summary, "", seats, "", *options]).strip()


def split_at_round(game: Game, events: Sequence[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
    """Return the events before the first one that begins a round, and the events from that one on."""
    starts = (index for index, event in enumerate(events) if event.get("event") == game.round_event)
    start = next(starts, len(events))
    return events[:start], events[start:]


def seats_text(game: Game) -> str:
    most = f" to {game.max_seats}" if game.max_seats > game.min_seats else ""
    return f"{game.min_seats}{most} seats"


def position_text(picture: Picture, names: Sequence[str], viewer: int | None) -> str:
    """Return a picture's grid and texts for a fixed font.

    A viewer gets only their own seat's private text.
    """
    parts = [_grid_text(picture.grid) if picture.grid else "", picture.text]
    for seat, (name, own) in enumerate(zip(names, picture.seats, strict=True)):
        if own.sees and viewer in (None, seat):
            parts.append(f"{name} sees:" + ("\n" if "\n" in own.sees.strip() else " ") + own.sees)
    return "\n".join(part.rstrip() for part in parts if part)


def _grid_text(grid: GridPicture) -> str:
    margin = max(map(len, grid.row_names), default=0)
    lines = []
    for row, cells in enumerate(grid.rows):
        letters = (cell.letter if cell else "." for cell in cells)
        marked = (
            f"[{each}]" if (row, column) in grid.last else f" {each} " for column, each in enumerate(letters)
        )
        lines.append((grid.row_names[row] if grid.row_names else "").rjust(margin) + "".join(marked))
    lines.append(" " * margin + "".join(name.center(3) for name in grid.column_names))
    return "\n".join(line.rstrip() for line in lines)


def _words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
