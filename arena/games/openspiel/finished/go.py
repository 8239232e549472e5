"""Go, scored by area."""

from dataclasses import replace
from string import ascii_lowercase

from arena.base.text import counted
from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    Cell,
    board_game,
    cell_of,
    count,
    numbers,
)
from arena.games.openspiel.finished.sgf import sgf
from arena.games.picture import GridPicture

_LETTERS = str.maketrans("XO+", "xo.")
_COLUMNS = ascii_lowercase.replace("i", "")


class Go(BoardState):
    def scores(self) -> list[float]:
        area = _with_territory(self._board())
        return [count(area, "x"), count(area, "o") + float(self._setup.rules["komi"])]

    def _read_board(self, observation: str) -> Board:
        # A row is " 3 +XO", between a heading of two lines and the columns' letters.
        return [line[3:] for line in observation.translate(_LETTERS).splitlines()[2:-1]]

    def _describe(self, event: Event) -> None:
        theirs = self.sides[1 - event["seat"]].letters
        after = self._read_board(self._state.child(event["action"]).observation_string(0))
        event["captured"] = count(self._board(), theirs) - count(after, theirs)

    def _why_won(self, winner: int) -> str:
        points = self.scores()
        return f"{self.sides[winner].name} has {points[winner]:g} points to {points[1 - winner]:g}, with komi"

    def _why_drawn(self) -> str:
        black, white = self.scores()
        # By OpenSpiel's own rules, which a tournament may have begun with, a repeated board draws.
        return f"each side has {black:g} points, with komi" if black == white else "repetition"


STATE = Go


def finish(raw: Game) -> Game:
    game = board_game(raw, Go, pieces=STONES, words=_words, grid=_grid)
    return replace(
        game, move_label=lambda move, view: "Pass" if move.endswith("PASS") else move, notation=sgf
    )


def _with_territory(board: Board) -> Board:
    """Return the board with a stone on each empty point from which only that colour can be reached."""
    black, white = _reach(board, "x"), _reach(board, "o")
    owners = dict.fromkeys(black - white, "x") | dict.fromkeys(white - black, "o")
    lines = range(len(board))
    return ["".join(owners.get((row, column), ".") for column in lines) for row in lines]


def _reach(board: Board, letter: str) -> set[Cell]:
    """Return the points of these stones, and the empty points that are joined to them by empty points."""
    lines = range(len(board))
    points = {(row, column): board[row][column] for row in lines for column in lines}
    frontier = [point for point in points if points[point] == letter]
    reached = set(frontier)
    while frontier:
        row, column = frontier.pop()
        for neighbour in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if points.get(neighbour) == "." and neighbour not in reached:
                reached.add(neighbour)
                frontier.append(neighbour)
    return reached


def _words(event: Event) -> str:
    point = event["move"][2:]
    if point == "PASS":
        return "passes"
    captures = f", and captures {counted(event['captured'], 'stone')}" if event["captured"] else ""
    return f"puts a stone on {point}{captures}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    size = len(board)
    return GridPicture(
        rows=(),
        last=[(size - 1 - row, column) for row, column in cell_of(last, board)],
        look="lines",
        row_names=numbers(size, 1)[::-1],
        column_names=list(_COLUMNS[:size]),
    )
