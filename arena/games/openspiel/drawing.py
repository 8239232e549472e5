"""OpenSpiel's positions as pictures. Eight games get a grid, and the others their text."""

import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase

from arena.games.game import Event, Scene, View
from arena.games.picture import GridPicture, Picture, PiecePicture, SeatPicture

_Rows = list[list[PiecePicture | None]]

_BLACK = PiecePicture(letter="x", colour="black")
_WHITE = PiecePicture(letter="o", colour="white")
_CHESS_NAMES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
# The selector after each sign keeps a browser from drawing the pawn as an emoji.
_CHESS = {
    letter: PiecePicture(
        letter=letter,
        colour="black" if letter.islower() else "white",
        face=f"{sign}\ufe0e",
        label=f"{side} {name}",
    )
    for (small, name), sign in zip(_CHESS_NAMES.items(), "♚♛♜♝♞♟", strict=True)
    for letter, side in ((small, "black"), (small.upper(), "white"))
}


def draw(name: str, has_hidden_information: bool, scene: Scene) -> Picture:
    grid_of, sides = _GRIDS.get(name, (None, ()))
    seats = [
        SeatPicture(
            text=f"{view['payoffs'][seat]:+zg}"
            if "payoffs" in view
            else sides[seat]
            if sides
            else f"player {view['player']}",
            sees=_text(view) if has_hidden_information else "",
        )
        for seat, view in enumerate(scene.views)
    ]
    first = scene.views[0]
    if grid_of:
        last = next((event for event in reversed(scene.events) if event["event"] == "move"), None)
        return Picture(seats=seats, grid=grid_of(first["observation"], last))
    status = f"hand {first['hand_number']} of {scene.rules['hands']}" if "hand_number" in first else ""
    return Picture(seats=seats, text="" if has_hidden_information else _text(first), status=status)


def _text(view: View) -> str:
    """Return the observation where it draws a board, or else the fuller information state."""
    observation = view.get("observation", "")
    is_enough = "\n" in observation or "hand_number" not in view
    return str((is_enough and observation) or view.get("information_state") or observation).strip("\n")


def _cells(lines: Sequence[str], pieces: dict[str, PiecePicture]) -> _Rows:
    return [[pieces.get(letter) for letter in line] for line in lines]


def _numbers(count: int, start: int = 0) -> list[str]:
    return [str(number) for number in range(start, start + count)]


def _cell_of(last: Event | None, rows: _Rows) -> list[tuple[int, int]]:
    """Return the cell of an action that counts the cells row by row. A pass comes after them all."""
    return (
        [divmod(last["action"], len(rows[0]))] if last and last["action"] < len(rows) * len(rows[0]) else []
    )


def _connect_four(text: str, last: Event | None) -> GridPicture:
    rows = _cells(
        text.split(),
        {"x": PiecePicture(letter="x", colour="red"), "o": PiecePicture(letter="o", colour="yellow")},
    )
    filled = [(row, last["action"]) for row in range(len(rows)) if rows[row][last["action"]]] if last else []
    return GridPicture(rows=rows, last=filled[:1], look="holes", column_names=_numbers(len(rows[0])))


def _tic_tac_toe(text: str, last: Event | None) -> GridPicture:
    cross = PiecePicture(letter="x", colour="red", face="✕", label="x")
    rows = _cells(
        text.split(), {"x": cross, "o": PiecePicture(letter="o", colour="blue", face="◯", label="o")}
    )
    return GridPicture(rows=rows, last=_cell_of(last, rows), row_names=_numbers(3), column_names=_numbers(3))


def _othello(text: str, last: Event | None) -> GridPicture:
    rows = _cells(
        [line.replace(" ", "") for line in re.findall(r"(?m)^\d ([-xo ]+) \d$", text)],
        {"x": _BLACK, "o": _WHITE},
    )
    return GridPicture(
        rows=rows, last=_cell_of(last, rows), row_names=_numbers(8, 1), column_names=list("abcdefgh")
    )


def _gomoku(text: str, last: Event | None) -> GridPicture:
    rows = _cells(text.split()[1:], {"b": _BLACK, "w": _WHITE})
    names = _numbers(len(rows))
    return GridPicture(
        rows=rows, last=_cell_of(last, rows), look="lines", row_names=names, column_names=names
    )


def _go(text: str, last: Event | None) -> GridPicture:
    rows = _cells(re.findall(r"(?m)^ ?\d+ ([+XO]+)$", text), {"X": _BLACK, "O": _WHITE})
    size = len(rows)
    return GridPicture(
        rows=rows,
        last=[(size - 1 - row, column) for row, column in _cell_of(last, rows)],
        look="lines",
        row_names=_numbers(size, 1)[::-1],
        column_names=list(ascii_lowercase.replace("i", "")[:size]),
    )


def _chequered(rows: _Rows, last: Event | None) -> GridPicture:
    """Return a board whose moves name their squares, as e2e4 does."""
    squares = re.findall(r"([a-z])(\d+)", last["move"]) if last else []
    return GridPicture(
        rows=rows,
        last=[(len(rows) - int(rank), ascii_lowercase.index(file)) for file, rank in squares],
        look="chequered",
        row_names=_numbers(len(rows), 1)[::-1],
        column_names=list(ascii_lowercase[: len(rows[0])]),
    )


def _between_labels(text: str) -> list[str]:
    *lines, files = text.split()
    return [line[-len(files) :] for line in lines]


def _checkers(text: str, last: Event | None) -> GridPicture:
    white_king = PiecePicture(letter="O", colour="white", face="♛", label="white king")
    black_king = PiecePicture(letter="X", colour="black", face="♛", label="black king")
    return _chequered(
        _cells(_between_labels(text), {"o": _WHITE, "+": _BLACK, "8": white_king, "*": black_king}), last
    )


def _breakthrough(text: str, last: Event | None) -> GridPicture:
    return _chequered(_cells(_between_labels(text), {"b": _BLACK, "w": _WHITE}), last)


def _chess(fen: str, last: Event | None) -> GridPicture:
    ranks = re.sub(r"\d", lambda empty: "." * int(empty[0]), fen.split()[0])
    return _chequered(_cells(ranks.split("/"), _CHESS), last)


_GRIDS: dict[str, tuple[Callable[[str, Event | None], GridPicture] | None, Sequence[str]]] = {
    "breakthrough": (_breakthrough, ("black", "white")),
    "checkers": (_checkers, ("white", "black")),
    "chess": (_chess, ("black", "white")),
    "connect_four": (_connect_four, ("red", "yellow")),
    "go": (_go, ("black", "white")),
    "gomoku": (_gomoku, ("black", "white")),
    "othello": (_othello, ("black", "white")),
    "tic_tac_toe": (_tic_tac_toe, ("x", "o")),
}
"""For each game with a grid, the function that makes it, and the seats' colours."""
