"""Tic-tac-toe."""

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import (
    Board,
    BoardState,
    Side,
    board_game,
    cell_of,
    line_through,
    numbers,
)
from arena.games.picture import GridPicture, PiecePicture

_PIECES = {
    "x": PiecePicture(letter="x", colour="red", face="✕", label="x"),
    "o": PiecePicture(letter="o", colour="blue", face="◯", label="o"),
}
_PLACES = (
    ("top left", "top middle", "top right"),
    ("middle left", "centre", "middle right"),
    ("bottom left", "bottom middle", "bottom right"),
)


class TicTacToe(BoardState):
    sides = (Side("x", "x"), Side("o", "o"))

    def _why_won(self, winner: int) -> str:
        return f"{self.sides[winner].name} has three in a row"


STATE = TicTacToe


def finish(raw: Game) -> Game:
    return board_game(raw, TicTacToe, pieces=_PIECES, words=_words, grid=_grid)


def _words(event: Event) -> str:
    row, column = divmod(event["action"], 3)
    return f"marks the {_PLACES[row][column]}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    cells = cell_of(last, board)
    return GridPicture(
        rows=(),
        last=cells,
        winning=line_through(board, cells, 3),
        row_names=numbers(3),
        column_names=numbers(3),
    )
