"""Connect Four."""

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import Board, BoardState, Side, board_game, line_through, numbers
from arena.games.picture import GridPicture, PiecePicture

_PIECES = {"x": PiecePicture(letter="x", colour="red"), "o": PiecePicture(letter="o", colour="yellow")}


class ConnectFour(BoardState):
    sides = (Side("red", "x"), Side("yellow", "o"))

    def _why_won(self, winner: int) -> str:
        return f"{self.sides[winner].name} has {self._setup.rules['x_in_row']} in a row"


STATE = ConnectFour


def finish(raw: Game) -> Game:
    return board_game(raw, ConnectFour, pieces=_PIECES, words=_words, grid=_grid)


def _words(event: Event) -> str:
    return f"drops in column {event['action']}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    cells = []
    if last:
        column = last["action"]
        empty_cells = [row[column] for row in board].count(".")
        cells = [(empty_cells, column)]
    return GridPicture(
        rows=(),
        last=cells,
        winning=line_through(board, cells, int(rules["x_in_row"])),
        look="holes",
        column_names=numbers(len(board[0])),
    )
