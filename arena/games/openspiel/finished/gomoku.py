"""Gomoku."""

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    board_game,
    cell_of,
    line_through,
    numbers,
)
from arena.games.picture import GridPicture

_LETTERS = str.maketrans("bw", "xo")


class Gomoku(BoardState):
    def _read_board(self, observation: str) -> Board:
        # The first line says who is to move.
        return observation.translate(_LETTERS).split()[1:]

    def _why_won(self, winner: int) -> str:
        rules = self._setup.rules
        if rules["anti"]:
            return f"{self.sides[1 - winner].name} has {rules['connect']} in a row, which loses"
        return f"{self.sides[winner].name} has {rules['connect']} in a row"


STATE = Gomoku


def finish(raw: Game) -> Game:
    return board_game(raw, Gomoku, pieces=STONES, words=_words, grid=_grid)


def _words(event: Event) -> str:
    row, column = event["move"].split(",")
    return f"puts a stone on row {row}, column {column}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    cells = cell_of(last, board)
    return GridPicture(
        rows=(),
        last=cells,
        winning=line_through(board, cells, int(rules["connect"]), wraps=bool(rules["wrap"])),
        look="lines",
        row_names=numbers(len(board)),
        column_names=numbers(len(board)),
    )
