"""What the board games do alike: two sides, and a board that is a list of rows of letters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from string import ascii_lowercase
from typing import ClassVar, NamedTuple

from arena.games.game import Event, Game, Rules, Scene, View
from arena.games.openspiel.finished import read_rules
from arena.games.openspiel.state import SpielState
from arena.games.picture import GridPicture, Picture, PiecePicture, SeatPicture

Board = list[str]
"""From the top row. An empty cell is a dot."""
Cell = tuple[int, int]


class Side(NamedTuple):
    name: str
    letters: str
    """Those of its pieces. The first stands for the side."""


BLACK_AND_WHITE = (Side("black", "x"), Side("white", "o"))
STONES = {"x": PiecePicture(letter="x", colour="black"), "o": PiecePicture(letter="o", colour="white")}


class BoardState(SpielState):
    sides: ClassVar[tuple[Side, Side]] = BLACK_AND_WHITE
    """By seat."""

    def view(self, seat: int) -> View:
        view = super().view(seat)
        view["board"] = self._read_board(view["observation"])
        view["side"], view["mine"] = self.sides[seat]
        view["theirs"] = self.sides[1 - seat].letters
        return view

    def reason(self) -> str:
        if self.to_move is not None:
            return ""
        places = self.places()
        return self._why_drawn() if places == [1, 1] else self._why_won(places.index(1))

    def _board(self) -> Board:
        return self._read_board(self._observation(0))

    def _read_board(self, observation: str) -> Board:
        return observation.split()

    def _why_won(self, winner: int) -> str:
        raise NotImplementedError

    def _why_drawn(self) -> str:
        return "the board is full"


def board_game(
    raw: Game,
    state: type[BoardState],
    *,
    pieces: Mapping[str, PiecePicture],
    words: Callable[[Event], str],
    grid: Callable[[Board, Event | None, Rules], GridPicture],
    are_counted: bool = False,
) -> Game:
    """Return the finished game.

    `words` tells a move's event, without who made it. `grid` is given the last such event, and leaves its
    `rows` empty. With `are_counted`, the number of a side's pieces stands beside its name.
    """

    def narrate(event: Event, names: Sequence[str]) -> str | None:
        return f"{names[event['seat']]} {words(event)}" if event["event"] == "move" else None

    @lru_cache(maxsize=1024)
    def pieces_in(row: str) -> tuple[PiecePicture | None, ...]:
        return tuple(map(pieces.get, row))

    def draw(scene: Scene) -> Picture:
        board = scene.views[0]["board"]
        last = next((event for event in reversed(scene.events) if event["event"] == "move"), None)
        seats = []
        for side in state.sides:
            text = f"{side.name}, {count(board, side.letters)}" if are_counted else side.name
            seats.append(SeatPicture(text=text, piece=pieces[side.letters[0]]))
        rows = list(map(pieces_in, board))
        return Picture(seats=seats, grid=replace(grid(board, last, scene.rules), rows=rows))

    return replace(
        raw,
        sides=tuple(side.name for side in state.sides),
        narrate=narrate,
        narrate_view=lambda view: f"you play {view['side']}, shown as {' '.join(view['mine'])}",
        draw=draw,
        rules_text=read_rules(raw, "board"),
    )


def count(board: Board, letters: str) -> int:
    return sum(map("".join(board).count, letters))


def numbers(size: int, first: int = 0) -> list[str]:
    return [str(number) for number in range(first, first + size)]


def cell_of(last: Event | None, board: Board) -> list[Cell]:
    """Return the cell of an action that counts the cells row by row.

    A pass comes after them, and has none.
    """
    if last is None or last["action"] >= len(board) * len(board[0]):
        return []
    return [divmod(last["action"], len(board[0]))]


def line_through(board: Board, cells: Sequence[Cell], length: int, *, wraps: bool = False) -> list[Cell]:
    """Return the cells of every line of at least `length` equal pieces that passes through one of these."""
    found: list[Cell] = []
    for cell in cells:
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            line = {*_run(board, cell, down, right, wraps), *_run(board, cell, -down, -right, wraps)}
            if len(line) >= length:
                found += line
    return sorted(set(found))


def _run(board: Board, start: Cell, down: int, right: int, wraps: bool) -> list[Cell]:
    """Return the cells from `start` on in one direction, for as long as they hold the same piece."""
    height, width = len(board), len(board[0])
    row, column = start
    letter = board[row][column]
    run = []
    while 0 <= row < height and 0 <= column < width and board[row][column] == letter:
        run.append((row, column))
        row, column = row + down, column + right
        if wraps:
            row, column = row % height, column % width
        if (row, column) == start:
            break
    return run


def rows_between_labels(observation: str) -> Board:
    """Return a board whose rows each begin with a label, and whose last line names the columns."""
    *lines, _ = observation.split()
    return [line[1:] for line in lines]


def rank_of(square: str) -> int:
    """Return 4 for "e4". OpenSpiel writes the ranks from 10 on with the characters that follow "9"."""
    return ord(square[1]) - ord("0")


def chequered(board: Board, last: Event | None, near_seat: int) -> GridPicture:
    """Return a grid whose moves name two squares, as e2e4 does."""
    squares = (last["move"][:2], last["move"][2:4]) if last else ()
    return GridPicture(
        rows=(),
        last=[(len(board) - rank_of(square), ascii_lowercase.index(square[0])) for square in squares],
        near_seat=near_seat,
        look="chequered",
        row_names=numbers(len(board), 1)[::-1],
        column_names=list(ascii_lowercase[: len(board[0])]),
    )
