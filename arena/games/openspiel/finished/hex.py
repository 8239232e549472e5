"""Hex."""

from dataclasses import replace
from string import ascii_lowercase

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import STONES, Board, BoardState, Cell, board_game, cell_of, numbers
from arena.games.picture import GridPicture

_NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


class Hex(BoardState):
    def _read_board(self, observation: str) -> Board:
        return observation.replace(" ", "").split()

    def _why_won(self, winner: int) -> str:
        return ("black joins top and bottom", "white joins left and right")[winner]


STATE = Hex


def finish(raw: Game) -> Game:
    game = board_game(raw, Hex, pieces=STONES, words=_words, grid=_grid)
    return replace(game, move_label=lambda move, view: "Swap" if move == "swap" else move)


def _words(event: Event) -> str:
    if event["move"] == "swap":
        return "swaps, and takes over the first stone"
    return f"puts a stone on {event['move']}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    size = len(board)
    top_row = [(0, column) for column in range(size)]
    left_column = [(row, 0) for row in range(size)]
    return GridPicture(
        rows=(),
        last=cell_of(last, board),
        winning=_chain(board, "x", top_row, axis=0) or _chain(board, "o", left_column, axis=1),
        look="hexagons",
        row_names=numbers(size, 1),
        column_names=list(ascii_lowercase[:size]),
    )


def _chain(board: Board, letter: str, edge: list[Cell], axis: int) -> list[Cell]:
    """Return a shortest chain of these stones from `edge` to the last row (axis 0) or column, or []."""
    cells = range(len(board))
    unreached = {(row, column) for row in cells for column in cells if board[row][column] == letter}
    chains = [[cell] for cell in edge if cell in unreached]
    unreached -= set(edge)
    while chains:
        chain = chains.pop(0)
        if chain[-1][axis] == cells[-1]:
            return chain
        row, column = chain[-1]
        for down, right in _NEIGHBOURS:
            neighbour = (row + down, column + right)
            if neighbour in unreached:
                unreached.remove(neighbour)
                chains.append([*chain, neighbour])
    return []
